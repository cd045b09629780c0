"""A loopback proxy before the search server, which can demand TLS and a login, and misbehave.

with Relay(search_url) as relay:
    store = open_store(Settings(store=relay.url))
    relay.inject(faults.partial_shards, on="_search", times=2)
"""

import contextlib
import json
import re
import socket
import ssl
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

import urllib3

from refscope.settings import Settings
from refscope.store.elastic.address import parse_address

# Elastic's client talks only to a server that sends this.
_PRODUCT_HEADER = "X-Elastic-Product"


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes
    media_type: str = "application/json"

    @classmethod
    def of(cls, value: object, status: int = 200) -> Self:
        return cls(status, json.dumps(value).encode())

    def json(self) -> Any:
        return json.loads(self.body)


Forward = Callable[[Request], Response]
# Answers in the server's place, with or without asking it. None drops the connection.
Fault = Callable[[Request, Forward], Response | None]


@dataclass
class Injection:
    fault: Fault
    on: str
    times: int | None
    fired: int = field(default=0)


class Relay:
    """`url` names the same store as `upstream` does. `requests` lists what came in, without bodies."""

    def __init__(self, upstream: str, tls: ssl.SSLContext | None = None, authorization: str = "") -> None:
        self._address = parse_address(Settings(store=upstream))
        self._pool = urllib3.PoolManager(maxsize=64, retries=False, ssl_context=self._address.tls)
        self._authorization = authorization
        self._injections: list[Injection] = []
        self._lock = threading.Lock()
        self._server = _Server(self)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True, do_handshake_on_connect=False)
        self.product: str | None = None
        self.requests: list[Request] = []
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/{self._address.prefix}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._server.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self._pool.clear()

    def inject(self, fault: Fault, on: str = "", times: int | None = None) -> Injection:
        """Applies to requests whose target matches the pattern `on`: the next `times` of them, or all until `heal`."""
        injection = Injection(fault, on, times)
        with self._lock:
            self._injections.append(injection)
        return injection

    def heal(self) -> None:
        with self._lock:
            self._injections.clear()

    def answer(self, request: Request) -> Response | None:
        self.requests.append(Request(request.method, request.target, request.headers, b""))
        if self._authorization and request.headers.get("authorization") != self._authorization:
            return Response.of({"error": {"type": "security_exception", "reason": "unable to authenticate"}}, 401)
        try:
            fault = self._next_fault(request)
            return fault(request, self.forward) if fault else self.forward(request)
        except urllib3.exceptions.HTTPError:
            return None

    def forward(self, request: Request) -> Response:
        headers = {name: request.headers[name] for name in ("accept", "content-type") if name in request.headers}
        reply = self._pool.request(
            request.method,
            self._address.origin + request.target,
            body=request.body or None,
            headers=headers | self._address.headers,
        )
        self.product = reply.headers.get(_PRODUCT_HEADER, self.product)
        return Response(reply.status, reply.data, reply.headers.get("content-type", "application/json"))

    def _next_fault(self, request: Request) -> Fault | None:
        with self._lock:
            for injection in self._injections:
                if injection.fired != injection.times and re.search(injection.on, request.target):
                    injection.fired += 1
                    return injection.fault
        return None


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, relay: Relay) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.relay = relay
        self.connections: set[socket.socket] = set()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Clients hang up and refuse certificates on purpose."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def relay(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, self.rfile.read(int(headers.get("content-length", 0))))
        response = self.server.relay.answer(request)
        if response is None:
            self.close_connection = True
            return
        self.send_response(response.status)
        if product := self.server.relay.product:
            self.send_header(_PRODUCT_HEADER, product)
        self.send_header("Content-Type", response.media_type)
        self.send_header("Content-Length", str(len(response.body)))
        self.end_headers()
        self.wfile.write(response.body)

    do_GET = do_POST = do_PUT = do_DELETE = relay

    def log_message(self, format: str, *args: Any) -> None:
        """Silent."""
