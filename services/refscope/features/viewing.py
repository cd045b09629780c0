"""Declares `file` and `extent`. `show` asks for them as a client of a server too, so this must not load NumPy."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from refscope.features.feature import Feature, LineNumber
from refscope.model import Extent, FileView

if TYPE_CHECKING:
    from refscope.index.reader import IndexReader


class _PathParameters(Struct):
    source: Annotated[str, Meta(description="The source's name.")]
    path: Annotated[str, Meta(description="The file's path in it.")]


class FileParameters(_PathParameters):
    start: Annotated[LineNumber, Meta(description="The first line to send.")] = 1
    end: Annotated[LineNumber | None, Meta(description="The last line to send; the file's last by default.")] = None
    outline: Annotated[bool, Meta(description="Whether to list the whole file's functions.")] = True


def _file(reader: "IndexReader", p: FileParameters) -> FileView:
    from refscope.features.files import view_file

    return view_file(reader, p.source, p.path, p.start, p.end, p.outline)


FILE = Feature(
    name="file",
    summary="A file's lines and outline.",
    tag="Files",
    parameters=FileParameters,
    answer=FileView,
    run=_file,
    narrowing="ask for fewer lines with start and end, or for no outline",
)


class ExtentParameters(_PathParameters):
    line: Annotated[LineNumber, Meta(description="The line, from 1.")]
    column: Annotated[int, Meta(ge=0, le=2**31 - 1, description="Code points from 0, as a match's `start`.")] = 0


def _extent(reader: "IndexReader", p: ExtentParameters) -> Extent:
    from refscope.features.files import extent

    return extent(reader, p.source, p.path, p.line, p.column)


EXTENT = Feature(
    name="extent",
    summary="The statement and the function around a place.",
    tag="Files",
    parameters=ExtentParameters,
    answer=Extent,
    run=_extent,
)
