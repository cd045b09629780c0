"""The text around the place that is asked about."""

import re
from typing import NamedTuple

from refscope.errors import NotFoundError
from refscope.features.source_view import SourceFile
from refscope.index.arrays import COLUMN_BITS

_WORD = re.compile(r"[\w$]+")
# A name may be several words. Longest first, these are the ways in which the languages join them.
_JOINED = [re.compile(each) for each in (r"[\w$]+(?:[.-]+[\w$]+)*", r"\w+(?:[.-]+\w+)*", r"\w+(?:\.\w+)*", r"\w+")]
_SIGILS = "%@^$#!~"
_SIGIL = re.compile(r'([%@^$#!])"?\.*\Z')
_QUALIFIER = re.compile(r"(\w+)::\Z")
# What a C++ name is looked up in: `MI.`, `getParent()->`, `AMDGPU::`.
_LEAD = re.compile(r"(?:[\w$()\[\]<>]*+(?:\.|->|::))*\Z")
_CONTEXT = 200


class Written(NamedTuple):
    """A name on a line. `start` counts code points, and `position` is None for a name that was typed since."""

    name: str
    start: int
    before: str
    position: int | None

    @property
    def end(self) -> int:
        return self.start + len(self.name)

    @property
    def sigil(self) -> str:
        return found[1] if (found := _SIGIL.search(self.before)) else ""

    @property
    def qualified(self) -> str:
        """With the innermost qualifier that is written."""
        return f"{found[1]}::{self.name}" if (found := _QUALIFIER.search(self.before)) else self.name

    @property
    def lead(self) -> str:
        return found[0] if (found := _LEAD.search(self.before[-_CONTEXT:])) else ""


class Cursor:
    """`text` is the line as it is now, and `line` the segment's line that it stands for or follows."""

    def __init__(self, file: SourceFile, line: int, column: int | None, edited: str | None, edited_column: int) -> None:
        if (row := file.row(line)) is None:
            raise NotFoundError(f"line {line} of {file.stored.path!r} is not stored")
        self.file, self.line = file, file.first_line + row
        self._stored = file.segment.text(self.line, self.line + 1).decode().removesuffix("\n")
        self._stored_column = column
        self.text, self._column = (self._stored, column or 0) if edited is None else (edited, edited_column)

    def word(self) -> Written | None:
        """As C++ reads it."""
        return self._written(_WORD)

    def names(self) -> list[Written]:
        """What other languages may read there, longest first."""
        return list(dict.fromkeys(filter(None, map(self._written, _JOINED))))

    def _written(self, pattern: re.Pattern[str]) -> Written | None:
        now = _read(pattern, self.text, self._column)
        then = None if self._stored_column is None else _read(pattern, self._stored, self._stored_column)
        # After `A.` has become `B.`, the same name may mean something else.
        if now and then and (now.name, now.lead, now.sigil) == (then.name, then.lead, then.sigil):
            return now._replace(position=self.line << COLUMN_BITS | len(self._stored[: then.start].encode()))
        return now

    def function(self, written: Written) -> int:
        """The number of the function around it, or -1."""
        end_of_line = self.line << COLUMN_BITS | max(len(self._stored.encode()) - 1, 0)
        return self.file.segment.function_at(end_of_line if written.position is None else written.position)


def _read(pattern: re.Pattern[str], text: str, column: int) -> Written | None:
    """A cursor on a name's sigil, or just after its end, is on the name."""
    if column < len(text) and text[column] in _SIGILS and not _WORD.match(text[column - 1 : column]):
        column += 1
    found = next((each for each in pattern.finditer(text) if column <= each.end()), None)
    if not found or found.start() > column:
        return None
    return Written(found[0], found.start(), text[max(found.start() - _CONTEXT, 0) : found.start()], None)
