import random
import re

import pytest

from refscope.errors import LimitError, NotFoundError, QueryError
from refscope.features.diff.compare import diff
from refscope.features.diff.types import Signature
from refscope.features.search import find
from refscope.index.reader import IndexReader
from refscope.ingest.service import ingest_path
from refscope.settings import Settings
from tests.inputs.helpers import write_tree

# Each case is a file, before and after, with the changes to the hits of `use`.
CASES = {
    "shifted": ("void f() {\n use(1);\n}", "\n\nvoid f() {\n other();\n use(1);\n}", []),
    "respaced": ("void f() {\n use(a,b); // old\n}", "void f()\n{\n\tuse( a, b ); /* new */\n}", []),
    "split": ("void f() {\n B.use(1).use(2).end();\n}", "void f() {\n B.use(1)\n  .use(\n 2)\n .end();\n}", []),
    "joined": ("void f() {\n B\n .use(1)\n .use(2);\n}", "void f() { B.use(1).use(2); }", []),
    "string-split": ('void f() {\n use("a b");\n}', 'void f() {\n use("a "\n "b");\n}', []),
    "braced": ("void f() {\n if (use(1))\n g();\n}", "void f() {\n if (use(1)) {\n h();\n }\n}", []),
    "chain-grew": ("void f() {\n B\n .use(1);\n}", "void f() {\n B\n .use(1)\n .more();\n}", []),
    "requalified": ("void A::f() {\n use(1);\n}", "namespace n {\nvoid A::f() {\n use(1);\n}\n}", []),
    "reordered": ("void f() { use(1); }\nvoid g() { use(2); }", "void g() { use(2); }\nvoid f() { use(1); }", []),
    "edited": ("void f() {\n use(1);\n}", "void f() {\n use(10);\n}", ["removed 2", "added 2"]),
    "string-edited": ('void f() {\n use("a b");\n}', 'void f() {\n use("ab");\n}', ["removed 2", "added 2"]),
    "url-edited": ('void f() {\n use("a://b");\n}', 'void f() {\n use("a://c");\n}', ["removed 2", "added 2"]),
    "twin-added": (
        "void f() {\n a();\n use(1);\n b();\n use(1);\n c();\n}",
        "void f() {\n x();\n use(1);\n y();\n a();\n use(1);\n b();\n use(1);\n c();\n}",
        ["added 3"],
    ),
    "twin-removed": (
        "void f() {\n a();\n use(1);\n b();\n use(1);\n}",
        "void f() {\n b();\n use(1);\n}",
        ["removed 3"],
    ),
    "moved": ("void f() {\n use(7);\n}\nvoid g() {\n}", "void f() {\n}\nvoid g() {\n use(7);\n}", ["moved 4"]),
    "other-class": ("void A::f() {\n use(8);\n}", "void B::f() {\n use(8);\n}", ["moved 2"]),
}
OLD = {
    "select.cpp": """\
bool Sel::select(int Opc,
                 int Flags) const {
  switch (Opc) {
  case G_ADD:
  case G_SUB:
    return emit(G_ADD);
  }
}
int same(int a, int b) { return 0; }
void helper() {
  emit(G_XOR);
}
""",
    "ops.td": "class Op<int n>\n  : Base<n>;\n",
}
NEW = {
    "select.cpp": """\
bool Sel::select(int Opc,
                 long Flags) const {
  switch (Opc) {
  case G_MUL:
  case G_ADD:
    return emit(G_ADD, 1);
  }
}
int
same(int a,
     int b)
{ return 1; }
""",
    "util.cpp": "void helper() {\n  emit(G_XOR);\n}\n",
    "ops.td": "class Op<int n>\n  : Base<n, 1>;\n",
}


@pytest.fixture(scope="module")
def reader(index):
    was, now = ({f"{name}.cpp": case[side] for name, case in CASES.items()} for side in (0, 1))
    return index(was=was, now=now, old=OLD, new=NEW)


@pytest.mark.parametrize("name", CASES)
def test_what_counts_as_a_change(reader, name):
    changes = diff(reader, "was", "now", f"use path:{name}.cpp* -path:?*-{name}.cpp").changes
    assert [f"{change.change} {change.line}" for change in changes] == CASES[name][2]


