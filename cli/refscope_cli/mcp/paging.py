"""Cuts a report into answers of a bounded size.

A report's rows are joined into one text, and a cursor is a digest of that text with an offset into it. Recent reports
are kept, so going on costs nothing and sees what the first answer saw, even after an ingest. One that is no longer kept
is made again, and must have the same digest: otherwise the offset would lose or double rows.
"""

import hashlib
import re
import threading
from collections.abc import Callable
from itertools import accumulate, takewhile
from typing import NamedTuple

from cachetools import LRUCache

from refscope.errors import CursorExpiredError, InputError
from refscope_cli.mcp.tool import MOST_CHARACTERS, MOST_ROWS, Report, clipped, how_to_go_on

_CURSOR = re.compile(r"([0-9a-f]{12})-([0-9]{1,12})")
_KEPT_CHARACTERS = 32 << 20
_SUMMARY_CHARACTERS, _WARNING_CHARACTERS, _FOOTER_CHARACTERS = 1000, 5000, 400
_WARNING_ROWS = 50


class _Text(NamedTuple):
    """Each answer repeats `head`. Every row of `body` ends in a newline."""

    digest: str
    head: str
    body: str


class Pager:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._kept = LRUCache[tuple[str, str], _Text](_KEPT_CHARACTERS, lambda text: len(text.head) + len(text.body))
        self._lock = threading.Lock()

    def answer(self, tool: str, question: str, cursor: str | None, run: Callable[[], Report | str]) -> str:
        """`question` stands for the tool and its other arguments."""
        place = _CURSOR.fullmatch(cursor or "")
        digest, offset = (place[1], int(place[2])) if place else ("", 0)
        with self._lock:
            text = self._kept.get((question, digest))
        if text is None:
            if isinstance(report := run(), str):
                return report
            text = _text_of(report)
        if cursor and place and text.digest != digest:
            raise CursorExpiredError("the answer has changed, or the arguments have; ask again with no cursor")
        if cursor and not (place and offset < len(text.body)):
            raise InputError(f"the cursor is not one that {tool} gave; pass it unchanged")
        end = _end(text, offset)
        if end < len(text.body) and self._kept.getsizeof(text) <= _KEPT_CHARACTERS:
            with self._lock:
                self._kept[question, text.digest] = text
        return (text.head + text.body[offset:end] + _footer(tool, text, offset, end)).removesuffix("\n")


def _text_of(report: Report) -> _Text:
    warnings = [f"warning: {warning}\n" for warning in report.warnings]
    sizes = accumulate(map(len, warnings[:_WARNING_ROWS]))
    fitting = len(list(takewhile(lambda size: size <= _WARNING_CHARACTERS, sizes)))
    head = clipped(report.summary, _SUMMARY_CHARACTERS) + "\n" + "".join(warnings[:fitting])
    if later := warnings[fitting:]:
        head += f"warning: {len(later):,} more warnings follow the last row\n"
    body = "".join(f"{row}\n" for row in report.rows) + "".join(later)
    return _Text(hashlib.sha256((head + body).encode()).hexdigest()[:12], head, body)


def _end(text: _Text, offset: int) -> int:
    """After a row, unless one row is longer than a whole answer."""
    window = text.body[offset : offset + MOST_CHARACTERS - len(text.head) - _FOOTER_CHARACTERS]
    rest = window.split("\n", MOST_ROWS)[-1]
    return offset + (len(window) - len(rest) or len(window))


def _footer(tool: str, text: _Text, offset: int, end: int) -> str:
    if (offset, end) == (0, len(text.body)):
        return ""
    first, last, total = (text.body.count("\n", 0, place) + 1 for place in (offset, end - 1, len(text.body) - 1))
    rows = f"rows {first:,}-{last:,} of {total:,}"
    if end == len(text.body):
        return f"[end: {rows}]"
    going_on = how_to_go_on(tool, f"{text.digest}-{end}")
    if text.body[end - 1] == "\n":
        return f"[cut: {rows}. {going_on}]"
    return f"\n[cut inside a long row, which the next answer carries on: {rows}. {going_on}]"
