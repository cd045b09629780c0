"""Keeps decoded tables in memory. Blobs never change, so nothing here can go stale."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from refscope.index.codec import decompress
from refscope.store.protocol import Store

T = TypeVar("T")

# Decoded tables hold 64-bit integers and offsets, where the stored ones hold single bytes.
_GROWTH = 2
_ENTRY_OVERHEAD = 1024


class TableCache:
    def __init__(self, store: Store, capacity: int) -> None:
        self._store, self._capacity = store, capacity
        self._entries: OrderedDict[str, tuple[Any, int]] = OrderedDict()
        self._weight = 0
        self._lock = threading.Lock()

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def get(self, key: str, decode: Callable[[bytes], T]) -> T:
        """`decode` gets the blob's decompressed bytes. Always decode one key the same way."""
        return self.get_many([key], decode)[0]

    def get_many(self, keys: Sequence[str], decode: Callable[[bytes], T]) -> list[T]:
        """Reads all that are missing in one request."""
        found: dict[str, T] = {}
        with self._lock:
            for key in keys:
                if entry := self._entries.get(key):
                    self._entries.move_to_end(key)
                    found[key] = entry[0]
        if missing := {key for key in keys if key not in found}:
            for key, blob in self._store.get_blobs(missing).items():
                data = decompress(blob)
                found[key] = decode(data)
                self._keep(key, found[key], len(data) * _GROWTH + _ENTRY_OVERHEAD)
        return [found[key] for key in keys]

    def _keep(self, key: str, table: object, weight: int) -> None:
        with self._lock:
            if key not in self._entries:
                self._entries[key] = table, weight
                self._weight += weight
            while self._weight > self._capacity:
                self._weight -= self._entries.popitem(last=False)[1][1]
