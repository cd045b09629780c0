"""Finds the file and the source that a listing came from."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from refscope.features.feature import Feature
from refscope.features.locate.types import Located

if TYPE_CHECKING:
    from refscope.index.reader import IndexReader


class LocateParameters(Struct):
    listing: bytes
    name: Annotated[str, Meta(description="The listing's file name.")] = ""
    source: Annotated[tuple[str, ...], Meta(description="Looks only in these sources.")] = ()
    limit: Annotated[int, Meta(ge=1, le=1000, description="The most candidates.")] = 10


def _run(reader: "IndexReader", p: LocateParameters) -> Located:
    from refscope.features.locate.finder import locate  # a remote client needs only the types

    return locate(reader, p.listing, p.name, p.source, p.limit)


LOCATE = Feature(
    name="locate",
    summary="The files that a listing may have come from, and where each of its rows is now.",
    tag="Releases and calls",
    parameters=LocateParameters,
    answer=Located,
    run=_run,
    arguments=("listing",),
    file_name="name",
)
