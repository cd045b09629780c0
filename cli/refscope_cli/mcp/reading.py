"""The tool `read`."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from refscope.errors import InputError, NotFoundError
from refscope.features.feature import LineNumber
from refscope_cli.client import IndexClient
from refscope_cli.mcp.targets import PlaceArguments, asked_place, choices, look_up, name_query, position_of
from refscope_cli.mcp.tool import Report, Tool
from refscope_cli.passages import Passage, read_passage
from refscope_cli.terminal import counted

_MOST_BODIES = 5


class ReadArguments(PlaceArguments):
    end_line: Annotated[LineNumber | None, Meta(description="Reads from line to this one, and not the function.")] = (
        None
    )


def _read(client: IndexClient, asked: ReadArguments) -> Report:
    if asked.name:
        return _read_named(client, asked)
    passage = read_passage(client, *asked_place(client, asked, None, asked.end_line))
    outside = ["that line is in no function, so this is its statement; give end_line to read more"] * passage.is_outside
    return Report(_summary(passage), _numbered(passage), [*passage.warnings, *outside])


def _read_named(client: IndexClient, asked: ReadArguments) -> Report:
    if asked.line or asked.end_line:
        raise InputError("give a name or a line, not both")
    page = look_up(client, name_query(client, asked, "in"), explain=True)
    if not page.hits:
        others = "For a class, a variable or a name that TableGen generates, use symbol, record, or search with def:"
        raise NotFoundError("\n".join([f"no function or written record fits {page.query}. {others}", *page.warnings]))
    if page.total.lines > _MOST_BODIES or page.next_cursor:
        return choices(page, "definition")
    passages = [read_passage(client, hit.source, position_of(hit)) for hit in page.hits]
    warnings = list(dict.fromkeys([*page.warnings, *(each for passage in passages for each in passage.warnings)]))
    if len(passages) == 1:
        return Report(_summary(passages[0]), _numbered(passages[0]), warnings)
    rows = (row for passage in passages for row in (_summary(passage), *_numbered(passage)))
    return Report(f"{page.query}: {len(passages)} definitions", rows, warnings)


def _summary(passage: Passage) -> str:
    return f"{passage.heading}: {len(passage.file.lines):,} of the file's {counted(passage.file.last_line, 'line')}"


def _numbered(passage: Passage) -> Iterator[str]:
    return (f"{line.line} {line.text}" for line in passage.file.lines)


READ_TOOL = Tool(
    "read",
    "Reads indexed text, with line numbers. With name, or with path and line: that function, TableGen record or IR "
    "function. With path, line and end_line: those lines. With path alone: the whole file.",
    ReadArguments,
    _read,
)
