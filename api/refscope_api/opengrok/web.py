"""OpenGrok's web URLs, and the routes of either kind that can only be refused."""

from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import NoReturn, TypeVar
from urllib.parse import quote, urlencode

from flask import Blueprint, Response, g, render_template, request, send_file
from msgspec import Struct

from refscope.errors import RefscopeError
from refscope.index.reader import IndexReader
from refscope_api.access import require_login
from refscope_api.backend import Backend
from refscope_api.ignored import add_warning_headers, ignored_warnings
from refscope_api.opengrok.old_json import OldSearch, old_search
from refscope_api.opengrok.pages import WebSearch, address, html_page, more_page, search_page
from refscope_api.opengrok.refusals import no_history, unsupported
from refscope_api.opengrok.serving import (
    PREFIX,
    Revision,
    answer,
    content_response,
    is_browser,
    root_address,
    split_path,
)
from refscope_api.operations import API
from refscope_api.parameters import read_parameters
from refscope_api.problems import problem_response

P = TypeVar("P", bound=Struct)

_OF_HISTORY = {"history": "the log", "diff": "comparing revisions", "rss": "the feed of changes", "annotation": "blame"}
_OF_ADMINISTRATION = ("configuration", "groups", "messages", "projects", "repositories", "status", "suggest", "system")


class _Bookmark(Revision, kw_only=True):
    a: bool = False
    fi: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.a:
            raise no_history("blame (a=true)")


def web_blueprint(backend: Backend) -> Blueprint:
    web = Blueprint("opengrok", __name__, url_prefix=PREFIX, template_folder="templates")

    def guard(work: Callable[..., Response], shape: type[P], **from_path: str) -> Response:
        backend.rate_limit.admit(request.remote_addr or "")
        require_login(backend.settings)
        asked = read_parameters(shape, {}, refuse_unknown=False)
        response = answer(backend, lambda reader: work(reader, asked, **from_path))
        add_warning_headers(response, ignored_warnings(shape))
        response.headers["Cache-Control"] = "no-store"
        return response

    for rule, work, shape in _READING:
        web.add_url_rule(rule, rule, partial(guard, work, shape))
    # One extension puts its base URL, which ends in the prefix, before links that start with it.
    for rule in ("/xref", "/xref/", "/xref/<path:place>", f"{PREFIX}/xref/<path:place>"):
        web.add_url_rule(rule, "xref", _bookmark)
    for rule in ("", "/"):
        web.add_url_rule(rule, "home", _home)
    web.add_url_rule("/opensearch", "opensearch", _search_plugin)
    for rule in ("", "/", "/<path:place>"):
        web.add_url_rule(f"/<any({','.join(_OF_HISTORY)}):route>{rule}", "history", _refuse_history)
    web.add_url_rule(f"{API}/<any({','.join(_OF_HISTORY)}):route>", "history", _refuse_history)
    for rule in ("", "/<path:place>"):
        rule = f"{API}/<any({','.join(_OF_ADMINISTRATION)}):route>{rule}"
        web.add_url_rule(rule, "administration", _refuse_administration, methods=["GET", "POST", "PUT", "DELETE"])
    web.register_error_handler(RefscopeError, _failure)
    return web


def _raw(reader: IndexReader, asked: Revision, place: str) -> Response:
    return content_response(reader, place)


def _download(reader: IndexReader, asked: Revision, place: str) -> Response:
    response = content_response(reader, place, "application/octet-stream")
    named = send_file(
        BytesIO(), response.mimetype, as_attachment=True, download_name=place.rpartition("/")[2] or "file"
    )
    response.headers["Content-Disposition"] = named.headers["Content-Disposition"]
    return response


_READING: list[tuple[str, Callable[..., Response], type[Struct]]] = [
    ("/search", search_page, WebSearch),
    ("/s", partial(search_page, opens_direct_match=True), WebSearch),
    ("/more/<path:place>", more_page, WebSearch),
    ("/raw/<path:place>", _raw, Revision),
    ("/download/<path:place>", _download, Revision),
    ("/json", old_search, OldSearch),
]


def _home() -> Response:
    return _redirect(f"{address('search')}?{urlencode(list(request.args.items(multi=True)))}".removesuffix("?"))


def _bookmark(place: str = "") -> Response:
    """Needs no token, as it reads nothing. The page finds out what the path is, and only it can see the fragment."""
    asked = read_parameters(_Bookmark, {}, refuse_unknown=False)
    source, path = split_path(place)
    view = "folder" if not path or place.endswith("/") else "bookmark"
    given = {name: value for name, value in {"view": view, "source": source, "path": path}.items() if value}
    fragment = f"#{quote(asked.fi, safe='')}" if asked.fi else ""
    return _redirect(f"{root_address()}?{urlencode(given, safe='/')}{fragment}")


def _redirect(location: str) -> Response:
    return Response(status=302, headers={"Location": location})


def _search_plugin() -> Response:
    projects = urlencode([("project", name) for name in request.args.getlist("project")])
    search = f"{request.root_url.rstrip('/')}{PREFIX}/search?{projects}{'&' * bool(projects)}full={{searchTerms}}"
    response = Response(render_template("opengrok/opensearch.xml", search=search))
    response.mimetype = "application/opensearchdescription+xml"
    return response


def _refuse_history(route: str, place: str = "") -> NoReturn:
    raise no_history(f"{_OF_HISTORY[route]} (/{route})")


def _refuse_administration(route: str, place: str = "") -> NoReturn:
    raise unsupported(f"administration ({request.method} /{route})", "refscope's own API adds and removes sources")


def _failure(error: RefscopeError) -> Response:
    """A page for a browser, and a problem document for any other client."""
    problem = problem_response(error)
    if not is_browser():
        return problem
    place = (request.view_args or {}).get("place")
    is_about_a_file = error.status == 400 and not request.path.startswith(PREFIX + API)
    response = html_page("failure", error.status, error=g.problem, place=place if is_about_a_file else None)
    response.headers.extend((name, value) for name, value in problem.headers if not name.startswith("Content-"))
    return response
