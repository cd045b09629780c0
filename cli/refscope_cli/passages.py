"""The stored text that a place stands for: a whole file, some of its lines, or the function around a position."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from refscope.errors import LimitError, NotFoundError, UnavailableError
from refscope.features.origins import DIGESTS, DigestsParameters
from refscope.features.viewing import EXTENT, FILE, ExtentParameters, FileParameters
from refscope.model import FileView
from refscope_cli.client import IndexClient
from refscope_cli.places import Place, changes_on_disk
from refscope_cli.terminal import counted

# Such a record, as most patterns are, is not in a file's outline.
_UNNAMED_RECORD = re.compile(r"\s*defm?\s*:")


class Passage(NamedTuple):
    """`file` has only the passage's lines. `is_outside` says that they are the statement at a place in no function."""

    file: FileView
    name: str | None = None
    warnings: tuple[str, ...] = ()
    is_outside: bool = False

    @property
    def span(self) -> str:
        lines = self.file.lines
        return f"{lines[0].line}-{lines[-1].line}" if lines else ""

    @property
    def heading(self) -> str:
        place = ":".join(filter(None, (self.file.path, self.span)))
        return "  ".join(filter(None, (self.name, place, f"({self.file.source})")))


def read_passage(client: IndexClient, source: str, place: Place) -> Passage:
    changes = changes_on_disk(client, source, place)
    try:
        passage = _passage(client, source, place)
    except NotFoundError as error:
        raise NotFoundError("; ".join([str(error), *changes])) from None
    gaps = f"{place.path} is known only from listings, so lines may be missing before, between and after these"
    return passage._replace(warnings=(*passage.warnings, *[gaps] * passage.file.partial, *changes))


def _passage(client: IndexClient, source: str, place: Place) -> Passage:
    if place.line is None:
        return Passage(_lines(client, FileParameters(source, place.path, outline=False)))
    if place.last is None:
        return _around(client, source, place.path, place.line, place.column or 1)
    file = _lines(client, FileParameters(source, place.path, place.line, place.last, outline=False))
    if not file.lines:
        raise _not_stored(file, place.line, f"lines {place.line}-{place.last}")
    return Passage(file)


def _around(client: IndexClient, source: str, path: str, line: int, column: int) -> Passage:
    at_line = client.run(FILE, FileParameters(source, path, line, line))
    if not at_line.lines:
        raise _not_stored(at_line, line, f"line {line}")
    extent = client.run(EXTENT, ExtentParameters(source, path, line, column - 1))
    first, last = extent.function or extent.statement
    file = _lines(client, FileParameters(source, path, first, last, outline=False))
    if extent.function:
        # Functions that are on the same lines are all in the text.
        names = dict.fromkeys(
            each.qualified_name for each in at_line.outline if (each.start, each.end) == (first, last)
        )
        apart = f"line {line} belongs to this function, but stands apart from it"
        return Passage(file, ", ".join(names), () if first <= line <= last else (apart,))
    if file.language == "tablegen" and file.lines and _UNNAMED_RECORD.match(file.lines[0].text):
        bodiless = "a record with no name is shown only as far as its opening brace"
        return Passage(file, "(unnamed record)", (bodiless,) * file.lines[-1].text.rstrip().endswith("{"))
    return Passage(file, is_outside=True)


def _not_stored(file: FileView, first: int, asked: str) -> NotFoundError:
    if file.partial:
        return NotFoundError(f"{file.path} is known only from listings, and they lack {asked}")
    return NotFoundError(f"line {first} is past the end of {file.path}, which has {counted(file.last_line, 'line')}")


def _lines(client: IndexClient, asked: FileParameters) -> FileView:
    """What is too much for one of a server's answers is read in parts, which must all be of one content."""
    try:
        return client.run(FILE, asked)
    except LimitError:
        which = DigestsParameters(asked.source, asked.path.encode())
        before = client.run(DIGESTS, which)
        last_line = client.run(FILE, replace(asked, end=asked.start)).last_line
        file = _in_halves(client, asked, asked.start, min(asked.end or last_line, last_line))
    if client.run(DIGESTS, which) != before:
        raise UnavailableError(f"{asked.path} was replaced while it was being read; try again")
    return file


def _in_halves(client: IndexClient, asked: FileParameters, first: int, last: int) -> FileView:
    middle, halves = (first + last) // 2, []
    for start, end in (first, middle), (middle + 1, last):
        try:
            halves.append(client.run(FILE, replace(asked, start=start, end=end)))
        except LimitError:
            if start >= end:
                raise
            halves.append(_in_halves(client, asked, start, end))
    return replace(halves[0], lines=halves[0].lines + halves[1].lines)
