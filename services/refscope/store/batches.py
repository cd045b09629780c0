"""Cuts writes into pieces that bound a transaction or a request."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from refscope.store.protocol import Blob

T = TypeVar("T")

_OVERHEAD_BYTES = 100


def by_size(blobs: Iterable[Blob], limit: int) -> Iterator[list[Blob]]:
    """A batch holds about `limit` bytes at most, unless one blob alone is larger."""
    batch: list[Blob] = []
    total = 0
    for blob in blobs:
        size = len(blob.data) + _OVERHEAD_BYTES
        if batch and total + size > limit:
            yield batch
            batch, total = [], 0
        batch.append(blob)
        total += size
    if batch:
        yield batch


def by_count(items: Sequence[T], limit: int) -> Iterator[Sequence[T]]:
    return (items[start : start + limit] for start in range(0, len(items), limit))
