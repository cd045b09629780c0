"""Keeps each source's alias on the search server in step with the catalog.

The two cannot change in one step, and the server has no compare-and-swap for an alias. So whoever has moved one looks
again, until the aliases match a catalog that did not change while they were compared. A slow process that puts back
an old filter thus puts it right too, and what a killed one leaves is put right by the next collection.
"""

from refscope.errors import UnavailableError
from refscope.index.catalog import read_catalog
from refscope.index.file_sets import file_set, live_files, undocumented
from refscope.index.reader import IndexReader
from refscope.ingest.damage import readable_snapshots
from refscope.store.documents import FileSet
from refscope.store.protocol import Store

_ATTEMPTS = 20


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
            if now.get(source) == snapshots.get(source):
                store.documents.move_alias(source, wanted.get(source))
                moved.add(source)
    raise UnavailableError("other processes keep changing the sources, so their aliases may lag; try again")


def _wanted(store: Store, snapshots: dict[str, str]) -> dict[str, FileSet]:
    """A source that lacks any of its documents has no alias, as one would give short answers."""
    sources = {snapshot: source for source, snapshot in snapshots.items()}
    selections = {sources[each.id]: live_files(each) for each in readable_snapshots(IndexReader(store), sources)}
    lacking = undocumented(store, {info for selection in selections.values() for info in selection})
    return {source: file_set(selection) for source, selection in selections.items() if lacking.isdisjoint(selection)}


def _snapshots(store: Store, only: str | None) -> dict[str, str]:
    return {name: each.snapshot for name, each in read_catalog(store).sources.items() if only in (None, name)}
