"""Decides what the symbols of a test are: in its RUN lines, its check lines and, for IR, MIR and text, its code."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from refscope.index.analysis import CHECK, RUN
from refscope.languages.lit.checks import PLAIN, Checks
from refscope.languages.lit.pieces import Bools, Bytes, Offsets, Pieces, byte_set, where
from refscope.languages.lit.script import Script
from refscope.languages.lit.variables import find_variables
from refscope.languages.references import Spans

# The role of a piece that is no reference, such as a word of a comment.
IGNORED = 255

_IS_SIGIL = byte_set(b"@%!")


class Host(Enum):
    """The kind of file that the RUN and check lines stand in."""

    IR = auto()  # `a.b` is one symbol everywhere.
    SOURCE = auto()  # C++ or TableGen: `a.b` on a check line is also `a` and `b`, unless a sigil makes it an IR name.
    TEXT = auto()  # Every word is a symbol, numbers too; `a.b` on a check line is one more.


class Symbols(NamedTuple):
    """Each part is in the order of its files. `bindings` is parallel to `variables`."""

    parts: list[Spans]
    variables: Spans
    bindings: Offsets


def find_symbols(
    pieces: Pieces, roles: Bytes, scripts: Sequence[Script], runs: tuple[Offsets, Offsets], checks: Checks, host: Host
) -> Symbols:
    """`roles` has each piece's role as code, and is overwritten."""
    joined = np.zeros_like(pieces.joined) if host is Host.TEXT else pieces.joined.copy()
    is_number = pieces.is_number & ~_mark(pieces, *runs, RUN, roles, joined)
    is_number[checks.heads] = False
    on_check_line = _mark(pieces, checks.starts, checks.ends, CHECK, roles, joined)
    if host is not Host.TEXT:
        roles[_character_ranges(pieces, on_check_line)] = IGNORED
    variables = find_variables(pieces, checks, scripts)
    roles[variables.pieces] = IGNORED
    joined[variables.apart] = False

    is_symbol = roles != IGNORED
    leading = _leading_numbers(is_number, joined)
    joined[1:] &= is_symbol & ~leading
    joined[:-1] &= is_symbol
    if host is not Host.TEXT:
        is_symbol &= ~leading
    heads, tails = where(is_symbol & ~joined[:-1]), where(is_symbol & ~joined[1:])
    whole = _references(pieces, heads, tails, roles[heads])
    parts = [whole, _prefixes(checks), _macros(pieces, scripts)]
    if host is not Host.IR:
        parts.append(_words_of_compounds(pieces, heads, tails, roles, checks, host))
    return Symbols(parts, variables.references, variables.bindings)


def _references(pieces: Pieces, heads: Offsets, tails: Offsets, roles: Bytes) -> Spans:
    return Spans(pieces.starts[heads], pieces.ends[tails], roles)


def _mark(pieces: Pieces, starts: Offsets, ends: Offsets, role: int, roles: Bytes, joined: Bools) -> Bools:
    inside = pieces.within(starts, ends)
    np.putmask(roles, inside, role)
    joined[1:] |= pieces.joined[1:] & inside
    joined[pieces.starts.searchsorted(starts)] = False
    return inside


def _macros(pieces: Pieces, scripts: Sequence[Script]) -> Spans:
    """`NAME` in a compiler's `-DNAME`."""
    starts, ends = pieces.spans([[(d.start, d.end) for d in s.definitions if d.checker is None] for s in scripts])
    return Spans(starts, ends, np.full(len(starts), RUN, np.uint8))


def _prefixes(checks: Checks) -> Spans:
    """`GFX9` in `GFX9-NEXT:`, so that a prefix finds all its lines."""
    rows = where(checks.kinds != PLAIN)
    numbers, starts = checks.prefix_numbers[rows], checks.starts[rows]
    lengths = np.array([len(prefix) for prefix in checks.prefixes], np.intp)
    return Spans(starts, starts + lengths[numbers], np.full(len(rows), CHECK, np.uint8))


def _character_ranges(pieces: Pieces, on_check_line: Bools) -> Bools:
    """The pieces of `[a-z]`, `[0-9a-f]` and their kin in a pattern."""
    rows = where((pieces.before == ord("[")) & (pieces.after == ord("-")) & pieces.joined[1:] & on_check_line)
    starts = pieces.starts[rows]
    is_range = (pieces.ends[rows] - starts == 1) & (pieces.codes[starts + 2] - pieces.first[rows] < 26)
    rows = rows[is_range]
    return pieces.within(starts[is_range], pieces.ends[pieces.tails[pieces.tails.searchsorted(rows)]])


def _leading_numbers(is_number: Bools, joined: Bools) -> Bools:
    """The numbers with no word before them in their chain: the `0` of `%0.sub1`, but not that of `bb.0`."""
    continuing = where(is_number & joined[:-1])
    leading = is_number & ~joined[:-1]
    if len(continuing):
        opens = np.ones(len(continuing), np.bool_)
        opens[1:] = continuing[1:] - continuing[:-1] > 1
        leading[continuing] = leading[np.maximum.accumulate(np.where(opens, continuing - 1, 0))]
    return leading


def _words_of_compounds(
    pieces: Pieces, heads: Offsets, tails: Offsets, roles: Bytes, checks: Checks, host: Host
) -> Spans:
    is_directive = np.zeros(len(pieces), np.bool_)
    is_directive[checks.heads] = True
    splits = (heads != tails) & (roles[heads] == CHECK) & ~is_directive[heads]
    if host is Host.SOURCE:
        splits &= ~_IS_SIGIL[pieces.before[heads]]
    is_word = pieces.within(pieces.starts[heads[splits]], pieces.ends[tails[splits]])
    rows = where(is_word if host is Host.TEXT else is_word & ~pieces.is_number)
    return _references(pieces, rows, rows, roles[rows])
