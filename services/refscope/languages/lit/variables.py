"""Finds FileCheck's variables, and binds each use to its definition.

Every occurrence is a row: from `[[X]]`, from a numeric expression, or from a `-DX=` option. The rows are sorted by
file, name and the order in which FileCheck meets them, so a running maximum gives each use the latest definition before
it. That is the answer when both are under one prefix. Otherwise the search is made again for the use's prefix, over
only the definitions that some FileCheck command reads together with it.
"""

import re
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from refscope.index.analysis import DEF, USE
from refscope.index.arrays import firsts
from refscope.index.numbering import Numbering
from refscope.languages.lit.checks import Checks
from refscope.languages.lit.pieces import NOWHERE, Bools, Offsets, Pieces, where
from refscope.languages.lit.script import Script
from refscope.languages.references import Spans

_EXPRESSION = re.compile(rb"\[\[[#@][^\[\]\n]*+\]\]")
# Binding across prefixes takes a pass over a file's variables for each prefix. Real tests stay far below this.
_MAX_STEPS, _COST_IN_PYTHON = 200_000_000, 20


class Variables(NamedTuple):
    """`references` are in the order of their files, and `bindings` count from a file's start.

    `pieces` are those that the variables take, and `apart` those in expressions, where `A-B` is not one name.
    """

    references: Spans
    bindings: Offsets
    pieces: Offsets
    apart: Offsets


class _Occurrences(NamedTuple):
    """`times` orders a file's rows as FileCheck meets them.

    `scopes` has the number of a row's prefix or, for a `-D` option, the complement (`~`) of its command's index.
    """

    pieces: Offsets
    starts: Offsets
    ends: Offsets
    defines: Offsets
    is_global: Offsets
    times: Offsets
    scopes: Offsets


def find_variables(pieces: Pieces, checks: Checks, scripts: Sequence[Script]) -> Variables:
    has_variables = ~checks.is_literal
    in_pattern = pieces.within(checks.pattern_starts[has_variables], checks.ends[has_variables])
    strings = _string_variables(pieces, in_pattern)
    apart, numeric, closings = _numeric_variables(pieces, in_pattern)
    occurrences = _occurrences(pieces, checks, strings, pieces.starts[strings])
    others = [_occurrences(pieces, checks, numeric, closings), _command_line_variables(pieces, scripts)]
    if any(len(other.starts) for other in others):
        columns = [np.concatenate(column) for column in zip(occurrences, *others, strict=True)]
        order = columns[1].argsort(kind="stable")
        occurrences = _Occurrences(*(column[order] for column in columns))

    starts, defines = occurrences.starts, occurrences.defines != 0
    numbers = Numbering().number_spans(pieces.text, starts, occurrences.ends)
    keys = (pieces.files_of(starts) * len(starts) + numbers) * 2 + occurrences.is_global
    order = np.lexsort((occurrences.times, keys))
    binder = _Binder(keys[order], defines[order], occurrences.scopes[order])
    for script, rows in zip(scripts, pieces.by_file(starts), strict=True):
        binder.respect_prefixes(rows, checks.prefixes, script.checkers)
    bindings = np.empty(len(starts), np.intp)
    bindings[order] = np.where(binder.bound >= 0, pieces.local(starts)[order][binder.bound], -1)
    references = Spans(starts, occurrences.ends, np.where(defines, DEF, USE).astype(np.uint8))
    return Variables(references, bindings, occurrences.pieces, apart)


def _occurrences(pieces: Pieces, checks: Checks, rows: Offsets, closings: Offsets) -> _Occurrences:
    starts, ends, after = pieces.starts[rows], pieces.ends[rows], pieces.after[rows]
    defines = (after == ord(":")) | ((after == ord(" ")) & (pieces.codes[ends + 1] == ord(":")))
    # A definition takes effect where its brackets close: in `[[#N:N+1]]` the second N is the earlier one.
    times = np.where(defines, closings, starts)
    scopes = checks.prefix_numbers[checks.starts.searchsorted(starts) - 1]
    return _Occurrences(rows, starts, ends, defines, pieces.before[rows] == ord("$"), times, scopes)


