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


class Refusal(msgspec.Struct):
    error: Cause | str = ""


class Shards(msgspec.Struct):
    total: int
    successful: int
    failed: int


class Broadcast(msgspec.Struct):
    shards: Shards = msgspec.field(name="_shards")


class Document(msgspec.Struct, Generic[Fields]):
    """A hit of a search, or an item of a multi-get."""

    id: str = msgspec.field(name="_id")
    fields: Fields | None = None
    sequence: int = msgspec.field(name="_seq_no", default=-1)
    term: int = msgspec.field(name="_primary_term", default=-1)
    found: bool | None = None
    error: Cause | None = None


class Documents(msgspec.Struct, Generic[Fields]):
    docs: list[Document[Fields]]


class Hits(msgspec.Struct, Generic[Fields]):
    hits: list[Document[Fields]]


class Searched(msgspec.Struct, Generic[Fields, Aggregations]):
    timed_out: bool
    shards: Shards = msgspec.field(name="_shards")
    hits: Hits[Fields]
    aggregations: Aggregations | None = None


class Outcome(msgspec.Struct):
    """What became of one action of a bulk request."""

    status: int
    error: Cause | None = None


class Bulk(msgspec.Struct):
    items: list[dict[str, Outcome]]
