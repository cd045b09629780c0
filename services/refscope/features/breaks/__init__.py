"""Says what in a fork stops building when its base moves to another release."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from refscope.features.breaks.sarif import sarif_lines
from refscope.features.breaks.types import Breaks
from refscope.features.feature import Feature

if TYPE_CHECKING:
    from refscope.index.reader import IndexReader


class BreaksParameters(Struct):
    fork: Annotated[str, Meta(description="The source that holds the fork.")]
    old: Annotated[str, Meta(description="The source of the base that it builds on.")]
    new: Annotated[str, Meta(description="The source of the base that it is to move to.")]
    path: Annotated[
        tuple[str, ...],
        Meta(
            description="A folder or file of the fork's own code. By default, that is what differs from the old base."
        ),
    ] = ()


def _run(reader: "IndexReader", p: BreaksParameters) -> Breaks:
    from refscope.features.breaks.report import find_breaks  # a remote client needs only the types

    return find_breaks(reader, p.fork, p.old, p.new, p.path)


BREAKS = Feature(
    name="breaks",
    summary="The lines of a fork that stop building when its base moves from one source to another.",
    tag="Releases and calls",
    parameters=BreaksParameters,
    answer=Breaks,
    run=_run,
    arguments=("fork", "old", "new"),
    rows=lambda answer: answer.rows,
    renderings={"sarif": sarif_lines},
    narrowing="ask for one folder at a time with path",
)
