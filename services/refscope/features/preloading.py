"""Loads the tables that most queries need, so that a server's first answers are as quick as its later ones."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from refscope.features.search import search
from refscope.index import layers, tables, views
from refscope.index.catalog import read_catalog
from refscope.index.definitions import Definitions
from refscope.index.grams import Pages, decode_densities
from refscope.index.names import NameList
from refscope.index.reader import IndexReader, Snapshot
from refscope.index.resolution import decode_paths
from refscope.index.terms import Directory

# It runs most of a query's code once, and works out what the sources share.
_FIRST_QUERY = "main in:main"

# Some tables' keys, how to decode one, and what else to work out for it.
_Step = tuple[list[str], Callable[[bytes], Any], Callable[[Any], object] | None]


def preload(reader: IndexReader) -> None:
    """It stops once its tables fill half of the cache: past that, it would soon push out what it has loaded."""
    reader.expect_many_searches()
    snapshots = reader.snapshots([each.snapshot for each in read_catalog(reader.store).sources.values()])
    loaded, room = set[str](), reader.settings.cache_bytes // 2
    for keys, decode, prepare in chain.from_iterable(map(_steps, snapshots)):
        fresh = [key for key in keys if key not in loaded]
        for table in reader.cache.get_many(fresh, decode):
            if prepare:
                prepare(table)
        loaded.update(fresh)
        if (room := room - reader.cache.size_of(fresh)) <= 0:
            break
    search(reader, _FIRST_QUERY, limit=1)


def _steps(snapshot: Snapshot) -> Iterator[_Step]:
    """The most useful first."""
    resolution = snapshot.resolution

    def of_segments(name: str) -> list[str]:
        return [segment.key(name) for segment in snapshot.segments]

    def of_layers(*names: str) -> list[str]:
        return [key for name in names for key in resolution.keys(name, resolution.tables)]

    yield of_segments(tables.LAYOUT), views.Layout, views.Layout.decode_regions
    written = of_segments(tables.SYMBOLS) + of_layers(layers.PASTED)
    for indexes, part in (written, "presence"), (of_layers(*layers.BY_SYMBOL), layers.TOPICS):
        yield [f"{key}/{part}" for key in indexes], bytes, None
        yield [f"{key}/directory" for key in indexes], Directory, None
    yield of_layers(layers.PATHS), decode_paths, None
    for name, decode in (tables.PATHS, views.Paths), (tables.FUNCTION_NAMES, NameList):
        yield of_segments(name), decode, lambda names: names.prepare(for_wildcards=True)
    yield of_segments(tables.QUALIFIED_NAMES), NameList, lambda names: names.prepare(for_wildcards=False)
    yield of_segments(tables.LABELS), views.Labels, None
    yield of_segments(tables.FUNCTIONS), views.Functions, None
    grams = (Pages(each.info.id, each.layout.chunk_count) for each in snapshot.segments if each.has_grams)
    yield [pages.densities_key for pages in grams if pages.first_slots], decode_densities, None
    yield of_layers(layers.DEFINITIONS), Definitions, None
