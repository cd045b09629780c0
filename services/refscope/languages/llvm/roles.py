"""Gives the names in IR and MIR their roles."""

import numpy as np

from refscope.index.analysis import CALL, DECL, DEF, WRITE, Function
from refscope.index.arrays import firsts
from refscope.languages.lit.pieces import Bytes, Offsets, byte_set, where
from refscope.languages.lit.symbols import IGNORED
from refscope.languages.llvm.code import Code

_MAY_FOLLOW_SIGIL = byte_set(b'."')
_IS_SIGIL = byte_set(b"%@$!")
_MAY_BE_NAMED = _IS_SIGIL | _MAY_FOLLOW_SIGIL
_ENDS_PARAMETER = byte_set(b",)")


def assign_roles(code: Code, functions: list[list[Function]], *, machine: bool) -> Bytes:
    """A role for each piece. A symbol of several pieces, such as `llvm.fabs.f32`, takes that of its first."""
    pieces, codes = code.pieces, code.pieces.codes
    roles = code.in_comment.view(np.uint8) * np.uint8(IGNORED)
    chains = where((_MAY_BE_NAMED[pieces.before] & ~code.in_comment)[pieces.heads])
    heads, tails = pieces.heads[chains], pieces.tails[chains]
    sigil_offsets = pieces.starts[heads] - 1 - _MAY_FOLLOW_SIGIL[pieces.before[heads]]
    sigils = codes[sigil_offsets]
    following = codes[pieces.ends[tails] + (pieces.after[tails] == ord('"'))]
    lines = pieces.lines_of(sigil_offsets)

    is_assigned = _IS_SIGIL[sigils] & (sigil_offsets < _assignments(code)[lines])
    roles[heads[is_assigned]] = DEF
    if machine:
        roles[heads[is_assigned & (sigils == ord("$"))]] = WRITE
    else:
        roles[pieces.heads[_is_label(code)]] = DEF

    called = where((sigils == ord("@")) & (following == ord("(")))
    openings = pieces.starts[pieces.starts.searchsorted(pieces.line_starts[lines[called]])]
    is_declared = [pieces.text.startswith(b"declare", opening) for opening in openings.tolist()]
    roles[heads[called]] = np.where(is_declared, DECL, CALL)

    if any(functions):
        name_starts, name_ends = pieces.spans([[(f.name_start, f.name_end) for f in own] for own in functions])
        is_signature = np.zeros(len(pieces.line_ends), np.bool_)
        is_signature[pieces.lines_of(name_starts)] = True
        # In `(%struct.S %value, %struct.T)`, a parameter's name follows its type.
        rows = where(is_signature[lines] & (sigils == ord("%")) & _ENDS_PARAMETER[following])
        follows_type = (codes[sigil_offsets[rows] - 1] == ord(" ")) & (codes[sigil_offsets[rows] - 2] != ord(","))
        roles[heads[rows[follows_type]]] = DEF
        first = pieces.starts.searchsorted(name_starts)
        roles[first[first < pieces.starts.searchsorted(name_ends)]] = DEF
    return roles


def _assignments(code: Code) -> Offsets:
    """For each line, where its first `=` is; 0 if it has none."""
    offsets, lines = code.find(code.pieces.codes == ord("="))
    first = firsts(lines)
    assignments = np.zeros(len(code.ends), np.intp)
    assignments[lines[first]] = offsets[first]
    return assignments


def _is_label(code: Code) -> Offsets:
    pieces = code.pieces
    chains = where((pieces.before == ord("\n"))[pieces.heads])
    return chains[pieces.after[pieces.tails[chains]] == ord(":")]  # type: ignore[no-any-return]
