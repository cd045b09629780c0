"""Tells a listing from a compiler's output. Both have lines that start with numbers."""

from refscope.features.trace.reading.lines import read_clues
from refscope.features.trace.reading.logs import log_lines
from refscope.features.trace.types import Recognised
from refscope.inputs.listings.parser import parse_paste

# A listing shows what it is in its first lines, but a log may have its only clue at the end.
_LINES_OF_A_LISTING = 500


def recognise(raw: bytes) -> Recognised:
    lines = log_lines(raw)
    head = lines[:_LINES_OF_A_LISTING]
    clues, paste = _count_clues(head) or _count_clues(lines), parse_paste("\n".join(head))
    rows = [row for listing in paste.listings for row in listing.rows]
    # Any numbered line passes for a row, but only a listing says which function it is in.
    evidence = len(rows) if paste.marked else sum(bool(row.function) for row in rows)
    if rows and (evidence > clues or not clues):
        return Recognised("listing", certain=len(rows) > 1 or evidence > 0)
    return Recognised("output", certain=clues > 0)


def _count_clues(lines: list[str]) -> int:
    return sum(not clue.is_tentative for _, clue in read_clues(lines))
