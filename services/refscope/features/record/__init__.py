"""Says what a TableGen record holds."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from refscope.features.feature import Feature
from refscope.features.record.text import as_text
from refscope.features.record.types import Records

if TYPE_CHECKING:
    from refscope.index.reader import IndexReader


class RecordParameters(Struct):
    name: Annotated[
        str,
        Meta(
            min_length=1,
            max_length=1000,
            description="The record's name, or any spelling that `def:` takes.",
            examples=["SH1ADD"],
        ),
    ]
    source: Annotated[str | None, Meta(description="Looks only in this source.")] = None
    path: Annotated[str | None, Meta(description="Singles the record out by its path, as in `path:`.")] = None
    limit: Annotated[int, Meta(ge=0, le=20, description="The most records to evaluate. Others are only listed.")] = 3


def _run(reader: "IndexReader", p: RecordParameters) -> Records:
    from refscope.features.record.asking import find_records  # a remote client needs only the types

    return find_records(reader, p.name, p.source, p.path, p.limit)


RECORD = Feature(
    name="record",
    summary="A TableGen record's classes, its chain of defms, and its evaluated fields with the lines that set them.",
    tag="TableGen",
    parameters=RecordParameters,
    answer=Records,
    run=_run,
    arguments=("name",),
    rows=lambda answer: answer.records,
    renderings={"text": as_text},
)
