"""Stored files."""

from typing import Annotated

from msgspec import Meta, Struct, structs

from refscope.features import files
from refscope.model import Extent, FileView
from refscope_api.backend import Backend
from refscope_api.operations import API, Routes

routes = Routes("Files")

_LARGEST = 2**31 - 1

LineNumber = Annotated[int, Meta(ge=1, le=_LARGEST)]


class OneFile(Struct):
    source: Annotated[str, Meta(description="The source's name.")]
    path: Annotated[str, Meta(description="The file's path in it.")]


class Lines(OneFile):
    start: Annotated[LineNumber, Meta(description="The first line to send.")] = 1
    end: Annotated[LineNumber | None, Meta(description="The last line to send; the file's last by default.")] = None
    outline: Annotated[bool, Meta(description="Whether to list the whole file's functions.")] = True


class Place(OneFile):
    line: Annotated[LineNumber, Meta(description="The line, from 1.")]
    column: Annotated[int, Meta(ge=0, le=_LARGEST, description="Code points from 0, as a match's `start`.")] = 0


@routes.add("GET", f"{API}/file")
def file(backend: Backend, asked: Lines) -> FileView:
    """A file's lines and outline."""
    view = files.view_file(backend.reader, asked.source, asked.path, asked.start, asked.end)
    return view if asked.outline else structs.replace(view, outline=[])


@routes.add("GET", f"{API}/extent")
def extent(backend: Backend, asked: Place) -> Extent:
    """The statement and the function around a place."""
    return files.extent(backend.reader, asked.source, asked.path, asked.line, asked.column)
