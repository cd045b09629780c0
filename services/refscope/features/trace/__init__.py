"""Leads from what a compiler printed to the code that printed it. `reading/` finds clues, and `leads/` follows them."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from refscope.features.feature import Feature
from refscope.features.trace.types import Recognised, Traced, as_text

if TYPE_CHECKING:
    from refscope.index.reader import IndexReader


class TraceParameters(Struct):
    paste: bytes
    source: Annotated[str | None, Meta(description="Looks only in this source.")] = None


class RecogniseParameters(Struct):
    paste: bytes


def _trace(reader: "IndexReader", p: TraceParameters) -> Traced:
    from refscope.features.trace.tracing import trace  # a remote client needs only the types

    return trace(reader, p.paste, p.source)


def _recognise(_: "IndexReader", p: RecogniseParameters) -> Recognised:
    from refscope.features.trace.recognition import recognise

    return recognise(p.paste)


TRACE = Feature(
    name="trace",
    summary="The code behind what a compiler printed.\n\n"
    "It reads stack dumps, assertions, fatal errors, passes, Clang's and MLIR's diagnostics and FileCheck's failures, "
    "also inside a CI log.",
    tag="Releases and calls",
    parameters=TraceParameters,
    answer=Traced,
    run=_trace,
    arguments=("paste",),
    rows=lambda traced: traced.leads,
    renderings={"text": as_text},
    narrowing="paste a part of the log",
)

RECOGNISE = Feature(
    name="recognise",
    summary="Whether a paste is a listing for `locate`, a compiler's output for `trace`, or a patch for `impact`.",
    tag="Releases and calls",
    parameters=RecogniseParameters,
    answer=Recognised,
    run=_recognise,
)
