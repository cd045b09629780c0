"""Every failure as an RFC 9457 problem document."""

import errno
import logging
from http import HTTPStatus
from http.client import responses

import msgspec
from flask import Flask, Response, g, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from refscope.errors import QueryError, RefscopeError, UnavailableError
from refscope.ingest.replacing import ReplacementError
from refscope_api.schemas import Problem

PROBLEM_TYPE = "application/problem+json"
REQUEST_ID = "refscope.request_id"  # its key in the WSGI environment

_EXHAUSTED = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EMFILE, errno.ENFILE)

_log = logging.getLogger(__name__)


class UnauthorizedError(RefscopeError):
    status = 401
    challenge = "Bearer"


class LoginError(UnauthorizedError):
    challenge = 'Basic realm="refscope", charset="UTF-8"'


class TooManyRequestsError(RefscopeError):
    status = 429

    def __init__(self, message: str, retry_seconds: int) -> None:
        super().__init__(message)
        self.retry_seconds = retry_seconds


def encode_problem(status: int, detail: str, request_id: str, error: RefscopeError | None = None) -> bytes:
    query_error = error if isinstance(error, QueryError) else None
    return msgspec.json.encode(
        Problem(
            type="about:blank",
            title=responses.get(status, "Client Closed Request"),
            status=status,
            # A file name that is not UTF-8 brings lone surrogates, which JSON cannot carry.
            detail=detail.encode(errors="backslashreplace").decode(),
            request_id=request_id,
            position=query_error.position if query_error else None,
            hint=query_error.hint if query_error else None,
            advice=tuple(error.advice) if error else (),
            replaces=error.replaces if isinstance(error, ReplacementError) else None,
        )
    )


def _respond(status: int, detail: str, error: RefscopeError | None = None) -> Response:
    g.problem = detail
    body = encode_problem(status, detail, request.environ[REQUEST_ID], error)
    return Response(body, status, content_type=PROBLEM_TYPE)


def problem_response(error: RefscopeError) -> Response:
    response = _respond(error.status, str(error), error)
    if isinstance(error, UnauthorizedError):
        response.headers["WWW-Authenticate"] = error.challenge
    elif isinstance(error, TooManyRequestsError):
        response.headers["Retry-After"] = str(error.retry_seconds)
    elif error.status == HTTPStatus.SERVICE_UNAVAILABLE:
        response.headers["Retry-After"] = "2"
    return response


def _from_flask(error: HTTPException) -> Response:
    if isinstance(error, NotFound):
        return _respond(404, f"there is nothing at {request.path}; /docs lists the routes")
    if isinstance(error, MethodNotAllowed):
        allowed = ", ".join(sorted(error.valid_methods or ()))
        response = _respond(405, f"{request.path} takes {allowed}")
        response.headers["Allow"] = allowed
        return response
    return _respond(error.code or 400, error.description or error.name)


def _unexpected(error: Exception) -> Response:
    if isinstance(error, OSError) and error.errno in _EXHAUSTED:
        return problem_response(UnavailableError(f"the server is out of room: {error.strerror}"))
    _log.error("request failed", exc_info=error)
    return _respond(500, "refscope met a bug; the server's log has the details under this request's id")


def install(app: Flask) -> None:
    app.register_error_handler(RefscopeError, problem_response)
    app.register_error_handler(HTTPException, _from_flask)
    app.register_error_handler(Exception, _unexpected)
