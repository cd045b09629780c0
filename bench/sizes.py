"""Sizes that can be compared with one another.

A search server's own figure is up to 10 s old, and counts files that a merge has replaced. Merges also shrink an index
whenever they happen to run. So indices are merged first, and their live segments are added up.
"""

import time
from typing import Any

import urllib3

from bench.processes import Refscope
from refscope.store.elastic.address import parse_address
from refscope.store.opening import is_search_server

_MERGE_SECONDS = 1800
# A merge keeps the server's copy of each recent request until a lease on it has moved on, which it does every 30 s.
_LEASE_SECONDS = 65


def ask_server(refscope: Refscope, method: str, target: str, body: object = None) -> Any:
    """`target` begins with an index's name, less the store's prefix."""
    address = parse_address(refscope.settings)
    answer = urllib3.request(method, f"{address.origin}/{address.prefix}.{target}", json=body, timeout=_MERGE_SECONDS)
    if answer.status != 200 or answer.json().get("_shards", {}).get("failed"):
        raise ConnectionError(f"{target} gave {answer.status}: {answer.data[:300]!r}")
    return answer.json()


def merged_bytes(refscope: Refscope, indices: str) -> int:
    ask_server(refscope, "POST", f"{indices}/_flush")
    time.sleep(_LEASE_SECONDS)
    for step in ("_flush", "_forcemerge?max_num_segments=1", "_refresh"):
        ask_server(refscope, "POST", f"{indices}/{step}")
    found = ask_server(refscope, "GET", f"{indices}/_segments")["indices"].values()
    copies = (copy for index in found for shard in index["shards"].values() for copy in shard)
    segments = (segment for copy in copies if copy["routing"]["primary"] for segment in copy["segments"].values())
    return sum(segment["size_in_bytes"] for segment in segments if segment["search"])


def settled_bytes(refscope: Refscope) -> int:
    """Of a whole store, of either kind."""
    return merged_bytes(refscope, "*") if is_search_server(refscope.settings) else refscope.stored_bytes()
