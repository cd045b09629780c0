"""The search page, the embeddable component and the API reference. They hold no indexed content, so need no token."""

import gzip
import hashlib
from functools import cache

from flask import Blueprint, Response, abort, request

from refscope_api.bundle import STATIC, join_scripts, join_styles

blueprint = Blueprint("page", __name__)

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

_ASSETS = {
    "page.js": "page/main.js",
    "page.css": "page/main.css",
    "docs.js": "docs/main.js",
    "docs.css": "docs/main.css",
    "icon.svg": "icon.svg",
}
_MEDIA_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


@blueprint.get("/")
def search_page() -> Response:
    return _serve("page/index.html")


@blueprint.get("/docs")
def api_reference() -> Response:
    return _serve("docs/index.html")


@blueprint.get("/embed.js")
def component() -> Response:
    response = _serve("embed/main.js")
    # Lets a host page load it with `crossorigin`, `integrity` or under cross-origin isolation.
    response.headers["Access-Control-Allow-Origin"] = "*"
    response.headers["Cross-Origin-Resource-Policy"] = "cross-origin"
    return response


@blueprint.get("/assets/<name>")
def asset(name: str) -> Response:
    if name not in _ASSETS:
        abort(404)
    return _serve(_ASSETS[name])


def _serve(entry: str) -> Response:
    compressed = request.accept_encodings["gzip"] > 0
    body = _body(entry, compressed)
    response = Response(body, mimetype=_MEDIA_TYPES[entry.rpartition(".")[2]])
    if compressed:
        response.content_encoding = "gzip"
    response.vary.add("Accept-Encoding")
    if entry == "icon.svg":
        # A browser wants the icon again whenever the URL changes, which is at every key.
        response.cache_control.max_age = 86_400
    else:
        response.cache_control.no_cache = True
    response.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.set_etag(hashlib.sha256(body).hexdigest()[:32])
    response.make_conditional(request)
    return response


@cache
def _body(entry: str, compressed: bool) -> bytes:
    if compressed:
        return gzip.compress(_body(entry, False), mtime=0)
    path = STATIC / entry
    if path.suffix == ".js":
        return join_scripts(path).encode()
    if path.suffix == ".css":
        return join_styles(path).encode()
    return path.read_bytes()
