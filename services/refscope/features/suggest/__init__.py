"""Help while typing a query, and after one that found nothing.

A shell's completion asks as a client of a server too, so this module must not load NumPy.
"""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from refscope.features.feature import Feature, QueryParameters
from refscope.features.suggest.answers import Explanation, Suggestions

if TYPE_CHECKING:
    from refscope.index.reader import IndexReader


class SuggestParameters(Struct):
    q: Annotated[str, Meta(description="The query as far as it has been typed.", examples=["addUse in:leg"])] = ""
    limit: Annotated[int, Meta(ge=1, le=100, description="The most completions.")] = 10


def _suggest(reader: "IndexReader", p: SuggestParameters) -> Suggestions:
    from refscope.features.suggest.completion import suggest

    return suggest(reader, p.q, p.limit)


SUGGEST = Feature(
    name="suggest",
    summary="Completions for the last term: term names, then the most used.",
    tag="Suggestions",
    parameters=SuggestParameters,
    answer=Suggestions,
    run=_suggest,
)


def _explain(reader: "IndexReader", p: QueryParameters) -> Explanation:
    from refscope.features.suggest.explanation import explain

    return explain(reader, p.q)


EXPLAIN = Feature(
    name="explain",
    summary="Why a query has no hits, and nearby queries that have some.",
    tag="Suggestions",
    parameters=QueryParameters,
    answer=Explanation,
    run=_explain,
)
