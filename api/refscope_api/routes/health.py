"""The server itself."""

from functools import cache
from importlib.metadata import version

from flask import Response

from refscope.errors import ForbiddenError
from refscope.index.catalog import read_catalog
from refscope_api.access import require_write
from refscope_api.backend import Backend
from refscope_api.metrics import render_metrics
from refscope_api.operations import API, Routes
from refscope_api.problems import UnauthorizedError
from refscope_api.schemas import Health, Server

routes = Routes("Server")

_version = cache(version)


@routes.add("GET", f"{API}/server")
def server(backend: Backend) -> Server:
    """The server's version, and whether this caller may write."""
    settings, refusal = backend.settings, None
    try:
        require_write(settings)
    except (UnauthorizedError, ForbiddenError) as error:
        refusal = str(error)
    return Server(
        version=_version("refscope"),
        writable=refusal is None,
        refusal=refusal,
        needs_token=bool(settings.token),
        max_upload_bytes=settings.max_upload_bytes,
        links=settings.links,
    )


@routes.add("GET", "/healthz", access="open")
def healthz(backend: Backend) -> Health:
    """Answers whenever the process is alive."""
    return Health("ok")


@routes.add("GET", "/readyz", access="open")
def readyz(backend: Backend) -> Health:
    """Answers 503 unless the store, and the broker if there is one, answer. A new process first loads its tables."""
    read_catalog(backend.reader.store)
    backend.ingest.check_broker()
    backend.wait_for_tables()
    return Health("ready")


@routes.add("GET", "/metrics", text_type="text/plain")
def metrics(backend: Backend) -> Response:
    """Prometheus metrics."""
    return Response(render_metrics(backend), content_type="text/plain; version=0.0.4; charset=utf-8")
