"""Logins on a secured Elasticsearch that hold the privileges in docs/operations.md, and no others."""

import json
import re
import secrets
from typing import Any

import urllib3

from deploy.local.services import CHECKOUT
from refscope.settings import Settings
from refscope.store.elastic.address import parse_address

_DOCUMENTED_REQUEST = re.compile(r"^POST /_security/api_key\n(.*?)^```", re.MULTILINE | re.DOTALL)


def documented_role(prefix: str) -> dict[str, Any]:
    """Read from the guide, so that the guide cannot ask for less than refscope needs."""
    (request,) = _DOCUMENTED_REQUEST.findall((CHECKOUT / "docs/operations.md").read_text())
    (role,) = json.loads(request.replace('"refscope.*"', f'"{prefix}.*"'))["role_descriptors"].values()
    return role


def ask(url: str, method: str, target: str, body: object = None, api_key: str = "") -> urllib3.BaseHTTPResponse:
    """One request with no refscope in it. The prefix of `url` is ignored."""
    address = parse_address(Settings(store=url, store_api_key=api_key))
    with urllib3.PoolManager(ssl_context=address.tls, retries=False) as pool:
        return pool.request(method, address.origin + target, json=body, headers=address.headers)


def without_login(url: str) -> str:
    return re.sub(r"://[^/]*@", "://", url)


def new_api_key(administrator: str, role: dict[str, Any]) -> dict[str, str]:
    """The server's reply, with `id` and `encoded`."""
    return _done(administrator, "POST", "/_security/api_key", {"name": "test", "role_descriptors": {"test": role}})


def new_user(administrator: str, role: dict[str, Any], password: str) -> str:
    """Returns the user's name."""
    name = f"test-{secrets.token_hex(4)}"
    _done(administrator, "PUT", f"/_security/role/{name}", role)
    _done(administrator, "PUT", f"/_security/user/{name}", {"password": password, "roles": [name]})
    return name


def _done(url: str, method: str, target: str, body: object) -> Any:
    reply = ask(url, method, target, body)
    assert reply.status == 200, reply.data
    return reply.json()
