"""Reads and decompresses many blobs on two cores. Both steps run mostly without the interpreter's lock."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from refscope.cost import need
from refscope.index.codec import decompress
from refscope.store.protocol import Store

if TYPE_CHECKING:
    from concurrent.futures import Executor

# For fewer, waking a thread costs what it saves.
_FEWEST_SHARED = 16
# A request's memory is metered only on its own thread, so the helper leaves the rest once it has made this much.
_MOST_HELPED_BYTES = 4 << 20


@cache
def _helper() -> "Executor":
    # It is slow to import, and a query by name never needs it.
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1, thread_name_prefix="unpacking")


def read_unpacked(store: Store, keys: Sequence[str]) -> dict[str, bytes]:
    """A key may come twice. It never waits for a helper that is busy with another request."""
    keys, found = list(dict.fromkeys(keys)), dict[str, bytes]()
    if len(keys) >= _FEWEST_SHARED:
        half = len(keys) // 2
        helping = _helper().submit(_help, store, keys[half:])
        try:
            found.update(_metered(_unpacked(store, keys[:half]), 0))
        finally:
            if not helping.cancel():
                found |= helping.result()
    need(size := sum(map(len, found.values())))
    found.update(_metered(_unpacked(store, [key for key in keys if key not in found]), size))
    return found


def _metered(blobs: Iterator[tuple[str, bytes]], size: int) -> Iterator[tuple[str, bytes]]:
    for key, data in blobs:
        need(size := size + len(data))
        yield key, data


def _help(store: Store, keys: Sequence[str]) -> dict[str, bytes]:
    found, size = {}, 0
    for key, data in _unpacked(store, keys):
        found[key] = data
        if (size := size + len(data)) > _MOST_HELPED_BYTES:
            break
    return found


def _unpacked(store: Store, keys: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    return ((key, decompress(blob)) for key, blob in (store.get_blobs(keys) if keys else {}).items())
