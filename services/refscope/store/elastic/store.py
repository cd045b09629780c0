"""The store protocol over a search server."""

from collections.abc import Collection, Iterable
from contextlib import closing
from typing import Any

from refscope.errors import UnavailableError
from refscope.settings import Settings
from refscope.store.elastic.address import parse_address
from refscope.store.elastic.blobs import Blobs
from refscope.store.elastic.client import Client
from refscope.store.elastic.documents import Documents
from refscope.store.elastic.indices import Indices
from refscope.store.elastic.records import Records
from refscope.store.elastic.replies import ClusterHealth
from refscope.store.protocol import Blob, Record


def has_indices(settings: Settings) -> bool:
    with closing(Client(parse_address(settings), settings.store_timeout_seconds)) as client:
        return Indices(client, settings).exist()


class SearchServerStore:
    def __init__(self, settings: Settings) -> None:
        self._client = Client(parse_address(settings), settings.store_timeout_seconds)
        self._indices = Indices(self._client, settings)
        self._blobs = Blobs(self._client, self._indices.blobs)
        self._records = Records(self._client, self._indices.records)
        self.documents = Documents(self._client, self._indices)
        try:
            self._indices.prepare()
        except BaseException:
            self.close()
            raise

    def put_blobs(self, blobs: Iterable[Blob]) -> None:
        self._indices.raise_format()
        self._blobs.put(blobs)

    def settle(self) -> None:
        self._blobs.settle()

    def get_blobs(self, keys: Collection[str]) -> dict[str, bytes]:
        return self._blobs.get(keys)

    def owners(self) -> set[str]:
        return self._blobs.owners()

    def drop_owners(self, owners: Collection[str]) -> None:
        self._blobs.drop(owners)

    def get_record(self, key: str) -> Record | None:
        return self._records.get(key)

    def put_record(self, key: str, data: bytes, expected: str | None) -> bool:
        return self._records.put(key, data, expected)

    def delete_record(self, key: str) -> None:
        self._records.delete(key)

    def list_records(self, prefix: str) -> dict[str, Record]:
        return self._records.starting_with(prefix)

    def describe(self) -> dict[str, str | int]:
        """`bytes` leaves replicas out. `health` is yellow while a replica has no node.

        Exact queries do without the index of functions, so it counts for `bytes` alone.
        """
        names = f"{self._indices.blobs},{self._indices.records}"
        location = self._client.address.location
        # A pattern, since there may be no index of functions.
        statistics = self._client.read(f"/{names},{self._indices.functions}-*/_stats/store", dict[str, Any])
        health = self._client.read(f"/_cluster/health/{names}?timeout=1s", ClusterHealth)
        if health.status == "red":
            raise UnavailableError(f"some shards of the store at {location} are on no running node")
        return {
            "kind": self._client.product.name.lower(),
            "location": location,
            "format": self._indices.format(),
            "bytes": statistics["_all"]["primaries"].get("store", {}).get("size_in_bytes", 0),
            "version": self._client.product.version,
            "health": health.status,
            "nodes": health.number_of_data_nodes,
        }

    def verify(self) -> None:
        """The server keeps checksums of its own files, and fails a shard that does not match them."""

    def close(self) -> None:
        self._client.close()
