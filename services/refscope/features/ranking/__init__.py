"""Ranked search: the functions that fit some words, and those that are like a given one."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from refscope.features.feature import Feature, LineNumber
from refscope.features.ranking.types import Ranking, as_text

if TYPE_CHECKING:
    from refscope.index.reader import IndexReader

_Source = Annotated[str | None, Meta(description="Looks only in this source.")]
_Limit = Annotated[int, Meta(ge=1, le=1000, description="The most functions.")]


class AboutParameters(Struct):
    words: Annotated[tuple[str, ...], Meta(description="What the function does, in words or identifiers.")]
    source: _Source = None
    path: Annotated[str | None, Meta(description="Looks only in files whose path matches, as in `path:`.")] = None
    limit: _Limit = 10


class SimilarParameters(Struct):
    function: Annotated[str, Meta(min_length=1, description="A function's name, which may be qualified.")]
    source: _Source = None
    path: Annotated[str | None, Meta(description="Singles the function out by its path, as in `path:`.")] = None
    line: Annotated[LineNumber | None, Meta(description="Singles it out by the line of its name.")] = None
    limit: _Limit = 10


def _about(reader: "IndexReader", p: AboutParameters) -> Ranking:
    from refscope.features.ranking.asking import about  # a remote client needs only the types

    return about(reader, " ".join(p.words), p.source, p.path, p.limit)


def _similar(reader: "IndexReader", p: SimilarParameters) -> Ranking:
    from refscope.features.ranking.asking import similar

    return similar(reader, p.function, p.source, p.path, p.line, p.limit)


ABOUT = Feature(
    name="about",
    summary="Functions ranked by how well their name, identifiers and comments fit some words.",
    tag="Ranked search",
    parameters=AboutParameters,
    answer=Ranking,
    run=_about,
    arguments=("words",),
    rows=lambda ranking: ranking.functions,
    renderings={"text": as_text},
)

SIMILAR = Feature(
    name="similar",
    summary="The functions most like a given one, such as other targets' versions of it.",
    tag="Ranked search",
    parameters=SimilarParameters,
    answer=Ranking,
    run=_similar,
    arguments=("function",),
    rows=lambda ranking: ranking.functions,
    renderings={"text": as_text},
)
