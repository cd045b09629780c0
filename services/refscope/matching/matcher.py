"""Decides which lines of a snapshot are hits.

A query's conditions are applied from the cheapest to the dearest. Symbols rule out segments through their directories
and Bloom filters, and file conditions rule out more. In each segment that is left, the postings of the first positive
symbol are cut down to the wanted files, functions and places; each further symbol keeps the lines that it shares with
them, and each negated one removes its lines. That settles a whole segment at once.

Text and regex conditions must read the stored text. The chunks that could hold a hit are cut into windows that grow
in size, so that a first page reads only the first few.

The snapshot is a union of sources, so each segment is matched once for all that share it. Counting weighs each file by
its holders. Paging goes through one source's runs after another's, and keeps what it found for the later ones.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from refscope.cost import need
from refscope.index import tables, views
from refscope.index.arrays import Bools
from refscope.index.searchable import Searchable
from refscope.index.segment import TEXT_COPIES
from refscope.index.unpacking import read_unpacked
from refscope.matching.conditions import InFiles, Target
from refscope.matching.coverage import warn_of_missing_symbols, warn_of_unparsed_files
from refscope.matching.found import Found, Shared
from refscope.matching.gram_filter import GramFilter
from refscope.matching.meanings import Meanings
from refscope.matching.narrowing import Narrower
from refscope.matching.occurrences import NO_OCCURRENCES, Occurrences
from refscope.matching.plan import Clause, QueryPlan
from refscope.matching.segment_matcher import FIRST_WINDOW_CHUNKS, SegmentMatcher
from refscope.matching.text import TextFinder

_LARGEST_REQUEST_CHUNKS = 128
_MOST_BYTES_AHEAD = 4 << 20
# Reading ahead into a segment matches its symbols first, and the deadline is not checked meanwhile.
_SEGMENTS_AHEAD = 12
_SMALL_SEGMENT_BYTES = 4 << 20


class Step(NamedTuple):
    """What a scan found from this line of this run onward, up to the next step. It may be nothing."""

    run: int
    line: int
    found: Found


class _Progress:
    """What is known of a segment's windows. It outlives the segment's matcher, which holds far more."""

    def __init__(self, window_lines: list[int]) -> None:
        self.window_lines = window_lines
        self.unseen = set(range(len(window_lines)))
        self.kept: dict[int, Occurrences] = {}
        # The files with hits in each window that a scan has reached, and in order once it has reached all.
        self.window_files: dict[int, list[int]] = {}
        self.hit_files: list[int] | None = None if window_lines else []

    def note_files(self, window: int, files: list[int]) -> None:
        self.window_files[window] = files
        if len(self.window_files) == len(self.window_lines):
            self.hit_files = sorted(file for some in self.window_files.values() for file in some)


class Matcher:
    """`observe` is shown every window's matches once, when they are first worked out."""

    def __init__(self, target: Target, plan: QueryPlan, observe: Callable[[Shared], None] | None = None) -> None:
        self.target, self.plan, self._observe = target, plan, observe
        self.snapshot = target.snapshot
        self.finders = {clause: clause.condition.finder(target) for clause in plan.symbols}
        self.qualifiers = {clause: clause.condition.test(target) for clause in plan.qualifiers}
        self.places = {clause: clause.condition.place(target) for clause in plan.places}
        self.texts = {clause: TextFinder(clause.condition, target.budget) for clause in plan.texts}
        self.functions = {c: c.condition.definitions and c.condition.definitions(target) for c in plan.functions}
        warn_of_missing_symbols(target, plan)
        warn_of_unparsed_files(target, plan)

        finders = [(finder, clause.negated) for clause, finder in self.finders.items()]
        finders += [(place.finder, clause.negated) for clause, place in self.places.items() if place.finder]
        indexes = list(range(len(self.snapshot.segments)))
        for finder, negated in finders:
            indexes = indexes if negated else finder.possible_among(indexes)
        self.files = target.files_in_scope(indexes)
        for finder in [*(finder for finder, _ in finders), *filter(None, self.functions.values())]:
            finder.expect_only(self.files)
        self._read_small_layouts()
        self.meanings = Meanings(self.snapshot, self.files)
        self.narrower = Narrower(self.snapshot, list(self.files))
        self.gram_filters = {
            clause: GramFilter(target, self.files, finder.need, finder.may_ignore_case)
            for clause, finder in self.texts.items()
        }
        self._open: dict[int, SegmentMatcher] = {}
        self._progress: dict[int, _Progress] = {}
        self._read_ahead: dict[tuple[int, int], bytes] = {}
        self._chunks_a_request = FIRST_WINDOW_CHUNKS

    def _read_small_layouts(self) -> None:
        """Each branch adds a small segment, for which a request would cost a new process more than the table does."""
        cache, segments = self.snapshot.reader.cache, (self.snapshot.segments[index] for index in self.files)
        keys = (each.key(tables.LAYOUT) for each in segments if each.info.bytes < _SMALL_SEGMENT_BYTES)
        cache.get_many([key for key in keys if key not in cache], views.Layout)

    def scan(self, member: int = 0, first_run: int = 0, first_line: int = 0) -> Iterator[Step]:
        """One source's hits, in their order."""
        runs, source = self.snapshot.runs[member], self.target.sources[member]
        in_scope, known = self.files, self._progress
        for number, index, first_file, end_file, is_last in runs[bisect_left(runs, (first_run,)) :]:
            if index not in in_scope:
                continue
            least_line = first_line if number == first_run else 0
            if index not in known and not self._progress_of(index).window_lines:
                # The step lets the pager watch the time. It needs no layout, which is slow for a new process to read.
                yield Step(number, least_line, self._found(source, index, NO_OCCURRENCES))
            files = known[index].hit_files
            if files is None or bisect_left(files, first_file) != bisect_left(files, end_file):
                file_lines = self.snapshot.segments[index].layout.file_lines
                start = max(file_lines.item(first_file), least_line)
                for line, found in self._between(member, index, start, file_lines.item(end_file)):
                    yield Step(number, line, self._found(source, index, found))
            if is_last:
                self._open.pop(index, None)

    def _between(self, member: int, index: int, start: int, end: int) -> Iterator[tuple[int, Occurrences]]:
        if start >= end:
            return
        progress, is_wanted_later = self._progress_of(index), self.snapshot.parts[index].members[-1] > member
        window_lines = progress.window_lines
        for window in range(bisect_right(window_lines, start) - 1, bisect_left(window_lines, end)):
            found = progress.kept.get(window) or self._matches(index, window)
            if window not in progress.window_files:
                layout = self.snapshot.segments[index].layout
                progress.note_files(window, layout.files_with(found.positions).tolist())
                if is_wanted_later and self.target.budget.may_keep(found.detached_bytes):
                    found = progress.kept[window] = found.detached()
            yield max(start, window_lines[window]), found.between(start, end)

    def scan_segment(self, index: int, first_path: str) -> Iterator[tuple[str, int, Occurrences]]:
        """The path, number and matches of its files from this path on, whichever sources have them.

        A file may come in pieces. Each piece of work is announced by one with no matches, before it is done.
        """
        segment = self.snapshot.segments[index]
        paths, first = segment.paths, bisect_left(segment.paths, first_path)
        if (mask := self.files[index]) is not None:
            first += int(np.append(mask[first:], True).argmax())
        if first == len(paths):
            return
        yield paths[first], first, NO_OCCURRENCES
        layout, window_lines = segment.layout, self._progress_of(index).window_lines
        start, end = layout.file_lines.item(first), layout.file_lines.item(-1)
        for window in range(max(bisect_right(window_lines, start) - 1, 0), len(window_lines)):
            if window_lines[window] > start:
                file = int(layout.file_lines.searchsorted(window_lines[window], "right")) - 1
                yield paths[file], file, NO_OCCURRENCES
            found = self._matches(index, window).between(start, end)
            for file in map(int, layout.files_with(found.positions)):
                yield paths[file], file, found.between(layout.file_lines.item(file), layout.file_lines.item(file + 1))
        self._open.pop(index, None)

    def observe_the_rest(self) -> Iterator[float]:
        """Works through what no scan has reached, giving the share of the bytes done before each piece of work."""
        sizes = [self.snapshot.parts[index].info.bytes + 1 for index in self.files]
        done, whole = 0, sum(sizes)
        for index, size in zip(self.files, sizes, strict=True):
            if self._has_unseen(index):
                yield done / whole
                progress = self._progress_of(index)
                for window in sorted(progress.unseen):
                    if window:
                        yield (done + size * window / len(progress.window_lines)) / whole
                    self._matches(index, window)
            self._open.pop(index, None)
            done += size

    def _found(self, source: str, index: int, occurrences: Occurrences) -> Found:
        return Found(source, self.snapshot.segments[index], occurrences, index, self.meanings)

    def shared(self, index: int, occurrences: Occurrences) -> Shared:
        part, sources = self.snapshot.parts[index], self.target.sources
        return Shared(self._found(sources[part.members[0]], index, occurrences), part, sources)

    def _has_unseen(self, index: int) -> bool:
        return index not in self._progress or bool(self._progress[index].unseen)

    def _progress_of(self, index: int) -> _Progress:
        if index not in self._progress:
            self._progress[index] = _Progress(self._matcher(index).window_lines)
        return self._progress[index]

    def _matcher(self, index: int) -> SegmentMatcher:
        if index not in self._open:
            need()
            self._open[index] = SegmentMatcher(self, index)
        return self._open[index]

    def _matches(self, index: int, window: int) -> Occurrences:
        found, unseen = self._matcher(index).matches(window), self._progress[index].unseen
        if window in unseen:
            unseen.remove(window)
            if self._observe and found.size:
                self._observe(self.shared(index, found))
        return found

    def read_window(self, index: int, window: int) -> bytes:
        """Its text. That of the next windows comes in the same request, more of them each time."""
        if (index, window) not in self._read_ahead:
            wanted, room = {}, self._chunks_a_request
            for place, keys in self._windows_from(index, window):
                wanted[place] = keys
                if (room := room - len(keys)) <= 0:
                    break
            texts = read_unpacked(self.snapshot.reader.store, wanted[index, window], chain(*wanted.values()))
            need(2 * sum(map(len, texts.values())) + self._bytes_ahead())
            for place, keys in wanted.items():
                if all(key in texts for key in keys):
                    self._read_ahead[place] = b"".join(texts[key] for key in keys)
            self._chunks_a_request = min(self._chunks_a_request * 2, _LARGEST_REQUEST_CHUNKS)
        text = self._read_ahead.pop((index, window))
        need(len(text) * TEXT_COPIES + self._bytes_ahead())
        return text

    def _bytes_ahead(self) -> int:
        return sum(map(len, self._read_ahead.values()))

    def _windows_from(self, index: int, window: int) -> Iterator[tuple[tuple[int, int], list[str]]]:
        yield (index, window), self._matcher(index).chunk_keys(window)
        # A branch's runs alternate between segments, so chunks that were read ahead can pile up.
        if self._bytes_ahead() > _MOST_BYTES_AHEAD:
            return
        following = (other for other in self.files if other >= index and self._has_unseen(other))
        for other in islice(following, _SEGMENTS_AHEAD):
            for later in sorted(self._progress_of(other).unseen):
                if (other, later) > (index, window) and (other, later) not in self._read_ahead:
                    yield (other, later), self._matcher(other).chunk_keys(later)


def files_in_scope(
    snapshot: Searchable, clauses: Sequence[Clause[InFiles]], indexes: list[int]
) -> dict[int, Bools | None]:
    """The live files that pass the clauses, as `FilesInScope` gives them."""
    masks = {index: snapshot.live_files(index) for index in indexes}
    for clause in clauses:
        passing = clause.condition.masks(snapshot, [snapshot.segments[index] for index in masks])
        masks = {
            index: passes if mask is None else passes & mask
            for (index, mask), matches in zip(masks.items(), passing, strict=True)
            if np.count_nonzero(passes := ~matches if clause.negated else matches)
        }
    counts = ((index, mask, 1 if mask is None else np.count_nonzero(mask)) for index, mask in masks.items())
    return {index: None if mask is None or count == len(mask) else mask for index, mask, count in counts if count}
