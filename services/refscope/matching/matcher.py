"""Decides which lines of a snapshot are hits.

A query's conditions are applied from the cheapest to the dearest. Symbols rule out segments through their directories
and Bloom filters, and file conditions rule out more. In each segment that is left, the postings of the first positive
symbol are cut down to the wanted files, functions and places; each further symbol keeps the lines that it shares with
them, and each negated one removes its lines. That settles a whole segment at once.

Text and regex conditions must read the stored text. The chunks that could hold a hit are cut into windows that grow
in size, so that a first page reads only the first few.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from refscope.cost import need
from refscope.index.arrays import COLUMN_BITS, Bools, among, distinct, holding, where
from refscope.index.codec import Int64s
from refscope.index.reader import Snapshot
from refscope.index.segment import Segment
from refscope.index.tables import DEF_ROLE, ROLE_BITS
from refscope.matching.conditions import InFiles, Target
from refscope.matching.coverage import missing_symbols, unparsed_files
from refscope.matching.meanings import Meanings
from refscope.matching.narrowing import Narrower
from refscope.matching.occurrences import NO_OCCURRENCES, Occurrences, joined, unbound
from refscope.matching.places import PlaceFilter
from refscope.matching.plan import Clause, QueryPlan
from refscope.matching.text import TextFinder, Window

_FIRST_WINDOW_CHUNKS = 8
_LARGEST_WINDOW_CHUNKS = 128
_LARGEST_REQUEST_CHUNKS = 256
# Reading ahead into a segment matches its symbols first, and the deadline is not checked meanwhile.
_SEGMENTS_AHEAD = 12
# The memory that filtering and sorting take for an occurrence.
_SORTING_BYTES = 24


class Found(NamedTuple):
    """Sorted matches on whole lines of one segment, which has this index in the snapshot that `meanings` reads."""

    source: str
    segment: Segment
    occurrences: Occurrences
    segment_index: int
    meanings: Meanings


class Step(NamedTuple):
    """What a scan found from this line of this run onward, up to the next step. It may be nothing."""

    run: int
    line: int
    found: Found


class Matcher:
    """`observe` is shown every window's matches once, when they are worked out."""

    def __init__(self, target: Target, plan: QueryPlan, observe: Callable[[Found], None] | None = None) -> None:
        self.target, self.plan, self._observe = target, plan, observe
        self.source, self.snapshot = target.source, target.snapshot
        self.finders = {clause: clause.condition.finder(target) for clause in plan.symbols}
        self.qualifiers = {clause: clause.condition.test(target) for clause in plan.qualifiers}
        self.places = {clause: clause.condition.place(target) for clause in plan.places}
        self.texts = {clause: TextFinder(clause.condition, target.budget) for clause in plan.texts}
        self.functions = {c: c.condition.definitions and c.condition.definitions(target) for c in plan.functions}
        self.meanings = Meanings(self.snapshot)
        in_scope = partial(_files_in_scope, self.snapshot, plan.files)
        for lacks in (missing_symbols, unparsed_files):
            target.warnings.update(dict.fromkeys(lacks(target, plan, in_scope)))

        finders = [(finder, clause.negated) for clause, finder in self.finders.items()]
        finders += [(place.finder, clause.negated) for clause, place in self.places.items() if place.finder]
        indexes = list(range(len(self.snapshot.segments)))
        for finder, negated in finders:
            indexes = indexes if negated else finder.possible_among(indexes)
        self.files = _files_in_scope(self.snapshot, plan.files, indexes)
        for finder in [*(finder for finder, _ in finders), *filter(None, self.functions.values())]:
            finder.expect_only(self.files)
        self.narrower = Narrower(self.snapshot, list(self.files))
        self._open: dict[int, _SegmentMatcher] = {}
        self._finished: set[int] = set()
        self._read_ahead: dict[tuple[int, int], list[bytes]] = {}
        self._chunks_a_request = _FIRST_WINDOW_CHUNKS

    def scan(self, first_run: int = 0, first_line: int = 0) -> Iterator[Step]:
        """In the order of hits."""
        runs = self.snapshot.manifest.runs
        last_runs = {run[0]: number for number, run in enumerate(runs)}
        for number in range(first_run, len(runs)):
            index, first_file, end_file = runs[number]
            if index not in self.files or index in self._finished:
                continue
            matcher = self._matcher(index)
            if not matcher.window_lines:
                yield Step(number, 0, self._found(index, NO_OCCURRENCES))
            else:
                file_lines = matcher.segment.layout.file_lines
                start = max(file_lines.item(first_file), first_line if number == first_run else 0)
                end = file_lines.item(end_file)
                for window in range(bisect_right(matcher.window_lines, start) - 1, len(matcher.window_lines)):
                    if matcher.window_lines[window] >= end:
                        break
                    found = self._matches(matcher, window).between(start, end)
                    yield Step(number, max(start, matcher.window_lines[window]), self._found(index, found))
            if last_runs[index] == number or not matcher.window_lines:
                self._finish(index)

    def observe_the_rest(self) -> Iterator[float]:
        """Works through what a scan from the start has not reached, giving the share done before each piece of work."""
        for done, index in enumerate(self.files):
            if index not in self._finished:
                yield done / len(self.files)
                matcher = self._matcher(index)
                for window in range(len(matcher.window_lines)):
                    if window not in matcher.observed:
                        if window:
                            yield (done + window / len(matcher.window_lines)) / len(self.files)
                        self._matches(matcher, window)
                self._finish(index)

    def _found(self, index: int, occurrences: Occurrences) -> Found:
        return Found(self.source, self.snapshot.segments[index], occurrences, index, self.meanings)

    def _matcher(self, index: int) -> "_SegmentMatcher":
        if index not in self._open:
            need()
            self._open[index] = _SegmentMatcher(self, index)
        return self._open[index]

    def read_window(self, index: int, window: int) -> list[bytes]:
        """Its stored chunks. Those of the next windows come in the same request, more of them each time."""
        if (index, window) not in self._read_ahead:
            wanted, room = {}, self._chunks_a_request
            for place, keys in self._windows_from(index, window):
                wanted[place] = keys
                if (room := room - len(keys)) <= 0:
                    break
            blobs = self.snapshot.reader.store.get_blobs([key for keys in wanted.values() for key in keys])
            self._read_ahead |= {place: [blobs[key] for key in keys] for place, keys in wanted.items()}
            self._chunks_a_request = min(self._chunks_a_request * 2, _LARGEST_REQUEST_CHUNKS)
        return self._read_ahead.pop((index, window))

    def _windows_from(self, index: int, window: int) -> Iterator[tuple[tuple[int, int], list[str]]]:
        yield (index, window), self._matcher(index).chunk_keys(window)
        # A branch's runs alternate between segments, so chunks that were read ahead can pile up.
        if sum(map(len, self._read_ahead.values())) > _LARGEST_REQUEST_CHUNKS:
            return
        following = (other for other in self.files if other >= index and other not in self._finished)
        for other in islice(following, _SEGMENTS_AHEAD):
            matcher = self._matcher(other)
            for later in range(window + 1 if other == index else 0, len(matcher.window_lines)):
                if later not in matcher.observed and (other, later) not in self._read_ahead:
                    yield (other, later), matcher.chunk_keys(later)

    def _finish(self, index: int) -> None:
        del self._open[index]
        self._finished.add(index)

    def _matches(self, matcher: "_SegmentMatcher", window: int) -> Occurrences:
        found = matcher.matches(window)
        if window not in matcher.observed:
            matcher.observed.add(window)
            if self._observe and found.size:
                self._observe(self._found(matcher.index, found))
        return found


