"""What a patch touches, what calls that, and which tests are likely to exercise it."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from refscope.features.calls.types import MAX_DEPTH
from refscope.features.feature import Feature
from refscope.features.impact.text import lit_paths, report_lines
from refscope.features.impact.types import Impact

if TYPE_CHECKING:
    from refscope.index.reader import IndexReader


class ImpactParameters(Struct):
    patch: bytes
    source: Annotated[str | None, Meta(description="The source that it is for; by default the one it fits best.")] = (
        None
    )
    depth: Annotated[int, Meta(ge=1, le=MAX_DEPTH, description="How many calls away to list callers.")] = 1
    limit: Annotated[
        int, Meta(ge=1, le=1_000_000, description="The most callers, users or records of each touched thing.")
    ] = 20
    tests: Annotated[int, Meta(ge=0, le=1_000_000, description="The most tests, beside those that it changes.")] = 50


def _run(reader: "IndexReader", p: ImpactParameters) -> Impact:
    from refscope.features.impact.assessing import assess  # a remote client needs only the types

    return assess(reader, p.patch, p.source, p.depth, p.limit, p.tests)


IMPACT = Feature(
    name="impact",
    summary="The functions and records that a unified diff touches, with their callers, overrides and likely tests.",
    tag="Releases and calls",
    parameters=ImpactParameters,
    answer=Impact,
    run=_run,
    arguments=("patch",),
    rows=lambda impact: [*impact.files, *impact.touched, *impact.tests],
    renderings={"text": report_lines, "paths": lit_paths},
    narrowing="lower its limit, its tests or its depth, or split the patch",
)