def test_changes_summaries_and_rows(reader):
    found = diff(reader, "old", "new", "G_*")
    assert [(each.change, each.source, each.path, each.line) for each in found.changes] == [
        ("removed", "old", "select.cpp", 5),
        ("removed", "old", "select.cpp", 6),
        ("added", "new", "select.cpp", 4),
        ("added", "new", "select.cpp", 6),
        ("moved", "new", "util.cpp", 2),
    ]
    assert (found.changes[-1].moved_from.path, found.changes[-1].moved_from.line) == ("select.cpp", 11)
    assert [(s.symbol, s.old_lines, s.new_lines) for s in found.symbols] == [
        ("G_MUL", 0, 1),
        ("G_SUB", 1, 0),
        ("G_ADD", 2, 2),
        ("G_XOR", 1, 1),
    ]
    select, helper = found.functions
    assert (select.qualified_function, select.added, select.removed, helper.moved) == ("Sel::select", 2, 2, 1)
    assert [(row.change, row.old and row.old.line, row.new and row.new.line) for row in select.rows] == [
        ("added", None, 4),
        ("same", 4, 5),
        ("removed", 5, None),
        ("replaced", 6, 6),
    ]


def test_a_signature_changes_on_any_of_its_lines(reader):
    signature = Signature("bool Sel::select(int Opc, int Flags) const", "bool Sel::select(int Opc, long Flags) const")
    found = diff(reader, "old", "new", "def:select|same")
    assert [(each.change, each.signature) for each in found.changes] == [("removed", signature), ("added", signature)]
    assert found.functions[0].signatures == [signature]
    assert diff(reader, "old", "new", "def:Op").changes[1].signature.new == "class Op<int n> : Base<n, 1>"


def test_def_compares_prototypes(index):
    header = """\
struct Parser {{
  virtual {0} parse(int Reg,
                    {1} Loc) = 0;
  bool parse() {{ return true; }}
  void reset({1} Loc);
}};
struct Toy : Parser {{ {0} parse(int, {1}) override; }};
"""
    code = '#include "../include/p.h"\nvoid Parser::reset({1} Loc) {{}}\n{0} Toy::parse(int, {1}) {{ return 0; }}\n'
    was, now = (
        {"include/p.h": header.format(*types), "lib/p.cpp": code.format(*types)}
        for types in (("bool", "int"), ("bool", "long"))
    )
    reader = index(early=was, late=now)

    def changed(query):
        changes = diff(reader, "early", "late", query).changes
        assert [each.change for each in changes].count("removed") * 2 == len(changes)
        return [(each.path, each.signature.new) for each in changes if each.change == "added"]

    pure = ("include/p.h", "virtual bool parse(int Reg, long Loc) = 0")
    assert changed("def:Parser::parse") == [pure]
    assert changed("def:parse") == [
        pure,
        ("include/p.h", "bool parse(int, long) override"),
        ("lib/p.cpp", "bool Toy::parse(int, long)"),
    ]
    assert changed("def:reset role:def") == [("lib/p.cpp", "void Parser::reset(long Loc)")]
    assert changed("def:reset path:include") == [("include/p.h", "void reset(long Loc)")]
    assert changed("def:reset role:def path:include") == []


@pytest.mark.parametrize(
    ("name", "was", "now"),
    [
        ("Box::grow", "virtual void grow()", "void grow()"),
        ("Box::make", "static int make()", "int make()"),
        ("pad", "int pad(int n = 1)", "int pad(int n = 2)"),
        ("Crate", "struct Crate : Box", "struct Crate : Box, Lid"),
        ("Size", "using Size = int", "using Size = long"),
        ("Box::count", "int count", "long count"),
        ("Limit", "const int Limit = 1", "const int Limit = 2"),
    ],
)
def test_a_declaration_changes_on_any_of_its_lines(declared, name, was, now):
    changes = diff(declared, "declared-1", "declared-2", f"def:{name}").changes
    assert [(each.change, each.signature) for each in changes] == [
        (change, Signature(was, now)) for change in ("removed", "added")
    ]


