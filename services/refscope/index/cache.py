"""Keeps decoded tables in memory. Blobs never change, so nothing here can go stale."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any, TypeVar

from cachetools import LRUCache

from refscope.cost import need
from refscope.index.codec import decompress
from refscope.store.protocol import Store

T = TypeVar("T")

# Decoded tables hold 64-bit integers and offsets, where the stored ones hold single bytes.
_GROWTH = 2
_ENTRY_OVERHEAD = 1024


class TableCache:
    def __init__(self, store: Store, capacity: int) -> None:
        self._store = store
        # Each entry is a table and its size in bytes.
        self._entries: LRUCache[str, tuple[Any, int]] = LRUCache(capacity, getsizeof=itemgetter(1))
        self._lock = threading.Lock()

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()

    def size_of(self, keys: Sequence[str]) -> int:
        """Of those tables that are kept."""
        with self._lock:
            return sum(entry[1] for key in keys if (entry := self._entries.get(key)))

    def get(self, key: str, decode: Callable[[bytes], T]) -> T:
        """`decode` gets the blob's decompressed bytes. Always decode one key the same way."""
        return self.get_many([key], decode)[0]

    def get_many(self, keys: Sequence[str], decode: Callable[[bytes], T]) -> list[T]:
        """Reads all that are missing in one request."""
        with self._lock:
            # Mostly all are there, and this takes half as long as asking whether each is.
            with suppress(KeyError):
                return [self._entries[key][0] for key in keys]
            found: dict[str, T] = {key: entry[0] for key in keys if (entry := self._entries.get(key))}
        if missing := {key for key in keys if key not in found}:
            for key, blob in self._store.get_blobs(missing).items():
                need()
                data = decompress(blob)
                found[key] = decode(data)
                # A table larger than the whole cache is not kept.
                with self._lock, suppress(ValueError):
                    self._entries[key] = found[key], len(data) * _GROWTH + _ENTRY_OVERHEAD
        return [found[key] for key in keys]

    def computed(self, key: str, compute: Callable[[], tuple[T, int]]) -> T:
        """For a table that is worked out from blobs, which the key must identify. `compute` gives its size too."""
        with self._lock:
            entry: tuple[T, int] | None = self._entries.get(key)
        if entry is None:
            entry = compute()
            with self._lock, suppress(ValueError):
                self._entries[key] = entry[0], entry[1] + len(key) + _ENTRY_OVERHEAD
        return entry[0]
