"""Makes a statement of each check line, and of each RUN line together with its continuations."""

import numpy as np

from refscope.languages.analysis import Statements
from refscope.languages.lit.checks import Checks
from refscope.languages.lit.pieces import Offsets, Pieces
from refscope.languages.lit.script import Script


def with_test_lines(
    code: Statements | None, pieces: Pieces, script: Script, checks: Checks | None
) -> Statements | None:
    if code is None and not script.continued:
        return None
    run_starts = np.array([start for start, _ in script.lines], np.intp)
    if code is None:
        starts = pieces.line_starts[pieces.line_starts < len(pieces.text)]
        heads = np.arange(len(starts))
    else:
        own = run_starts if checks is None else np.sort(np.concatenate((run_starts, checks.starts)))
        starts, heads = _cut_out(code, own, pieces.line_ends[pieces.lines_of(own)], len(pieces.text))
    rows = (starts.searchsorted(run_starts, "right") - 1).tolist()
    for number in script.continued:
        heads[rows[number]] = heads[rows[number - 1]]
    return Statements(starts, heads)


def _cut_out(code: Statements, starts: Offsets, ends: Offsets, size: int) -> tuple[Offsets, Offsets]:
    """Gives each stretch a piece of its own. The statement that it interrupts resumes after it."""
    resumes = ends[ends + 1 < size] + 1
    cuts = np.unique(np.concatenate((code.starts, starts, resumes), dtype=np.intp))
    heads = np.arange(len(cuts))
    stretches = starts.searchsorted(cuts, "right") - 1
    pieces = code.starts.searchsorted(cuts, "right") - 1
    is_code = (pieces >= 0) & ((stretches < 0) | (cuts > ends[stretches]))
    rows, statements = heads[is_code], code.heads[pieces[is_code]]
    _, firsts, groups = np.unique(statements, return_index=True, return_inverse=True)
    heads[rows] = rows[firsts][groups]
    return cuts, heads
