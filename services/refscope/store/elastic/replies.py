"""The parts of the server's replies that are read. Decoding into these also turns base64 into bytes."""

from typing import Generic, TypeVar

import msgspec

Fields = TypeVar("Fields")
Aggregations = TypeVar("Aggregations")


class Cause(msgspec.Struct):
    type: str = ""
    reason: str | None = None
    caused_by: "Cause | None" = None
    root_cause: "list[Cause]" = []


class ErrorReply(msgspec.Struct):
    error: Cause | str = ""


class Shards(msgspec.Struct):
    total: int
    successful: int
    failed: int


class RefreshReply(msgspec.Struct):
    shards: Shards = msgspec.field(name="_shards")


class ServerDocument(msgspec.Struct, Generic[Fields]):
    """A hit of a search, or an item of a multi-get."""

    id: str = msgspec.field(name="_id")
    fields: Fields | None = None
    score: float | None = msgspec.field(name="_score", default=None)
    sequence: int = msgspec.field(name="_seq_no", default=-1)
    term: int = msgspec.field(name="_primary_term", default=-1)
    found: bool | None = None
    error: Cause | None = None


class MultiGetReply(msgspec.Struct, Generic[Fields]):
    docs: list[ServerDocument[Fields]]


class SearchHits(msgspec.Struct, Generic[Fields]):
    hits: list[ServerDocument[Fields]]


class SearchReply(msgspec.Struct, Generic[Fields, Aggregations]):
    timed_out: bool
    shards: Shards = msgspec.field(name="_shards")
    hits: SearchHits[Fields]
    aggregations: Aggregations | None = None


class BulkItem(msgspec.Struct):
    """What became of one action of a bulk request."""

    status: int
    error: Cause | None = None


class BulkReply(msgspec.Struct):
    items: list[dict[str, BulkItem]]


class ClusterHealth(msgspec.Struct):
    status: str
    number_of_data_nodes: int
