"""Each kind of break in TableGen, and the headers that a fork's TableGen stands for on each base."""

import pytest

from refscope.features.breaks.report import find_breaks
from tests.features.breaks.marked import cause, expected, reported
from tests.features.conftest import store  # noqa: F401

SHARED = """
class Target;
class Node;
class Operand;
class Wide : Operand;
def plain : Operand;
def wide : Wide;
"""
EXTRAS = "class Remark<string Explanation> { string Text = Explanation; }\n"
OLD = {
    "include/kit/Extras.td": EXTRAS,
    "include/kit/Banks.td": "class Bank;\n",
    "include/kit/Target.td": SHARED
    + """
include "kit/Banks.td"
class Instruction { string Namespace = ""; bit UseNamedOperandTable = 0; bit hasExtraEffects = 0; int Cost = 0; }
class Feature<string Name> { string Attribute = Name; bit isOld = 0; }
class Index<int Size>;
class Named<string Name>;
class Sized<int Size>;
class Takes<Operand Op>;
class Obsolete;
multiclass Pair<int A> { def _a : Node; }
multiclass Atomic { def _32 : Node; }
multiclass Loads { def _x : Node; }
defm swap : Atomic;
def trap : Node;
def count : Node;
""",
}
NEW = {
    "include/kit/Support/Extras.td": EXTRAS,
    "include/kit/Banks.td": "class Bank;\n",
    "include/kit/Target.td": SHARED
    + """
class Instruction { string Namespace = ""; bit UseNamedOperandTable = 0; bit hasSideEffects = 0; }
class Schedule { int Cost = 0; }
class Feature<string Name> { string FieldName = Name; }
class Index<int Size, int Offset>;
class Named<list<string> Names>;
class Sized<bits<8> Size, bit Signed = 0>;
class Takes<Wide Op>;
multiclass Pair<int A, int B> { def _a : Node; }
multiclass Atomic { def _i32 : Node; }
defm swap : Atomic;
def fresh : Node;
""",
}
FORK = {
    "lib/Toy/Toy.td": """
include "kit/Target.td"
include "kit/Extras.td" // !include
def : Remark<"still read from its new place">;
def Toy : Target;
def Unit : Obsolete; // !gone
def Main : Bank; // !not-included
def Low : Index<8>; // !arguments
def : Named<"x">; // !arguments
def : Sized<4>;
def : Takes<wide>;
def : Takes<plain>; // !arguments
defm P : Pair<1>; // !arguments
defm L : Loads; // !gone
def fresh : Node; // !redefined
def Fast : Feature<"fast"> {
  let isOld = 1; // !gone
  string Copy = Attribute; // !renamed
}
class Uses<int count> {
  dag Pattern = (swap_32 plain:$trap); // !renamed
  Node Stop = trap; // !gone
  Index Part = Index<4>; // !arguments
  string Field = Fast.Attribute; // !renamed
  int Shadowed = count;
  string Quoted = "trap"; // trap
}
let Namespace = "Toy" in {
let hasExtraEffects = 1 in // !renamed
def ADD : Instruction {
  let Cost = 2; // !moved
}
}
def : NeverDeclared;
""",
    "lib/Toy/Toy.cpp": """
#include "kit/Op.h"
#define GET_INSTRINFO_ENUM
#include "ToyGenInstrInfo.inc"
void build() { emit(llvm::Toy::ADD); } // !call
""",
}


@pytest.fixture(scope="module")
def reader(index):
    old = OLD | {"include/kit/Op.h": "void emit(unsigned Opcode);\n"}
    return index(
        old=old, new=NEW | {"include/kit/Op.h": "struct Op {};\nvoid emit(Op Opcode);\n"}, fork=old | FORK, alone=FORK
    )


@pytest.fixture(scope="module")
def found(reader):
    return find_breaks(reader, "fork", "old", "new")


def test_each_line_that_breaks_is_reported_and_no_other(found):
    assert reported(found) == expected(FORK)


def test_a_fork_that_was_ingested_without_its_base_is_expanded_against_each(reader):
    assert reported(find_breaks(reader, "alone", "old", "new")) == expected(FORK)


@pytest.mark.parametrize(
    ("symbol", "replacement"),
    [
        ("swap_32", "swap_i32"),
        ("Feature.Attribute", "FieldName"),
        ("Instruction.hasExtraEffects", "hasSideEffects"),
        ("Instruction.Cost", "Schedule.Cost"),
        ("kit/Extras.td", 'include "kit/Support/Extras.td"'),
        ("Bank", 'include "kit/Banks.td"'),
        ("Obsolete", None),
    ],
)
def test_the_likely_replacement(found, symbol, replacement):
    assert cause(found, symbol).replacement == replacement


def test_a_cause_shows_both_heads(found):
    index = cause(found, "Index")
    assert (index.was, index.now, index.lines) == ("class Index<int Size>", "class Index<int Size, int Offset>", 2)


def test_an_unknown_class_counts_as_unresolved(found):
    assert [(each.language, each.unresolved) for each in found.coverage] == [("cpp", 0), ("tablegen", 1)]


def test_a_fork_has_no_break_on_its_own_base(reader):
    assert find_breaks(reader, "fork", "old", "old").rows == []
