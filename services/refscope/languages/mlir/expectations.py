"""`// expected-error @+1 {{...}}` and its kin, which `-verify-diagnostics` reads as FileCheck reads a check line."""

import re
from typing import NamedTuple

import numpy as np

from refscope.index.arrays import firsts
from refscope.languages.lit.pieces import Offsets, where
from refscope.languages.mlir.code import Code

_EXPECTATION = re.compile(
    rb"expected-(?:error|warning|remark|note)(?>-re)?+[ \t]*+"
    rb"(?>@(?:([+-]\d{1,9}+)|(above)|(below)|unknown))?+[ \t]*+\{\{.*+"
)


class Expectations(NamedTuple):
    """Each runs to its line's end. `targets` has the line on which the diagnostic is expected."""

    starts: Offsets
    ends: Offsets
    lines: Offsets
    targets: Offsets


def find_expectations(code: Code) -> Expectations:
    pieces = code.pieces
    rows = [
        (*found.span(), int(found[1] or 0), bool(found[3]) - bool(found[2]))
        for found in _EXPECTATION.finditer(pieces.text)
    ]
    starts, ends, distances, directions = np.array(rows, np.intp).reshape(-1, 4).T
    lines = pieces.lines_of(starts)
    # `@above` and `@below` mean the nearest line that is no expectation itself.
    opens = firsts(lines - np.arange(len(lines)))
    runs = opens.cumsum() - 1
    above, below = lines[opens][runs] - 1, lines[where(np.roll(opens, -1))][runs] + 1
    targets = np.select([directions < 0, directions > 0], [above, below], lines + distances)
    return Expectations(starts, ends, lines, targets.clip(0, len(pieces.line_ends) - 1))
