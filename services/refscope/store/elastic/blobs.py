"""Blobs as documents, which are read by their keys."""

from collections.abc import Collection, Iterable, Iterator, Sequence

import msgspec

from refscope.store.batches import by_count, by_size
from refscope.store.elastic.client import Client, bulk_action
from refscope.store.elastic.indices import document_id
from refscope.store.elastic.owners import count_by_owner, drop_by_owner
from refscope.store.elastic.replies import MultiGetReply, ServerDocument
from refscope.store.protocol import Blob, missing_blob

# The server refuses a request over 100 MB, and holds several copies of each in its heap.
_REQUEST_BYTES = 4 << 20
_PART_BYTES = 2 << 20
_KEYS_PER_GET = 500


class _BlobFields(msgspec.Struct):
    data: tuple[bytes] = (b"",)
    parts: tuple[int] = (1,)


class Blobs:
    def __init__(self, client: Client, index: str) -> None:
        self._client = client
        self._index = index

    def put(self, blobs: Iterable[Blob]) -> None:
        for batch in by_size(blobs, _REQUEST_BYTES):
            # The first part goes last, so a blob that can be found is whole.
            for blob in batch:
                for action in _later_parts(blob):
                    self._client.write(self._index, [action])
            self._client.write(self._index, [_first_part(blob) for blob in batch])

    def settle(self) -> None:
        self._client.refresh(self._index)

    def get(self, keys: Collection[str]) -> dict[str, bytes]:
        key_of = {document_id(key): key for key in keys}
        documents = self._fetch(list(key_of))
        return {key_of[document.id]: self._join(key_of[document.id], document) for document in documents}

    def owners(self) -> set[str]:
        return set(count_by_owner(self._client, self._index, "owner"))

    def drop(self, owners: Collection[str]) -> None:
        drop_by_owner(self._client, self._index, "owner", owners)

    def _fetch(self, ids: Sequence[str]) -> Iterator[ServerDocument[_BlobFields]]:
        for part in by_count(ids, _KEYS_PER_GET):
            yield from self._client.get(self._index, part, "data,parts", MultiGetReply[_BlobFields])

    def _join(self, key: str, document: ServerDocument[_BlobFields]) -> bytes:
        first = _fields(key, document)
        later = (self._fetch([_part_id(key, number)]) for number in range(1, first.parts[0]))
        return b"".join([first.data[0], *(_fields(key, part).data[0] for (part,) in later)])


def _fields(key: str, document: ServerDocument[_BlobFields]) -> _BlobFields:
    if document.found is False or document.fields is None:
        raise missing_blob(key)
    return document.fields


def _first_part(blob: Blob) -> bytes:
    document = {
        "owner": blob.key.partition("/")[0],
        "data": blob.data[:_PART_BYTES],
        "parts": max(1, -(-len(blob.data) // _PART_BYTES)),
    }
    return bulk_action("index", {"_id": document_id(blob.key)}, document)


def _later_parts(blob: Blob) -> Iterator[bytes]:
    for number, start in enumerate(range(_PART_BYTES, len(blob.data), _PART_BYTES), 1):
        document = {"owner": blob.key.partition("/")[0], "data": blob.data[start : start + _PART_BYTES]}
        yield bulk_action("index", {"_id": _part_id(blob.key, number)}, document)


def _part_id(key: str, number: int) -> str:
    return f"{document_id('#' + key)}.{number}"
