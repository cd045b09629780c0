"""How `read` and `symbol` are told what is meant: by a place, or by a name."""

from typing import Annotated

from msgspec import Meta

from refscope.errors import InputError, NotFoundError
from refscope.features.feature import LineNumber
from refscope.features.searching import SEARCH, SearchParameters
from refscope.model import Hit, Page
from refscope.query.quoting import quote
from refscope_cli.client import IndexClient
from refscope_cli.mcp.hits import hit_rows
from refscope_cli.mcp.tool import Arguments, Report, SourceName
from refscope_cli.places import Place, only_source, source_names, stored_place
from refscope_cli.terminal import counted

_MOST_CHOICES = 50


class PlaceArguments(Arguments):
    path: Annotated[
        str | None,
        Meta(
            description="From the source's root; it may end in :LINE or :LINE:COLUMN. With name alone, any part of it."
        ),
    ] = None
    line: Annotated[LineNumber | None, Meta(description="From 1.")] = None
    name: Annotated[str | None, Meta(description="Plain or qualified, as in A::f.")] = None
    source: SourceName = None


def asked_place(client: IndexClient, asked: PlaceArguments, column: int | None, last: int | None) -> tuple[str, Place]:
    if not asked.path:
        raise InputError("give a path and a line, or a name")
    sources = source_names(client, asked.source)
    try:
        holders, place = stored_place(client, asked.path, sources)
    except NotFoundError as error:
        raise NotFoundError(f"{error}; give the whole path from the source's root, as search does") from None
    if asked.line and place.line and asked.line != place.line:
        raise InputError(f"the path says line {place.line}, and line says {asked.line}; give one of them")
    place = Place(place.path, asked.line or place.line or (last and 1), column or place.column, last or place.last)
    return only_source(holders, place, "source"), place.checked()


def name_query(client: IndexClient, asked: PlaceArguments, field: str) -> str:
    source_names(client, asked.source)
    terms = {field: asked.name, "path": asked.path, "source": asked.source}
    return " ".join(f"{term}:{quote(value)}" for term, value in terms.items() if value)


def look_up(client: IndexClient, query: str, *, explain: bool = False) -> Page:
    return client.run(SEARCH, SearchParameters(query, _MOST_CHOICES, exact=True, explain=explain))


def choices(page: Page, noun: str) -> Report:
    summary = f"{counted(page.total.lines, noun)} fit; choose one by its path and line"
    cut = f"only the first {len(page.hits)} are listed; search for `{page.query}` to reach them all"
    return Report(summary, hit_rows(page.hits), page.warnings + [cut] * bool(page.next_cursor))


def position_of(hit: Hit) -> Place:
    return Place(hit.path, hit.line, hit.matches[0].start + 1 if hit.matches else 1)
