"""The one mutable record that says which snapshots are alive.

Publishing, pinning and collecting all change it by compare-and-swap, so they happen in one order. A snapshot
that has left the catalog never returns, which is what makes deleting its blobs safe.
"""

import random
import time
from collections.abc import Callable, Collection
from typing import TypeVar

import msgspec

from refscope.errors import ContentGoneError, UnavailableError
from refscope.model import Origin
from refscope.store.protocol import Store

_KEY = "catalog"
_ATTEMPTS = 100

T = TypeVar("T")


class Summary(msgspec.Struct, frozen=True):
    files: int
    partial_files: int
    lines: int
    bytes: int
    functions: int
    languages: dict[str, int]
    analyser_version: int  # the lowest among its files


class Published(msgspec.Struct, frozen=True):
    snapshot: str
    summary: Summary
    updated: float
    turn: float = 0  # the latest among the jobs that it reflects; 0 if it has no list of their changes
    origin: Origin = Origin()


class Hold(msgspec.Struct, frozen=True):
    snapshot: str
    until: float


class Catalog(msgspec.Struct):
    sources: dict[str, Published] = {}
    pins: dict[str, float] = {}  # snapshot -> the time until which readers may need it
    claims: dict[str, list[str]] = {}  # job -> the snapshots whose segments it means to share
    damaged: list[str] = []  # owners whose blobs no job may use again
    holds: dict[str, Hold] = {}  # a move of an alias -> the snapshot that it is about to show

    def snapshots(self) -> set[str]:
        return self.snapshots_keeping_documents() | self.pins.keys()

    def snapshots_keeping_documents(self) -> set[str]:
        """Those that a source, a job or a moving alias needs. A pin alone keeps none, as no cursor reads them."""
        claimed = {snapshot for snapshots in self.claims.values() for snapshot in snapshots}
        held = {hold.snapshot for hold in self.holds.values()}
        return {published.snapshot for published in self.sources.values()} | claimed | held


def read_catalog(store: Store) -> Catalog:
    record = store.get_record(_KEY)
    return msgspec.json.decode(record.data, type=Catalog) if record else Catalog()


def update_catalog(store: Store, change: Callable[[Catalog], T]) -> T:
    """Applies `change` atomically. It edits its argument, may run several times, and may raise to change nothing."""
    for attempt in range(_ATTEMPTS):
        record = store.get_record(_KEY)
        catalog = msgspec.json.decode(record.data, type=Catalog) if record else Catalog()
        before = msgspec.json.encode(catalog)
        result = change(catalog)
        after = msgspec.json.encode(catalog)
        if after == before or store.put_record(_KEY, after, record.version if record else None):
            return result
        time.sleep(random.uniform(0, 0.005 * attempt))
    raise UnavailableError("too many processes are changing the store at once; try again")


def pin(store: Store, snapshots: Collection[str], seconds: float) -> None:
    """Keeps these snapshots for at least this long. Raises ContentGoneError if one has left the catalog."""

    def extend(catalog: Catalog) -> None:
        if not catalog.snapshots().issuperset(snapshots):
            raise ContentGoneError("the source was replaced while it was being read; try again")
        now = time.time()
        for snapshot in snapshots:
            # Pinning for longer than asked spares most readers a write.
            if catalog.pins.get(snapshot, 0) < now + seconds:
                catalog.pins[snapshot] = now + seconds * 4 / 3

    update_catalog(store, extend)
