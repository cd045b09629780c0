"""Records as documents, changed by compare-and-swap on the server's sequence numbers.

A write whose reply is lost may have happened, and repeating it then conflicts with itself. So each write has a
random id, and a record lists the ids of its latest writes, newest first. After such a conflict the writer reads the
record. If its own id is listed, it won. If the list reaches back to the version that it expected and lacks its id, it
lost. If so many writes followed that the list no longer reaches back, the outcome is unknown, and that is an error.
"""

import os
import re
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec

from refscope.errors import UnavailableError
from refscope.store.elastic.client import Client, bulk_action
from refscope.store.elastic.indices import document_id
from refscope.store.elastic.replies import MultiGetReply, SearchReply, ServerDocument
from refscope.store.protocol import Record

T = TypeVar("T")

_WRITE_IDS_KEPT = 16
_PAGE = 1000
_FIELDS = ["key", "data", "writes"]
_VERSION = re.compile(r"(\d+):(\d+):([0-9a-f.]+)")


class _KeyField(msgspec.Struct):
    key: tuple[str]


class _RecordFields(_KeyField):
    writes: tuple[str]
    data: tuple[bytes] = (b"",)


class Records:
    def __init__(self, client: Client, index: str) -> None:
        self._client = client
        self._index = index

    def get(self, key: str) -> Record | None:
        (document,) = self._client.get(self._index, [document_id(key)], ",".join(_FIELDS), MultiGetReply[_RecordFields])
        return self._entry(document)[1] if document.found else None

    def put(self, key: str, data: bytes, expected: str | None) -> bool:
        target: dict[str, Any] = {"_id": document_id(key)}
        write_ids = [os.urandom(6).hex()]
        if expected is not None:
            if not (version := _VERSION.fullmatch(expected)):
                return False
            target |= {"if_seq_no": int(version[1]), "if_primary_term": int(version[2])}
            write_ids += _write_ids(expected)[: _WRITE_IDS_KEPT - 1]
        document = {"key": key, "data": data, "writes": ".".join(write_ids)}
        written = self._client.write_if(
            self._index, bulk_action("create" if expected is None else "index", target, document)
        )
        return self._took_effect(key, write_ids) if written is None else written

    def delete(self, key: str) -> None:
        self._client.write(self._index, [bulk_action("delete", {"_id": document_id(key)})])

    def starting_with(self, prefix: str) -> dict[str, Record]:
        self._client.refresh(self._index)
        records: dict[str, Record] = {}
        for ids in filter(None, self._ids_starting_with(prefix)):
            documents = self._client.get(self._index, ids, ",".join(_FIELDS), MultiGetReply[_RecordFields])
            records.update(self._entry(document) for document in documents if document.found)
        return records

    def _ids_starting_with(self, prefix: str) -> Iterator[list[str]]:
        """Pages through the keys in order, as a server may be set to refuse a prefix or range query as expensive."""
        # `search_after` leaves out its own value, and the prefix may be a whole key.
        after = prefix[:-1]
        body: dict[str, Any] = {"size": _PAGE, "sort": ["key"], "stored_fields": ["key"]}
        while True:
            if after:
                body["search_after"] = [after]
            hits = self._client.search(self._index, body, SearchReply[_KeyField, None]).hits.hits
            keys = {hit.id: self._fields(hit).key[0] for hit in hits}
            yield [name for name, key in keys.items() if key.startswith(prefix)]
            if len(hits) < _PAGE or (after := keys[hits[-1].id])[: len(prefix)] > prefix:
                return

    def _took_effect(self, key: str, write_ids: list[str]) -> bool:
        """`write_ids` is what the write would store: its own id, then those of the version that it expected."""
        record = self.get(key)
        latest = _write_ids(record.version) if record else []
        if write_ids[0] in latest:
            return True
        reaches_back = write_ids[1] in latest if len(write_ids) > 1 else 0 < len(latest) < _WRITE_IDS_KEPT
        if reaches_back:
            return False
        raise UnavailableError(
            f"the search server at {self._client.address.origin} did not say whether a write took effect; try again"
        )

    def _entry(self, document: ServerDocument[_RecordFields]) -> tuple[str, Record]:
        fields = self._fields(document)
        return fields.key[0], Record(fields.data[0], f"{document.sequence}:{document.term}:{fields.writes[0]}")

    def _fields(self, document: ServerDocument[T]) -> T:
        if not document.fields:
            raise UnavailableError(f"the search server at {self._client.address.origin} sent a record with no content")
        return document.fields


def _write_ids(version: str) -> list[str]:
    return version.rpartition(":")[2].split(".")
