"""Credits the check lines that stand outside every function to the function that they check.

`credit_checks` finds those lines for all files at once, and groups them into blocks: a check with the `-NEXT` lines and
their kin right below it. Each block lies in a gap, and gap i is the text above function i.

`_BlockAssigner` then takes one file. It cuts the blocks into runs, each starting at a heading or at the top of a gap.
A heading that names a function (`CHECK-LABEL: foo:`) gives its run to that function, wherever it is. One that names
nothing known, such as `entry:`, continues the run above it unless a blank line parts them. Other runs go by position.
The blocks that touch the function above or below, with no blank line between, go to it. The rest go to a neighbour
that has no other checks, unless their heading names something else, such as a global.
"""

from bisect import bisect_right
from itertools import accumulate, compress, groupby, pairwise
from typing import NamedTuple

import numpy as np

from refscope.index.analysis import Function
from refscope.index.arrays import firsts
from refscope.languages.lit.checks import FOLLOWER, LABEL, Checks
from refscope.languages.lit.headings import MODULE, UNKNOWN, UNREAD, Headings
from refscope.languages.lit.pieces import Pieces, where

_NO_FUNCTION = MODULE


class _Blocks(NamedTuple):
    """One file's check lines outside functions. A block is a line and the `-NEXT` lines and their kin right below it.

    `pattern_starts` to `pattern_ends` is the pattern of its first line.
    """

    starts: list[int]
    ends: list[int]
    pattern_starts: list[int]
    pattern_ends: list[int]
    gaps: list[int]
    kinds: list[int]


def credit_checks(
    pieces: Pieces, checks: Checks, functions: list[list[Function]], *, by_position: bool
) -> list[list[Function]]:
    """Each file's functions, with their check lines added to `also`. Without `by_position`, only headings count."""
    if not any(functions) or not len(checks.starts):
        return functions
    outermost = [_outermost(own) for own in functions]
    spans = [[(own[n].start, own[n].end) for n in numbers] for own, numbers in zip(functions, outermost, strict=True)]
    starts, ends = pieces.spans(spans)
    above, line_starts = starts.searchsorted(checks.starts), pieces.line_starts[checks.lines]
    is_outside = (above == 0) | (line_starts >= ends[above - 1])
    has_checks = np.zeros(len(starts), np.bool_)
    has_checks[above[~is_outside] - 1] = True
    # A check that follows code on its line stays with that code.
    rows = where(is_outside & ((checks.heads == 0) | (pieces.starts[checks.heads - 1] < line_starts)))
    files = pieces.files_of(checks.starts[rows])
    opens = firsts(checks.lines[rows] - np.arange(len(rows))) | firsts(files)
    opens |= checks.kinds[rows] != FOLLOWER
    openers, closers = rows[opens], rows[np.roll(opens, -1)]
    first_functions = np.array([0, *accumulate(map(len, outermost))])
    offsets = (line_starts[openers], checks.ends[closers], checks.pattern_starts[openers], checks.ends[openers])
    gaps = above[openers] - first_functions[files[opens]]
    columns = [column.tolist() for column in (*map(pieces.local, offsets), gaps, checks.kinds[openers])]

    credited, checked = [list(own) for own in functions], has_checks.tolist()
    for file, blocks in enumerate(pieces.by_file(offsets[0])):
        own, numbers = credited[file], outermost[file]
        if numbers and blocks.start < blocks.stop:
            inside = set(compress(range(len(numbers)), checked[first_functions[file] : first_functions[file + 1]]))
            assigner = _BlockAssigner(
                pieces.files[file], _Blocks(*(c[blocks] for c in columns)), [own[n] for n in numbers]
            )
            for owner, ranges in assigner.ranges(inside, by_position).items():
                function = own[numbers[owner]]
                own[numbers[owner]] = function._replace(also=(*function.also, *ranges))
    return credited


def _outermost(functions: list[Function]) -> list[int]:
    numbers, end = [], 0
    for start, negated_end, number in sorted((f.start, -f.end, number) for number, f in enumerate(functions)):
        if start >= end:
            numbers.append(number)
            end = -negated_end
    return numbers


