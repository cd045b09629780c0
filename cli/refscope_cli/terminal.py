"""Writing to stdout and stderr. A pipe gets indexed text as it is; a terminal never gets its control characters."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal, TextIO

import msgspec

Style = Literal["match", "path", "function", "added", "removed", "warning", "error"]

_CODES: dict[Style, str] = {
    "match": "1;31",
    "path": "35",
    "function": "36",
    "added": "32",
    "removed": "31",
    "warning": "33",
    "error": "1;31",
}
# C0 but for the tab, DEL, C1, and the marks that reorder or break a line on screen.
_CONTROLS = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_LINES_PER_WRITE, _BYTES_PER_WRITE = 256, 1 << 15
_NAMED = 3


def _escape(control: re.Match[str]) -> str:
    code = ord(control[0])
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"


def visible(text: str) -> str:
    return _CONTROLS.sub(_escape, text)


class Screen:
    """How text is shown on one stream."""

    def __init__(self, stream: TextIO) -> None:
        self.is_terminal = stream.isatty()
        self.has_colour = self.is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def show(self, text: str, style: Style | None = None) -> str:
        if not self.is_terminal:
            return text
        if style and text and self.has_colour:
            return f"\x1b[{_CODES[style]}m{visible(text)}\x1b[0m"
        return visible(text)


def _write(data: bytes | bytearray) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # The reader has all it wants, as `head` does.
        sys.exit(0)


def write_lines(lines: Iterable[str]) -> None:
    """Writes lines that a Screen has prepared, in UTF-8 whatever the locale."""
    remaining, size = iter(lines), 1 if sys.stdout.isatty() else _LINES_PER_WRITE
    while batch := list(islice(remaining, size)):
        _write("\n".join([*batch, ""]).encode(errors="surrogateescape"))


def write_pieces(pieces: Iterable[bytes]) -> None:
    """For a pipe. Small pieces are gathered, as each write costs a system call."""
    gathered = bytearray()
    for piece in pieces:
        gathered += piece
        if len(gathered) >= _BYTES_PER_WRITE:
            _write(gathered)
            gathered.clear()
    _write(gathered)


def write_jsonl(values: Iterable[object]) -> None:
    encoder = msgspec.json.Encoder()
    if sys.stdout.isatty():
        texts = (encoder.encode(value).decode() for value in values)
        write_lines(_CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text) for text in texts)
        return
    remaining = iter(values)
    while batch := list(islice(remaining, _LINES_PER_WRITE)):
        _write(encoder.encode_lines(batch))


def write_table(header: Sequence[str], rows: Sequence[Sequence[str | int]]) -> None:
    """Columns of numbers are aligned to the right."""
    cells = [list(header), *([f"{cell:,}" if isinstance(cell, int) else visible(cell) for cell in row] for row in rows)]
    columns = []
    for index, column in enumerate(zip(*cells, strict=True)):
        width = max(map(len, column))
        is_numeric = any(isinstance(row[index], int) for row in rows)
        columns.append([cell.rjust(width) if is_numeric else cell.ljust(width) for cell in column])
    write_lines("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def tell(message: str, label: Literal["warning", "error"] | None = None) -> None:
    """One line on stderr. That is often shown later, as a log, so it is always made safe."""
    prefix = f"{Screen(sys.stderr).show(f'{label}:', label)} " if label else ""
    print(prefix + visible(message), file=sys.stderr, flush=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        tell(warning, "warning")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: Iterable[str]) -> str:
    ordered = sorted(names)
    more = f" and {len(ordered) - _NAMED:,} more" if len(ordered) > _NAMED else ""
    return ", ".join(ordered[:_NAMED]) + more


def size_text(size: float) -> str:
    for unit in ("B", "kB", "MB"):
        if size < 1000:
            return f"{size:.0f} {unit}"
        size /= 1000
    return f"{size:.1f} GB"
