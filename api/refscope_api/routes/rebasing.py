"""Across releases and across calls."""

from pathlib import Path
from typing import Annotated, Literal

from flask import Response
from msgspec import Meta, Struct

from refscope.errors import InputError
from refscope.features.calls.drawing import dot_lines, tree_lines
from refscope.features.calls.graph import MAX_DEPTH, call_graph
from refscope.features.calls.types import CallGraph, Direction
from refscope.features.diff import compare
from refscope.features.diff.types import Diff
from refscope.features.locate import finder
from refscope.features.locate.types import Located
from refscope_api.backend import Backend
from refscope_api.operations import API, Routes, json_response, text_response
from refscope_api.routes.files import LineNumber
from refscope_api.routes.searching import OneQuery
from refscope_api.schemas import LARGEST_LISTING
from refscope_api.uploads import UPLOAD_BODY, received_uploads

routes = Routes("Releases and calls")

_ALL = 10**9


class Comparison(OneQuery):
    old: Annotated[str, Meta(description="The source to compare from.")]
    new: Annotated[str, Meta(description="The source to compare to.")]
    limit: Annotated[int, Meta(ge=0, le=_ALL, description="The most entries in each list; all by default.")] = _ALL


class Walk(Struct):
    name: Annotated[str, Meta(description="A function's name, plain or qualified.", examples=["legalizeIntrinsic"])]
    depth: Annotated[int, Meta(ge=1, le=MAX_DEPTH, description="How many calls away to go.")] = 1
    source: Annotated[str | None, Meta(description="Keeps to this source.")] = None
    path: Annotated[str | None, Meta(description="Starts from definitions whose path matches, as in `path:`.")] = None
    line: Annotated[LineNumber | None, Meta(description="Starts from the definition named on this line.")] = None
    limit: Annotated[int, Meta(ge=1, le=1_000_000, description="The most call sites.")] = 10_000
    format: Annotated[Literal["json", "tree", "dot"], Meta(description="`tree` and `dot` (Graphviz) are text.")] = (
        "json"
    )


class Locating(Struct):
    name: Annotated[str, Meta(description="The listing's file name.")] = ""
    source: Annotated[tuple[str, ...], Meta(description="Looks only in these sources.")] = ()
    limit: Annotated[int, Meta(ge=1, le=1000, description="The most candidates.")] = 10


@routes.add("GET", f"{API}/diff")
def diff(backend: Backend, asked: Comparison) -> Diff:
    """A query's hits that were added, removed or moved between two sources."""
    return compare.diff(backend.reader, asked.old, asked.new, asked.q, asked.limit)


def _walk(backend: Backend, direction: Direction, asked: Walk) -> Response:
    graph = call_graph(
        backend.reader, direction, asked.name, asked.depth, asked.source, asked.path, asked.line, asked.limit
    )
    if asked.format == "json":
        return json_response(graph)
    return text_response((tree_lines if asked.format == "tree" else dot_lines)(graph), graph.warnings)


@routes.add("GET", f"{API}/callers", answer=CallGraph, also_as="text/plain")
def callers(backend: Backend, asked: Walk) -> Response:
    """The calls that lead to a function."""
    return _walk(backend, "callers", asked)


@routes.add("GET", f"{API}/callees", answer=CallGraph, also_as="text/plain")
def callees(backend: Backend, asked: Walk) -> Response:
    """The calls that a function makes."""
    return _walk(backend, "callees", asked)


@routes.add("POST", f"{API}/locate", body=UPLOAD_BODY)
def locate(backend: Backend, asked: Locating) -> Located:
    """The files that a listing may have come from, and where each of its rows is now."""
    with received_uploads(LARGEST_LISTING, "the limit on a listing to locate") as uploads:
        if len(uploads) > 1:
            raise InputError("send one listing at a time")
        listing = Path(uploads[0].location).read_bytes()
    return finder.locate(backend.reader, listing, asked.name or uploads[0].name or "", asked.source, asked.limit)
