import json
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscope.languages.tablegen.includes import IncludeGraph
from refscope.languages.tablegen.masking import read_directives
from refscope.languages.tablegen.program import Declarations, IncludedFile, Program
from refscope.languages.tablegen.statements import parse

TBLGEN = shutil.which("llvm-tblgen-19")


def run(text: str, steps: int = 100_000) -> tuple[list[str], list[tuple[int, str]]]:
    content = text.encode()
    (visit, *_) = IncludeGraph({"a.td": read_directives(content)}).visits("a.td")
    program = Program(
        [IncludedFile(parse("a.td", content, visit.switched_off), (), True)], lambda: Declarations(()), steps
    )
    names = [record.name for record in program.run()]
    return names, [(problem.line, problem.reason) for problem in program.problems.values()]


def named(expression: str, before: str = "") -> str:
    return f'{before} foreach v = [{expression}] in def "_" # v;'


PROGRAMS = [
    ("multiclass M { def a; def NAME#b; def c#NAME; def NAME; } defm X : M;", "Xa Xb cX X"),
    ('multiclass M { def ""; def 32rr; } multiclass N { defm P : M; } defm X : N;', "XP XP32rr"),
    ('multiclass M { def a; } multiclass N : M { def b; } multiclass O : N; defm "" : O;', "a b"),
    ('multiclass M { defvar n = NAME # "v"; def "p" # n; } defm X : M;', "pXv"),
    ('multiclass M<string s, string t = s # "d"> { def t; } defm X : M<"a">, M<"b", t = "c">;', "Xad Xc"),
    ("class C; multiclass M { def a; } defm X : M, C; defm : M; def : C;", "Xa"),
    ("foreach i = 0-1 in foreach j = {3...2, 5} in def R#i#_#j;", "R0_3 R0_2 R0_5 R1_3 R1_2 R1_5"),
    ('defvar g = "x"; def A#g; let z = 1 in {} foreach l = ["y"] in def B#l#;', "Ag By"),
    ("foreach i = 0...2 in if !eq(i, 0) then def A; else if !eq(i, 1) then { def B; } else def C;", "A B C"),
    ('foreach i = [1] in { defvar v = "a"; if 1 then { defvar v = v # "b"; def v; } def v; }', "ab a"),
    ("#define A\n#ifdef A\ndef X;\n#ifdef B\ndef Y;\n#else\ndef Z;\n#endif\n#else\ndef W;\n#endif\n", "X Z"),
    ('class C<string s> { string n = s; } defset list<C> L = { def : C<"a">; def B : C<"b">; } ' +
     "foreach c = L in def X#c.n;", "B Xa Xb"),
    ('class C { string a = "1"; string b = a # "x"; } let a = "2" in def D : C; ' + named("D.b"), "D _2x"),
    ('class C { int a = 1; } class E { int a = 2; } def D : C, E; ' + named("D.a"), "D _2"),
    ('class C { int a = 1; } multiclass M { def x : C { let a = 2; } } let a = 3 in defm D : M; ' +
     named("Dx.a"), "Dx _3"),
    ('class C; class E { int a = 4; } multiclass M { def x : C; } defm D : M, E; ' + named("Dx.a"), "Dx _4"),
    ('class C { string n = NAME # "y"; } def D : C; ' + named("D.n"), "D _Dy"),
    ("class B<int n> { int size = !mul(n, 2); } class C<int size> : B<size> { int v = size; } " +
     named("C<2>.v"), "_4"),
    ("class F<int n> { int r = !if(n, !mul(n, F<!sub(n, 1)>.r), 1); } " + named("F<5>.r"), "_120"),
    ("class C<int n>; " + named("!eq(C<1>, C<1>), !eq(C<1>, C<2>)"), "_1 _0"),
    ("def D { bits<4> b = 0; let b{2-1} = 0b10; let b{0} = 1; } " + named("!cast<int>(D.b)"), "D _5"),
    ("class C<bits<2> b> { bits<4> v = {b, 0b01}; int n = v{3...1}; } " + named("C<2>.n"), "_4"),
    (named("!add(1, 2, 3), !div(7, 2), !shl(1, 4), !and(6, 3), !logtwo(32), !xor(7, 0)"), "_6 _3 _16 _2 _5 _7"),
    (named('!subst("a", "b", "aca"), !toupper("x"), !substr("hello", 1, 2), "p" "q"'), "_bcb _X _el _pq"),
    (named('!interleave(!foreach(n, !filter(m, !range(5), !gt(m, 2)), !mul(n, 2)), "x")'), "_6x8"),
    (named('!foldl("", ["a", "b"], all, one, one # all), !cond(0: "n", 1: "y")'), "_ba _y"),
    (named("l[1], !head(!tail(l[1...2])), !size(l # l), !find([{abc}], \"b\")", "defvar l = [7, 8, 9];"),
     "_8 _9 _6 _1"),
    (named('!size(!con((o 1, 2), (o 3))), !getdagarg<int>((o 4:$a), "a")', "def o;"), "o _3 _4"),
    ('class C; def D : C; ' + named('!if(!exists<C>("D"), !cast<string>(!cast<C>("D")), "")'), "D _D"),
    ("class C; class E; def D : C; " + named("!isa<C>(D), !isa<E>(D)"), "D _1 _0"),
    ("deftype S = string; deftype T = S; " + named('!cast<T>(4) # !size(!cast<T>(12)) # !isa<S>("a")'), "_421"),
]  # fmt: skip

