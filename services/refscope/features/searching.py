"""Declares `search` and `facets`."""

from typing import Annotated

from msgspec import Meta

from refscope.features.facets import facet
from refscope.features.feature import Feature, QueryParameters
from refscope.features.listing import listing_lines
from refscope.features.search import MAX_LIMIT, search
from refscope.features.suggest.explanation import explained
from refscope.index.reader import IndexReader
from refscope.model import FACETS as FACET_NAMES
from refscope.model import MAX_CONTEXT, Facet, Page

Exact = Annotated[bool, Meta(description="Counts for up to REFSCOPE_QUERY_SECONDS, not REFSCOPE_COUNT_SECONDS.")]


class SearchParameters(QueryParameters):
    limit: Annotated[int, Meta(ge=0, le=MAX_LIMIT, description="The most hits in the page.")] = 100
    cursor: Annotated[str | None, Meta(description="The `next_cursor` of the page before.")] = None
    context: Annotated[int, Meta(ge=0, le=MAX_CONTEXT, description="Lines to add around each hit.")] = 0
    exact: Exact = False
    explain: Annotated[bool, Meta(description="With no hits, spends up to a few seconds on saying why.")] = True
    merge: Annotated[bool, Meta(description="Gives a line that several sources have once, with `also`.")] = False


def _search(reader: IndexReader, p: SearchParameters) -> Page:
    page = search(reader, p.q, p.limit, p.cursor, p.context, p.exact, p.merge)
    return explained(reader, p.q, page) if p.explain and page.total.exact and not page.total.lines else page


SEARCH = Feature(
    name="search",
    summary="One page of hits, with totals.\n\n"
    "Following `next_cursor` until it is null reaches every hit once, in the content that the first page saw.",
    tag="Searching",
    parameters=SearchParameters,
    answer=Page,
    run=_search,
    renderings={"listing": lambda page: listing_lines(page.hits)},
)


class FacetParameters(QueryParameters):
    by: Annotated[str, Meta(description="What to count by.", extra_json_schema={"enum": list(FACET_NAMES)})]
    limit: Annotated[int, Meta(ge=1, le=10_000, description="The most values.")] = 100
    exact: Exact = False
    narrow: Annotated[bool, Meta(description="Gives each value the query that keeps its lines, and its count.")] = False


FACETS = Feature(
    name="facets",
    summary="A query's lines, counted by one property, largest first.",
    tag="Searching",
    parameters=FacetParameters,
    answer=Facet,
    run=lambda reader, p: facet(reader, p.q, p.by, p.limit, p.exact, p.narrow),
)
