"""One declaration for each route, from which its access check, its parsing and its OpenAPI entry all follow.

This module, `parameters.py` and `openapi.py` are ours because no library keeps the API's promises. APIFlask and
flask-openapi3 do not take msgspec Structs. spectree 3.0 does, and `parameters.py` and `openapi.py` say where it fails.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar, get_type_hints

import msgspec
from flask import Response, request

from refscope_api.access import require_login, require_read, require_write
from refscope_api.backend import Backend
from refscope_api.ignored import add_warning_headers, ignored_warnings
from refscope_api.parameters import read_parameters

Handler = TypeVar("Handler", bound=Callable[..., object])
Access = Literal["open", "read", "login", "write"]

API = "/api/v1"

_GUARDS = {"read": require_read, "login": require_login, "write": require_write}


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, content_type="application/json")


@dataclass(frozen=True)
class Operation:
    """`handler` takes the Backend and, if it has any, a Struct of parameters. It returns a Struct or a Response."""

    name: str  # its operationId
    summary: str  # one line, and optionally a blank line and more
    tag: str
    method: str
    path: str
    handler: Callable[..., object]
    access: Access
    parameters: type[msgspec.Struct] | None
    answer: Any  # the type of its JSON answer, if it has one
    status: int
    text_type: str | None  # the media type of its answer in text
    headers: Mapping[str, str]  # the headers of its answer, with their meanings
    body: Mapping[str, Any]  # media type -> the type of the request's body

    def respond(self, backend: Backend, /, **from_path: str) -> Response:
        if self.access != "open":
            backend.rate_limit.admit(request.remote_addr or "")
            _GUARDS[self.access](backend.settings)
        if self.parameters:
            # A write refuses unknown parameters, since a misspelt `source` would replace the wrong one.
            result = self.handler(backend, read_parameters(self.parameters, from_path, self.access == "write"))
        else:
            result = self.handler(backend)
        response = result if isinstance(result, Response) else json_response(result, self.status)
        add_warning_headers(response, ignored_warnings(self.parameters))
        response.headers["Cache-Control"] = "no-store"
        return response


@dataclass
class Routes:
    """Operations that share an OpenAPI tag, and are not features."""

    tag: str
    operations: list[Operation] = field(default_factory=list)

    def add(
        self,
        method: str,
        path: str,
        *,
        access: Access = "read",
        answer: object = None,
        status: int = 200,
        text_type: str | None = None,
        headers: Mapping[str, str] | None = None,
        body: Mapping[str, object] | None = None,
    ) -> Callable[[Handler], Handler]:
        """The handler's annotations give the types; `answer` is for one that returns a Response."""

        def register(handler: Handler) -> Handler:
            hints = get_type_hints(handler)
            names = list(inspect.signature(handler).parameters)
            self.operations.append(
                Operation(
                    name=handler.__name__,
                    summary=inspect.getdoc(handler) or "",
                    tag=self.tag,
                    method=method,
                    path=path,
                    handler=handler,
                    access=access,
                    parameters=hints[names[1]] if len(names) > 1 else None,
                    answer=answer if hints["return"] is Response else hints["return"],
                    status=status,
                    text_type=text_type,
                    headers=headers or {},
                    body=body or {},
                )
            )
            return handler

        return register