NEWER_THAN_19 = [
    ('class C { list<string> l = ["c"]; } class E : C { let append l = ["e"]; } ' +
     'let append l = ["o"] in let prepend l = ["i"] in def D : E { let append l = ["b"]; } ' +
     named('!interleave(D.l, "")'), "D _iceob"),
    ('class C { string s = ?; int append = 0; } multiclass M { def x : C { let append s = "a"; let append = 1; } } ' +
     'let append = 2, prepend s = "b" in defm D : M; ' + named("Dx.s # Dx.append"), "Dx _ba2"),
    ("def o; class C { dag d = (o 1); } def D : C { let prepend d = (o 2); } " +
     named("!size(D.d), !add(!getdagarg<int>(D.d, 0), 1)"), "o D _2 _3"),
    (named('!switch(2, 1: "a", 2: "b", "c"), !switch("x", "y": "d", "e"), !switch(0, "f")'), "_b _e _f"),
    (named('!interleave(!sort(s, ["ccc", "b", "dd", "a"], !size(s)), "")'), "_baddccc"),
    (named('!getdagopname((o:$a 1)), !getdagopname(!setdagopname((o), "b")), !getdagopname(!con((o 1), (o:$c)))',
           "def o;"), "o _a _b _c"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "expected"), PROGRAMS + NEWER_THAN_19)
def test_names(text, expected):
    assert run(text) == (expected.split(), [])


@pytest.mark.skipif(not TBLGEN, reason="llvm-tblgen-19 is not installed")
@pytest.mark.parametrize(("text", "expected"), PROGRAMS)
def test_llvm_tblgen_agrees_with_the_expected_names(text, expected):
    done = subprocess.run([TBLGEN, "--dump-json"], input=text + "\n", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    names = {name for name in json.loads(done.stdout) if not name.startswith(("!", "anonymous_"))}
    assert names == set(expected.split())


def test_only_what_names_need_is_evaluated():
    assert run("multiclass M<int x> { def a : Unknown<!nonsense(x)>; } defm X : M<Missing.field>;") == (["Xa"], [])


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("defm X : Missing;", "Missing is unknown"),
        ("foreach i = [Missing.n] in def X#i;", "Missing is unknown"),
        ("foreach i = !novel(1) in def X#i;", "the operator !novel is not supported"),
        ("foreach i = [!div(1, 0)] in def X#i;", "an operand has the wrong type or is out of range"),
        ("foreach i = [1,, 2] in def X#i;", "a syntax error in an expression"),
        ("what is this;", "a syntax error"),
        ("multiclass M { defm a : M; defm b : M; } defm X : M;", "refer to themselves"),
        ("class C : C { int n; } foreach i = [C<>.n] in def X#i;", "refer to themselves"),
        ("foreach i = 0...9999999999 in def X#i;", "longer than"),
        ('def X # !foldl("a", !range(99), s, i, s # s);', "more work than the limit"),
        ("foreach i = 0...999 in foreach j = 0...999 in if 0 then def X;", "more work than the limit"),
        ('foreach i = [1] in { include "b.td" def : X; }', "an include inside foreach"),
    ],
)
def test_a_failure_is_reported_and_spares_the_other_statements(line, reason):
    names, problems = run(f"def Before;\n{line}\ndef After#1;", steps=1_000_000 if "themselves" in reason else 50_000)
    assert names == ["Before", "After1"]
    assert problems and all(number == 2 and reason in text for number, text in problems)


def test_deep_nesting_is_refused():
    names, problems = run("if 1 then " * 5000 + "def X; def Y # " + "!add(1, " * 5000 + ")" * 5000 + "; def Z;")
    assert names == ["Z"] and len(problems) == 2


WORDS = "def defm class multiclass let in foreach if then else defvar defset NAME A B 1 0-3 !add !foreach !cast int"


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.data())
def test_a_damaged_program_fails_nothing(data):
    tokens = data.draw(st.sampled_from(PROGRAMS + NEWER_THAN_19))[0].replace("<", " < ").replace("(", " ( ").split(" ")
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(tokens) - 1))
        tokens[at] = data.draw(st.sampled_from([*WORDS.split(), *'#:;,.{}<>()[]="?$é', "", "\n"]))
    names, _ = run("def First;\n" + " ".join(tokens))
    assert names[0] == "First"
