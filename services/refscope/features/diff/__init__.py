"""Compares the hits of one query between two sources."""

from typing import TYPE_CHECKING, Annotated

from msgspec import UNSET, Meta, UnsetType

from refscope.features.diff.types import Diff, ListName
from refscope.features.feature import Feature, QueryParameters

if TYPE_CHECKING:
    from refscope.index.reader import IndexReader

_ALL = 10**9
_Limit = Annotated[int, Meta(ge=0, le=_ALL)]


class DiffParameters(QueryParameters):
    old: Annotated[str, Meta(description="The source to compare from.")]
    new: Annotated[str, Meta(description="The source to compare to.")]
    # UNSET also lifts the time limit. No URL can spell it, so a server always keeps that limit.
    limit: Annotated[_Limit | UnsetType, Meta(description="The most entries in each list; all by default.")] = _ALL
    only: Annotated[ListName | None, Meta(description="Fills this list, and leaves the others empty.")] = None


def _run(reader: "IndexReader", p: DiffParameters) -> Diff:
    from refscope.features.diff.compare import diff  # a remote client needs only the types

    return diff(reader, p.old, p.new, p.q, None if p.limit is UNSET else p.limit, p.only)


DIFF = Feature(
    name="diff",
    summary="A query's hits that were added, removed or moved between two sources.",
    tag="Releases and calls",
    parameters=DiffParameters,
    answer=Diff,
    run=_run,
    arguments=("old", "new", "q"),
)
