"""The editor's text, as lines, and its ways of counting columns."""

import re
from collections.abc import Sequence

from lsprotocol import types

Lines = Sequence[str]

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LINE_END = re.compile(r"(?<!\r)\r*+\n")


def split_lines(text: str) -> list[str]:
    """As an ingest does: a form feed ends no line, and a lone CR only in a text with no LF."""
    if "\r" not in text:
        return text.split("\n")
    return _LINE_END.split(text) if "\n" in text else text.split("\r")


class Columns:
    """Converts between code points and the units of a position encoding."""

    def __init__(self, encoding: str) -> None:
        self._codec, self._width = _CODECS[encoding]

    def to_units(self, line: str, column: int) -> int:
        return column if line.isascii() else len(line[:column].encode(self._codec, "surrogatepass")) // self._width

    def from_units(self, line: str, units: int) -> int:
        """A position past the end is at the end, and one inside a character is at its start."""
        if line.isascii():
            return min(units, len(line))
        for column, character in enumerate(line):
            if (units := units - self.to_units(character, 1)) < 0:
                return column
        return len(line)

    def range(self, text: str, line: int, start: int, end: int) -> types.Range:
        first, last = (types.Position(line, self.to_units(text, column)) for column in (start, end))
        return types.Range(first, last)

    def edited(self, lines: Lines, change: types.TextDocumentContentChangeEvent) -> Lines:
        """A copy, as a request that is under way may be reading the lines."""
        if not isinstance(change, types.TextDocumentContentChangePartial):
            return split_lines(change.text)
        (first, start), (last, end) = (self._place(lines, each) for each in (change.range.start, change.range.end))
        middle = split_lines(change.text)
        middle[0] = lines[first][:start] + middle[0]
        middle[-1] += lines[last][end:]
        return [*lines[:first], *middle, *lines[last + 1 :]]

    def _place(self, lines: Lines, position: types.Position) -> tuple[int, int]:
        if position.line >= len(lines):
            return len(lines) - 1, len(lines[-1])
        return position.line, self.from_units(lines[position.line], position.character)
