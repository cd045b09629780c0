"""Reads and decompresses many blobs on two cores. Both steps run mostly without the interpreter's lock."""

import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from refscope.cost import need
from refscope.index.codec import decompress
from refscope.store.protocol import Store

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

# For fewer, waking a thread costs what it saves.
_FEWEST_SHARED = 16
# A blob may be of any size, and memory is metered only on a request's own thread. So each half stops at this.
_MOST_BYTES_A_HALF = 3 << 20

Unpacked = dict[str, bytes]


def read_unpacked(store: Store, needed: Collection[str], ahead: Iterable[str] = ()) -> Unpacked:
    """All that are needed, and those of the rest that there is room for."""
    keys = list(dict.fromkeys((*needed, *ahead)))
    found = _in_halves(store, keys) if len(keys) >= _FEWEST_SHARED else _some(store, keys)
    need(size := sum(map(len, found.values())))
    if missing := {key for key in needed if key not in found}:
        for key, blob in store.get_blobs(missing).items():
            found[key] = decompress(blob)
            need(size := size + len(found[key]))
    return found


def _in_halves(store: Store, keys: Sequence[str]) -> Unpacked:
    """It never waits for a helper that is busy with another request."""
    first, second = keys[: len(keys) // 2], keys[len(keys) // 2 :]
    helping: Future[Unpacked] | None = None
    # No thread may be had, as once the main one has ended.
    with suppress(RuntimeError):
        helping = _helper().submit(_some, store, second)
    try:
        found = _some(store, first)
    finally:
        helped = helping.result() if helping and not helping.cancel() else None
    return found | (helped or _some(store, second))


def _some(store: Store, keys: Sequence[str]) -> Unpacked:
    blobs, found, size = store.get_blobs(keys) if keys else {}, {}, 0
    for key in keys:
        found[key] = decompress(blobs[key])
        if (size := size + len(found[key])) > _MOST_BYTES_A_HALF:
            break
    return found


@cache
def _helper() -> "Executor":
    # It is slow to import, and a query by name never needs it.
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1, thread_name_prefix="unpacking")


os.register_at_fork(after_in_child=_helper.cache_clear)
