"""`refscope serve`: the app under gunicorn."""

import contextlib
import logging
import os
import shutil
import socket
import struct
import sys
import tempfile
import uuid
from http import HTTPStatus
from typing import Any

from flask import Flask
from gunicorn import glogging
from gunicorn.app.base import BaseApplication
from gunicorn.http import errors, message
from gunicorn.workers.gthread import ThreadWorker

from refscope.errors import InputError, UnavailableError
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope_api.access import is_loopback
from refscope_api.heap import prepare_heap
from refscope_api.lanes import THREADS
from refscope_api.link_templates import check_link_templates
from refscope_api.problems import PROBLEM_TYPE, encode_problem
from refscope_worker.service import check_settings

_log = logging.getLogger(__name__)

# A thread that wants the interpreter gets it after this long. A cheap request wants it again after every read.
_SWITCH_SECONDS = 0.001
_SOCKET_TIMEOUT_SECONDS = 60
_KEEP_ALIVE_SECONDS = 75  # longer than load balancers keep an idle connection, so that they close it first
_URL_OVERHEAD_BYTES = 1 << 15  # for all but the query, chiefly a paging cursor
_PARSE_ERRORS = {
    errors.LimitRequestLine: (414, "the URL is too long (REFSCOPE_MAX_QUERY_LENGTH)"),
    errors.LimitRequestHeaders: (431, "the request has too many headers, or one that is too long"),
}


class _Logger(glogging.Logger):  # type: ignore[misc]
    """Passes gunicorn's warnings and errors to our log handlers."""

    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.WARNING
        self.error_log.setLevel(self.loglevel)
        self.error_log.propagate = True


class _Worker(ThreadWorker):  # type: ignore[misc]
    def handle_error(self, req: Any, client: socket.socket, addr: Any, exc: Exception) -> None:
        """Answers bad HTTP with a problem document. Gunicorn's own answer is HTML, and it logs what was sent."""
        if not isinstance(exc, errors.ParseException):
            super().handle_error(req, client, addr, exc)
            return
        status, detail = _PARSE_ERRORS.get(type(exc), (400, f"the request is not valid HTTP ({type(exc).__name__})"))
        request_id = uuid.uuid4().hex
        _log.warning(detail, extra={"request_id": request_id, "status": status})
        body = encode_problem(status, detail, request_id)
        head = (
            f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\nConnection: close\r\n"
            f"Content-Type: {PROBLEM_TYPE}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        with contextlib.suppress(OSError):
            client.sendall(head.encode() + body)


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Flask, options: dict[str, object]) -> None:
        self._app, self._options = app, options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app


def _listen(host: str, port: int) -> socket.socket:
    """Binding here makes a taken port one clear error, and lets port 0 pick a free one."""
    try:
        family, _, _, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", "that is not a host name").partition(" (while")[0]
        raise InputError(f"cannot listen on {host} port {port}: {reason}") from None
    # Accepted sockets inherit these, so a stalled client times out and frees its thread.
    for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
        listener.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", _SOCKET_TIMEOUT_SECONDS, 0))
    # Gunicorn disables Nagle's algorithm only once it starts. A client that connected earlier would wait 40 ms for
    # every answer.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _check_store(settings: Settings) -> None:
    """Raises on a wrong setting. A store that is down is only logged, since it may come back."""
    if settings.broker:
        check_settings(settings)
    try:
        open_store(settings).close()
    except UnavailableError as error:
        _log.warning("answering 503 until the store is available: %s", error)


def serve(settings: Settings, host: str, port: int, processes: int) -> None:
    """Serves until SIGTERM, which lets running requests finish, or Ctrl-C."""
    check_link_templates(settings.links)
    listener = _listen(host, port)
    _check_store(settings)
    address, port = listener.getsockname()[:2]
    url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
    mode = "" if settings.token or is_loopback(address) else ", read-only since REFSCOPE_TOKEN is not set"
    # Gunicorn caps the request line at 8 KB, too little for the longest query: a character can take 12 bytes of a URL.
    message.MAX_REQUEST_LINE = 12 * settings.max_query_length + _URL_OVERHEAD_BYTES

    # prometheus_client reads this variable when it is imported, so the app is imported only afterwards.
    metrics_folder = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="refscope-metrics-")
    from refscope_api.app import create_app

    app = create_app(settings)
    prepare_heap()
    sys.setswitchinterval(_SWITCH_SECONDS)
    options: dict[str, object] = {
        "bind": f"fd://{listener.detach()}",
        "workers": processes,
        "threads": THREADS,
        "worker_class": _Worker,
        "logger_class": _Logger,
        "keepalive": _KEEP_ALIVE_SECONDS,
        "timeout": 120,
        "graceful_timeout": int(settings.query_seconds) + 5,
        "limit_request_line": message.MAX_REQUEST_LINE,
        "control_socket_disable": True,
        "when_ready": lambda _arbiter: _log.info("serving on %s%s", url, mode, extra={"url": url}),
        "post_worker_init": lambda _worker: app.backend.start_upkeep(),
        "on_exit": lambda _arbiter: shutil.rmtree(metrics_folder, ignore_errors=True),
    }
    _Gunicorn(app, options).run()
