"""What is indexed."""

from typing import Annotated

from flask import Response
from msgspec import Meta, Struct

from refscope.features import sources
from refscope.ingest.job import Job
from refscope_api.backend import Backend
from refscope_api.operations import API, Routes
from refscope_api.routes.ingesting import JOB_LOCATION, accepted
from refscope_api.schemas import SourceList

routes = Routes("Sources")


class SourceParameters(Struct):
    name: Annotated[str, Meta(description="The source's name.")]


class FilesParameters(SourceParameters):
    path: Annotated[tuple[str, ...], Meta(description="A stored file's whole path.")]


@routes.add("GET", f"{API}/sources")
def list_sources(backend: Backend) -> SourceList:
    """Every source, by name."""
    return SourceList(sources.list_sources(backend.reader))


@routes.add("DELETE", f"{API}/sources/{{name}}", access="write", status=204)
def remove_source(backend: Backend, params: SourceParameters) -> Response:
    """Removes a source, and ends the jobs that are under way for it."""
    backend.ingest.remove(params.name)
    response = Response(status=204)
    del response.content_type
    return response


@routes.add("DELETE", f"{API}/sources/{{name}}/files", access="write", status=202, answer=Job, headers=JOB_LOCATION)
def remove_files(backend: Backend, params: FilesParameters) -> Response:
    """Starts a job that removes some of a source's files."""
    return accepted(backend.ingest.submit_remove_files(params.name, params.path))


@routes.add("POST", f"{API}/sources/{{name}}/reindex", access="write", status=202, answer=Job, headers=JOB_LOCATION)
def reindex_source(backend: Backend, params: SourceParameters) -> Response:
    """Starts a job that analyses a source's stored text again."""
    return accepted(backend.ingest.submit_reindex(params.name))
