"""Gives the names in MLIR their roles."""

import numpy as np

from refscope.index.analysis import CALL, DEF, USE
from refscope.languages.lit.pieces import Bools, Bytes, Offsets, byte_set, where
from refscope.languages.mlir.code import Code
from refscope.languages.mlir.dialects import Nature, nature_of
from refscope.languages.mlir.functions import symbol_role
from refscope.languages.mlir.operations import Structure

_IS_ALIAS_SIGIL = byte_set(b"#!")


def assign_roles(code: Code, structure: Structure) -> Bytes:
    """A role for each piece. A name of several pieces, such as `%c-1` or `@a.b`, has its role on the first."""
    pieces = code.pieces
    roles = np.full(len(pieces), USE, np.uint8)
    chains = where(code.codes[pieces.starts[pieces.heads]] == pieces.first[pieces.heads])
    heads, ends = pieces.heads[chains], pieces.ends[pieces.tails[chains]]
    sigils = pieces.before[heads]

    values = where(sigils == ord("%"))
    roles[heads[values[_is_defined(code, structure, pieces.starts[heads[values]], ends[values])]]] = DEF
    aliases = where(_IS_ALIAS_SIGIL[sigils])
    roles[heads[aliases[code.codes[code.next_visible(ends[aliases])] == ord("=")]]] = DEF
    symbols = where(sigils == ord("@"))
    roles[heads[symbols[code.codes[ends[symbols]] == ord("(")]]] = CALL

    named = [(start, start + 2, DEF) for start, _ in structure.labels]
    for operation in structure.operations:
        if operation.symbol and (role := symbol_role(operation, code.text)):
            named.append((*operation.symbol, role))
    if named and len(pieces):
        starts, limits, given = np.array(named).T
        rows = np.minimum(pieces.starts.searchsorted(starts), len(pieces) - 1)
        is_inside = (starts <= pieces.starts[rows]) & (pieces.starts[rows] < limits)
        roles[rows[is_inside]] = given[is_inside]
    return roles


def _is_defined(code: Code, structure: Structure, starts: Offsets, ends: Offsets) -> Bools:
    """Of the SSA values: results, loop variables, and the arguments of functions and blocks.

    What follows the last of a list of values decides for all of it: `%a, %b:2 =`, `(%i, %j) =` or `(%i, %j) in (`.
    """
    codes, pieces = code.codes, code.pieces
    if not len(starts):
        return np.zeros(0, np.bool_)
    has_count = (codes[ends] == ord(":")) & (codes[ends + 1] - np.uint8(ord("0")) < 10)
    ends = np.where(has_count, pieces.ends[np.minimum(pieces.ends.searchsorted(ends + 1), len(pieces) - 1)], ends)
    following = code.next_visible(ends)
    second = code.next_visible(following + 1)
    is_in = (codes[second] == ord("i")) & (codes[second + 1] == ord("n")) & (codes[second + 2] <= ord("("))
    is_bound = (codes[following] == ord(")")) & ((codes[second] == ord("=")) | is_in)
    is_assigned = ((codes[following] == ord("=")) & (codes[following + 1] != ord("="))) | is_bound
    # In `(%a = %x, %b = %y)`, `%x` is no part of the list that ends at `%b`.
    is_given = np.append(False, (codes[following] == ord("="))[:-1] & (second[:-1] + 1 == starts[1:]))
    is_assigned &= ~is_given
    goes_on = (codes[following] == ord(",")) & (second + 1 == np.append(starts[1:], 0)) & ~is_given
    lasts = where(~goes_on)
    is_assigned = is_assigned[lasts[lasts.searchsorted(np.arange(len(starts)))]]
    # Some operations give an operand a new name inside their region: `%x -> %copy : f32`, `%x as %y: f32`.
    link = codes[starts - 4].astype(np.uint16) << 8 | codes[starts - 3]
    is_renamed = np.isin(link, [int.from_bytes(b"->"), int.from_bytes(b"as")])
    is_argument = (codes[following] == ord(":")) & (is_renamed | _within(starts, _argument_lists(structure)))
    is_defined: Bools = is_assigned | is_argument
    return is_defined


def _argument_lists(structure: Structure) -> list[tuple[int, int]]:
    signatures = [
        (operation.start, operation.body_start)
        for operation in structure.operations
        if operation.body_start and not operation.is_generic
        if operation.symbol or nature_of(operation.name) is Nature.FUNCTION
    ]
    return sorted([*signatures, *structure.labels])


def _within(offsets: Offsets, spans: list[tuple[int, int]]) -> Bools:
    starts, ends = np.array([(0, 0), *spans]).T
    inside: Bools = offsets < ends[starts.searchsorted(offsets, "right") - 1]
    return inside
