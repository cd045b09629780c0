"""For `with:`, an operation is a statement together with the lines that continue it, up to its region."""

import numpy as np

from refscope.index.analysis import Statements
from refscope.languages.lit.pieces import byte_set
from refscope.languages.mlir.code import Code
from refscope.languages.mlir.operations import Structure

_OPENS_ALIAS = byte_set(b"#!")


def line_statements(code: Code, structure: Structure) -> list[Statements]:
    """For each file. Every line is a piece, and a line of code that opens nothing points at the latest that does."""
    pieces = code.pieces
    firsts = code.next_visible(pieces.line_starts)
    is_code = firsts < pieces.line_ends
    opens = is_code & _OPENS_ALIAS[code.codes[pieces.line_starts]]
    offsets = [*(each.start for each in structure.operations), *(start for start, _ in structure.labels)]
    offsets += [*structure.region_ends, *(start for start, _ in code.parts)]
    opens[pieces.lines_of(np.array(offsets, np.intp))] = True
    lines = np.arange(len(opens))
    heads = np.where(is_code, np.maximum.accumulate(np.where(opens, lines, 0)), lines)
    starts = pieces.local(pieces.line_starts)
    return [Statements(starts[rows], heads[rows] - rows.start) for rows in pieces.by_file(pieces.line_starts)]
