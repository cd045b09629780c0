"""The tools that take a query."""

import re
from contextlib import suppress
from typing import Annotated

from msgspec import Meta

from refscope.errors import InputError, RefscopeError
from refscope.features.searching import SEARCH, SearchParameters
from refscope.features.suggest import EXPLAIN
from refscope.model import FACETS, LANGUAGES, PAGE_IS_FULL, ROLES, Page, Total
from refscope.query.terms import TERMS
from refscope_cli.client import IndexClient
from refscope_cli.freshness import PrintedFiles
from refscope_cli.mcp.hits import hit_rows
from refscope_cli.mcp.tool import MOST_CHARACTERS, MOST_ROWS, Arguments, Report, Tool, how_to_go_on
from refscope_cli.places import source_names
from refscope_cli.tallies import count_by
from refscope_cli.terminal import counted

# How many hits came before, and the feature's own cursor.
_CURSOR = re.compile(r"([0-9]{1,12})\.(.+)")

_Query = Annotated[str, Meta(description="Terms separated by spaces, as `search` describes them.")]


class SearchArguments(Arguments):
    query: _Query
    limit: Annotated[int, Meta(ge=0, le=MOST_ROWS, description="The most hits. 0 gives only the totals.")] = 100
    context: Annotated[int, Meta(ge=0, le=10, description="Lines to add around each hit.")] = 0


def _search(client: IndexClient, asked: SearchArguments) -> str:
    place = _CURSOR.fullmatch(asked.cursor or "")
    if asked.cursor and not place:
        raise InputError("the cursor is not one that search gave; pass it unchanged")
    before, cursor, limit = (int(place[1]), place[2], asked.limit) if place else (0, None, asked.limit)
    # Only the feature can make a cursor, so a page that is too long is asked for again, shorter.
    while True:
        page = client.run(SEARCH, SearchParameters(asked.query, limit, cursor, asked.context, exact=True))
        head, rows, footer = _head(client, page), list(hit_rows(page.hits)), _footer(page, before) if limit else []
        # Warnings are never left out, so very many of them must not squeeze the hits out either.
        room = max(MOST_CHARACTERS - sum(len(row) + 1 for row in head + footer), MOST_CHARACTERS // 4)
        excess = max(sum(len(row) + 1 for row in rows) / room, len(rows) / MOST_ROWS)
        if excess <= 1 or len(page.hits) <= 1:
            break
        limit = max(int(len(page.hits) / excess * 0.95), 1)
    if not page.total.lines:
        source_names(client, None)  # "no hits" would mislead where nothing is ingested
    return "\n".join(head + rows + footer)


def _totals(total: Total) -> str:
    if total.exact and not total.lines:
        return "no hits"
    counts = f"{counted(total.lines, 'line')} in {counted(total.functions, 'function')}, {counted(total.files, 'file')}"
    return counts if total.exact else f"at least {counts}"


def _head(client: IndexClient, page: Page) -> list[str]:
    printed = PrintedFiles()
    for hit in page.hits:
        printed.note(hit.source, hit.path)
    warnings = (f"warning: {each}" for each in (*page.warnings, *printed.warnings(client)) if each != PAGE_IS_FULL)
    return [f"{page.query}: {_totals(page.total)}", *warnings]


def _footer(page: Page, before: int) -> list[str]:
    through = before + len(page.hits)
    hits = f"hits {before + 1:,}-{through:,}" if page.hits else "no hits shown"
    if page.next_cursor is None:
        return [f"[end: {hits} of {through:,}]"] * bool(before)
    total = f"{'' if page.total.exact else 'at least '}{max(page.total.lines, through):,}"
    return [f"[cut: {hits} of {total}. {how_to_go_on('search', f'{through}.{page.next_cursor}')}]"]


SEARCH_TOOL = Tool(
    "search",
    "Finds every line that matches a query, with exact totals. For example `addUse in:legalize* path:AMDGPU`. "
    "Hits are `LINE:COLUMN: text`, under their file and function. "
    "A bare word is a whole identifier in code; put other text in double quotes. `*` and `?` are wildcards, `a|b` is "
    f"either, and `-term` negates. Roles: {', '.join(ROLES)}. Languages: {', '.join(LANGUAGES)}.\n"
    "All terms must hold. A hit is a line that:\n"
    + "\n".join(f"{term.name}: {term.description} ({term.example})" for term in TERMS),
    SearchArguments,
    _search,
)


class CountArguments(Arguments):
    query: _Query
    by: Annotated[str, Meta(description="What to count by.", extra_json_schema={"enum": list(FACETS)})]


def _count(client: IndexClient, asked: CountArguments) -> Report:
    values, summary = count_by(client, asked.query, asked.by)
    reasons = []
    if not summary.totals:
        source_names(client, None)
        with suppress(RefscopeError):
            reasons = client.run(EXPLAIN, EXPLAIN.parameters(asked.query)).warnings
    rows = (f"{lines} {value}" for value, lines in values)
    return Report(f"{summary.query}: {summary.totals or 'no hits'}", rows, summary.warnings + reasons)


COUNT_TOOL = Tool(
    "count",
    "Counts a query's lines by one property, largest first. Use it to narrow a large search.",
    CountArguments,
    _count,
)
