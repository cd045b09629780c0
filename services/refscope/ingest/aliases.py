"""Keeps each source's alias on the search server in step with the catalog.

The two cannot change in one step, and the server has no compare-and-swap for an alias. So whoever has moved one looks
again, until the aliases match a catalog that did not change while they were compared. A slow process that puts back
an old filter thus puts it right too, and what a killed one leaves is put right by the next collection. Until
then the old filter must not show collected documents, so a mover holds its snapshot in the catalog.
"""

import os
import time
from contextlib import suppress

from refscope.errors import UnavailableError
from refscope.index.catalog import Catalog, Hold, read_catalog, update_catalog
from refscope.index.file_sets import file_set, live_files, undocumented
from refscope.index.reader import IndexReader
from refscope.ingest.damage import readable_snapshots
from refscope.store.documents import DocumentIndex, FileSet
from refscope.store.protocol import Store

_ATTEMPTS = 20
# Far longer than a request and its retries take.
_HOLD_SECONDS = 900


def follow_catalog(store: Store, only: str | None = None) -> set[str]:
    """Moves every alias that is wrong, or only that source's. Returns the sources of those that it moved."""
    moved: set[str] = set()
    if not store.documents:
        return moved
    for _ in range(_ATTEMPTS):
        snapshots = _snapshots(store, only)
        wanted = _wanted(store, snapshots)
        stale = [source for source in store.documents.stale_aliases(wanted) if only in (None, source)]
        now = _snapshots(store, only)
        if not stale and now == snapshots:
            return moved
        for source in stale:
            if now.get(source) != snapshots.get(source):
                continue
            if source not in wanted:
                store.documents.move_alias(source, None)
                moved.add(source)
            elif _show(store, store.documents, source, snapshots[source], wanted[source]):
                moved.add(source)
    raise UnavailableError("other processes keep changing the sources, so their aliases may lag; try again")


def _show(store: Store, documents: DocumentIndex, source: str, snapshot: str, files: FileSet) -> bool:
    """False if the source has moved on. A request that failed may yet take effect, so its hold is left to expire."""
    move = os.urandom(8).hex()

    def hold(catalog: Catalog) -> bool:
        if is_published := source in catalog.sources and catalog.sources[source].snapshot == snapshot:
            catalog.holds[move] = Hold(snapshot, time.time() + _HOLD_SECONDS)
        return is_published

    if not update_catalog(store, hold):
        return False
    documents.move_alias(source, files)
    # Any collection that finds the hold gone will see this filter, and move it before deleting.
    with suppress(UnavailableError):
        update_catalog(store, lambda catalog: catalog.holds.pop(move, None))
    return True


def _wanted(store: Store, snapshots: dict[str, str]) -> dict[str, FileSet]:
    """A source that lacks any of its documents has no alias, as one would give short answers."""
    sources = {snapshot: source for source, snapshot in snapshots.items()}
    selections = {sources[each.id]: live_files(each) for each in readable_snapshots(IndexReader(store), sources)}
    # With documents off nothing need be counted, so the index of functions may be down.
    selections = {name: each for name, each in selections.items() if all(info.documents is not None for info in each)}
    lacking = undocumented(store, {info for each in selections.values() for info in each}) if selections else set()
    return {source: file_set(selection) for source, selection in selections.items() if lacking.isdisjoint(selection)}


def _snapshots(store: Store, only: str | None) -> dict[str, str]:
    return {name: each.snapshot for name, each in read_catalog(store).sources.items() if only in (None, name)}
