"""Pairs a listing's rows one to one with the lines of a file.

Rows are grouped by their text, white space aside, and by the function that they name. Each group has the file's lines
with that text in that function. Where a group has as many lines as rows, they pair in order. Those pairs show how far
each part of the file has shifted, which gives every other row an expected line. In the remaining groups, rows and
lines pair by nearness to that, still in order.

That is enough to rank a file. Only for a file that is reported does `places` trace the unmatched rows: to the most
similar free line nearby in the same function (`changed`), or else to the same text anywhere (`elsewhere`).
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np
from propcache import cached_property

from refscope.features.locate.types import RowPlace, Status
from refscope.features.source_view import SourceFile
from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK
from refscope.matching.budget import Budget
from refscope.model import Row

_CUT = re.compile(r"^\s*…|…$| \(…\)$")
_MACRO_HEAD = re.compile(r"\s*([A-Z][A-Z0-9_]+)\s*\(")
_SIMILAR = 0.75
_MAX_COMPARED_LENGTH = 200
_MAX_SLOW_ROWS = 200
_NEARBY_LINES = 150


def without_spaces(text: str) -> str:
    return "".join(text.split())


def visible_part(text: str) -> tuple[str, bool]:
    """A row's text without OpenGrok's marks of a cut, and whether there were any."""
    visible, cuts = _CUT.subn("", text)
    return visible, cuts > 0


def named_function(row: Row) -> str | None:
    """ctags makes up a name for a lambda, which stands for no function here."""
    return None if row.function is None or row.function.startswith("__anon") else row.function


class Placer:
    def __init__(self, file: SourceFile, rows: Sequence[Row], budget: Budget) -> None:
        self._file, self._rows, self._budget = file, rows, budget
        self._texts = [without_spaces(text) for text in file.rows]
        self._lines_with: dict[str, list[int]] = defaultdict(list)
        for line, text in enumerate(self._texts, 1):
            self._lines_with[text].append(line)
        self._taken: set[int] = set()
        self._shifts: list[tuple[int, int]] = []
        # The line of each matched row, by the row's index.
        self.lines: dict[int, int] = {}
        self._match()

    @cached_property
    def _owners(self) -> tuple[list[int], list[int]]:
        """The function at the start of each line, and at its end."""
        starts = (self._file.first_line + np.arange(len(self._texts), dtype=np.int64)) << COLUMN_BITS
        layout = self._file.segment.layout
        return layout.functions_at(starts).tolist(), layout.functions_at(starts | COLUMN_MASK).tolist()

    @cached_property
    def _names(self) -> dict[int, tuple[str, ...]]:
        """Each function's name, and then the macro that defines it, which is what ctags calls it."""
        table, listed = self._file.segment.functions, self._file.segment.function_names()
        numbers = np.array(sorted({*self._owners[0], *self._owners[1]} - {-1}), np.int64)
        names: dict[int, tuple[str, ...]] = {-1: ()}
        for number, name, line in zip(
            numbers.tolist(), listed.pick(numbers), table.lines(numbers)[1].tolist(), strict=True
        ):
            macro = _MACRO_HEAD.match(self._file.rows[line - self._file.first_line])
            names[number] = (name, macro[1]) if macro else (name,)
        return names

    def _functions(self, line: int) -> tuple[str, ...]:
        return self._names[self._owners[0][line - 1]] + self._names[self._owners[1][line - 1]]

    def _is_in(self, line: int, function: str | None) -> bool:
        return function is None or without_spaces(function) in map(without_spaces, self._functions(line))

    def _lines_like(self, text: str) -> list[int]:
        if exact := self._lines_with.get(without_spaces(text)):
            return exact
        visible, is_cut = visible_part(text)
        part = without_spaces(visible)
        return [line for line, whole in enumerate(self._texts, 1) if part in whole] if is_cut and part else []

    def _groups(self) -> Iterator[tuple[list[int], list[int]]]:
        """Rows of one text and function, with the lines that they may be. Rows that name a function come first."""
        groups: dict[str, dict[str | None, list[int]]] = defaultdict(lambda: defaultdict(list))
        for index, row in enumerate(self._rows):
            groups[without_spaces(row.text)][named_function(row)].append(index)
        for by_function in groups.values():
            self._budget.check_time()
            lines = self._lines_like(self._rows[next(iter(by_function.values()))[0]].text)
            in_function = defaultdict(list)
            for line in lines if set(by_function) != {None} else ():
                for name in set(map(without_spaces, self._functions(line))):
                    in_function[name].append(line)
            for function in sorted(by_function, key=lambda name: name is None):
                yield by_function[function], lines if function is None else in_function[without_spaces(function)]

    def _match(self) -> None:
        """Where there are as many lines as rows, they pair in order. Their shifts then guide the other rows."""
        groups = list(self._groups())
        uneven = []
        for indexes, lines in groups:
            if len(indexes) == len(lines) and self._taken.isdisjoint(lines):
                self._assign(indexes, lines)
            else:
                uneven.append((indexes, lines))
        self._shifts = sorted((self._rows[index].line, line) for index, line in self.lines.items())
        for indexes, lines in uneven:
            free = [line for line in lines if line not in self._taken]
            expected = [self._expected(self._rows[index].line) for index in indexes]
            if len(free) >= len(indexes):
                self._assign(indexes, [free[at] for at in _nearest(expected, free)])
            else:
                order = sorted(range(len(indexes)), key=expected.__getitem__)
                chosen = _nearest(free, [expected[at] for at in order])
                self._assign(sorted(indexes[order[at]] for at in chosen), free)

    def _assign(self, indexes: list[int], lines: list[int]) -> None:
        self.lines.update(zip(indexes, lines, strict=True))
        self._taken.update(lines)

    def _expected(self, line: int) -> int:
        """Where a row would be if it had shifted as far as the nearest matched row."""
        at = bisect_left(self._shifts, (line, 0))
        was, now = min(self._shifts[max(at - 1, 0) : at + 1], key=lambda shift: abs(shift[0] - line), default=(0, 0))
        return line + now - was

    def places(self) -> list[RowPlace]:
        places, slow_rows = [], 0
        for index, row in enumerate(self._rows):
            place = RowPlace(row.line, row.text, row.function, "missing")
            if line := self.lines.get(index):
                place = self._place(row, "same" if line == row.line else "shifted", line)
            elif (slow_rows := slow_rows + 1) <= _MAX_SLOW_ROWS:
                place = self._trace(row) or place
            places.append(place)
        return places

    def _trace(self, row: Row) -> RowPlace | None:
        """What became of a row that is not matched."""
        expected, function = self._expected(row.line), named_function(row)
        nearby = range(max(expected - _NEARBY_LINES, 1), min(expected + _NEARBY_LINES, len(self._texts)) + 1)
        matcher = SequenceMatcher(None, "", without_spaces(row.text)[:_MAX_COMPARED_LENGTH], autojunk=False)
        best = (_SIMILAR, -len(self._texts), 0)
        for line in nearby:
            if line not in self._taken and self._is_in(line, function):
                matcher.set_seq1(self._texts[line - 1][:_MAX_COMPARED_LENGTH])
                if matcher.real_quick_ratio() >= best[0] and matcher.quick_ratio() >= best[0]:
                    best = max(best, (matcher.ratio(), -abs(line - expected), line))
        if best[2]:
            self._taken.add(best[2])
            return self._place(row, "changed", best[2])
        if free := [line for line in self._lines_like(row.text) if line not in self._taken]:
            line = min(free, key=lambda line: abs(line - expected))
            self._taken.add(line)
            return self._place(row, "elsewhere", line)
        return None

    def _place(self, row: Row, status: Status, line: int) -> RowPlace:
        function = next(iter(self._functions(line)), None)
        return RowPlace(row.line, row.text, row.function, status, line, self._file.rows[line - 1], function)


def _nearest(few: list[int], many: list[int]) -> list[int]:
    """For each of `few` in turn, the index of the nearest in ascending `many` that leaves room for the rest."""
    chosen: list[int] = []
    for number, value in enumerate(few):
        low, high = chosen[-1] + 1 if chosen else 0, len(many) - len(few) + number
        at = bisect_left(many, value, low, high)
        chosen.append(at - 1 if at > low and value - many[at - 1] <= many[at] - value else at)
    return chosen
