"""Help with writing a query."""

from typing import Annotated

from msgspec import Meta, Struct

from refscope.features import suggest as suggesting
from refscope_api.backend import Backend
from refscope_api.operations import API, Routes
from refscope_api.routes.searching import OneQuery
from refscope_api.schemas import Explanation

routes = Routes("Suggestions")


class Typed(Struct):
    q: Annotated[str, Meta(description="The query as far as it has been typed.", examples=["addUse in:leg"])] = ""
    limit: Annotated[int, Meta(ge=1, le=100, description="The most completions.")] = 10


@routes.add("GET", f"{API}/suggest")
def suggest(backend: Backend, asked: Typed) -> suggesting.Suggestions:
    """Completions for the last term, most used first."""
    return suggesting.suggest(backend.reader, asked.q, asked.limit)


@routes.add("GET", f"{API}/explain")
def explain(backend: Backend, asked: OneQuery) -> Explanation:
    """Why a query has no hits, and nearby queries that have some."""
    return Explanation(suggesting.explain_empty(backend.reader, asked.q))