@pytest.fixture(scope="module")
def declared(index):
    text = """\
struct Lid {{}};
struct Box {{ {0} void grow();
  {1} int make();
  {2}
  count; }};
void Box::grow() {{}}
int Box::make() {{ return 0; }}
int pad(int n = {3});
int pad(int n) {{ return n; }}
struct Crate
  : {4} {{}};
using Size =
  {2};
const int Limit =
  {3};
"""
    old, new = text.format("virtual", "static", "int", 1, "Box"), text.format("", "", "long", 2, "Box, Lid")
    return index(**{"declared-1": {"a.cpp": old}, "declared-2": {"a.cpp": new}})


def test_without_stored_declarations_lines_are_compared(format_1, tmp_path):
    (old,) = {hit.source for hit in find(format_1, "def:legalizeFork")}
    text = "void legalizeFork() {\n}\nvoid legalizeMore(int) {}\n"
    ingest_path(format_1.store, write_tree(tmp_path / "tree", {"lib/Target/Toy/Fork.cpp": text}), "renewed")
    found = diff(format_1, old, "renewed", "def:legalize* path:Fork.cpp")
    assert [(each.change, each.line) for each in found.changes] == [("added", 3)]
    assert [f"`refscope reindex {old}`" in each for each in found.warnings if "no stored declarations" in each] == [
        True
    ]


def test_a_query_with_no_hits_is_not_taken_for_no_change(reader):
    found = diff(reader, "old", "new", "G_* in:selct")
    assert found.warnings[0] == "the query has no hits in either source, so nothing was compared"
    assert [each.message for each in found.advice] == found.warnings[1:]
    assert found.advice[0].query == "G_* in:select"


def test_lines_that_left_a_function_are_counted(index):
    was, now = "void f() {\n  use(a);\n  use(b);\n}\n", "void f() {\n  use(a);\n}\nvoid g() {\n  use(b);\n}\n"
    found = diff(index(whole={"a.cpp": was}, split={"a.cpp": now}), "whole", "split", "use")
    assert {each.function: (each.moved, each.moved_out) for each in found.functions} == {"f": (0, 1), "g": (1, 0)}


def test_only_a_list_that_was_asked_for_is_said_to_be_cut(reader):
    whole = diff(reader, "old", "new", "G_*")
    assert len(whole.functions) < len(whole.changes)
    found = diff(reader, "old", "new", "G_*", limit=len(whole.functions), only="functions")
    assert (found.functions, found.changes, found.truncated, found.warnings) == (whole.functions, [], False, [])


@pytest.mark.parametrize("query", ["G_*", "def:*", "in:*", "call:*"])
def test_a_symbols_query_has_its_lines(reader, query):
    symbols = diff(reader, "old", "new", query).symbols
    totals = [diff(reader, "old", "new", each.query).total for each in symbols[:4]]
    assert totals and [(t.old_lines, t.new_lines) for t in totals] == [(s.old_lines, s.new_lines) for s in symbols[:4]]


def test_any_rewrapping_is_no_change(index):
    chance = random.Random(5)
    statements = ["B . use ( a ) . use ( a , b ) ;", "if ( use ( b ) ) { use ( a ) ; }", 'x = use ( "s" ) + a ;']
    bodies = [f"void f{n} ( int a ) {{ {' '.join(chance.choices(statements, k=12))} }}" for n in range(15)]

    def wrapped():
        return "\n".join(re.sub(" ", lambda _: chance.choice([" ", " ", "  ", "\n"]), body) for body in bodies)

    reader = index(one={"a.cpp": wrapped()}, two={"a.cpp": wrapped()})
    for query in ("use", "*", "/use/"):
        found = diff(reader, "one", "two", query)
        assert found.total.old_lines > 100
        assert found.changes == []


def test_limits_and_bad_requests(reader):
    cut = diff(reader, "old", "new", "G_*", limit=1)
    assert (len(cut.changes), cut.truncated, cut.total) == (1, True, diff(reader, "old", "new", "G_*").total)
    assert diff(reader, "old", "old", "*").changes == []
    with pytest.raises(NotFoundError, match="absent"):
        diff(reader, "old", "absent", "G_*")
    with pytest.raises(QueryError, match="source:"):
        diff(reader, "old", "new", "G_* source:old")
    with pytest.raises(LimitError, match="REFSCOPE_MAX_DIFF_MATCHES"):
        diff(IndexReader(reader.store, Settings(max_diff_matches=2)), "old", "new", "G_*")
