"""What answers say of symbols, and of their absence. The symbols are written out here, so no resolver is involved."""

import re
from contextlib import closing

import pytest

from refscope.errors import QueryError
from refscope.features.facets import facet
from refscope.features.search import find, search
from refscope.features.suggest.completion import suggest
from refscope.index.analysis import CALL, CASE, DECL, DEF, USE
from refscope.index.reader import IndexReader
from refscope.index.symbols import PASTED, Inheritance, Symbol
from refscope.ingest import batch
from refscope.model import Excerpt, Row
from refscope.query.parser import parse
from refscope.query.printer import unparse
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.support.corpus import publish, store_segment
from tests.support.symbols import file_symbols, store_symbols

TEXT = b"""struct Base { virtual int size(); int grow(); };
struct Vec : Base { int size(); };
Vec::~Vec() { A.grow(); }
bool Vec::operator==(Vec) { return Base::size(); }
void run() { B.size();
  C.size(); D.size();
  switch (E) { case ND(ADD): EACH(grow); }
}
"""


def _symbol(qualified, kind="method"):
    return Symbol(re.search(r"(\w+)\W*$", qualified)[1], qualified, kind)


def _at(before, symbol, role, marks=0, length=None):
    start = TEXT.index(before.encode()) + len(before)
    return symbol, start, start + (length or len(symbol.name)), role, marks


BASE, VEC = _symbol("ns::Base", "type"), _symbol("ns::Vec", "type")
SIZE, OWN_SIZE, GROW = _symbol("ns::Base::size"), _symbol("ns::Vec::size"), _symbol("ns::Base::grow")
ROWS = [
    _at("struct ", BASE, DEF),
    _at("virtual int ", SIZE, DECL),
    _at("(); int ", GROW, DECL),
    heir := _at("\nstruct ", VEC, DEF),
    override := _at(": Base { int ", OWN_SIZE, DECL),
    _at("Vec::~", _symbol("ns::Vec::~Vec"), DEF),
    _at("A.", GROW, CALL),
    _at("bool Vec::", _symbol("ns::Vec::operator=="), DEF),
    _at("return Base::", SIZE, CALL),
    _at("B.", SIZE, CALL),
    _at("C.", Symbol("size", "size", ""), CALL),
    _at("D.", Symbol("size", "size", ""), CALL),
    _at("switch (", Symbol("E", "", "local"), USE),
    _at("ND(", _symbol("ns::ADD", "enumerator"), CASE),
    _at("ND(", _symbol("ns::ADD_ND", "enumerator"), CASE, PASTED, length=3),
    _at("EACH(", GROW, USE),
    _at("EACH(", _symbol("ns::Other::grow", "field"), USE),
]
INHERITANCE = [Inheritance(*heir[1:4], VEC, BASE, 1), Inheritance(*override[1:4], OWN_SIZE, SIZE, 1)]


@pytest.fixture(scope="module", params=["embedded", "search-server"])
def reader(request, tmp_path_factory):
    embedded = request.param == "embedded"
    location = str(tmp_path_factory.mktemp("store")) if embedded else request.getfixturevalue("new_search_url")()
    with closing(open_store(Settings(store=location))) as store, pytest.MonkeyPatch.context() as patch:
        files = store_segment(store, {"a.cpp": TEXT, "notes.txt": b"size"})
        publish(store, "main", files, store_symbols(store, files, {"a.cpp": file_symbols(ROWS, INHERITANCE)}))
        publish(store, "pasted", store_segment(store, {"b.cpp": Excerpt((Row(7, "return X.size();"),))}))
        patch.setattr(batch, "ANALYSER_VERSION", 1)
        publish(store, "old", store_segment(store, {"a.cpp": TEXT, "notes.txt": b"size"}))
        patch.undo()
        yield IndexReader(store)


