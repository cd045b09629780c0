"""Credits the check lines that stand outside every function to the function that they check.

A heading that names a function (`CHECK-LABEL: foo:`) claims the check lines from there to the next heading or function.
Lines that nothing claims go to a function that they touch, with no blank line between, or else to a neighbour that has
no other checks.
"""

from itertools import pairwise

import numpy as np

from refscope.languages.analysis import Function
from refscope.languages.lit.checks import FOLLOWER, LABEL, Checks
from refscope.languages.lit.headings import MANGLED, MODULE, UNKNOWN, Headings
from refscope.languages.lit.pieces import Offsets, Pieces, first_of_each, where

_NOBODY = MODULE


def credit_checks(pieces: Pieces, checks: Checks, functions: list[Function], *, by_position: bool) -> list[Function]:
    """The functions with their `also` filled in. Without `by_position`, only a line that names one can claim."""
    if not functions or not len(checks.starts):
        return functions
    outermost = _outermost(functions)
    starts, ends = np.array([(functions[n].start, functions[n].end) for n in outermost], np.intp).T
    # Gap i lies above function i. A check that follows code on its line stays with that code.
    gaps = starts.searchsorted(checks.starts)
    line_starts = pieces.line_starts[checks.lines]
    is_alone = (checks.heads == 0) | (pieces.starts[checks.heads - 1] < line_starts)
    is_outside = (gaps == 0) | (line_starts >= ends[gaps - 1])
    rows = where(is_alone & is_outside)
    if not len(rows):
        return functions

    crediting = _Crediting(pieces, checks, rows, gaps[rows], [functions[number] for number in outermost])
    owners = crediting.owners(set((gaps[~is_outside] - 1).tolist()), by_position)
    lines = checks.lines[rows]
    firsts = where(first_of_each(owners) | first_of_each(lines - np.arange(len(lines))))
    lasts = np.append(firsts[1:], len(rows)) - 1
    stretches = zip(line_starts[rows[firsts]].tolist(), checks.ends[rows[lasts]].tolist(), strict=True)
    also: dict[int, list[tuple[int, int]]] = {}
    for owner, stretch in zip(owners[firsts].tolist(), stretches, strict=True):
        if owner >= 0:
            also.setdefault(outermost[owner], []).append(stretch)
    return [f._replace(also=(*f.also, *also[n])) if n in also else f for n, f in enumerate(functions)]


def _outermost(functions: list[Function]) -> list[int]:
    numbers, end = [], 0
    for number in sorted(range(len(functions)), key=lambda n: (functions[n].start, -functions[n].end)):
        if functions[number].start >= end:
            numbers.append(number)
            end = functions[number].end
    return numbers


class _Crediting:
    """Its rows are the check lines outside functions."""

    def __init__(self, pieces: Pieces, checks: Checks, rows: Offsets, gaps: Offsets, functions: list[Function]) -> None:
        self._text, self._functions = pieces.text, functions
        self._gaps, self._kinds = gaps, checks.kinds[rows]
        self._pattern_starts, self._ends = pieces.ends[checks.tails[rows]] + 1, checks.ends[rows]
        self._owners = np.full(len(rows), _NOBODY)

    def owners(self, checked_inside: set[int], by_position: bool) -> Offsets:
        """The function of each row, or a negative number."""
        subjects = self._subjects()
        checked = checked_inside | {subject for subject in subjects.values() if subject >= 0}
        cuts = sorted({*subjects, *where(first_of_each(self._gaps)).tolist(), len(self._gaps)})
        for first, end in pairwise(cuts):
            subject = subjects.get(first)
            if subject is not None and subject >= 0:
                self._owners[first:end] = subject
            elif subject == UNKNOWN and self._continues_a_function(first):
                self._owners[first:end] = self._owners[first - 1]
            elif by_position:
                self._place(first, end, subject, subjects.get(end), checked)
        return self._owners

    def _subjects(self) -> dict[int, int]:
        """The rows that are headings, with what each names."""
        headings = Headings(self._text, self._functions)
        rows = where(self._kinds != FOLLOWER)
        columns = (self._pattern_starts[rows], self._ends[rows], self._gaps[rows], self._kinds[rows] == LABEL)
        subjects = map(headings.subject, *(column.tolist() for column in columns))
        return {row: subject for row, subject in zip(rows.tolist(), subjects, strict=True) if subject is not None}

    def _continues_a_function(self, row: int) -> bool:
        """Whether an unknown label, such as a block's, follows a function's checks with no blank line between."""
        if row == 0 or self._gaps.item(row - 1) != self._gaps.item(row) or self._owners.item(row - 1) < 0:
            return False
        return self._text.find(b"\n\n", self._ends.item(row - 1), self._ends.item(row)) < 0

    def _place(self, first: int, end: int, subject: int | None, next_subject: int | None, checked: set[int]) -> None:
        """Deals out the rows that open a gap (`subject` is None) or follow a heading that names no function here."""
        gap: int = self._gaps.item(first)
        has_above = gap > 0 and subject is None
        is_last = next_subject is None or self._gaps.item(end) != gap
        if next_subject is not None and not is_last:
            below, limit = next_subject, self._pattern_starts.item(end)
        elif gap < len(self._functions):
            below, limit = gap, self._functions[gap].start
        else:
            below, limit = _NOBODY, len(self._text)
        start = self._functions[gap - 1].end if has_above else self._ends.item(first)
        first_blank, last_blank = self._text.find(b"\n\n", start, limit), self._text.rfind(b"\n\n", start, limit)

        owners, ends = self._owners[first:end], self._ends[first:end]
        if subject in (None, UNKNOWN):
            owners[:] = self._unchecked_neighbour(gap, checked)
        if first_blank >= 0:
            if has_above:
                owners[ends <= first_blank] = gap - 1
            if below >= 0:
                owners[ends > last_blank] = below
        elif below >= 0 and not has_above and (subject in (None, UNKNOWN) or (subject == MANGLED and is_last)):
            owners[:] = below

    def _unchecked_neighbour(self, gap: int, checked: set[int]) -> int:
        """Checks that are all in one place, above or below several functions, are no single function's."""
        count, first_gap, last_gap = len(self._functions), self._gaps.item(0), self._gaps.item(-1)
        if count > 1 and first_gap == last_gap and gap in (0, count) and not checked:
            return _NOBODY
        stand_below = first_gap > 0 and last_gap == count
        for number in (gap - 1, gap) if stand_below else (gap, gap - 1):
            if 0 <= number < count and (number not in checked or count == 1):
                return number
        return _NOBODY
