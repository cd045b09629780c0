"""What the web URLs and the REST routes share."""

import re
from collections.abc import Callable
from typing import Annotated
from urllib.parse import quote
from wsgiref.types import WSGIEnvironment

from flask import Response, request
from msgspec import Meta, Struct

from refscope.cost import too_large
from refscope.errors import ConflictError
from refscope.features.files import view_file
from refscope.index.reader import IndexReader
from refscope_api.backend import Backend
from refscope_api.connection import client_is_gone, spooled
from refscope_api.opengrok.refusals import no_history
from refscope_api.operations import API

PREFIX = "/source"
_PATH_AS_SENT = "refscope.path_as_sent"  # its key in the WSGI environment

Count = Annotated[int, Meta(ge=0, le=2**31 - 1)]


class Revision(Struct, kw_only=True):
    r: Annotated[str, Meta(description="Refused, as refscope keeps no history.")] = ""

    def __post_init__(self) -> None:
        if self.r:
            raise no_history("choosing a revision (r=)")


def tidy_path(environ: WSGIEnvironment) -> None:
    """Clients join a base URL and a path carelessly, since OpenGrok's server overlooks a spare slash."""
    if (path := environ.get("PATH_INFO", "")).startswith(f"{PREFIX}/"):
        environ[_PATH_AS_SENT], path = path, re.sub("/+", "/", path)
        environ["PATH_INFO"] = path.removesuffix("/") if path.startswith(PREFIX + API) else path


def is_browser() -> bool:
    return "text/html" in request.accept_mimetypes.values()


def root_address() -> str:
    """The search page's. A browser gets it relative, to stay under a proxy's prefix; scrapers need it from the root."""
    if not is_browser():
        return f"{quote(request.script_root)}/"
    return "../" * (request.environ.get(_PATH_AS_SENT, request.path).count("/") - 1) or "./"


def answer(backend: Backend, work: Callable[[IndexReader], Response], remedy: str = "ask for less") -> Response:
    """Within the limits of any other read."""
    reader = backend.reader

    def bounded() -> Response:
        response = work(reader)
        if (response.content_length or 0) > reader.settings.max_answer_bytes:
            raise too_large("the answer", reader.settings, remedy)
        return spooled(response)

    return backend.lanes.run(bounded, client_is_gone)


def split_path(path: str) -> tuple[str, str]:
    """`/PROJECT/PATH`, with or without its first slash, as a source and a path in it."""
    source, *parts = [part for part in path.split("/") if part] or [""]
    return source, "/".join(parts)


def content_response(reader: IndexReader, path: str, media_type: str = "text/plain") -> Response:
    """A stored file, as nothing that a browser would render or run."""
    file = view_file(reader, *split_path(path), outline=False)
    if file.partial:
        raise ConflictError(f"only some lines of {file.path!r} are stored, as it is known from listings alone")
    response = Response("".join(f"{line.text}\n" for line in file.lines), mimetype=media_type)
    response.headers["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return response
