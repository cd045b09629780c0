"""The search page, the embeddable component and the API reference. They hold no indexed content, so need no token."""

import html
from functools import cache

import msgspec
from flask import Blueprint, abort, redirect
from werkzeug import Response

from refscope.query.terms import TERMS
from refscope_api.assets import asset_response, static_files, static_version
from refscope_api.bundle import STATIC, join_scripts
from refscope_api.link_templates import LINK_RULE

blueprint = Blueprint("page", __name__)

_DAY = 86_400
# Stable names for the entry points, whose own URLs change with the version.
_ENTRY_POINTS = {
    "page.js": "page/main.js",
    "page.css": "page/main.css",
    "docs.js": "reference/main.js",
    "docs.css": "reference/main.css",
}


@blueprint.get("/")
def search_page() -> Response:
    return _html("page/index.html")


@blueprint.get("/docs")
def api_reference() -> Response:
    return _html("reference/index.html")


@blueprint.get("/embed.js")
def component() -> Response:
    response = asset_response("embed.js", _component_script())
    # Lets a host page load it with `crossorigin`, `integrity` or under cross-origin isolation.
    response.headers["Access-Control-Allow-Origin"] = "*"
    response.headers["Cross-Origin-Resource-Policy"] = "cross-origin"
    return response


@blueprint.get("/assets/<name>")
def asset(name: str) -> Response:
    if name == "icon.svg":
        # A browser asks for the icon whenever the page's URL changes, which is at every keystroke.
        return asset_response(name, static_files()[name], _DAY)
    if name == "terms.json":
        return asset_response(name, _term_help())
    if name not in _ENTRY_POINTS:
        abort(404)
    return redirect(f"{static_version()}/{_ENTRY_POINTS[name]}")


@blueprint.get("/assets/<version>/<path:name>")
def versioned_asset(version: str, name: str) -> Response:
    if name not in static_files():
        abort(404)
    # During a rolling upgrade, a page from another server may ask for another version. It gets ours, but not to keep.
    max_age = 365 * _DAY if version == static_version() else 0
    return asset_response(name, static_files()[name], max_age)


def _html(name: str) -> Response:
    link_rule = html.escape(msgspec.json.encode(LINK_RULE).decode())
    text = static_files()[name].decode().replace("{version}", static_version()).replace("{link-rule}", link_rule)
    return asset_response(name, text.encode())


@cache
def _component_script() -> bytes:
    return join_scripts(STATIC / "embed/main.js").encode()


def _term_help() -> bytes:
    return msgspec.json.encode(
        [
            {"name": term.name, "aliases": term.aliases, "description": term.description, "example": term.example}
            for term in TERMS
        ]
    )
