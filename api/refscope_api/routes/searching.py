"""Queries."""

from typing import Annotated, Literal
from urllib.parse import quote, urlencode

from flask import Response, request
from msgspec import Meta, Struct

from refscope.features import facets as faceting
from refscope.features import search as searching
from refscope.features.listing import listing_lines
from refscope.model import Facet, Page
from refscope_api.backend import Backend
from refscope_api.operations import API, Routes, json_response, text_response

routes = Routes("Searching")

QueryText = Annotated[str, Meta(description="The query.", examples=["all addUse in legalize* functions"])]
Exact = Annotated[bool, Meta(description="Counts for up to REFSCOPE_QUERY_SECONDS, not REFSCOPE_COUNT_SECONDS.")]


class OneQuery(Struct):
    q: QueryText


class Search(OneQuery):
    limit: Annotated[int, Meta(ge=0, le=searching.MAX_LIMIT, description="The most hits in the page.")] = 100
    cursor: Annotated[str | None, Meta(description="The `next_cursor` of the page before.")] = None
    context: Annotated[int, Meta(ge=0, le=searching.MAX_CONTEXT, description="Lines to add around each hit.")] = 0
    format: Annotated[Literal["json", "listing"], Meta(description="`listing` gives the hits as text.")] = "json"
    exact: Exact = False


class Faceting(OneQuery):
    by: Annotated[str, Meta(description="What to count by.", extra_json_schema={"enum": list(faceting.FACETS)})]
    limit: Annotated[int, Meta(ge=1, le=10_000, description="The most values.")] = 100
    exact: Exact = False


def _as_listing(page: Page, asked: Search) -> Response:
    response = text_response(listing_lines(page.hits), page.warnings)
    if page.next_cursor:
        following = urlencode({**request.args, "cursor": page.next_cursor})
        response.headers["Link"] = f'<{quote(request.script_root)}{API}/search?{following}>; rel="next"'
    return response


@routes.add(
    "GET",
    f"{API}/search",
    answer=Page,
    also_as="text/plain",
    headers={
        "Link": 'With `format=listing`, the next page, as `rel="next"`.',
        "Refscope-Warning": "With `format=listing`, each warning, percent-encoded.",
    },
)
def search(backend: Backend, asked: Search) -> Response:
    """One page of hits, with totals.

    Following `next_cursor` until it is null reaches every hit once, in the content that the first page saw.
    """
    page = searching.search(backend.reader, asked.q, asked.limit, asked.cursor, asked.context, asked.exact)
    return _as_listing(page, asked) if asked.format == "listing" else json_response(page)


@routes.add("GET", f"{API}/facets")
def facets(backend: Backend, asked: Faceting) -> Facet:
    """A query's lines, counted by one property, largest first."""
    return faceting.facet(backend.reader, asked.q, asked.by, asked.limit, asked.exact)
