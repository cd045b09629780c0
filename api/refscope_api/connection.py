"""Keeps a client that has gone, or that reads slowly, from costing the server much."""

import socket
import tempfile

from flask import Response, request
from werkzeug.wsgi import wrap_file

_LARGEST_IN_MEMORY = 1 << 19


def client_is_gone() -> bool:
    """It says no under a server other than gunicorn, and over TLS, which cannot be peeked at."""
    connection = request.environ.get("gunicorn.socket")
    if type(connection) is not socket.socket:
        return False
    try:
        return not connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
    except OSError as error:
        return not isinstance(error, BlockingIOError)


def spooled(response: Response) -> Response:
    """A large body waits for its reader on disk, or in memory if the disk is full."""
    if len(body := response.get_data()) > _LARGEST_IN_MEMORY:
        try:
            file = tempfile.TemporaryFile(prefix="refscope-answer-")  # noqa: SIM115
            file.write(body)
            file.seek(0)
        except OSError:
            return response
        response.response, response.direct_passthrough = wrap_file(request.environ, file), True
    return response
