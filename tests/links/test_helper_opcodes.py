"""`builds:` through a helper's parameters and results."""

import pytest

from refscope.features.facets import facet
from refscope.features.suggest.completion import suggest

HEADER = """\
namespace Toy { enum { ADD, SUB, MUL, MOV, LOAD, STORE, NEG, NOT, JUMP, SP }; }
struct Desc {};
struct Info {
  const Desc &get(unsigned) const;
  unsigned moveOpcode(bool Wide) const;
  void memoryOpcodes(unsigned &Load, unsigned &Store) const;
  virtual unsigned jumpOpcode() const;
};
void emit(Info *TII, unsigned Opc, unsigned Reg);
void emit(unsigned Reg);
"""
HELPERS = """\
#include "toy.h"
unsigned Info::moveOpcode(bool Wide) const {
  return Toy::MOV;
}
void Info::memoryOpcodes(unsigned &Load, unsigned &Store) const {
  Load = Toy::LOAD;
  Store = Toy::STORE;
}
void emit(Info *TII, unsigned Opc, unsigned Reg) {
  BuildMI(BB, DL, TII->get(Opc), Reg)
      .addImm(0);
}
struct Far : Info { unsigned jumpOpcode() const override { return Toy::JUMP; } };
struct Other { unsigned moveOpcode(bool Wide) const { return Toy::NOT; } };
"""
USER = """\
#include "toy.h"
void lower(Info *TII) {
  emit(TII, Toy::ADD, Toy::SP);
  emit(Toy::SUB);
  BuildMI(BB, DL, TII->get(TII->moveOpcode(true)))
      .addReg(0);
  unsigned Load, Store;
  TII->memoryOpcodes(Load, Store);
  B.buildInstr(Store);
  B.buildInstr(TII->jumpOpcode());
}
"""
TREE = {"toy.h": HEADER, "helpers.cpp": HELPERS, "user.cpp": USER}


def test_an_opcode_is_followed_across_files(module_project):
    assert module_project.ingest(TREE).warnings == []
    assert module_project.lines("builds:ADD") == "user.cpp:3"
    assert module_project.lines("addImm builds:Toy::ADD") == "helpers.cpp:11"
    assert module_project.lines("call:emit builds:ADD") == "user.cpp:3"
    assert module_project.lines("builds:MOV") == "helpers.cpp:3"
    assert module_project.lines("addReg builds:MOV") == "user.cpp:6"
    assert module_project.lines("builds:STORE|JUMP") == "helpers.cpp:7 helpers.cpp:13"
    # Another parameter, another overload, another class's method, and a result that nothing builds.
    assert module_project.lines("builds:SP|SUB|NOT|LOAD") == ""
    assert module_project.lines("ADD -builds:ADD") == "toy.h:1"
    assert [hit.builds for hit in module_project.hits("addImm|addReg")] == [("ADD",), ("MOV",)]
    values = facet(module_project.reader, "BuildMI|buildInstr", "builds").values
    assert {each.value: each.lines for each in values} == dict.fromkeys(["ADD", "MOV", "STORE", "JUMP"], 1)
    assert "STORE" in [each.value for each in suggest(module_project.reader, "builds:STO").suggestions]


@pytest.mark.parametrize(
    ("code", "built"),
    [
        ("void f() { auto Emit = [&](unsigned Op) { B.buildInstr(Op); }; Emit(T::A); Other(T::B); }", "A"),
        ("void f() { auto Pick = [] { return W ? T::A : T::B; }; B.buildInstr(Pick()); }", "A B"),
        ("void f() { { auto E = [](int O) { B.buildInstr(O); }; } auto E = [](int O) {}; E(T::A); }", ""),
        ("void g(int Op) { B.buildInstr(Op); } void f() { int O = W ? T::A : T::B; g(O); }", "A B"),
        ("void g(int Op) { Op = T::B; B.buildInstr(Op); } void f() { g(T::A); }", "B"),
        ("void g(Desc &D, int R) { BuildMI(M, L, D, R); } void f() { g(get(T::A), T::B); }", "A"),
        ("void g(int I) { getDeclaration(M, I); } void f() { g(Intrinsic::a); g(T::B); }", "a"),
        ("int g(int O) { if (W) return T::A; return O; } void f() { B.buildInstr(g(T::B)); g(T::C); }", "A B"),
        ("int g() { auto L = [] { return T::B; }; return T::A; } void f() { B.buildInstr(g()); }", "A"),
        ("void C::g(int Op) { B.buildInstr(Op); } void C::f() { g(T::A); X.g(T::B); }", "A"),
        ("void h(int O) { B.buildInstr(O); } void g(int O) { h(O); } void f() { g(T::A); }", ""),
        ("void g(int O) { B.buildInstr(W ? O : T::A); } void f() { g(T::A); B.buildInstr(T::B); }", "A A B"),
        ("void g(int O) { B.buildInstr(O); } void f() { int O = T::A; g(O); B.buildInstr(O); }", "A"),
    ],
)
def test_what_reaches_a_builder(project, code, built):
    project.ingest({"one.cpp": code})
    assert [match.symbol for hit in project.hits("builds:*") for match in hit.matches] == built.split()


def test_sources_that_share_a_file_keep_their_own_opcodes_in_it(project):
    project.ingest(TREE)
    project.ingest({**TREE, "user.cpp": USER.replace("Toy::ADD", "Toy::MUL").replace("moveOpcode", "x")}, "branch")
    assert [(hit.source, hit.builds) for hit in project.hits("addImm")] == [("branch", ("MUL",)), ("main", ("ADD",))]
    assert [hit.source for hit in project.hits("builds:MOV")] == ["main"]
    assert [hit.source for hit in project.hits("addImm builds:MUL")] == ["branch"]


def test_removing_the_caller_removes_what_it_built(project):
    project.ingest(TREE)
    project.ingest({"toy.h": HEADER, "helpers.cpp": HELPERS})
    assert project.lines("builds:*") == ""
