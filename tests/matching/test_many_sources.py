"""Branches that share a file may disagree on what it means. Asked together, each answers as it does alone."""

import pytest

from refscope.features.search import find, search
from refscope.index.reader import IndexReader
from refscope.ingest.service import ingest_path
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
    places = [(each.source, hit.path, each.line) for hit in merged for each in (hit, *hit.also)]
    assert sorted(places) == [(hit.source, hit.path, hit.line) for hit in page.hits]
