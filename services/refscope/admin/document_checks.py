"""`doctor`'s checks of the documents and of the sources' aliases."""

from collections.abc import Iterator

from refscope.admin.check import Check
from refscope.errors import FormatError, UnavailableError
from refscope.index.catalog import read_catalog
from refscope.index.file_sets import undocumented
from refscope.index.reader import IndexReader
from refscope.ingest.aliases import follow_catalog
from refscope.ingest.damage import readable_snapshots


def check_documents(reader: IndexReader) -> Iterator[Check]:
    """An alias that is wrong is also put right."""
    store = reader.store
    is_on = reader.settings.documents == "on"
    if store.documents:
        try:
            store.documents.require_shards()
            store.documents.verify()
        except UnavailableError as error:
            yield Check("documents", "failed" if is_on else "warning", str(error))
            return
        except FormatError as error:
            yield Check("documents", "failed", str(error))
            return
    problems = list(_check_sources(reader))
    yield from problems or [Check("documents", "ok", "every source has them" if is_on else "they are turned off")]
    if store.documents:
        if moved := sorted(map(store.documents.alias_name, follow_catalog(store))):
            yield Check(
                "aliases", "warning", f"these did not match the catalog, and were put right: {', '.join(moved)}"
            )
        else:
            yield Check("aliases", "ok", "they match the catalog")


def _check_sources(reader: IndexReader) -> Iterator[Check]:
    names = {published.snapshot: name for name, published in read_catalog(reader.store).sources.items()}
    segments = {snapshot.id: snapshot.manifest.segments for snapshot in readable_snapshots(reader, names)}
    lacking = undocumented(reader.store, {info for infos in segments.values() for info in infos})
    # The documents of a source that was replaced meanwhile may merely have been collected.
    present = {published.snapshot for published in read_catalog(reader.store).sources.values()}
    for snapshot in sorted(segments.keys() & present, key=names.__getitem__):
        name, missing = names[snapshot], lacking.intersection(segments[snapshot])
        if any(info.documents is not None for info in missing):
            yield Check("documents", "failed", f"{name} has lost some", f"run `refscope reindex {name}`")
        elif missing and reader.settings.documents == "on":
            yield Check("documents", "warning", f"{name} was stored without them", f"run `refscope reindex {name}`")