class _SegmentMatcher:
    def __init__(self, owner: Matcher, index: int) -> None:
        self._owner, self._plan, self.index = owner, owner.plan, index
        self.segment, self._files = owner.snapshot.segments[index], owner.files[index]
        self._places = PlaceFilter(self.segment, index, owner.functions, owner.places)
        self.observed: set[int] = set()
        self._latest: tuple[int, Occurrences] = (-1, NO_OCCURRENCES)
        self._windows: list[Int64s] = []
        # The line at which each window starts. With none, the segment has no hit.
        self.window_lines: list[int] = []

        # None means that only the text can tell.
        self._symbols = self._match_symbols()
        if self._symbols is not None and not self._symbols.size:
            return
        if not self._plan.texts:
            self.window_lines = [0]
        elif windows := _cut_into_windows(where(self._candidate_chunks())):
            self._windows = windows
            self.window_lines = [0, *(self.segment.layout.chunk_lines.item(chunks[0]) for chunks in windows[1:])]

    def matches(self, window: int) -> Occurrences:
        if not self._plan.texts:
            assert self._symbols is not None
            return self._symbols
        if self._latest[0] != window:
            self._latest = window, self._match_text(window)
        return self._latest[1]

    def chunk_keys(self, window: int) -> list[str]:
        return list(map(self.segment.chunk_key, self._windows[window].tolist()))

    def _match_symbols(self) -> Occurrences | None:
        finders = self._owner.finders
        positive = sorted((c for c in finders if not c.negated), key=lambda clause: not finders[clause].is_narrow)
        if self._lacks_function(thoroughly=not (positive and finders[positive[0]].is_narrow)):
            return NO_OCCURRENCES
        found = self._in_place(self._function_names()).sorted() if self._plan.lists_functions else None
        for clause in positive:
            more = finders[clause].find(self.index)
            found = self._with(found, self._qualifying(more, clause.condition.settles))
            if not found.size:
                return found
        return found if found is None else self._without_excluded_symbols(found)

    def _qualifying(self, found: Occurrences, settled: tuple[str, ...]) -> Occurrences:
        has_symbols = False
        for clause, test in self._owner.qualifiers.items():
            if found.size and clause.condition.aspect not in settled:
                if clause.condition.reads_symbols and not has_symbols:
                    found, has_symbols = self._owner.meanings.named_by_symbol(self.index, self._in_files(found)), True
                found = found.take(test(self.index, found) != clause.negated)
        return found

    def _lacks_function(self, *, thoroughly: bool) -> bool:
        """Without `thoroughly` it reads nothing, and says no when it cannot tell."""
        if not self._plan.functions:
            return False
        named = self._places.named_functions if thoroughly else None
        lacks_function = not named.any() if named is not None else self._places.surely_lacks_function()
        return lacks_function and not self.segment.layout.has_partial

    def _function_names(self) -> Occurrences:
        named, functions = self._places.named_functions, self.segment.functions
        assert named is not None
        numbers = where(named[:-1])
        positions, lengths = functions.name_spans(numbers)
        names = self.segment.function_names().pick(numbers)
        return unbound(positions, lengths << ROLE_BITS | DEF_ROLE, names).take(lengths > 0)

    def _with(self, found: Occurrences | None, more: Occurrences) -> Occurrences:
        """The lines that have both, with the matches of both."""
        need((more.size + (found.size if found else 0)) * _SORTING_BYTES)
        if found is None:
            return self._in_place(more).sorted()
        more = self._in_place(more.take(among(more.lines, distinct(found.lines)))).sorted()
        return joined([found.take(among(found.lines, distinct(more.lines))), more]).sorted()

    def _without_excluded_symbols(self, found: Occurrences) -> Occurrences:
        for clause, finder in self._owner.finders.items():
            if clause.negated and found.size:
                found = _without(found, finder.find(self.index))
        return found

    def _in_files(self, found: Occurrences) -> Occurrences:
        if found.size and self._files is not None:
            return found.take(self._files[self.segment.layout.files_at(found.positions)])
        return found

    def _in_place(self, found: Occurrences) -> Occurrences:
        found = self._in_files(found)
        if found.size and self._places.named_functions is not None and self.segment.layout.has_partial:
            layout = self.segment.layout
            unplaced = found.positions[layout.functions_at(found.positions) < 0]
            if layout.partial[layout.files_at(unplaced)].any():
                source, _, _, warnings = self._owner.target
                warnings[f"{source} has listed rows that name no function, so in: cannot place them"] = None
        return self._places.keep(found)

    def _candidate_chunks(self) -> Bools:
        layout = self.segment.layout
        chunks = np.ones(len(layout.chunk_lines) - 1, np.bool_)
        if self._symbols is not None:
            lines = distinct(self._symbols.lines)
            chunks &= self._chunks_touching(lines, lines)
        if self._files is not None:
            chunks &= self._chunks_touching(layout.file_lines[:-1][self._files], layout.file_lines[1:][self._files] - 1)
        named = self._places.named_functions
        if named is not None and not named[-1] and not layout.has_partial:
            regions = where(named[layout.region_functions])
            edges = layout.region_starts >> COLUMN_BITS
            chunks &= self._chunks_touching(edges[regions], edges[regions + 1])
        for clause, finder in self._owner.texts.items():
            if not clause.negated:
                chunks = self._owner.narrower.narrow(self.index, finder.need, finder.may_ignore_case, chunks)
        return chunks

    def _chunks_touching(self, first_lines: Int64s, last_lines: Int64s) -> Bools:
        starts = self.segment.layout.chunk_lines
        opened = np.bincount(holding(starts, first_lines), minlength=len(starts) + 1)
        closed = np.bincount(holding(starts, np.maximum(first_lines, last_lines)) + 1, minlength=len(starts) + 1)
        touched: Bools = (opened - closed).cumsum()[: len(starts) - 1] > 0
        return touched

    def _match_text(self, number: int) -> Occurrences:
        chunks, starts = self._windows[number], self.segment.layout.chunk_lines
        window = Window(self.segment, chunks, self._owner.read_window(self.index, number))
        found = self._symbols
        if found is not None:
            found = found.between(starts.item(chunks[0]), starts.item(chunks[-1] + 1))
        for clause in sorted(self._plan.texts, key=lambda clause: clause.negated):
            if found is None or found.size:
                more = self._owner.texts[clause].find(window)
                found = _without(found, more) if clause.negated and found is not None else self._with(found, more)
        assert found is not None
        return self._without_excluded_symbols(found) if self._symbols is None else found


def _files_in_scope(
    snapshot: Snapshot, clauses: Sequence[Clause[InFiles]], indexes: list[int]
) -> dict[int, Bools | None]:
    """For each of these segments that has any: its live files that pass the clauses, or None if all do."""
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


def _without(found: Occurrences, excluded: Occurrences) -> Occurrences:
    return found.take(~among(found.lines, np.sort(excluded.lines)))


def _cut_into_windows(chunks: Int64s) -> list[Int64s]:
    windows, size = [], _FIRST_WINDOW_CHUNKS
    while len(chunks):
        windows.append(chunks[:size])
        chunks, size = chunks[size:], min(size * 2, _LARGEST_WINDOW_CHUNKS)
    return windows
