"""How `read` and `symbol` are told what is meant: by a place, or by a name."""

import os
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
from refscope_cli.places import Place, in_checkouts, only_source, readings, source_names, stored_place
from refscope_cli.terminal import counted

_MOST_CHOICES = 50


class PlaceArguments(Arguments):
    path: Annotated[
        str | None,
        Meta(
            description="From the source's root, or absolute; it may end in :LINE or :LINE:COLUMN. "
            "With name alone, any part of the path from the root."
        ),
    ] = None
    line: Annotated[LineNumber | None, Meta(description="From 1.")] = None
    name: Annotated[str | None, Meta(description="Plain or qualified, as in A::f.")] = None
    source: SourceName = None


def asked_place(client: IndexClient, asked: PlaceArguments, column: int | None, last: int | None) -> tuple[str, Place]:
    if not asked.path:
        raise InputError("give a path and a line, or a name")
    holders, place = _stored(client, asked.path, source_names(client, asked.source))
    if asked.line and place.line and asked.line != place.line:
        raise InputError(f"the path says line {place.line}, and line says {asked.line}; give one of them")
    line = asked.line or place.line or (last and 1)
    place = place._replace(line=line, column=column or place.column, last=last or place.last)
    return only_source(holders, place, "source"), place.checked()


def _stored(client: IndexClient, text: str, sources: list[str]) -> tuple[list[str], Place]:
    """The folder that an agent starts us in means nothing, so only an absolute path is one on this machine."""
    on_disk = [place for place in readings(text) if os.path.isabs(place.path) and place.is_on_disk]
    if found := in_checkouts(client, on_disk, sources):
        return list(found), next(iter(found.values()))
    try:
        return stored_place(client, text, sources)
    except NotFoundError as error:
        raise NotFoundError(f"{error}; give the whole path from the source's root, as search does") from None


def name_query(client: IndexClient, asked: PlaceArguments, field: str) -> str:
    source_names(client, asked.source)
    terms = {field: asked.name, "path": asked.path, "source": asked.source}
    return " ".join(f"{term}:{quote(value)}" for term, value in terms.items() if value)


def look_up(client: IndexClient, query: str, *, explain: bool = False) -> Page:
    return client.run(SEARCH, SearchParameters(query, _MOST_CHOICES, exact=True, explain=explain))


def choices(page: Page, noun: str) -> Report:
    summary = f"{counted(page.total.lines, noun)} fit; choose one by its source, path and line"
    cut = f"only the first {len(page.hits)} are listed; search for `{page.query}` to reach them all"
    return Report(summary, hit_rows(page.hits), page.warnings + [cut] * bool(page.next_cursor))


def position_of(hit: Hit) -> Place:
    return Place(hit.path, hit.line, hit.matches[0].start + 1 if hit.matches else 1)
