"""What a search server does on a bad day, for `Relay.inject`. Each says which requests it suits."""

import json
import re
from dataclasses import replace

from tests.support.relay import Forward, Request, Response

READS = r"/_(search|mget)"
BLOB_READS = r"\.blobs/_(search|mget)"
WRITES = r"/_bulk"
BLOB_WRITES = r"\.blobs/_bulk"
RECORD_WRITES = r"\.records/_bulk"
DOCUMENT_WRITES = r"\.functions/_bulk"
ALIAS_MOVES = r"/_aliases"

_REJECTED = {"type": "es_rejected_execution_exception", "reason": "rejected execution: queue capacity reached"}
_NO_SHARD = {"type": "no_shard_available_action_exception", "reason": "No shard available"}
_FLOODED = {
    "type": "cluster_block_exception",
    "reason": "blocked by: [TOO_MANY_REQUESTS/12/disk usage exceeded flood-stage watermark, "
    "index has read-only-allow-delete block];",
}


def partial_shards(request: Request, forward: Forward) -> Response:
    """READS: status 200, with the documents of a failed shard left out."""
    reply = forward(request).json()
    if "docs" in reply:
        reply["docs"][::2] = [{"_id": doc["_id"], "error": _NO_SHARD} for doc in reply["docs"][::2]]
    elif "hits" in reply:
        del reply["hits"]["hits"][::2]
        reply["_shards"] = {"total": 2, "successful": 1, "failed": 1, "failures": [{"reason": _NO_SHARD}]}
    return Response.of(reply)


def unassigned_shard(request: Request, forward: Forward) -> Response:
    """`_search`: status 200, and the shard that did not answer is not counted as failed."""
    reply = partial_shards(request, forward).json()
    return Response.of(reply | {"_shards": {"total": 2, "successful": 1, "failed": 0}})


def timed_out(request: Request, forward: Forward) -> Response:
    """`_search`: status 200, with the hits found so far."""
    reply = forward(request).json()
    del reply["hits"]["hits"][::2]
    return Response.of(reply | {"timed_out": True})


def rejected_items(request: Request, forward: Forward) -> Response:
    """WRITES: status 200, with the first action, the third and so on rejected and not applied."""
    actions = _actions(request)
    accepted = b"".join(lines for _, lines in actions[1::2])
    items = [{verb: {"status": 429, "error": _REJECTED}} for verb, _ in actions]
    if accepted:
        items[1::2] = forward(replace(request, body=accepted)).json()["items"]
    return Response.of({"errors": True, "items": items})


def full_disk(request: Request, forward: Forward) -> Response:
    """WRITES: status 200, with every action blocked."""
    items = [{verb: {"status": 429, "error": _FLOODED}} for verb, _ in _actions(request)]
    return Response.of({"errors": True, "items": items})


def no_expensive_queries(request: Request, forward: Forward) -> Response:
    """Any request: as with `search.allow_expensive_queries=false`."""
    if found := re.search(rb'"(prefix|range|wildcard|regexp|fuzzy|script|script_score)":', request.body):
        reason = f"[{found[1].decode()}] queries cannot be executed when 'search.allow_expensive_queries' is false"
        return Response.of({"error": {"type": "exception", "reason": reason}, "status": 400}, 400)
    return forward(request)


def overloaded(request: Request, forward: Forward) -> Response:
    return Response.of({"error": _REJECTED, "status": 429}, 429)


def bad_gateway(request: Request, forward: Forward) -> Response:
    return Response(502, b"<html><h1>Bad Gateway</h1></html>", "text/html")


def cut_short(request: Request, forward: Forward) -> Response:
    response = forward(request)
    return replace(response, body=response.body[: len(response.body) // 2])


def lost_request(request: Request, forward: Forward) -> None:
    """The connection drops before the server has seen the request."""


def lost_reply(request: Request, forward: Forward) -> None:
    """The connection drops after the server has acted."""
    forward(request)


def _actions(request: Request) -> list[tuple[str, bytes]]:
    lines = iter(request.body.splitlines(keepends=True))
    actions = []
    for line in lines:
        (verb,) = json.loads(line)
        actions.append((verb, line if verb == "delete" else line + next(lines)))
    return actions
