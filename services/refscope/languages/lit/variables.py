"""Finds FileCheck's variables, and binds each use to its definition."""

import re
from typing import NamedTuple

import numpy as np

from refscope.languages.analysis import DEF, USE, References
from refscope.languages.lit.checks import Checks
from refscope.languages.lit.pieces import NOWHERE, Bools, Offsets, Pieces, first_of_each, where
from refscope.languages.lit.script import Script

_EXPRESSION = re.compile(rb"\[\[[#@][^\[\]\n]*+\]\]")
# Binding across prefixes takes a pass over the variables for each prefix. Real tests have far fewer than this.
_MOST_PASSES = 256


class Variables(NamedTuple):
    """`pieces` are those that the variables take, and `apart` those in expressions, where `A-B` is not one name."""

    references: References
    bindings: Offsets
    pieces: Offsets
    apart: Offsets


def find_variables(pieces: Pieces, on_check_line: Bools, checks: Checks, script: Script) -> Variables | None:
    given = [definition for definition in script.definitions if definition.checker is not None]
    if not given and b"[[" not in pieces.text:
        return None
    if checks.is_literal.any():
        on_check_line = on_check_line & ~pieces.within(checks.starts[checks.is_literal], checks.ends[checks.is_literal])
    rows = _string_variables(pieces, on_check_line)
    apart, numeric, closings = _numeric_variables(pieces, on_check_line)
    # A definition takes effect where its brackets close: in `[[#N:N+1]]` the second N is the earlier one.
    times = pieces.starts[rows]
    if len(numeric):
        order = np.concatenate((rows, numeric)).argsort(kind="stable")
        rows, times = np.concatenate((rows, numeric))[order], np.concatenate((times, closings))[order]

    starts, ends = pieces.starts[rows], pieces.ends[rows]
    names = pieces.names(starts, ends)
    after = pieces.after[rows]
    defines = (after == ord(":")) | ((after == ord(" ")) & (pieces.codes[ends + 1] == ord(":")))
    is_global = pieces.before[rows] == ord("$")
    times = np.where(defines, times, starts)
    scopes = checks.prefix_numbers[checks.starts.searchsorted(starts) - 1]
    if given:
        # FileCheck has these before it reads any check line.
        given_starts, given_ends, given_global, checkers = np.array(given, np.intp).T
        names += [pieces.text[definition.start : definition.end] for definition in given]
        rows = np.concatenate((rows, pieces.starts.searchsorted(given_starts, "right") - 1))
        starts, ends = np.concatenate((starts, given_starts)), np.concatenate((ends, given_ends))
        defines = np.concatenate((defines, np.ones(len(given), np.bool_)))
        is_global = np.concatenate((is_global, given_global != 0))
        times = np.concatenate((times, given_starts - len(pieces.text)))
        scopes = np.concatenate((scopes, checkers + len(checks.prefixes)))

    keys = np.fromiter(map(hash, names), np.intp, len(names)) ^ is_global
    order = np.lexsort((times, keys))
    bound = _bind(keys[order], defines[order], scopes[order], checks.prefixes, script.checkers)
    bindings = np.empty(len(names), np.intp)
    bindings[order] = np.where(bound >= 0, starts[order][bound], -1)
    return Variables(References(names, starts, ends, np.where(defines, DEF, USE)), bindings, rows, apart)


def _string_variables(pieces: Pieces, on_check_line: Bools) -> Offsets:
    """The pieces that are the name in `[[NAME]]`, `[[NAME:pattern]]` or `[[$NAME]]`."""
    rows = where(((pieces.before == ord("[")) | (pieces.before == ord("$"))) & on_check_line & ~pieces.is_number)
    opening = pieces.starts[rows] - (pieces.before[rows] == ord("$"))
    codes, after = pieces.codes, pieces.after[rows]
    is_opened = (codes[opening - 1] == ord("[")) & (codes[opening - 2] == ord("["))
    is_closed = (after == ord(":")) | ((after == ord("]")) & (codes[pieces.ends[rows] + 1] == ord("]")))
    return rows[is_opened & is_closed]  # type: ignore[no-any-return]


def _numeric_variables(pieces: Pieces, on_check_line: Bools) -> tuple[Offsets, Offsets, Offsets]:
    """The pieces in `[[#...]]` and `[[@LINE...]]`, the variables among them, and where each one's brackets close."""
    if b"[[#" not in pieces.text and b"[[@" not in pieces.text:
        return NOWHERE, NOWHERE, NOWHERE
    starts, ends = np.array([found.span() for found in _EXPRESSION.finditer(pieces.text)], np.intp).reshape(-1, 2).T
    inside = where(pieces.within(starts, ends) & on_check_line)
    before = pieces.before[inside]
    is_format = (before == ord("%")) | (pieces.codes[pieces.starts[inside] - 2] == ord("%"))
    is_built_in = (before == ord("@")) | (pieces.after[inside] == ord("("))
    rows = inside[~(pieces.is_number[inside] | is_format | is_built_in)]
    return inside, rows, ends[ends.searchsorted(pieces.starts[rows], "right")] - 1


def _bind(keys: Offsets, defines: Bools, scopes: Offsets, prefixes: list[bytes], checkers: list[set[bytes]]) -> Offsets:
    """For rows sorted by name and time: the row of each use's latest definition that a FileCheck run sees with it.

    A scope is a prefix's number or, past those, that of the FileCheck command with a `-D`.
    """
    rows = np.arange(len(keys))
    name_starts = np.maximum.accumulate(np.where(first_of_each(keys), rows, 0))

    def latest(allowed: Bools) -> Offsets:
        found = np.maximum.accumulate(np.where(allowed, rows, -1))
        return np.where((found >= name_starts) & ~defines, found, -1)

    bound = latest(defines)
    doubtful = (bound >= 0) & (scopes[bound] != scopes)
    if not doubtful.any():
        return bound
    bound[doubtful] = -1
    for scope in sorted(set(scopes[doubtful].tolist()))[:_MOST_PASSES]:
        runs = [_may_have(checker, prefixes[scope]) for checker in checkers]
        together = set[bytes]().union(*(checker for checker, has in zip(checkers, runs, strict=True) if has))
        is_open = any(prefix.endswith(b"*") for prefix in together)
        visible = np.array([is_open or prefix in together for prefix in prefixes] + runs)
        visible[scope] = True
        uses = doubtful & (scopes == scope)
        bound[uses] = latest(defines & visible[scopes])[uses]
    return bound


def _may_have(checker: set[bytes], prefix: bytes) -> bool:
    return prefix in checker or any(stem.endswith(b"*") and prefix.startswith(stem[:-1]) for stem in checker)
