"""HTTP/1.1 on one socket. h11 speaks it, as `http.client` and the libraries on top of it take twice as long to load."""

import socket
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import SplitResult

import h11

PORTS = {"http": 80, "https": 443}
_CONNECT_SECONDS = 10
_READ_BYTES, _HEAD_BYTES = 1 << 18, 1 << 20


class Reply(NamedTuple):
    status: int
    reason: str
    body: bytes


class Transport:
    """It connects when it has to, and stays connected for as long as the server lets it."""

    def __init__(self, url: SplitResult) -> None:
        """Raises ValueError unless the URL has a valid host and port."""
        if not url.hostname or " " in url.hostname or not url.hostname.isprintable():
            raise ValueError
        self._address, self._is_secure = (url.hostname, url.port or PORTS[url.scheme]), url.scheme == "https"
        host = f"[{url.hostname}]" if ":" in url.hostname else url.hostname
        self._host = host.encode("idna") + (b":%d" % url.port if url.port else b"")
        self._open: tuple[socket.socket, h11.Connection] | None = None

    @property
    def is_open(self) -> bool:
        return self._open is not None

    def exchange(
        self, method: str, target: str, headers: Mapping[bytes, bytes], pieces: Iterable[bytes], seconds: float
    ) -> Reply:
        """`seconds` is for each read or write. Raises OSError or h11.RemoteProtocolError unless a whole reply comes."""
        stream, http = self._open = self._open or (self._connect(), h11.Connection(h11.CLIENT, _HEAD_BYTES))
        try:
            stream.settimeout(seconds)
            head = [(b"Host", self._host), (b"Accept-Encoding", b"identity"), *headers.items()]
            # A server that refuses an upload early stops reading it, and its reason is still there to be read.
            with suppress(BrokenPipeError, ConnectionResetError):
                stream.sendall(http.send(h11.Request(method=method, target=target, headers=head)))
                for piece in pieces:
                    stream.sendall(http.send(h11.Data(piece)))
                http.send(h11.EndOfMessage())
            return _read_reply(stream, http)
        finally:
            if http.our_state is http.their_state is h11.DONE:
                http.start_next_cycle()
            else:
                self.close()

    def _connect(self) -> socket.socket:
        stream = socket.create_connection(self._address, _CONNECT_SECONDS)
        stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if not self._is_secure:
            return stream
        import ssl

        return ssl.create_default_context().wrap_socket(stream, server_hostname=self._address[0])

    def close(self) -> None:
        if self._open:
            self._open[0].close()
            self._open = None


def _read_reply(stream: socket.socket, http: h11.Connection) -> Reply:
    status, reason, pieces = 0, "", []
    while not isinstance(event := http.next_event(), h11.EndOfMessage):
        if event is h11.NEED_DATA:
            if not (data := stream.recv(_READ_BYTES)) and not status:
                raise ConnectionResetError("it closed the connection")
            http.receive_data(data)
        elif isinstance(event, h11.Response):
            status, reason = event.status_code, event.reason.decode("latin-1")
        elif isinstance(event, h11.Data):
            pieces.append(event.data)
    return Reply(status, reason, b"".join(pieces))
