"""A store's indices: their creation, and the proof that its blobs and its records belong together."""

import hashlib
from typing import Any

import msgspec

from refscope.errors import FormatError, UnavailableError
from refscope.settings import Settings
from refscope.store.elastic.client import Client, RefusedError
from refscope.store.elastic.replies import SearchReply
from refscope.store.protocol import FORMAT_VERSION

_ID_BYTES = 512
_STORED_BYTES = {"type": "binary", "store": True}
_STORED_ONLY = {"store": True, "index": False, "doc_values": False}
_BLOB_FIELDS = {
    "owner": {"type": "keyword"},
    "data": _STORED_BYTES,
    "parts": {"type": "integer", **_STORED_ONLY},
}
_RECORD_FIELDS = {
    "key": {"type": "keyword", "store": True},
    "data": _STORED_BYTES,
    "writes": {"type": "keyword", **_STORED_ONLY},
}


class _Mappings(msgspec.Struct):
    meta: dict[str, Any] = msgspec.field(name="_meta", default={})


class _IndexMapping(msgspec.Struct):
    mappings: _Mappings


class Indices:
    """`blobs`, `records` and `functions` are aliases, through which requests go. A store can do without the last."""

    def __init__(self, client: Client, settings: Settings) -> None:
        self._client, self._settings = client, settings
        self.functions = f"{client.address.prefix}.functions"
        self.blobs = f"{client.address.prefix}.blobs"
        self.records = f"{client.address.prefix}.records"
        self._is_current = False

    def prepare(self) -> None:
        """Creates what is missing, unless an index has been lost.

        The blobs index is created first. So a records index without it is damage. A blobs index alone is a creation
        that was cut short or is under way if it is empty, and damage if it is not.
        """
        present = self._present()
        if not present:
            self._create_opaque(self.blobs, _BLOB_FIELDS, self._settings.store_shards)
        elif self.blobs not in present:
            raise self._half_gone(self.blobs, self.records)
        if self.records not in present:
            # Asking again tells a loss from another process that has just made the store and begun to fill it.
            if present and self._has_blobs() and self.records not in self._present():
                raise self._half_gone(self.records, self.blobs)
            self._create_opaque(self.records, _RECORD_FIELDS, 1)
        self._is_current = all(version == FORMAT_VERSION for version in present.values())

    def exist(self) -> bool:
        return self._present().keys() >= {self.blobs, self.records}

    def format(self) -> int:
        """The higher of the two indices', which is the one that an older refscope goes by."""
        return FORMAT_VERSION if self._is_current else max(self._present().values(), default=FORMAT_VERSION)

    def raise_format(self) -> None:
        if self._is_current:
            return
        # Asking again refuses a store that a newer refscope has taken over meanwhile.
        for alias, version in self._present().items():
            if version < FORMAT_VERSION:
                self._client.administer("PUT", f"/{alias}/_mapping", {"_meta": _meta(alias)})
        self._is_current = True

    def delete(self) -> None:
        names = ",".join(map(index_behind, (self.blobs, self.records, self.functions)))
        self._client.administer("DELETE", f"/{names}?ignore_unavailable=true")

    def create(self, alias: str, mappings: dict[str, Any], settings: dict[str, Any]) -> bool:
        """False if the index is there already."""
        replicas = self._settings.store_replicas
        copies = {"auto_expand_replicas": "0-1"} if replicas is None else {"number_of_replicas": replicas}
        # Refreshes are asked for explicitly.
        common = {"number_of_shards": self._settings.store_shards, "refresh_interval": "30s", **copies}
        body = {"aliases": {alias: {}}, "settings": common | settings, "mappings": mappings}
        try:
            self._client.administer("PUT", f"/{index_behind(alias)}", body)
        except RefusedError as error:
            if error.kind != "resource_already_exists_exception":
                raise
            return False
        return True

    def _present(self) -> dict[str, int]:
        """Each alias that exists, with its format."""
        present = {}
        found = self._client.read(
            f"/{self.blobs},{self.records}/_mapping?ignore_unavailable=true", dict[str, _IndexMapping]
        )
        for name, index in found.items():
            version, holds = index.mappings.meta.get("refscope_format"), index.mappings.meta.get("holds")
            if not isinstance(version, int):
                raise FormatError(f"the index {name} at {self._client.address.origin} is not part of a refscope store")
            if version > FORMAT_VERSION:
                raise FormatError(
                    f"the store at {self._client.address.location} has format {version}, "
                    f"and this refscope reads up to {FORMAT_VERSION}; upgrade refscope"
                )
            present[f"{self._client.address.prefix}.{holds}"] = version
        return present

    def _has_blobs(self) -> bool:
        self._client.refresh(self.blobs)
        return bool(self._client.search(self.blobs, {"size": 1}, SearchReply[None, None]).hits.hits)

    def _create_opaque(self, alias: str, fields: dict[str, Any], shards: int) -> None:
        # Stored fields are kept as raw bytes, and are read without parsing a document.
        mappings = {"_meta": _meta(alias), "_source": {"enabled": False}, "dynamic": "strict", "properties": fields}
        # No filter is used twice, so the query cache would be wasted.
        settings = {"number_of_shards": shards, "queries.cache.enabled": False}
        if not self.create(alias, mappings, settings) and alias not in self._present():
            raise FormatError(
                f"the index {index_behind(alias)} at {self._client.address.origin} lacks its alias {alias}; "
                "add the alias or delete the index"
            )

    def _half_gone(self, missing: str, remaining: str) -> UnavailableError:
        return UnavailableError(
            f"the store at {self._client.address.location} has lost its index {index_behind(missing)}; "
            f"restore it, or delete {index_behind(remaining)} too and begin with an empty store"
        )


def document_id(key: str) -> str:
    """A key that cannot be an id is hashed. A leading `#` keeps the two kinds of id apart."""
    encoded = key.encode()
    return key if 0 < len(encoded) <= _ID_BYTES and key[0] != "#" else f"#{hashlib.sha256(encoded).hexdigest()}"


def _meta(alias: str) -> dict[str, str | int]:
    return {"refscope_format": FORMAT_VERSION, "holds": alias.rpartition(".")[2]}


def index_behind(alias: str) -> str:
    """The number is not the format's. An index keeps its name when its format is raised."""
    return f"{alias}-1"
