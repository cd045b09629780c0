"""Credits the check lines that stand outside every function to the function that they check.

A line that names a function (`CHECK-LABEL: foo:`) claims itself and the check lines after it, up to the next such line or
function. Check lines that nothing claims go to the function that they touch, with no blank line between.
"""

import re
from bisect import bisect_left
from itertools import pairwise

import numpy as np

from refscope.languages.analysis import Function
from refscope.languages.lit.checks import LABEL, PLAIN, Checks
from refscope.languages.lit.pieces import Offsets, Pieces, first_of_each, where

_NOBODY, _UNCLAIMED = -1, -2
_FILLER = rb"(?:\s|\{\{.{0,24}?\}\})*+"
_HEADING = re.compile(
    _FILLER
    + rb"""(?: (?P<definition> define\b | (?:def|class|name:) \s )
             | (?P<module> attributes\ \# | declare\b | (?:@|!|%|\[\[) \S++ \s = \s (?:!|distinct|type\b|.*?\b(?:global|constant)\b) )
             | [@"]? [\w.$]++ "? (?: : | \( | \s*+ $ ) )""",
    re.VERBOSE,
)
_GLOBAL_NAME = re.compile(rb'@(?:"([^"]*+)"|([\w.$-]++))')
_NAME = re.compile(rb"[\w$][\w.$-]*+")
_MANGLED = re.compile(rb"_{1,2}Z[NLKVRO]*+")
_LENGTH = re.compile(rb"[0-9]{1,4}+")
_LONGEST_HEADING = 1024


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
    rows = where(is_alone & ((gaps == 0) | (line_starts >= ends[gaps - 1])))
    if not len(rows):
        return functions

    crediting = _Crediting(pieces, checks, rows, gaps[rows], [functions[number] for number in outermost])
    owners = crediting.owners(by_position)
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
    def __init__(self, pieces: Pieces, checks: Checks, rows: Offsets, gaps: Offsets, functions: list[Function]) -> None:
        self._text, self._functions = pieces.text, functions
        self._gaps, self._kinds = gaps, checks.kinds[rows]
        self._pattern_starts, self._ends = pieces.ends[checks.tails[rows]] + 1, checks.ends[rows]
        self._by_name: dict[bytes, list[int]] = {}
        for number, function in enumerate(functions):
            self._by_name.setdefault(function.name.encode(), []).append(number)

    def owners(self, by_position: bool) -> Offsets:
        """The function of each row, or a negative number."""
        claims = self._claims()
        claimed = set(claims.values())
        cuts = sorted({*claims, *where(first_of_each(self._gaps)).tolist(), len(self._gaps)})
        owners = np.full(len(self._gaps), _NOBODY)
        for first, end in pairwise(cuts):
            claim = claims.get(first)
            if claim is not None and claim >= 0:
                owners[first:end] = claim
            elif by_position:
                self._place(owners, first, end, claim, claims.get(end), claimed)
        return owners

    def _claims(self) -> dict[int, int]:
        """The rows that start something new, with the function that each names."""
        claims = {}
        rows = where((self._kinds == LABEL) | (self._kinds == PLAIN))
        columns = (rows, self._kinds[rows], self._gaps[rows], self._pattern_starts[rows], self._ends[rows])
        for row, kind, gap, start, end in zip(*(column.tolist() for column in columns), strict=True):
            heading = _HEADING.match(self._text, start, end := min(end, start + _LONGEST_HEADING))
            if heading and heading["module"]:
                claims[row] = _NOBODY
            elif kind == LABEL or (heading and heading["definition"]):
                claims[row] = self._named(self._text[start:end], gap)
            elif heading:
                # An opcode or a callee can have a function's name, so a plain check claims only for a neighbour.
                named = self._named(heading[0], gap)
                if named >= 0 and (named in (gap - 1, gap) or heading[0].endswith(b":")):
                    claims[row] = named
        return claims

    def _named(self, pattern: bytes, gap: int) -> int:
        first_global = _GLOBAL_NAME.search(pattern)
        words = [first_global[1] or first_global[2] or b""] if first_global else _NAME.findall(pattern)[::-1]
        for word in words:
            numbers = self._by_name.get(word) or self._by_name.get(word[1:] if word[:1] == b"_" else b"")
            if numbers := numbers or self._by_name.get(_unmangled(word)):
                # Of overloads, take the one below; of a MIR function and its IR, the one that the pattern is written in.
                if len(numbers) > 1 and b"name:" in pattern:
                    return numbers[-1]
                return numbers[min(bisect_left(numbers, gap), len(numbers) - 1)]
        return _UNCLAIMED

    def _place(
        self, owners: Offsets, first: int, end: int, claim: int | None, next_claim: int | None, claimed: set[int]
    ) -> None:
        """Deals out rows that name no function: those that open a gap, or follow a heading that is no function's."""
        gap: int = self._gaps.item(first)
        has_above, has_below = gap > 0 and claim is None, gap < len(self._functions)
        if end < len(self._gaps) and self._gaps.item(end) == gap and next_claim is not None:
            below, limit = next_claim, self._pattern_starts.item(end)
        else:
            below, limit = (gap, self._functions[gap].start) if has_below else (_NOBODY, len(self._text))
        start = self._functions[gap - 1].end if has_above else self._ends.item(first)
        first_blank, last_blank = self._text.find(b"\n\n", start, limit), self._text.rfind(b"\n\n", start, limit)

        if claim == _NOBODY:
            floating = _NOBODY
        elif has_below and gap not in claimed:
            floating = gap
        else:
            floating = gap - 1 if has_above else _NOBODY
        owners[first:end] = floating
        if first_blank >= 0:
            ends = self._ends[first:end]
            if has_above:
                owners[first:end][ends <= first_blank] = gap - 1
            if below >= 0:
                owners[first:end][ends > last_blank] = below
        elif claim != _NOBODY and not has_above and below >= 0:
            owners[first:end] = below


def _unmangled(word: bytes) -> bytes:
    """The plain name in an Itanium or Microsoft symbol, as far as it can be had without a demangler."""
    if word.startswith(b"?"):
        return word[1:].partition(b"@")[0]
    if not (mangled := _MANGLED.match(word)):
        return b""
    name, position = b"", mangled.end()
    while length := _LENGTH.match(word, position):
        position = length.end() + int(length[0])
        name = word[length.end() : position]
        if b"N" not in mangled[0]:
            return name
    following = word[position : position + 1]
    return (
        b"~" + name if following == b"D" else name if following in (b"E", b"C") or word[position:][:1] == b"B" else b""
    )
