"""HTTP to the server that `REFSCOPE_SERVER` names."""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import IO, NamedTuple, TypeVar
from urllib.parse import quote, urlencode, urlsplit

import h11
import msgspec

from refscope.errors import InputError, LimitError, NotFoundError, QueryError, RefscopeError, UnavailableError
from refscope.settings import Settings
from refscope_api.schemas import Problem
from refscope_cli.transport import PORTS, Reply, Transport

T = TypeVar("T")
Parameters = Mapping[str, object]

_ERRORS: dict[int, type[RefscopeError]] = {404: NotFoundError, 429: UnavailableError, 503: UnavailableError}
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
            if url.scheme not in PORTS or "@" in url.netloc:
                raise ValueError
            self._http = Transport(url)
        except ValueError:
            raise InputError(
                "REFSCOPE_SERVER must be a URL such as http://localhost:8000, with any token in REFSCOPE_TOKEN"
            ) from None
        self.address = f"{url.scheme}://{url.netloc}"
        self._prefix = quote(url.path.rstrip("/").removesuffix("/api/v1"), safe="/%") + "/api/v1"
        self._read_seconds = 4 * settings.query_seconds + 60
        token = settings.token or settings.read_token
        if not token.isprintable():
            raise InputError("the token holds a control character")
        self._headers = {b"Authorization": f"Bearer {token}".encode()} if token else {}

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
        was_idle = self._http.is_open
        try:
            reply = self._exchange(method, target, body)
        except (OSError, h11.RemoteProtocolError, UnicodeError) as error:
            if was_idle and isinstance(error, ConnectionError):
                return self.send(method, path, parameters)
            reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
            raise UnavailableError(f"no complete answer from the server at {self.address}: {reason}") from None
        if reply.status >= 300:
            raise self._error_from(reply)
        return reply.body

    def _exchange(self, method: str, target: str, body: RequestBody | None) -> Reply:
        headers = dict(self._headers)
        if body:
            headers[b"Content-Type"] = body.media_type.encode()
        if method != "GET":
            headers[b"Content-Length"] = b"%d" % (body.file.seek(0, os.SEEK_END) if body else 0)
        seconds = self._read_seconds if method == "GET" else _WRITE_SECONDS
        return self._http.exchange(method, target, headers, body.pieces() if body else (), seconds)

    def _error_from(self, reply: Reply) -> RefscopeError:
        try:
            problem = msgspec.json.decode(reply.body, type=Problem)
        except (msgspec.DecodeError, UnicodeError):
            return UnavailableError(f"{self.address} answered {reply.status} {reply.reason}, and not as refscope does")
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
