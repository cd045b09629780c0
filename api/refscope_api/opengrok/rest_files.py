"""The REST routes about projects, folders, files and the server."""

import sys
from datetime import datetime
from typing import Annotated

from flask import Response, request
from msgspec import Meta, Struct

from refscope.errors import NotFoundError
from refscope.features.browse import list_folder
from refscope.features.file_search.outline import Definition, definitions_in
from refscope.features.files import view_file
from refscope.features.sources import list_sources
from refscope.index.reader import IndexReader
from refscope_api.backend import Backend
from refscope_api.opengrok.searching import kind_of, scope_of
from refscope_api.opengrok.serving import PREFIX, Revision, answer, content_response, split_path
from refscope_api.operations import API, Routes, json_response

routes = Routes("OpenGrok")

_BYTES = "application/octet-stream"
# OpenGrok's listings have no pages. One that outgrows a request's limits is refused.
_ALL = sys.maxsize - 1


@routes.add("GET", f"{PREFIX}{API}/projects", access="login")
def opengrok_projects(backend: Backend) -> list[str]:
    """The sources' names."""
    return [source.name for source in list_sources(backend.reader)]


@routes.add("GET", f"{PREFIX}{API}/projects/indexed", access="login")
def opengrok_indexed_projects(backend: Backend) -> list[str]:
    """The sources' names: one is listed only once it is indexed."""
    return opengrok_projects(backend)


class ProjectParameters(Struct):
    name: Annotated[str, Meta(description="The source's name.")]


@routes.add("GET", f"{PREFIX}{API}/projects/{{name}}/files", access="login", answer=list[str])
def opengrok_project_files(backend: Backend, asked: ProjectParameters) -> Response:
    """Every file of a source, as `/PROJECT/PATH`."""

    def work(reader: IndexReader) -> Response:
        files = list_folder(reader, asked.name, limit=_ALL, recursive=True).entries
        return json_response([f"/{asked.name}/{file.path}" for file in files])

    return answer(backend, work)


class PathParameters(Revision, kw_only=True):
    path: Annotated[str, Meta(description="`/PROJECT/PATH`.")]


@routes.add("GET", f"{PREFIX}{API}/file/content", access="login", text_type="text/plain")
def opengrok_file_content(backend: Backend, asked: PathParameters) -> Response:
    """A file's stored text, which is sent as bytes if `Accept` prefers them."""
    media_type = request.accept_mimetypes.best_match(["text/plain", _BYTES], "text/plain")
    return answer(backend, lambda reader: content_response(reader, asked.path, media_type))


@routes.add("GET", f"{PREFIX}{API}/file/genre", access="login", text_type="text/plain")
def opengrok_file_genre(backend: Backend, asked: PathParameters) -> Response:
    """`PLAIN` for every stored file, as only text is stored."""

    def work(reader: IndexReader) -> Response:
        view_file(reader, *split_path(asked.path), end=1, outline=False)
        return Response("PLAIN", mimetype="text/plain")

    return answer(backend, work)


class OpenGrokDefinition(Struct, rename="camel"):
    """`lineStart` and `lineEnd` are the columns of `symbol` in `text`."""

    type: str
    signature: str | None
    text: str
    symbol: str
    line: int
    line_start: int
    line_end: int
    namespace: str | None


@routes.add("GET", f"{PREFIX}{API}/file/defs", access="login", answer=list[OpenGrokDefinition])
def opengrok_file_definitions(backend: Backend, asked: PathParameters) -> Response:
    """The names that a file defines."""
    return answer(
        backend, lambda reader: json_response(list(map(_describe, definitions_in(reader, *split_path(asked.path)))))
    )


def _describe(definition: Definition) -> OpenGrokDefinition:
    hit, match, parameters = definition
    symbol = match.symbol or hit.text[match.start : match.end]
    return OpenGrokDefinition(
        kind_of(match), parameters, hit.text, symbol, hit.line, match.start, match.end, scope_of(match)
    )


class FolderParameters(Revision, kw_only=True):
    path: Annotated[str, Meta(description="`/PROJECT/PATH`. By default, the projects are listed.")] = ""


class OpenGrokEntry(Struct, rename="camel"):
    """`date` is when the source was last updated, in milliseconds. refscope knows no `loc` or descriptions."""

    path: str
    is_directory: bool
    size: int
    num_lines: int
    date: int
    loc: None = None
    description: None = None
    path_description: None = None


@routes.add("GET", f"{PREFIX}{API}/list", access="login", answer=list[OpenGrokEntry])
def opengrok_list(backend: Backend, asked: FolderParameters) -> Response:
    """A folder's entries."""
    return answer(backend, lambda reader: json_response(_entries(reader, *split_path(asked.path))))


def _entries(reader: IndexReader, source: str, path: str) -> list[OpenGrokEntry]:
    sources = list_sources(reader)
    dates = {each.name: round(datetime.fromisoformat(each.updated).timestamp() * 1000) for each in sources}
    if not source:
        return [OpenGrokEntry(f"/{each.name}", True, each.bytes, each.lines, dates[each.name]) for each in sources]
    entries = list_folder(reader, source, path, _ALL).entries
    return [OpenGrokEntry(f"/{source}/{e.path}", e.folder, e.size, e.lines, dates.get(source, 0)) for e in entries]


@routes.add("GET", f"{PREFIX}{API}/system/ping", access="open", text_type="text/plain")
def opengrok_ping(backend: Backend) -> Response:
    """Answers whenever the process is alive."""
    return Response("", mimetype="text/plain")


@routes.add("GET", f"{PREFIX}{API}/system/indextime", access="open")
def opengrok_index_time(backend: Backend) -> str:
    """When a source was last updated."""
    if times := [source.updated for source in list_sources(backend.reader)]:
        return max(times)
    raise NotFoundError("nothing is ingested yet")
