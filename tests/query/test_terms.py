"""Every term in the list is evaluated, and the manual's table is that list."""

from contextlib import closing
from pathlib import Path

import pytest

import refscope
from refscope.index.globs import Glob
from refscope.query.planning import plan_of
from refscope.query.syntax import Query, Term
from refscope.query.terms import TERMS, TERMS_BY_NAME
from refscope.query.terms.base import TermType
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.support.corpus import generate_tree, publish, store_segment
from tests.support.symbols import invent_symbols, store_symbols

ROOT = Path(__file__).parents[2]
# For each term: a query, and what the term adds to it.
EFFECTS = {
    "ref": ("*", "addUse"),
    "def": ("*", "def:select"),
    "call": ("*", "call:addUse"),
    "symbol": ("*", "symbol:*"),
    "derives": ("*", "derives:*"),
    "overrides": ("*", "overrides:*"),
    "kind": ("*", "kind:method"),
    "resolved": ("*", "resolved:yes"),
    "role": ("*", "role:case"),
    "text": ("*", '"addUse"'),
    "full": ("*", "full:ADDUSE"),
    "regex": ("*", "/add(Use|Def)/"),
    "in": ("addUse", "in:legalize*"),
    "has": ("*", "has:addUse"),
    "with": ("*", "with:addUse"),
    "under": ("*", "under:G_*"),
    "builds": ("*", "builds:*"),
    "selects": ("*", "selects:RCP"),
    "entity": ("*", "entity:G_FDIV"),
    "path": ("*", "path:test"),
    "lang": ("*", "lang:mir"),
    "source": ("*", "source:toy"),
    "case": ("adduse", "case:no"),
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    location = tmp_path_factory.mktemp("store")
    with refscope.Index(location) as index:
        index.ingest(ROOT / "examples/tree", "toy")
        index.ingest(ROOT / "examples/tree/include", "headers")
        with closing(open_store(Settings(store=str(location)))) as store:
            tree = generate_tree(1, 6)
            files = store_segment(store, tree)
            symbols = {f.path: invent_symbols(f.path, tree[f.path]) for f in files if f.language == "cpp"}
            publish(store, "invented", files, store_symbols(store, files, symbols))
        yield index


@pytest.mark.parametrize("term", TERMS, ids=lambda term: term.name)
def test_each_term_changes_an_answer(index, term):
    query, added = EFFECTS[term.name]
    assert 0 < index.search(f"{query} {added}").total.lines != index.search(query).total.lines


def test_a_term_with_no_evaluation_cannot_be_listed_or_ignored(monkeypatch):
    class Unfinished(TermType):
        name = "unfinished"

    class Idle(Unfinished):
        def conditions(self, term, ignore_case):
            return []

    with pytest.raises(TypeError, match="conditions"):
        Unfinished()
    monkeypatch.setattr("refscope.query.planning.TERMS_BY_NAME", {"unfinished": Idle()})
    with pytest.raises(NotImplementedError, match="unfinished"):
        plan_of(Query((Term("unfinished", (Glob.of("x"),)),)))


def test_terms_are_listed_under_their_own_names():
    assert list(TERMS_BY_NAME.items()) == [(name, term) for term in TERMS for name in (term.name, *term.aliases)]


def manual_table():
    rows = []
    for term in TERMS:
        names = ", ".join(f"`{name}:`" for name in (term.name, *term.aliases))
        cells = (names, ". ".join(filter(None, (term.description, term.details))), f"`{term.example}`")
        rows.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n")
    return "| term | a hit is a line that | example |\n|---|---|---|\n" + "".join(rows)


def test_the_manuals_table_is_the_list_of_terms():
    assert manual_table() + "\n" in (ROOT / "docs/queries.md").read_text(), f"the table should be:\n{manual_table()}"
