"""Who may read, who may write, and which other origins' pages may call.

Flask-Cors 6 fails tests/api/test_access.py in three ways, and working round them takes more code than `allow_origins`.
It sends no `Vary: Origin` to an unlisted origin, so a cache could hand that answer to a listed one. It reads
`http://[::1]:8001` as a regular expression. And its preflight names the allowed headers only when asked for them.
"""

import hashlib
import hmac
import ipaddress
from urllib.parse import urlsplit

from flask import Flask, Response, request

from refscope.errors import ForbiddenError
from refscope.settings import Settings
from refscope_api.problems import LoginError, UnauthorizedError

_PROXY_HEADERS = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")


def is_loopback(host: str | None) -> bool:
    try:
        address = ipaddress.ip_address(host or "")
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _is_token(given: bytes, token: str) -> bool:
    # Digests are compared so that timing does not reveal even the token's length.
    digest = hashlib.sha256(token.encode(errors="surrogateescape")).digest()
    return hmac.compare_digest(hashlib.sha256(given).digest(), digest) and bool(token)


def _has_bearer_token(token: str) -> bool:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    # WSGI decodes headers as Latin-1.
    return _is_token(given.strip(" \t").encode("latin-1", "replace"), token) and scheme.lower() == "bearer"


def _unauthorized(action: str, variable: str) -> UnauthorizedError:
    if "Authorization" in request.headers:
        return UnauthorizedError(f"that token does not allow {action}: it needs the server's {variable}")
    return UnauthorizedError(f"{action} needs the server's {variable}, sent as 'Authorization: Bearer TOKEN'")


def _host_name(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _why_not_local() -> str | None:
    """Why this request may not write without a token, or None if it comes from a local user.

    It looks only at the request, not at how the server was started, so it works under any WSGI server.
    """
    headers = request.headers
    if not is_loopback(request.environ.get("SERVER_NAME")) or not is_loopback(request.remote_addr):
        return "this server listens on an address that is not loopback, so it is read-only"
    if any(header in headers for header in _PROXY_HEADERS):
        return "this server is read-only through a proxy"
    # After DNS rebinding a foreign page looks same-origin, but its own name is still in Host.
    host = headers.get("Host", "localhost")
    if not is_loopback(_host_name(host)):
        return "this server is read-only unless it is called as localhost or by a loopback address"
    own_origin = f"{request.scheme}://{host}"
    site = headers.get("Sec-Fetch-Site", "none")
    if headers.get("Origin", own_origin) != own_origin or site not in ("none", "same-origin"):
        return "a page on another origin cannot write to this server"
    return None


def require_read(settings: Settings) -> None:
    # `|` makes both comparisons, so that timing does not reveal which token matched.
    if settings.read_token and not _has_bearer_token(settings.read_token) | _has_bearer_token(settings.token):
        raise _unauthorized("reading", "REFSCOPE_READ_TOKEN")


def require_login(settings: Settings) -> None:
    """As `require_read`, but the token may also be the password of a Basic login, which is all that some clients send.

    A browser sends a login again unasked, so no write may accept one.
    """
    # Werkzeug raises on a login that is not even ASCII.
    login = request.authorization if request.headers.get("Authorization", "").isascii() else None
    password = (login.password or "").encode() if login and login.type == "basic" else b""
    if not _is_token(password, settings.read_token) | _is_token(password, settings.token):
        try:
            require_read(settings)
        except UnauthorizedError as error:
            raise LoginError(f"{error}, or as the password of any user name") from None


def require_write(settings: Settings) -> None:
    if settings.token:
        if not _has_bearer_token(settings.token):
            raise _unauthorized("writing", "REFSCOPE_TOKEN")
        return
    require_read(settings)
    if reason := _why_not_local():
        raise ForbiddenError(f"{reason}; set REFSCOPE_TOKEN on the server to allow writes that carry it")


def allow_origins(app: Flask, origins: tuple[str, ...]) -> None:
    """Lets pages on these origins read our answers. It grants no right to write."""
    allowed = {origin.rstrip("/").lower() for origin in origins}

    @app.after_request
    def add_cors_headers(response: Response) -> Response:
        response.headers.add("Vary", "Origin")
        origin = request.headers.get("Origin", "").lower()
        if "*" in allowed or origin in allowed:
            response.headers["Access-Control-Allow-Origin"] = "*" if "*" in allowed else origin
            response.headers["Access-Control-Expose-Headers"] = (
                "Link, Location, Refscope-Warning, Retry-After, X-Request-Id"
            )
            if request.method == "OPTIONS":
                response.headers["Access-Control-Allow-Methods"] = "GET, POST, DELETE"
                response.headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type, X-Request-Id"
                response.headers["Access-Control-Max-Age"] = "7200"
        return response
