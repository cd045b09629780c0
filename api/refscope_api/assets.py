"""The browser's files, and how they are compressed and cached.

The page is dozens of ES modules, and revalidating them all would cost many round trips at each visit.
So their URLs hold a digest of all the files, and a browser keeps them until an upgrade changes it.
"""

import gzip
import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path, PurePosixPath

from flask import Response, request

from refscope_api.bundle import STATIC, join_styles

CONTENT_SECURITY_POLICY = "; ".join(
    (
        "default-src 'none'",
        "script-src 'self'",
        "style-src 'self'",
        "img-src 'self'",
        "connect-src 'self'",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'none'",
        "require-trusted-types-for 'script'",
    )
)

_SWAGGER_UI = ("swagger-ui-bundle.js", "swagger-ui.css")
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}


@cache
def static_files() -> dict[str, bytes]:
    """Each file's content by its path. A request only looks up a key here, so it cannot reach any other file."""
    paths = sorted(path for path in STATIC.rglob("*") if path.suffix in _MEDIA_TYPES and path.is_file())
    ours = {path.relative_to(STATIC).as_posix(): _read(path) for path in paths}
    swagger_ui = files("flask_swagger_ui") / "dist"
    return ours | {f"swagger-ui/{name}": (swagger_ui / name).read_bytes() for name in _SWAGGER_UI}


@cache
def static_version() -> str:
    listing = "".join(f"{path} {_digest(body)}\n" for path, body in static_files().items())
    return _digest(listing.encode())[:12]


def asset_response(name: str, body: bytes, max_age: int = 0) -> Response:
    """`name` gives the media type. With no `max_age`, a browser revalidates its copy at each use."""
    compressed = request.accept_encodings["gzip"] > 0
    if compressed:
        body = _compress(body)
    response = Response(body, mimetype=_MEDIA_TYPES[PurePosixPath(name).suffix])
    if compressed:
        response.content_encoding = "gzip"
    response.vary.add("Accept-Encoding")
    if max_age:
        response.cache_control.max_age = max_age
    else:
        response.cache_control.no_cache = True
    response.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.set_etag(_digest(body))
    response.make_conditional(request)
    return response


def _read(path: Path) -> bytes:
    # Each `@import` would be one more request that blocks rendering.
    return join_styles(path).encode() if path.suffix == ".css" else path.read_bytes()


def _digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:32]


@cache
def _compress(body: bytes) -> bytes:
    return gzip.compress(body, mtime=0)