def meanings(reader, query):
    hits = search(reader, f"{query} source:main").hits
    return [(hit.line, match.qualified_symbol, match.kind) for hit in hits for match in hit.matches]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("symbol:Vec::size", [(2, "ns::Vec::size", "method")]),
        ("symbol:Vec::grow role:call", [(3, "ns::Base::grow", "method")]),
        ("symbol:Vec::Base", []),
        ("symbol:ec::size", []),
        ("symbol:::Vec", []),
        ("symbol:::ns::Vec", [(2, "ns::Vec", "type")]),
        ("symbol:Vec::~Vec", [(3, "ns::Vec::~Vec", "method")]),
        ('symbol:"Vec::operator =="', [(4, "ns::Vec::operator==", "method")]),
        ("in:ns::Vec::*", [(3, "ns::Vec::~Vec", "method"), (4, "ns::Vec::operator==", "method")]),
        ("size in:ns::Vec::operator==", [(4, "ns::Base::size", "method")]),
        ("def:ns::Vec", [(2, "ns::Vec", "type")]),
        ("E", [(7, None, "local")]),
        ("symbol:E", []),
        ("size resolved:no", [(6, None, None)] * 2),
        ("subclasses of Base", [(2, "ns::Vec", "type")]),
        ("overrides of Base::size", [(2, "ns::Vec::size", "method")]),
        ("overrides:Base::size role:def", []),
        ("ADD* role:case|use", [(7, "ns::ADD_ND", "enumerator"), (7, "ns::ADD", "enumerator")]),
        ("symbol:Other::grow", [(7, "ns::Other::grow", "field")]),
        ("grow kind:field", [(7, "ns::Other::grow", "field")]),
    ],
)
def test_matches_say_what_they_mean(reader, query, expected):
    assert meanings(reader, query) == expected
    assert parse(unparse(parse(query))) == parse(query)


def test_symbol_warns_of_unresolved_references_with_the_query_that_lists_them(reader):
    query = "symbol:Base::size role:call source:main"
    expected = [
        "2 references to size, on 1 line, stayed unresolved, and may belong here; "
        "`size resolved:no role:call source:main` lists them"
    ]
    first, stream = search(reader, query, limit=1), find(reader, query)
    assert len(list(stream)) == 2
    assert first.warnings == search(reader, query, cursor=first.next_cursor).warnings == expected
    assert stream.warnings == facet(reader, query, "path").warnings == expected
    assert search(reader, "symbol:Base::grow source:main").warnings == []
    assert search(reader, "symbol:Base::s* source:main").warnings[0].startswith("2 references to s*,")
    assert "`* resolved:no source:main`" in search(reader, "symbol:Base::* source:main").warnings[0]


@pytest.mark.parametrize(
    ("query", "offered"),
    [
        ("Base::size", "`symbol:Base::size source:main` finds 3 lines"),
        ("callers of Base::size", "`symbol:Base::size role:call source:main` finds 2 lines"),
    ],
)
def test_a_written_qualifier_says_when_symbol_finds_more(reader, query, offered):
    page = search(reader, f"{query} source:main")
    assert page.total.lines == 1
    assert [offered in warning for warning in page.warnings] == [True]
    assert search(reader, f"{query} source:main in:operator==").warnings == []


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("Base::si", "symbol:Base::size"),
        ("x call:Vec::gr", "x symbol:Vec::grow role:call"),
        ("x all callers of Base::size", "x symbol:Base::size role:call"),
        ("symbol:gr", "symbol:ns::Base::grow"),
        ("symbol:Vec::g", "symbol:Vec::grow"),
        ("derives:Ba", "derives:ns::Base"),
        ("x kind:en", "x kind:enumerator"),
        ("x resolved:n", "x resolved:no"),
    ],
)
def test_completion(reader, typed, first):
    found = suggest(reader, typed)
    assert found.suggestions[0].query == first
    assert all(each.query == typed[: found.start] + each.text for each in found.suggestions)


@pytest.mark.parametrize(
    "query", ["symbol:size", "size kind:method", "derives:Base", "overrides:size", "def:ns::Vec", "in:ns::Vec::*"]
)
def test_a_source_without_symbols_says_how_to_get_them(reader, query):
    page = search(reader, f"{query} source:old")
    assert page.hits == []
    assert "`refscope reindex old` will bring them" in page.warnings[0]
    assert search(reader, f"{query} source:old lang:text").warnings == []


def test_other_queries_on_it_do_not_warn(reader):
    for query in ("size", "Base::size", "def:Vec", "size in:run"):
        page = search(reader, f"{query} source:old")
        assert page.hits and page.warnings == []
    assert "reindex old" in facet(reader, "size source:old", "kind").warnings[0]


def test_a_listing_has_no_symbols_and_its_names_are_unresolved(reader):
    lacks, unresolved = search(reader, "symbol:Base::size source:pasted").warnings
    assert "listings, which have no symbols" in lacks and unresolved.startswith("1 reference to size ")
    (hit,) = search(reader, "* resolved:no source:pasted").hits
    assert [match.symbol for match in hit.matches] == ["X", "size"]


@pytest.mark.parametrize("query", ["x kind:class", "x resolved:maybe", '"x" kind:type', "resolved:no", "symbol:a->b"])
def test_bad_values_are_refused(query):
    with pytest.raises(QueryError):
        parse(query)
