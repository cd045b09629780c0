"""HTTP to the server that `REFSCOPE_SERVER` names."""

import contextlib
import http.client
import os
from collections.abc import Callable, Iterator, Mapping
from typing import IO, NamedTuple, TypeVar
from urllib.parse import quote, urlencode, urlsplit

import msgspec

from refscope.errors import InputError, LimitError, NotFoundError, QueryError, RefscopeError, UnavailableError
from refscope.settings import Settings
from refscope_api.schemas import Problem

T = TypeVar("T")
Parameters = Mapping[str, object]

_SCHEMES: dict[str, type[http.client.HTTPConnection]] = {
    "http": http.client.HTTPConnection,
    "https": http.client.HTTPSConnection,
}
_ERRORS: dict[int, type[RefscopeError]] = {404: NotFoundError, 429: UnavailableError, 503: UnavailableError}
_CONNECT_SECONDS = 10
# An upload is answered only once the server has unpacked and staged it.
_WRITE_SECONDS = 3600


class RequestBody(NamedTuple):
    """`advance` is told the size of each piece that is sent."""

    file: IO[bytes]
    media_type: str
    advance: Callable[[int], None] = lambda size: None

    def pieces(self) -> Iterator[bytes]:
        self.file.seek(0)
        while piece := self.file.read(1 << 18):
            yield piece
            self.advance(len(piece))


class Connection:
    """One kept-alive connection. Whatever goes wrong on it is an error, never a short answer."""

    def __init__(self, settings: Settings) -> None:
        try:
            url = urlsplit(settings.server)
            kind = _SCHEMES[url.scheme]
            if not url.hostname or "@" in url.netloc:
                raise ValueError
            self._http = kind(url.hostname, url.port or kind.default_port, timeout=_CONNECT_SECONDS)
        except (KeyError, ValueError, http.client.InvalidURL):
            raise InputError(
                "REFSCOPE_SERVER must be a URL such as http://localhost:8000, with any token in REFSCOPE_TOKEN"
            ) from None
        self.address = f"{url.scheme}://{url.netloc}"
        self._prefix = quote(url.path.rstrip("/").removesuffix("/api/v1"), safe="/%") + "/api/v1"
        self._read_seconds = 4 * settings.query_seconds + 60
        token = settings.token or settings.read_token
        if not token.isprintable():
            raise InputError("the token holds a control character")
        self._headers = {"Authorization": f"Bearer {token}".encode()} if token else {}

    def get(self, path: str, shape: type[T], /, **parameters: object) -> T:
        return self.call("GET", path, shape, parameters)

    def call(
        self,
        method: str,
        path: str,
        shape: type[T],
        parameters: Parameters | None = None,
        body: RequestBody | None = None,
    ) -> T:
        answer = self.send(method, path, parameters, body)
        try:
            return msgspec.json.decode(answer, type=shape)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise UnavailableError(f"{self.address} did not answer as this version of refscope does: {error}") from None

    def send(
        self, method: str, path: str, parameters: Parameters | None = None, body: RequestBody | None = None
    ) -> bytes:
        given = {name: value for name, value in (parameters or {}).items() if value is not None}
        target = f"{self._prefix}{path}?{urlencode(given, doseq=True)}"
        if method != "GET":
            # A write is never retried, so open a new connection in case the server has closed the idle one.
            self._http.close()
        was_idle = self._http.sock is not None
        try:
            response, answer = self._exchange(method, target, body)
        except (OSError, http.client.HTTPException, UnicodeError) as error:
            self._http.close()
            if was_idle and isinstance(error, ConnectionError):
                return self.send(method, path, parameters)
            reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
            raise UnavailableError(f"no complete answer from the server at {self.address}: {reason}") from None
        if response.status >= 300:
            raise self._error_from(response, answer)
        return answer

    def _exchange(self, method: str, target: str, body: RequestBody | None) -> tuple[http.client.HTTPResponse, bytes]:
        headers = dict(self._headers)
        if body:
            headers["Content-Type"] = body.media_type.encode()
            headers["Content-Length"] = b"%d" % body.file.seek(0, os.SEEK_END)
        if self._http.sock is None:
            self._http.connect()
        self._http.sock.settimeout(self._read_seconds if method == "GET" else _WRITE_SECONDS)
        # A server that refuses an upload early stops reading it, and its reason is still there to be read.
        with contextlib.suppress(BrokenPipeError, ConnectionResetError):
            self._http.request(method, target, body.pieces() if body else None, headers)
        response = self._http.getresponse()
        return response, response.read()

    def _error_from(self, response: http.client.HTTPResponse, answer: bytes) -> RefscopeError:
        try:
            problem = msgspec.json.decode(answer, type=Problem)
        except (msgspec.DecodeError, UnicodeError):
            return UnavailableError(
                f"{self.address} answered {response.status} {response.reason}, and not as refscope does"
            )
        if problem.position is not None:
            return QueryError(problem.detail, problem.position, problem.hint or "", problem.advice)
        if problem.status == 401:
            return RefscopeError(f"{problem.detail}; set that variable here too")
        if problem.status == LimitError.status and "; " in problem.detail:
            error: RefscopeError = LimitError(*problem.detail.split("; ", 1))
        else:
            error = _ERRORS.get(problem.status, RefscopeError)(problem.detail)
        error.advice = problem.advice
        return error

    def close(self) -> None:
        self._http.close()
