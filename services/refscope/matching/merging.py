"""Pages in which a line that several sources have is one hit, which names the others in `also`.

Hits come path by path, so that every version of a file is at hand together; `versions.py` makes rows of them. A later
page works the same rows out again, so a position is a path and a row.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, starmap
from operator import itemgetter

from msgspec.structs import replace

from refscope.cost import keep
from refscope.index import tables, views
from refscope.matching.cursor import MergedPosition
from refscope.matching.found import Found
from refscope.matching.matcher import Matcher
from refscope.matching.occurrences import Occurrences, joined
from refscope.matching.pager import MOST_MATCHES_A_BATCH, that_fit
from refscope.matching.render import appearances, render_distinct
from refscope.matching.run import Run
from refscope.matching.versions import Rows, Version
from refscope.model import Copy, Hit

# The memory that a line of a version takes until the page is cut.
_LINE_BYTES = 40
# A matcher, a segment's index there, and a file's number.
_File = tuple[Matcher, int, int]


class MergingPager:
    """As Pager, for one page."""

    def __init__(self, run: Run, start: MergedPosition) -> None:
        self._run, self._start = run, start
        self.place: MergedPosition | None = start
        # For each row that is taken, its position and the other sources that have it.
        self._taken: list[tuple[MergedPosition, list[Copy]]] = []

    def take(self, count: int) -> list[Found]:
        files, self.place = self._gather(count)
        # The text and the symbols of all that must be compared come in one request each.
        compared = [each.found for versions in files.values() if len(versions) > 1 for each in versions]
        looks = appearances(self._run.reader.store, compared)
        batch, room = list[Found](), MOST_MATCHES_A_BATCH
        for path, versions in files.items():
            rows = Rows(versions, looks)
            first = end = self._first_row(path)
            for matches in rows.match_counts[first : first + count - len(self._taken)]:
                # A page has at least one row, however many matches that has.
                if matches > room and room < MOST_MATCHES_A_BATCH:
                    break
                end, room = end + 1, room - matches
            shown, copies = rows.between(first, end)
            batch += shown
            self._taken += [(MergedPosition(path, row), each) for row, each in enumerate(copies, first)]
            if end < len(rows.match_counts):
                self.place = MergedPosition(path, end)
                break
        return batch

    def hits(self, batch: list[Found], context: int) -> list[Hit]:
        reader = self._run.reader
        rows = zip(render_distinct(reader.store, batch, self._run.notes, context), self._taken, strict=True)
        hits, is_cut = that_fit((replace(hit, also=tuple(copies)) for hit, (_, copies) in rows), reader.settings)
        if is_cut:
            self.place = self._taken[len(hits)][0]
        return hits

    def _first_row(self, path: str) -> int:
        return self._start.row if path == self._start.path else 0

    def _gather(self, count: int) -> tuple[dict[str, list[Version]], MergedPosition | None]:
        """By path, the versions of enough files for this many rows, and where the files after those start.

        A file has at least as many rows as its longest version has lines.
        """
        files, rows, matches = dict[str, list[Version]](), 0, 0
        for path, pieces in groupby(self._pieces(), itemgetter(0)):
            place = MergedPosition(path, self._first_row(path))
            if self._run.budget.overdue and path != self._start.path:
                return files, place
            if versions := _versions(pieces):
                if rows >= count or matches > MOST_MATCHES_A_BATCH:
                    return files, place
                files[path] = versions
                keep(sum(each.line_count for each in versions) * _LINE_BYTES)
                rows += max(0, max(each.line_count for each in versions) - place.row)
                if not place.row:
                    matches += max(each.found.occurrences.size for each in versions)
        return files, None

    def _pieces(self) -> Iterator[tuple[str, _File, Occurrences]]:
        """In path order. A segment is matched only once that order has reached its first file."""

        def of(matcher: Matcher, index: int) -> Iterator[tuple[str, _File, Occurrences]]:
            for path, file, found in matcher.scan_segment(index, self._start.path):
                yield path, (matcher, index, file), found

        segments = [(matcher, index) for matcher in self._run.matchers() for index in matcher.files]
        # One request brings them all into the cache.
        keys = [matcher.snapshot.segments[index].key(tables.PATHS) for matcher, index in segments]
        self._run.reader.cache.get_many(keys, views.Paths)
        return heapq.merge(*starmap(of, segments), key=itemgetter(0))


def _versions(pieces: Iterator[tuple[str, _File, Occurrences]]) -> list[Version]:
    """Those with hits, in the order of their first sources."""
    by_file: defaultdict[_File, list[Occurrences]] = defaultdict(list)
    for _, file, found in pieces:
        if found.size:
            by_file[file].append(found)
    versions = []
    for (matcher, index, number), parts in by_file.items():
        whole, part, names = matcher.shared(index, joined(parts))
        sources = [names[member] for member in part.holders(number)]
        bounds = [*whole.occurrences.line_heads().tolist(), whole.occurrences.size]
        versions.append(Version(sources, whole._replace(source=sources[0]), number, bounds))
    return sorted(versions, key=lambda version: version.sources[0])
