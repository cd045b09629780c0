"""What to tell someone whose login the server rejects, or whose privileges fall short."""

import re

from refscope.store.elastic.address import Address

# The server lists every privilege that would do. These are the ones that docs/operations.md asks for.
_DOCUMENTED = {"cluster": ("monitor",), "index": ("read", "write", "manage")}
_ACTION = re.compile(r"action \[(\S+)\] is unauthorized")
_GRANTED_BY = re.compile(r"granted by the (cluster|index) privileges \[([\w,]+)\]")


def rejected_login(address: Address) -> str:
    if not address.headers:
        return "wants a login: a user and password in REFSCOPE_STORE, or REFSCOPE_STORE_API_KEY"
    if _has_key(address):
        return "rejects REFSCOPE_STORE_API_KEY: it is wrong, expired or revoked, or not the key's encoded form"
    return "rejects the user and password in REFSCOPE_STORE"


def missing_privilege(address: Address, reason: str) -> str | None:
    """From Elasticsearch's reason for a 403, which names the privilege only after a long account of the login."""
    action, granted_by = _ACTION.search(reason), _GRANTED_BY.search(reason)
    if not action or not granted_by:
        return None
    level, enough = granted_by[1], granted_by[2].split(",")
    privilege = next((name for name in _DOCUMENTED[level] if name in enough), enough[0])
    login = "REFSCOPE_STORE_API_KEY" if _has_key(address) else "the user in REFSCOPE_STORE"
    scope = "the cluster" if level == "cluster" else f"the indices {address.prefix}.*"
    return f"{login} lacks the privilege `{privilege}` on {scope} (for {action[1]})"


def _has_key(address: Address) -> bool:
    return address.headers.get("authorization", "").startswith("ApiKey ")
