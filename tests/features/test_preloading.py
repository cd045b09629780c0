import re
from contextlib import closing

import pytest

from refscope.features.calls.graph import call_graph
from refscope.features.preloading import preload
from refscope.features.search import search
from refscope.index.reader import IndexReader
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.support.corpus import generate_tree, publish, store_segment
from tests.support.symbols import invent_symbols, store_symbols

QUERIES = "addUse in:legal*", "Reg path:Toy", "symbol:Toy::getReg", "derives:Base", "overrides:Base::getReg"


@pytest.fixture
def store(store_location):
    tree = generate_tree(5, 16)
    with closing(open_store(Settings(store=store_location))) as opened:
        files = [file for part in (sorted(tree)[:8], sorted(tree)[8:]) for file in _stored(opened, tree, part)]
        symbols = {each.path: invent_symbols(each.path, tree[each.path]) for each in files if each.language == "cpp"}
        publish(opened, "main", files, store_symbols(opened, files, symbols))
        yield opened


def _stored(store, tree, paths):
    return store_segment(store, {path: tree[path] for path in paths})


def test_afterwards_queries_read_only_blocks_and_text(store, monkeypatch):
    expected = [search(IndexReader(store), query).hits for query in QUERIES]
    callers = call_graph(IndexReader(store), "callers", "getReg")
    reader, read, get_blobs = IndexReader(store), [], store.get_blobs
    preload(reader)
    monkeypatch.setattr(store, "get_blobs", lambda keys: read.extend(keys) or get_blobs(keys))
    assert [search(reader, query).hits for query in QUERIES] == expected and all(expected[:4])
    assert call_graph(reader, "callers", "getReg") == callers and callers.sites
    assert read and [key for key in read if not re.search(r"/\d+$", key)] == []

    read.clear()
    assert not search(reader, "symbol:Absent::absent").hits and read == []


def test_it_fills_half_of_the_cache_at_most_whatever_that_held(store):
    labels = IndexReader(store).source("main").segments[0].key("labels")
    small, used = (IndexReader(store, Settings(cache_bytes=size)) for size in (30_000, 10**7))
    used.cache.computed("earlier", lambda: (None, 9 * 10**6))
    for reader in small, used:
        preload(reader)
    assert labels in used.cache and labels not in small.cache
