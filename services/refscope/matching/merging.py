"""Pages in which a line that several sources have is one hit, which names the others in `also`.

Hits come path by path, so that every version of a file is at hand together. A version is a stored file, with all the
sources that hold it. Lines of two versions are the same if their text, function, labels and matches' columns are,
wherever they lie in the file; the nth such line of one goes with the nth of the other. A file's rows are the lines of
the version with the first source, then what each further version adds. A later page works the same rows out again, so
a position is a path and a number of rows.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import groupby, starmap
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from refscope.cost import keep, need
from refscope.index import tables, views
from refscope.index.arrays import COLUMN_BITS, spread, where
from refscope.index.codec import Int64s
from refscope.matching.cursor import Position
from refscope.matching.found import Found
from refscope.matching.matcher import Matcher
from refscope.matching.occurrences import Occurrences, joined
from refscope.matching.pager import MOST_MATCHES_A_BATCH, that_fit
from refscope.matching.render import Numbering, appearances, render
from refscope.matching.run import Run
from refscope.model import Copy, Hit
from refscope.store.protocol import Store

# The memory that a row takes while versions are compared, that a line of a version takes, and that a Copy does.
_ROW_BYTES, _LINE_BYTES, _COPY_BYTES = 500, 64, 64
# A matcher, a segment's index there, and a file's number.
_File = tuple[Matcher, int, int]


class _Version(NamedTuple):
    """The matches on its line i are those from `bounds[i]` to `bounds[i + 1]`."""

    sources: list[str]
    found: Found
    file: int
    bounds: Int64s


class _Rows:
    """Those of one path."""

    def __init__(self, store: Store, versions: list[_Version]) -> None:
        self._versions = versions
        # For each version, the row of each of its lines.
        self._rows = _align(store, versions) if len(versions) > 1 else [np.arange(len(versions[0].bounds) - 1)]
        # The rows that version i adds are those from `_starts[i]` to `_starts[i + 1]`.
        self._starts = np.maximum.accumulate([0, *(rows.max() + 1 for rows in self._rows)]).tolist()
        added = zip(versions, self._rows, self._starts, strict=False)
        self.match_counts = np.concatenate([np.diff(each.bounds)[rows >= start] for each, rows, start in added])

    def between(self, first: int, end: int) -> tuple[list[Found], list[list[Copy]]]:
        """The matches that these rows show, and for each row all the sources that have it."""
        shown, copies = [], [list[Copy]() for _ in range(first, end)]
        for (sources, found, file, bounds), rows, start in zip(self._versions, self._rows, self._starts, strict=False):
            chosen, numbering = where((first <= rows) & (rows < end)), Numbering(found.segment, file)
            keep(len(chosen) * len(sources) * _COPY_BYTES)
            lines = found.occurrences.positions[bounds[chosen]] >> COLUMN_BITS
            for row, line in zip(rows[chosen].tolist(), map(numbering.number, lines.tolist()), strict=True):
                copies[row - first] += [Copy(source, line) for source in sources]
            if len(own := chosen[rows[chosen] >= start]):
                matches = found.occurrences.take(spread(bounds[own], bounds[own + 1] - bounds[own]))
                shown.append(found._replace(source=sources[0], occurrences=matches.detached()))
        return shown, copies


def _align(store: Store, versions: list[_Version]) -> list[Int64s]:
    rows: dict[Hashable, int] = {}
    aligned, lines = [], 0
    for version, looks in zip(versions, appearances(store, [each.found for each in versions]), strict=True):
        lines += len(version.bounds)
        need((len(rows) + len(version.bounds)) * _ROW_BYTES + lines * _LINE_BYTES)
        seen, numbers = Counter[Hashable](), []
        for look in looks:
            seen[look] += 1
            numbers.append(rows.setdefault((look, seen[look]), len(rows)))
        aligned.append(np.array(numbers))
    return aligned


class MergingPager:
    """As Pager, for one page."""

    def __init__(self, run: Run, start: Position) -> None:
        self._run, self._start = run, start
        self.place: Position | None = start
        # For each row that is taken, its position and the sources that have it.
        self._taken: list[tuple[Position, list[Copy]]] = []

    def take(self, count: int) -> list[Found]:
        batch, room = list[Found](), MOST_MATCHES_A_BATCH
        for path, pieces in groupby(self._pieces(), itemgetter(0)):
            first = self._start.line if path == self._start.path else 0
            self.place = Position(0, 0, first, path)
            if self._run.budget.overdue and path != self._start.path:
                return batch
            if not (versions := _versions(pieces)):
                continue
            rows = _Rows(self._run.reader.store, versions)
            matches = rows.match_counts[first : first + count - len(self._taken)].cumsum()
            # A page has at least one row, however many matches that has.
            fitting = max(int(matches.searchsorted(room, "right")), min(len(matches), not self._taken))
            shown, copies = rows.between(first, first + fitting)
            batch += shown
            self._taken += [(Position(0, 0, row, path), each) for row, each in enumerate(copies, first)]
            if first + fitting < len(rows.match_counts):
                self.place = Position(0, 0, first + fitting, path)
                return batch
            room -= matches.item(-1) if fitting else 0
        self.place = None
        return batch

    def hits(self, batch: list[Found], context: int) -> list[Hit]:
        reader = self._run.reader
        rows = zip(render(reader.store, batch, self._run.notes, context), self._taken, strict=True)
        merged = (
            replace(hit, also=tuple(sorted(copies[1:], key=lambda each: each.source))) for hit, (_, copies) in rows
        )
        hits, is_cut = that_fit(merged, reader.settings)
        if is_cut:
            self.place = self._taken[len(hits)][0]
        return hits

    def _pieces(self) -> Iterator[tuple[str, _File, Occurrences]]:
        """In path order. A segment is matched only once that order has reached its first file."""

        def of(matcher: Matcher, index: int) -> Iterator[tuple[str, _File, Occurrences]]:
            for path, file, found in matcher.scan_segment(index, self._start.path or ""):
                yield path, (matcher, index, file), found

        segments = [(matcher, index) for matcher in self._run.matchers() for index in matcher.files]
        # One request brings them all into the cache.
        keys = [matcher.snapshot.segments[index].key(tables.PATHS) for matcher, index in segments]
        self._run.reader.cache.get_many(keys, views.Paths)
        return heapq.merge(*starmap(of, segments), key=itemgetter(0))


def _versions(pieces: Iterator[tuple[str, _File, Occurrences]]) -> list[_Version]:
    """Those with hits, in the order of their first sources."""
    by_file: defaultdict[_File, list[Occurrences]] = defaultdict(list)
    for _, file, found in pieces:
        if found.size:
            by_file[file].append(found)
    versions = []
    for (matcher, index, number), parts in by_file.items():
        whole, part, names = matcher.shared(index, joined(parts))
        bounds = np.append(whole.occurrences.line_heads(), whole.occurrences.size)
        versions.append(_Version([names[member] for member in part.holders(number)], whole, number, bounds))
    return sorted(versions, key=lambda version: version.sources[0])
