"""The Flask application."""

import logging
import re
import time
import uuid
from collections.abc import Iterable
from functools import cache, partial
from wsgiref.types import StartResponse, WSGIEnvironment

import msgspec
from flask import Flask, Response, g, request

from refscope import logs
from refscope.settings import Settings
from refscope_api import page, problems
from refscope_api.access import allow_origins
from refscope_api.backend import Backend
from refscope_api.link_templates import check_link_templates
from refscope_api.metrics import count_request
from refscope_api.openapi import describe_api
from refscope_api.opengrok import rest_files, rest_search
from refscope_api.opengrok.serving import tidy_path
from refscope_api.opengrok.web import web_blueprint
from refscope_api.routes import features, health, ingesting, sources

OPERATIONS = (
    *features.operations,
    *sources.routes.operations,
    *ingesting.routes.operations,
    *health.routes.operations,
    *rest_search.routes.operations,
    *rest_files.routes.operations,
)

_REQUEST_ID = re.compile(r"[\w.:-]{1,128}", re.ASCII)
_PROBES = ("/healthz", "/readyz", "/metrics")
_LONGEST_LOGGED = 500

_log = logging.getLogger("refscope_api.requests")


class _App(Flask):
    backend: Backend

    def wsgi_app(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        given = environ.get("HTTP_X_REQUEST_ID", "")
        environ[problems.REQUEST_ID] = given if _REQUEST_ID.fullmatch(given) else uuid.uuid4().hex
        environ["refscope.started"] = time.perf_counter()
        tidy_path(environ)
        with logs.bound(request_id=environ[problems.REQUEST_ID]):
            return super().wsgi_app(environ, start_response)


def _record(response: Response) -> Response:
    environ, status = request.environ, response.status_code
    seconds = time.perf_counter() - environ["refscope.started"]
    response.headers["X-Request-Id"] = environ[problems.REQUEST_ID]
    response.headers["X-Content-Type-Options"] = "nosniff"
    route = request.url_rule.rule if request.url_rule else "unknown"
    count_request(route, request.method, status, seconds)
    level = logging.WARNING if status >= 500 else logging.DEBUG if route in _PROBES else logging.INFO
    # The query string is left out: clients put secrets there by mistake.
    fields = {
        "method": request.method,
        "path": request.path[:_LONGEST_LOGGED],
        "status": status,
        "ms": round(seconds * 1000, 2),
        "client": request.remote_addr,
    }
    if "problem" in g:
        fields["problem"] = g.problem[:_LONGEST_LOGGED]
    _log.log(level, "request", extra=fields)
    return response


@cache
def _description() -> bytes:
    return msgspec.json.encode(describe_api(OPERATIONS))


def create_app(settings: Settings | None = None) -> _App:
    """The WSGI application. With no settings it reads them from the environment, and sets up logging."""
    if settings is None:
        settings = Settings.from_environment()
        logs.configure(settings)
    check_link_templates(settings.links)
    app = _App(__name__, static_folder=None)
    app.backend = Backend(settings)
    app.url_map.merge_slashes = False
    problems.install(app)
    app.after_request(_record)
    if settings.cors_origins:
        allow_origins(app, settings.cors_origins)
    for operation in OPERATIONS:
        rule = operation.path.replace("{", "<").replace("}", ">")
        view = partial(operation.respond, app.backend)
        app.add_url_rule(rule, operation.name, view, methods=[operation.method])
    app.add_url_rule("/openapi.json", "openapi", lambda: Response(_description(), content_type="application/json"))
    app.register_blueprint(page.blueprint)
    app.register_blueprint(web_blueprint(app.backend))
    return app
