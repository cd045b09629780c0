"""The tool `symbol`."""

import re
from typing import Annotated

from msgspec import Meta

from refscope.errors import InputError, NotFoundError
from refscope.features.feature import LineNumber
from refscope.features.searching import FACETS, FacetParameters
from refscope.features.symbol import SYMBOL, SymbolParameters
from refscope_cli.client import IndexClient
from refscope_cli.mcp.targets import PlaceArguments, asked_place, choices, look_up, name_query, position_of
from refscope_cli.mcp.tool import Report, Tool
from refscope_cli.passages import read_passage
from refscope_cli.places import Place, changes_on_disk, readings
from refscope_cli.terminal import counted

_MOST_MEANINGS = 10_000


class SymbolArguments(PlaceArguments):
    column: Annotated[LineNumber | None, Meta(description="From 1, as search gives it. A name can stand for it.")] = (
        None
    )


def _symbol(client: IndexClient, asked: SymbolArguments) -> Report:
    if asked.name and not (asked.line or readings(asked.path or "")[-1].line):
        return _named(client, name_query(client, asked, "symbol"))
    source, place = asked_place(client, asked, asked.column, None)
    if not place.line or not (place.column or asked.name):
        raise InputError("give a line, and a column or the name that is written there")
    if asked.column or not asked.name:
        return _describe(client, source, place, [])
    word = asked.name.rpartition("::")[2]
    line = read_passage(client, source, place._replace(last=place.line))
    text = line.file.lines[0].text
    columns = [found.start() + 1 for found in re.finditer(rf"(?<![\w$]){re.escape(word)}(?![\w$])", text)]
    if not columns:
        raise NotFoundError("; ".join([f"{word} is not written on line {place.line} of {place.path}", *line.warnings]))
    column = place.column if place.column in columns else columns[0]
    others = ", ".join(str(each) for each in columns if each != column)
    again = f"{word} is on this line again, where it may mean something else; give column: {others}"
    return _describe(client, source, place._replace(column=column), [again] * bool(others))


def _named(client: IndexClient, query: str) -> Report:
    meanings = client.run(FACETS, FacetParameters(query, "qualified_symbol", _MOST_MEANINGS, exact=True))
    if len(meanings.values) > 1:
        symbols = "at least " * (meanings.truncated or not meanings.exact) + counted(len(meanings.values), "symbol")
        rows = (f"::{each.value}  ({counted(each.lines, 'line')})" for each in meanings.values)
        return Report(f"{symbols} fit; ask again with one of these names", rows, meanings.warnings)
    for role, noun in ("def", "definition"), ("decl", "declaration"):
        if (page := look_up(client, f"{query} role:{role}")).hits:
            if page.total.lines > 1 or page.next_cursor:
                return choices(page, noun)
            break
    else:
        # What TableGen generates, or a library declares, is known only from its uses.
        page = look_up(client, query, explain=True)
    if not page.hits:
        raise NotFoundError("\n".join([f"no C++ symbol fits {page.query}", *page.warnings]))
    return _describe(client, page.hits[0].source, position_of(page.hits[0]), page.warnings)


def _describe(client: IndexClient, source: str, place: Place, warnings: list[str]) -> Report:
    assert place.line and place.column
    info = client.run(SYMBOL, SymbolParameters(place.path, place.line, place.column - 1, source))
    changes = changes_on_disk(client, source, place)
    summary = f"{place.path}:{place.line}:{place.column}  ({source})"
    return Report(summary, SYMBOL.renderings["text"](info), [*warnings, *info.warnings, *changes])


SYMBOL_TOOL = Tool(
    "symbol",
    "Says what a C++ name means: its qualified name, kind, signature, comment, declaration, definition, bases and "
    "overrides. Give path and line, with a column or the name written there; or give a qualified name alone.",
    SymbolArguments,
    _symbol,
)
