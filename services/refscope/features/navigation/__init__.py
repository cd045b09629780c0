"""What an editor asks: where the name at a place leads, what a file declares, and where something of a name is."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from refscope.features.feature import Feature, LineNumber
from refscope.features.navigation.types import Spots, Way

if TYPE_CHECKING:
    from refscope.index.reader import IndexReader

Column = Annotated[int, Meta(ge=0, le=2**31 - 1)]
Limit = Annotated[int, Meta(ge=1, le=1_000_000, description="The most spots.")]


class _SourceParameters(Struct):
    source: Annotated[str, Meta(description="The source's name.")]


class OutlineParameters(_SourceParameters):
    path: Annotated[str, Meta(description="The file's path in it.")]


class NavigateParameters(OutlineParameters):
    line: Annotated[LineNumber, Meta(description="The line, from 1. For a new line, the stored one before it.")]
    column: Annotated[Column | None, Meta(description="Code points from 0. A newly typed name has none.")] = None
    to: Annotated[Way, Meta(description="What is wanted. `uses` are `references` less the declarations.")] = (
        "definition"
    )
    edited: Annotated[str | None, Meta(description="The line as it is now, if it has changed.")] = None
    edited_column: Annotated[Column, Meta(description="The column in that.")] = 0
    limit: Limit = 100_000


class LookupParameters(_SourceParameters):
    name: Annotated[str, Meta(max_length=1000, description="A name or its start, with any qualifier or wildcards.")]
    limit: Limit = 200


# Each imports its work only when it runs: a remote client needs only the types.
def _navigate(reader: "IndexReader", p: NavigateParameters) -> Spots:
    from refscope.features.navigation.navigating import navigate

    return navigate(reader, p)


def _outline(reader: "IndexReader", p: OutlineParameters) -> Spots:
    from refscope.features.navigation.outlines import outline

    return outline(reader, p.source, p.path)


def _lookup(reader: "IndexReader", p: LookupParameters) -> Spots:
    from refscope.features.navigation.lookups import look_up

    return look_up(reader, p.source, p.name, p.limit)


NAVIGATE = Feature(
    name="navigate",
    summary="Where the name at a place leads, in any language: its definition, its references, its bases and so on.",
    tag="Files",
    parameters=NavigateParameters,
    answer=Spots,
    run=_navigate,
)
OUTLINE = Feature(
    name="outline",
    summary="All that a file declares outside its functions, and those.",
    tag="Files",
    parameters=OutlineParameters,
    answer=Spots,
    run=_outline,
)
LOOKUP = Feature(
    name="lookup",
    summary="The C++ and TableGen definitions of a name, and then of the names that start so.",
    tag="Files",
    parameters=LookupParameters,
    answer=Spots,
    run=_lookup,
)
