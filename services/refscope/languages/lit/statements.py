"""Makes a statement of each check line, and of each RUN line together with its continuations.

Statements are stored as consecutive pieces of text, each pointing at the first piece of its statement. In a language
with statements of its own, each test line is cut out as a new piece, and the code after it points back at the statement
that was interrupted. Elsewhere every line is a piece. A continued RUN line then points at the one that it continues.
"""

from collections.abc import Sequence

import numpy as np

from refscope.index.analysis import Statements
from refscope.index.arrays import firsts
from refscope.languages.lit.checks import Checks
from refscope.languages.lit.pieces import Offsets, Pieces
from refscope.languages.lit.script import Script

_WHOLE_FILE = Statements(np.zeros(1, np.intp), np.zeros(1, np.intp))


def with_test_lines(
    code: list[Statements | None], pieces: Pieces, scripts: Sequence[Script], run_starts: Offsets, checks: Checks
) -> list[Statements | None]:
    """For each file. Where every line is a statement, that stays None."""
    has_own = np.array([own is not None for own in code])
    if not has_own.any() and not any(script.continued for script in scripts):
        return code
    lines = np.sort(np.concatenate((run_starts, checks.starts)))
    starts, heads = pieces.line_starts, np.arange(len(pieces.line_starts))
    if has_own.any():
        plain_lines = starts[~has_own[pieces.files_of(starts)]]
        lines = np.sort(np.concatenate((lines[has_own[pieces.files_of(lines)]], plain_lines)))
        starts, heads = _cut_out(pieces, *_joined(code, pieces), lines)

    run_rows = (starts.searchsorted(run_starts, "right") - 1).tolist()
    local_starts, statements = pieces.local(starts), list(code)
    for number, (script, rows, runs) in enumerate(
        zip(scripts, pieces.by_file(starts), pieces.by_file(run_starts), strict=True)
    ):
        for line in script.continued:
            heads[run_rows[runs.start + line]] = heads[run_rows[runs.start + line - 1]]
        if script.continued or code[number] is not None:
            # Drop a piece that starts at the file's very end: in a segment, that offset belongs to the next file.
            rows = slice(rows.start, rows.stop - (local_starts.item(rows.stop - 1) == len(pieces.files[number])))
            statements[number] = Statements(local_starts[rows], heads[rows] - rows.start)
    return statements


def _joined(code: list[Statements | None], pieces: Pieces) -> tuple[Offsets, Offsets]:
    """Where each piece of all the files starts, and where its statement does. Every file opens with a piece."""
    parts = [
        (base + part.starts.astype(np.intp), part.heads)
        for base, own in zip(pieces.bases, code, strict=False)
        for part in (_WHOLE_FILE, own)
        if part is not None
    ]
    return np.concatenate([starts for starts, _ in parts]), np.concatenate([starts[heads] for starts, heads in parts])


def _cut_out(pieces: Pieces, code_starts: Offsets, code_heads: Offsets, starts: Offsets) -> tuple[Offsets, Offsets]:
    """Makes a piece from each of `starts` to its line's end. The statement that it interrupts resumes after it."""
    ends = pieces.line_ends[pieces.lines_of(starts)]
    cuts = np.sort(np.concatenate((code_starts, starts, ends + 1)), kind="stable")
    cuts = cuts[firsts(cuts) & (cuts <= len(pieces.text))]
    stretches = starts.searchsorted(cuts, "right") - 1
    is_code = cuts > np.append(ends, -1)[stretches]
    statements = cuts.searchsorted(code_heads[code_starts.searchsorted(cuts, "right") - 1])
    return cuts, np.where(is_code, statements, np.arange(len(cuts)))
