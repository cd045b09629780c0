"""Loads the tables that most queries need, so that a server's first answers are as quick as its later ones."""

from collections.abc import Iterator, Sequence

from refscope.features.search import search
from refscope.index import layers, tables, views
from refscope.index.catalog import read_catalog
from refscope.index.names import NameList
from refscope.index.reader import IndexReader, Snapshot
from refscope.index.resolution import decode_paths
from refscope.index.terms import Directory

# It runs most of a query's code once, and works out what the sources share.
_FIRST_QUERY = "main in:main"


def preload(reader: IndexReader) -> None:
    """It stops once the cache is half full: past that, it would soon push out what it has loaded."""
    reader.expect_many_searches()
    for snapshot in reader.snapshots([each.snapshot for each in read_catalog(reader.store).sources.values()]):
        for _ in _loading(snapshot):
            if reader.cache.share_used > 1 / 2:
                return
    search(reader, _FIRST_QUERY, limit=1)


def _loading(snapshot: Snapshot) -> Iterator[None]:
    """One request at a time, the most useful first."""
    cache, resolution = snapshot.reader.cache, snapshot.resolution

    def keys(name: str) -> Sequence[str]:
        return [segment.key(name) for segment in snapshot.segments]

    for layout in cache.get_many(keys(tables.LAYOUT), views.Layout):
        layout.decode_regions()
    yield
    indexes = {"presence": [*keys(tables.SYMBOLS), *resolution.keys(layers.PASTED, resolution.tables)]}
    indexes["names"] = [key for name in layers.BY_SYMBOL for key in resolution.keys(name, resolution.tables)]
    for part, some in indexes.items():
        cache.get_many([f"{key}/{part}" for key in some], bytes)
        cache.get_many([f"{key}/directory" for key in some], Directory)
        yield
    cache.get_many(resolution.keys(layers.PATHS, resolution.tables), decode_paths)
    for name, decode in (tables.PATHS, views.Paths), (tables.FUNCTION_NAMES, NameList):
        for names in cache.get_many(keys(name), decode):
            names.prepare(for_wildcards=True)
        yield
    for names in cache.get_many(keys(tables.QUALIFIED_NAMES), NameList):
        names.prepare(for_wildcards=False)
    yield
    cache.get_many(keys(tables.LABELS), views.Labels)
    cache.get_many(keys(tables.FUNCTIONS), views.Functions)
