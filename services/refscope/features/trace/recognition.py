"""Tells a patch, a listing and a compiler's output apart. Each may quote another, or look like it."""

import re
from collections.abc import Sequence

from refscope.errors import InputError
from refscope.features.trace.reading.lines import read_clues
from refscope.features.trace.reading.logs import log_lines
from refscope.features.trace.types import Recognised
from refscope.inputs.listings.parser import parse_paste
from refscope.inputs.patches.parser import read_patch

# A listing shows what it is in its first lines, but a log may have its only clue at the end.
_LINES_OF_A_LISTING = 500
# How `git format-patch`, `git show` and a saved mail begin.
_COMMIT = re.compile(r"(?:From|commit) [0-9a-f]{7,}\b|From: ")


def recognise(raw: bytes) -> Recognised:
    lines = log_lines(raw)
    if _is_patch(raw, lines):
        return Recognised("patch", certain=True)
    head = lines[:_LINES_OF_A_LISTING]
    clues, paste = _count_clues(head) or _count_clues(lines), parse_paste("\n".join(head))
    rows = [row for listing in paste.listings for row in listing.rows]
    # Any numbered line passes for a row, but only a listing says which function it is in.
    evidence = len(rows) if paste.marked else sum(bool(row.function) for row in rows)
    if rows and (evidence > clues or not clues):
        return Recognised("listing", certain=len(rows) > 1 or evidence > 0)
    return Recognised("output", certain=clues > 0)


def _is_patch(raw: bytes, lines: Sequence[str]) -> bool:
    """A log may print a diff. A patch may quote a compiler too, but only in its hunks or in a commit's message."""
    try:
        diffs = read_patch(raw).diffs
    except InputError:
        return False
    if _COMMIT.match(next(filter(None, lines), "")):
        return True
    hunks = (hunk for diff in diffs for hunk in diff.hunks)
    quoted = {hunk.patch_line + row for hunk in hunks for row in range(1 + len(hunk.rows))}
    return not _count_clues(["" if number in quoted else line for number, line in enumerate(lines, 1)])


def _count_clues(lines: Sequence[str]) -> int:
    return sum(not clue.is_tentative for _, clue in read_clues(lines))