class _BlockAssigner:
    def __init__(self, text: bytes, blocks: _Blocks, functions: list[Function]) -> None:
        self._text, self._blocks, self._functions = text, blocks, functions
        self._gaps, self._ends = blocks.gaps, blocks.ends
        self._owners = [_NO_FUNCTION] * len(blocks.gaps)

    def ranges(self, checked_inside: set[int], by_position: bool) -> dict[int, list[tuple[int, int]]]:
        """The ranges of whole lines that each function gains."""
        self._assign(checked_inside, by_position)
        found: dict[int, list[tuple[int, int]]] = {}
        for owner, start, end in zip(self._owners, self._blocks.starts, self._ends, strict=True):
            if owner >= 0:
                ranges = found.setdefault(owner, [])
                ranges.append((ranges.pop()[0] if ranges and ranges[-1][1] + 1 == start else start, end))
        return found

    def _assign(self, checked_inside: set[int], by_position: bool) -> None:
        subjects = self._subjects()
        checked = checked_inside | {subject for subject in subjects.values() if subject >= 0}
        gap_starts = accumulate((len(list(blocks)) for _, blocks in groupby(self._gaps)), initial=0)
        for first, end in pairwise(sorted({*subjects, *gap_starts})):
            subject = subjects.get(first)
            if subject is not None and subject >= 0:
                self._give(first, end, subject)
            elif subject == UNKNOWN and self._continues_a_function(first):
                self._give(first, end, self._owners[first - 1])
            elif by_position:
                self._place(first, end, subject, subjects.get(end), checked)

    def _give(self, first: int, end: int, owner: int) -> None:
        self._owners[first:end] = [owner] * (end - first)

    def _subjects(self) -> dict[int, int]:
        """The blocks that open with a heading, and what each names."""
        headings = Headings(self._text, self._functions)
        return {
            block: subject
            for block, (_, _, start, end, gap, kind) in enumerate(zip(*self._blocks, strict=True))
            if kind != FOLLOWER and (subject := headings.subject(start, end, gap, kind == LABEL)) is not None
        }

    def _continues_a_function(self, block: int) -> bool:
        """Whether an unknown label, such as `entry:`, follows a function's checks with no blank line between."""
        if block == 0 or self._gaps[block - 1] != self._gaps[block] or self._owners[block - 1] < 0:
            return False
        return self._text.find(b"\n\n", self._ends[block - 1], self._blocks.starts[block]) < 0

    def _place(self, first: int, end: int, subject: int | None, next_subject: int | None, checked: set[int]) -> None:
        """Assigns by position a run that opens a gap (`subject` is None), or whose heading names no function here."""
        gap = self._gaps[first]
        has_above = gap > 0 and subject is None
        is_last = next_subject is None or self._gaps[end] != gap
        if next_subject is not None and not is_last:
            below, limit = next_subject, self._blocks.starts[end]
        elif gap < len(self._functions):
            below, limit = gap, self._functions[gap].start
        else:
            below, limit = _NO_FUNCTION, len(self._text)
        start = self._functions[gap - 1].end if has_above else self._ends[first]
        first_blank, last_blank = self._text.find(b"\n\n", start, limit), self._text.rfind(b"\n\n", start, limit)

        if subject in (None, UNKNOWN):
            self._give(first, end, self._unchecked_neighbour(gap, checked))
        if first_blank >= 0:
            if has_above:
                self._give(first, bisect_right(self._ends, first_blank, first, end), gap - 1)
            if below >= 0:
                self._give(bisect_right(self._ends, last_blank, first, end), end, below)
        elif below >= 0 and not has_above and (subject in (None, UNKNOWN) or (subject == UNREAD and is_last)):
            self._give(first, end, below)
        elif has_above and self._owners[first] == _NO_FUNCTION:
            self._give(first, end, gap - 1)

    def _unchecked_neighbour(self, gap: int, checked: set[int]) -> int:
        """The function beside this gap that has no other checks, on the side that the file's layout suggests.

        There is none if all the file's checks stand together, above or below several functions.
        """
        count, first_gap, last_gap = len(self._functions), self._gaps[0], self._gaps[-1]
        if count > 1 and first_gap == last_gap and gap in (0, count) and not checked:
            return _NO_FUNCTION
        stand_below = first_gap > 0 and last_gap == count
        for number in (gap - 1, gap) if stand_below else (gap, gap - 1):
            if 0 <= number < count and (number not in checked or count == 1):
                return number
        return _NO_FUNCTION
