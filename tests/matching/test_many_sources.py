"""Branches that share a file may disagree on what it means. Asked together, each answers as it does alone."""

import base64
import zlib

import msgspec
import pytest

from refscope.features.search import find, search
from refscope.index.catalog import read_catalog
from refscope.index.globs import Glob
from refscope.index.layers import name_pattern
from refscope.index.reader import IndexReader
from refscope.index.union import Unions
from refscope.ingest.service import ingest_path
from refscope.links.tablegen.lookup import generated
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.api.harness import write_tree

TRUNK = {
    "base.h": "struct Left { virtual int size(); };\nstruct Right { virtual int size(); };\n",
    "box.h": '#include "base.h"\nstruct Box : Left {};\n',
    "a.cpp": '#include "box.h"\nstruct Crate : Box { int size(); };\nint a(Box &b) { return b.size(); }\n',
    "b.cpp": '#include "base.h"\nint l(Left &x) { return x.size(); }\nint r(Right &x) { return x.size(); }\n',
    "forms.td": "multiclass Forms {\n  def rr;\n}\n",
    "ops.td": 'include "forms.td"\ndefm ADD : Forms;\n',
}
BRANCHES = {
    "a-rebased": {"box.h": '#include "base.h"\nstruct Box : Right {};\n'},
    "b-trunk": {},
    "c-hiding": {"box.h": '#include "base.h"\nstruct Box : Left { int size(); };\n'},
    "d-comment": {"box.h": "// Moved down.\n" + TRUNK["box.h"]},
    "e-forms": {"forms.td": "multiclass Forms {\n  def ri;\n}\n"},
    "f-moved-forms": {"forms.td": "// Moved down.\n" + TRUNK["forms.td"]},
}


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("branches")
    store = open_store(Settings(store=str(folder / "store")))
    for name in ["b-trunk", *sorted(BRANCHES.keys() - {"b-trunk"})]:
        ingest_path(store, write_tree(folder / name, TRUNK | BRANCHES[name]), name)
    yield IndexReader(store, Settings(count_seconds=600, query_seconds=600))
    store.close()


@pytest.mark.parametrize(
    "query",
    [
        "size", "symbol:Box::size", "symbol:Left::size", "symbol:Box::*", "derives:Left", "overrides:Left::size",
        "overrides:Right::size", "def:ADDrr", "def:ADD*", "size kind:method -symbol:Box::size",
    ],
)  # fmt: skip
def test_each_branch_answers_as_it_does_alone(reader, query):
    alone = {source: list(find(reader, f"{query} source:{source}")) for source in BRANCHES}
    assert len({str([(hit.path, hit.line, hit.matches) for hit in hits]) for hits in alone.values()}) > 1
    page = search(reader, query)
    assert page.hits == [hit for hits in alone.values() for hit in hits]
    assert page.total.lines == len(page.hits)
    merged = search(reader, query, merge=True).hits
    places = [(each.source, hit.path, each.line, hit.matches) for hit in merged for each in (hit, *hit.also)]
    assert sorted(places) == [(hit.source, hit.path, hit.line, hit.matches) for hit in page.hits]


def rows(reader, query):
    """By the first letters of its sources, the first match of each merged row. The pages hold one row each."""
    pages = [search(reader, query, 1, merge=True)]
    while pages[-1].next_cursor:
        pages.append(search(reader, query, 1, pages[-1].next_cursor))
    hits = [hit for page in pages for hit in page.hits]
    assert hits == search(reader, query, merge=True).hits
    return {"".join(each.source[0] for each in (hit, *hit.also)): hit.matches[0] for hit in hits}


@pytest.mark.parametrize("query", ["call:size path:a.cpp", "symbol:Box::size role:call path:a.cpp"])
def test_a_line_is_a_row_for_each_symbol_that_it_means(reader, query):
    meant = {sources: match.qualified_symbol for sources, match in rows(reader, query).items()}
    assert meant == {"a": "Right::size", "bdef": "Left::size", "c": "Box::size"}


def test_a_line_is_a_row_for_each_chain(reader):
    lines = {sources: match.chain[-1].line for sources, match in rows(reader, "def:ADDrr path:ops.td").items()}
    assert lines == {"abcd": 2, "f": 3}


@pytest.mark.parametrize("sources", [["b-trunk"], ["a-rebased", "b-trunk", "e-forms"]])
@pytest.mark.parametrize(
    "read",
    [
        lambda union: union.resolution.ancestors([name_pattern(Glob.of("Box"))]),
        lambda union: generated(union, Glob.of("ADDrr")),
    ],
)
def test_a_fact_that_spans_files_is_read_only_while_the_sources_can_be_parted(reader, sources, read):
    unions = Unions(reader, [read_catalog(reader.store).sources[source].snapshot for source in sources])
    union, facts = unions.open(0, lambda union, group: (union, read(union)))
    assert facts
    with pytest.raises(AssertionError, match="when a term's finder or test is made"):
        read(union)


def test_a_cursor_that_is_not_merged_keeps_the_shape_of_the_first_release(reader):
    query = "size path:b.cpp source:b-trunk"
    first = search(reader, query, 1)
    fields = msgspec.msgpack.decode(zlib.decompress(base64.urlsafe_b64decode(first.next_cursor + "==")))
    line = sum(text.count("\n") for path, text in TRUNK.items() if path < "b.cpp") + 2
    targets = [["b-trunk", read_catalog(reader.store).sources["b-trunk"].snapshot]]
    assert fields == [zlib.crc32(first.query.encode()), targets, 0, line, [2, 2, 1, True], []]
    assert [hit.line for hit in search(reader, query, 1, first.next_cursor).hits] == [3]


def test_the_versions_of_all_files_are_read_in_one_request(reader, monkeypatch):
    requests, get_blobs = [], reader.store.get_blobs
    monkeypatch.setattr(reader.store, "get_blobs", lambda keys: requests.append(keys) or get_blobs(keys))
    hits = search(reader, "Box|Forms|size", merge=True).hits
    assert {"a.cpp", "box.h", "forms.td"} <= {hit.path for hit in hits}
    # One to compare them, and one for the rows that are shown.
    assert sum(any("/text/" in key for key in keys) for keys in requests) == 2
