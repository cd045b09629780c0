"""Classes and members by their other names, and what an answer says where an ancestry is broken."""

import pytest

from refscope.features.calls.graph import call_graph
from refscope.features.search import search
from refscope.features.symbol.describing import symbol_at
from refscope.index.reader import IndexReader
from refscope.matching import qualified

HEADER = """\
template <class T> struct Common { int size(); };
template <class T, bool = T::is_small> struct Storage : Common<T> { void push(T); };
template <class T> struct Storage<T, true> : Common<T> { void push(T); };
template <class T> struct List : Storage<T> {};
struct Pass { virtual void run(); void print(int); ~Pass(); Pass(); bool operator==(Pass); };
struct FunctionPass : Pass { using Pass::print; void print(int, int); };
struct Inliner : FunctionPass { void run() override; };
struct Linker : Pass { void run() override; void print(char); };
using Step = FunctionPass;
struct ToyInfo : ToyGenInfo { void run() override; };
struct Category : std::not_described {};
struct Tiny { static const bool is_small = true; };
"""
SOURCE = """\
#include "a.h"
void Inliner::run() {}
void ToyInfo::run() {}
void Pass::print(int) {}
void Linker::print(char) {}
void use(List<Tiny> list, Step step) {
  list.size();
  step.print(1);
  step.run();
}
"""


@pytest.fixture(scope="module")
def reader(index):
    return index(tree={"a.h": HEADER, "a.cpp": SOURCE})


def lines(reader, query):
    return [f"{hit.path}:{hit.line}" for hit in search(reader, query).hits]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("derives:Storage", ["a.h:4"]),
        ("derives:Common", ["a.h:2", "a.h:3", "a.h:4"]),
        ("symbol:List::size", ["a.cpp:7", "a.h:1"]),
        ("symbol:List::push", ["a.h:2", "a.h:3"]),
        ("overrides:Pass::run", ["a.cpp:2", "a.h:7", "a.h:8"]),
        ("overrides:FunctionPass::run", ["a.cpp:2", "a.h:7"]),
        ("overrides:Step::run", ["a.cpp:2", "a.h:7"]),
        ("overrides:Inliner::run", []),
        ("derives:Step", ["a.h:7"]),
        ("derives:St*", ["a.h:4"]),
        ("symbol:Step::run role:call", ["a.cpp:9"]),
        ("symbol:FunctionPass::print role:call", ["a.cpp:8"]),
        ("symbol:Inliner::print role:call", ["a.cpp:8"]),
        ("symbol:Inliner::* role:call", ["a.cpp:8"]),
        ("symbol:inliner::PR* role:call case:no", ["a.cpp:8"]),
        ("symbol:Linker::print role:call", []),
        ("derives:ToyGenInfo", ["a.h:10"]),
        ("derives:std::not_described", ["a.h:11"]),
        ('derives:"?"', ["a.h:10"]),
        ('overrides:"?::"r*', ["a.cpp:3", "a.h:10"]),
    ],
)
def test_a_class_or_a_member_is_found_by_any_of_its_names(reader, monkeypatch, query, expected):
    warm = IndexReader(reader.store, reader.settings)
    warm.expect_many_searches()
    assert lines(reader, query) == lines(warm, query) == expected
    monkeypatch.setattr(qualified, "_MOST_SCOPES", 0)
    assert lines(reader, query) == lines(warm, query) == expected


@pytest.mark.parametrize(
    ("query", "count"), [("derives:Pass", 1), ("overrides:Pass::run", 2), ("overrides:Pass::r*", 2)]
)
def test_an_answer_says_how_many_lines_have_a_broken_ancestry(reader, query, count):
    (warning,) = search(reader, query).warnings
    assert warning.startswith(f"{count} line") and len(lines(reader, warning.split("`")[1])) == count


@pytest.mark.parametrize("query", ["derives:Pass path:a.cpp", "overrides:Pass::print", "overrides:run", 'derives:"?"'])
def test_nothing_is_said_where_no_broken_ancestry_could_belong(reader, query):
    assert search(reader, query).warnings == []


def test_callers_and_symbol_tell_of_a_broken_ancestry(reader):
    assert any(
        "unresolved method: ToyInfo::run" in each for each in call_graph(reader, "callers", "ToyInfo::run").warnings
    )
    assert call_graph(reader, "callers", "Inliner::run").warnings == []
    info = symbol_at(reader, "tree", "a.h", 10, 8)
    assert info.bases == ("ToyGenInfo",) and "more ancestors" in info.warnings[0]


@pytest.mark.parametrize(
    ("name", "said"), [("Pass::operator==", "spelled out"), ("Pass::~Pass", "destroyed"), ("Pass::Pass", "conversions")]
)
def test_uses_in_which_no_name_stands_are_said_to_be_missing(reader, name, said):
    assert any(said in each for each in search(reader, f"symbol:{name}").warnings)
    assert any(said in each for each in call_graph(reader, "callers", name).warnings)


def test_unseen_callers_are_told_of_at_any_depth(index):
    text = "static void leaf();\nstruct T : Absent { void run() override { leaf(); } ~T() { leaf(); } };"
    reader = index(deep={"c.cpp": text})
    assert call_graph(reader, "callers", "leaf", source="deep").warnings == []
    implicit, unresolved = call_graph(reader, "callers", "leaf", depth=2, source="deep").warnings
    assert implicit.endswith("T::~T") and unresolved.endswith("unresolved method: T::run")


def test_overloads_in_a_header_and_its_source_are_no_rivals(index):
    files = {"b.h": "struct B { void f() {} void f(int); };", "b.cpp": '#include "b.h"\nvoid B::f(int) { f(); }'}
    assert call_graph(index(other=files), "callers", "B::f", source="other").warnings == []
