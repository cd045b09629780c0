"""Applies a query's conditions to one segment, as `matcher.py` describes."""

from typing import TYPE_CHECKING

import numpy as np

from refscope.cost import need
from refscope.index.arrays import COLUMN_BITS, Bools, among, distinct, holding, in_chosen, where
from refscope.index.codec import Int64s
from refscope.index.tables import DEF_ROLE, ROLE_BITS
from refscope.matching.occurrences import NO_OCCURRENCES, Occurrences, joined, unbound
from refscope.matching.places import PlaceFilter
from refscope.matching.text import Window

if TYPE_CHECKING:
    from refscope.matching.matcher import Matcher

FIRST_WINDOW_CHUNKS = 8
# A window is scanned several times, so it should fit in the processor's cache.
_LARGEST_WINDOW_CHUNKS = 24
# The memory that filtering and sorting take for an occurrence.
_SORTING_BYTES = 24


class SegmentMatcher:
    def __init__(self, owner: "Matcher", index: int) -> None:
        self._owner, self._plan, self.index = owner, owner.plan, index
        self.segment, self._files = owner.snapshot.segments[index], owner.files[index]
        self._places = PlaceFilter(self.segment, index, owner.functions, owner.places)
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
            return found.take(in_chosen(self.segment.layout.file_starts, self._files, found.positions))
        return found

    def _in_place(self, found: Occurrences) -> Occurrences:
        found = self._in_files(found)
        if found.size and self._places.named_functions is not None and self.segment.layout.has_partial:
            layout = self.segment.layout
            unplaced = found.positions[layout.functions_at(found.positions) < 0]
            files, target = layout.files_at(unplaced), self._owner.target
            for member in target.snapshot.parts[self.index].holders(distinct(np.sort(files[layout.partial[files]]))):
                source = target.sources[member]
                target.warn(member, f"{source} has listed rows that name no function, so in: cannot place them")
        return self._places.keep(found)

    def _candidate_chunks(self) -> Bools:
        layout = self.segment.layout
        chunks = np.ones(layout.chunk_count, np.bool_)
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
            if clause.negated:
                continue
            if self.segment.has_grams:
                chunks = self._owner.gram_filters[clause].narrow(self.index, chunks)
            else:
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


def _without(found: Occurrences, excluded: Occurrences) -> Occurrences:
    return found.take(~among(found.lines, np.sort(excluded.lines)))


def _cut_into_windows(chunks: Int64s) -> list[Int64s]:
    windows, size = [], FIRST_WINDOW_CHUNKS
    while len(chunks):
        windows.append(chunks[:size])
        chunks, size = chunks[size:], min(size * 2, _LARGEST_WINDOW_CHUNKS)
    return windows