def _command_line_variables(pieces: Pieces, scripts: Sequence[Script]) -> _Occurrences:
    """The variables that `-D` defines, which FileCheck has before it reads any check line."""
    rows = [
        (base + start, base + end, True, is_global, start - len(pieces.text), ~checker)
        for base, script in zip(pieces.bases, scripts, strict=False)
        for start, end, is_global, checker in script.definitions
        if checker is not None
    ]
    starts, *columns = np.array(rows, np.intp).reshape(-1, 6).T
    return _Occurrences(pieces.starts.searchsorted(starts, "right") - 1, starts, *columns)


def _string_variables(pieces: Pieces, in_pattern: Bools) -> Offsets:
    """The pieces that are the name in `[[NAME]]`, `[[NAME:pattern]]` or `[[$NAME]]`."""
    rows = where(((pieces.before == ord("[")) | (pieces.before == ord("$"))) & in_pattern & ~pieces.is_number)
    opening = pieces.starts[rows] - (pieces.before[rows] == ord("$"))
    codes, after = pieces.codes, pieces.after[rows]
    is_opened = (codes[opening - 1] == ord("[")) & (codes[opening - 2] == ord("["))
    is_closed = (after == ord(":")) | ((after == ord("]")) & (codes[pieces.ends[rows] + 1] == ord("]")))
    return rows[is_opened & is_closed]  # type: ignore[no-any-return]


def _numeric_variables(pieces: Pieces, in_pattern: Bools) -> tuple[Offsets, Offsets, Offsets]:
    """The pieces in `[[#...]]` and `[[@LINE...]]`, the variables among them, and where each one's brackets close."""
    starts, ends = np.array([found.span() for found in _EXPRESSION.finditer(pieces.text)], np.intp).reshape(-1, 2).T
    if not len(starts):
        return NOWHERE, NOWHERE, NOWHERE
    inside = where(pieces.within(starts, ends) & in_pattern)
    before = pieces.before[inside]
    is_format = (before == ord("%")) | (pieces.codes[pieces.starts[inside] - 2] == ord("%"))
    is_built_in = (before == ord("@")) | (pieces.after[inside] == ord("("))
    rows = inside[~(pieces.is_number[inside] | is_format | is_built_in)]
    return inside, rows, ends[ends.searchsorted(pieces.starts[rows], "right")] - 1


class _Binder:
    """Its rows are sorted by file, name and time. `bound` has the row of each use's latest definition, or -1."""

    def __init__(self, keys: Offsets, defines: Bools, scopes: Offsets) -> None:
        self._defines, self._scopes = defines, scopes
        self._rows = np.arange(len(keys))
        self._name_starts = np.maximum.accumulate(np.where(firsts(keys), self._rows, 0))
        self.bound = self._latest(slice(None), defines)
        self._crosses_prefixes: Bools = (self.bound >= 0) & (scopes[self.bound] != scopes)

    def _latest(self, rows: slice, allowed: Bools) -> Offsets:
        found = np.maximum.accumulate(np.where(allowed, self._rows[rows], -1))
        return np.where((found >= self._name_starts[rows]) & ~self._defines[rows], found, -1)

    def respect_prefixes(self, rows: slice, prefixes: list[bytes], checkers: list[set[bytes]]) -> None:
        """Within one file, lets a use see only the definitions that some FileCheck command reads together with it."""
        if rows.start == rows.stop or len(checkers) == 1 or not (crosses := self._crosses_prefixes[rows]).any():
            return
        scopes, bound = self._scopes[rows], self.bound[rows]
        bound[crosses] = -1
        passes = _MAX_STEPS // (len(scopes) + _COST_IN_PYTHON * (len(prefixes) + sum(map(len, checkers)))) + 1
        for scope in sorted(set(scopes[crosses].tolist()))[:passes]:
            runs = [_may_have(checker, prefixes[scope]) for checker in checkers]
            together = {prefixes[scope]}.union(*compress(checkers, runs))
            is_open = any(prefix.endswith(b"*") for prefix in together)
            # The commands come last and reversed, so that a negative scope indexes its own.
            visible = np.array([is_open or prefix in together for prefix in prefixes] + runs[::-1])
            uses = crosses & (scopes == scope)
            bound[uses] = self._latest(rows, self._defines[rows] & visible[scopes])[uses]


def _may_have(checker: set[bytes], prefix: bytes) -> bool:
    return prefix in checker or any(stem.endswith(b"*") and prefix.startswith(stem[:-1]) for stem in checker)
