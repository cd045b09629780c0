"""Callers and callees, to a depth."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from refscope.features.calls.drawing import dot_lines, tree_lines
from refscope.features.calls.types import MAX_DEPTH, CallGraph, Direction
from refscope.features.feature import Feature, LineNumber

if TYPE_CHECKING:
    from refscope.index.reader import IndexReader


class CallParameters(Struct):
    name: Annotated[str, Meta(description="A function's name, plain or qualified.", examples=["legalizeIntrinsic"])]
    depth: Annotated[int, Meta(ge=1, le=MAX_DEPTH, description="How many calls away to go.")] = 1
    source: Annotated[str | None, Meta(description="Keeps to this source.")] = None
    path: Annotated[str | None, Meta(description="Starts from definitions whose path matches, as in `path:`.")] = None
    line: Annotated[LineNumber | None, Meta(description="Starts from the definition named on this line.")] = None
    limit: Annotated[int, Meta(ge=1, le=1_000_000, description="The most call sites.")] = 10_000


def _declare(direction: Direction, summary: str) -> Feature[CallParameters, CallGraph]:
    def run(reader: "IndexReader", p: CallParameters) -> CallGraph:
        from refscope.features.calls.graph import call_graph  # a remote client needs only the types

        return call_graph(reader, direction, p.name, p.depth, p.source, p.path, p.line, p.limit)

    return Feature(
        name=direction,
        summary=summary,
        tag="Releases and calls",
        parameters=CallParameters,
        answer=CallGraph,
        run=run,
        arguments=("name",),
        rows=lambda graph: graph.sites,
        renderings={"tree": tree_lines, "dot": dot_lines},
    )


CALLERS = _declare("callers", "The calls that lead to a function.")
CALLEES = _declare("callees", "The calls that a function makes.")
