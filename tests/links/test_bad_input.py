"""Broken, circular and enormous input never stops the resolver, and sound code after it is still resolved."""

import json
import os
import subprocess
import sys

import pytest

from deploy.local.services import CHECKOUT
from refscope import compiled
from tests.links.hostile import CAPPED, CIRCULAR, LABELS_AFTER, LONG, NESTED, labels_after
from tests.links.resolving import Tree

UNBALANCED = [
    "void f() {\n  if (s.n) {\n    g(1);\n}",
    "void f() {\n  g(1);\n  }\n}",
    "void f() {\n  g(g(1);\n}",
    "void f() {\n  s.link[0.n;\n}",
    "int table[] = {1, 2;",
    "struct T {\n  void f() {\n};",
    "template <class T\nvoid f() {}",
    'const char *text = "never closed;\n;',
    "#endif\n#else\n#if",
]


@pytest.mark.parametrize("damage", UNBALANCED)
def test_unbalanced(damage):
    assert labels_after(damage) == LABELS_AFTER


@pytest.mark.parametrize("shape", NESTED)
def test_ten_thousand_deep(shape):
    assert labels_after(NESTED[shape](10_000)) == LABELS_AFTER


@pytest.mark.parametrize("shape", LONG | CAPPED)
def test_thousands_long(shape):
    assert labels_after((LONG | CAPPED)[shape](2000)) == LABELS_AFTER


@pytest.mark.parametrize("shape", CIRCULAR)
def test_defined_by_itself(shape):
    assert labels_after(CIRCULAR[shape]) == LABELS_AFTER


def test_work_grows_in_step_with_the_text():
    command = [sys.executable, "-m", "tests.links.hostile", "1", "41", "161"]
    work = json.loads(subprocess.check_output(command, cwd=CHECKOUT, env=os.environ | {compiled.VARIABLE: "1"}))
    growth = {shape: (large - least) / (small - least) for shape, (least, small, large) in work.items()}
    assert growth.keys() == (NESTED | LONG).keys()
    # Four times the text; a quadratic pass would take sixteen times the work.
    assert {shape: times for shape, times in growth.items() if times > 5} == {}


def test_headers_that_include_each_other():
    tree = Tree(
        {
            "a.h": '#include "a.h"\n#include "b.h"\nstruct A { int x; };',
            "b.h": '#include "a.h"\n#include "c.cpp"\nstruct B { int x; };',
            "c.cpp": '#include "a.h"\nint sum = A().x + B().x;',
        }
    )
    assert tree.labels("c.cpp") == {
        1: ["variable sum", "type A in a.h", "field A::x in a.h", "type B in b.h", "field B::x in b.h"]
    }
    assert tree.labels("a.h") == {2: ["type A", "field A::x"]}


def test_fragments_that_include_each_other():
    files = {"a.def": '#include "b.def"\nA,', "b.def": '#include "a.def"\n#include "b.def"\nB,'}
    tree = Tree(files | {"c.cpp": 'enum {\n#include "a.def"\n};\nint sum = A + B;'})
    assert tree.labels("c.cpp") == {3: ["variable sum", "enumerator A in a.def", "enumerator B in b.def"]}


def test_a_long_chain_of_includes():
    files = {f"{number}.h": f'#include "{number + 1}.h"' for number in range(1500)}
    tree = Tree(files | {"1500.h": "int last;", "a.cpp": '#include "0.h"\nint copy = last;'})
    assert tree.labels("a.cpp") == {1: ["variable copy", "variable last in 1500.h"]}


@pytest.mark.parametrize("header", ["namespace open {", "struct Open { void f() {", "}}) /* open", "#if A\nint f("])
def test_damage_in_a_header_stays_there(header):
    source = '#include "bad.h"\n#include "absent.h"\n#include "good.h"\nint copy = good;'
    tree = Tree({"bad.h": header, "good.h": "int good;", "a.cpp": source})
    assert tree.labels("a.cpp") == {3: ["variable copy", "variable good in good.h"]}


@pytest.mark.parametrize(
    ("first", "link", "use"),
    [
        ("struct C0 { typedef C0 B; };", "struct C{0} : C{1}::B {{}};", "C20000::B v;"),
        ("template <class T = int> using A0 = T;", "template <class T = A{1}<>> using A{0} = T;", "A20000<> v;"),
    ],
)
def test_a_long_chain_in_a_header(first, link, use):
    header = "\n".join([first, *(link.format(number + 1, number) for number in range(20_000))])
    tree = Tree({"a.h": header, "a.cpp": f'#include "a.h"\n{use}\nint last;'})
    assert tree.labels("a.cpp")[2] == ["variable last"]


def test_a_member_that_a_header_s_macro_declares():
    files = {"m.h": "#define SIZED int size();", "c.h": '#include "m.h"\nstruct Box { SIZED };'}
    tree = Tree(files | {"a.cpp": '#include "c.h"\nint n = Box().size();'})
    assert tree.labels("c.h") == {1: ["type Box", "macro SIZED in m.h", "pasted method Box::size"]}
    assert tree.labels("a.cpp")[1][-1] == "method Box::size in c.h"


def test_the_tree_s_own_standard_library_wins():
    header = "namespace std { template <class T> struct vector { void mine(); }; }"
    tree = Tree({"v.h": header, "a.cpp": '#include "v.h"\nvoid f(std::vector<int> v) { v.mine(); }'})
    assert tree.labels("a.cpp")[1][-1] == "method std::vector::mine in v.h"


def test_a_header_whose_macros_explode_marks_its_includers_as_cut():
    doubling = [f"#define M{number + 1} M{number} M{number}" for number in range(22)]
    files = {"bad.h": "\n".join(["#define M0 ;", *doubling, "M22"]), "good.h": "int good;"}
    tree = Tree(files | {"a.cpp": '#include "bad.h"\nint a;', "b.cpp": '#include "good.h"\nint b;'})
    assert [tree.resolve(path).is_cut for path in ("a.cpp", "b.cpp", "a.cpp")] == [True, False, True]
