"""Finds damaged content, and lists it in the catalog so that no job uses it again.

Stored blobs never change, so nothing is mended in place: a tree or a backup gives its source new copies of the files
that lay in damaged segments, and the damage is collected once no source needs it.
"""

import random
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from refscope.errors import DAMAGE
from refscope.index.catalog import Catalog, Published, update_catalog
from refscope.index.manifest import SegmentInfo
from refscope.index.reader import IndexReader, Snapshot
from refscope.ingest.inventory import Inventory, Readings

# Reading all that a large tree reuses would take longer than the rest of its ingest.
_SAMPLE_BYTES = 16 << 20


class Survey:
    """Reads each owner once, however many sources share it."""

    def __init__(self, reader: IndexReader) -> None:
        self._reader, self._inventory = reader, Inventory(reader)
        self._seen: set[str] = set()
        self.damaged: dict[str, str] = {}  # by owner, what reading it raised

    @property
    def bytes_read(self) -> int:
        return self._inventory.bytes_read

    def of_source(self, published: Published) -> set[str]:
        """Reads all of it, and returns its damaged owners."""
        try:
            manifest = self._reader.snapshot(published.snapshot).manifest
        except DAMAGE as error:
            self.damaged[published.snapshot] = str(error)
            return {published.snapshot}
        readings = self._inventory.of_snapshot(published)
        readings |= self._inventory.of_segments(manifest.segments) | self._inventory.of_derived(manifest.derived)
        self._read(readings, whole=True)
        return readings.keys() & self.damaged.keys()

    def of_reused(self, segments: Iterable[SegmentInfo], snapshots: Iterable[Snapshot], *, whole: bool) -> None:
        """Reads these segments and the snapshots' linked facts: whole, or a sample unless that shows damage."""
        self._read(self._inventory.of_segments(segments), whole=whole)
        for snapshot in snapshots:
            self._read(self._inventory.of_derived(snapshot.manifest.derived), whole=whole)

    def _read(self, readings: Readings, *, whole: bool) -> None:
        unseen = list(readings.keys() - self._seen)
        for owner in random.sample(unseen, len(unseen)):
            if not (whole or self.damaged) and self.bytes_read > _SAMPLE_BYTES:
                return
            self._seen.add(owner)
            try:
                readings[owner]()
            except DAMAGE as error:
                self.damaged[owner] = str(error)

    def forget(self, owners: Collection[str]) -> None:
        self._seen.difference_update(owners)
        self.damaged = {owner: cause for owner, cause in self.damaged.items() if owner not in owners}

    def record(self, *, is_complete: bool = False) -> None:
        """A survey of every source also clears what is sound again, or gone."""

        def note(catalog: Catalog) -> None:
            catalog.damaged = sorted({*self.damaged, *(() if is_complete else catalog.damaged)})

        update_catalog(self._reader.store, note)


def readable_snapshots(reader: IndexReader, snapshots: Iterable[str]) -> Iterator[Snapshot]:
    """So that one source's damage does not stop the jobs of all."""
    for snapshot in snapshots:
        with suppress(*DAMAGE):
            yield reader.snapshot(snapshot)


def sound_facts(snapshots: Iterable[Snapshot], damaged: Collection[str]) -> dict[str, str]:
    """What linkers may use again. A snapshot's facts refer to each other, so they count together or not at all."""
    facts = (snapshot.manifest.derived for snapshot in snapshots)
    return dict(entry for derived in facts if set(derived.values()).isdisjoint(damaged) for entry in derived.items())
