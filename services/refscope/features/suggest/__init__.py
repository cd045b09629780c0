"""Help while typing a query, and after one that found nothing."""

from typing import Annotated

from msgspec import Meta, Struct

from refscope.features.feature import Feature, QueryParameters
from refscope.features.suggest.answers import Advice, Explanation, Suggestion, Suggestions
from refscope.features.suggest.completion import suggest
from refscope.features.suggest.explanation import explain, explain_empty, explained

__all__ = [
    "EXPLAIN",
    "SUGGEST",
    "Advice",
    "Suggestion",
    "Suggestions",
    "explain",
    "explain_empty",
    "explained",
    "suggest",
]


class SuggestParameters(Struct):
    q: Annotated[str, Meta(description="The query as far as it has been typed.", examples=["addUse in:leg"])] = ""
    limit: Annotated[int, Meta(ge=1, le=100, description="The most completions.")] = 10


SUGGEST = Feature(
    name="suggest",
    summary="Completions for the last term: term names, then the most used.",
    tag="Suggestions",
    parameters=SuggestParameters,
    answer=Suggestions,
    run=lambda reader, p: suggest(reader, p.q, p.limit),
)


EXPLAIN = Feature(
    name="explain",
    summary="Why a query has no hits, and nearby queries that have some.",
    tag="Suggestions",
    parameters=QueryParameters,
    answer=Explanation,
    run=lambda reader, p: explain(reader, p.q),
)
