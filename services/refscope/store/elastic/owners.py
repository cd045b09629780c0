"""Lists and deletes an index's documents by the keyword field that names their owner."""

from collections.abc import Collection
from typing import Any

import msgspec

from refscope.store.batches import by_count
from refscope.store.elastic.client import Client, bulk_action
from refscope.store.elastic.replies import SearchReply

# Below the server's limits of 10,000 hits, 65,535 buckets and 65,536 terms.
_PAGE = 5000


class _Bucket(msgspec.Struct):
    key: dict[str, str]
    doc_count: int


class _Buckets(msgspec.Struct):
    buckets: list[_Bucket]


class _Owners(msgspec.Struct):
    owners: _Buckets


def count_by_owner(client: Client, index: str, field: str) -> dict[str, int]:
    counts: dict[str, int] = {}
    paging: dict[str, Any] = {"size": _PAGE, "sources": [{"owner": {"terms": {"field": field}}}]}
    while True:
        body = {"size": 0, "aggs": {"owners": {"composite": paging}}}
        reply = client.search(index, body, SearchReply[None, _Owners]).aggregations
        buckets = reply.owners.buckets if reply else []
        counts.update((bucket.key["owner"], bucket.doc_count) for bucket in buckets)
        if len(buckets) < _PAGE:
            return counts
        paging["after"] = buckets[-1].key


def drop_by_owner(client: Client, index: str, field: str, owners: Collection[str]) -> None:
    """Deletes a page at a time: `_delete_by_query` would be one long request that outlives its timeout."""
    for part in by_count(list(owners), _PAGE):
        body = {"size": _PAGE, "query": {"terms": {field: part}}, "sort": ["_doc"], "_source": False}
        while True:
            client.refresh(index)
            hits = client.search(index, body, SearchReply[None, None]).hits.hits
            if not hits:
                break
            client.write(index, [bulk_action("delete", {"_id": hit.id}) for hit in hits])
    if owners:
        # Merges keep a deleted document until a flush has covered its deletion.
        client.administer("POST", f"/{index}/_flush")
