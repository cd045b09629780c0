import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscope.languages.tablegen.analyser import analyse
from refscope.model import ROLES


def references(text: str) -> list[tuple[str, str]]:
    names, starts, _, roles = analyse(text.encode()).references
    return [(name.decode(), ROLES[role]) for _, name, role in sorted(zip(starts, names, roles, strict=True))]


def marked(text: str) -> str:
    return " ".join(f"{name}:{role}" for name, role in references(text) if role != "use")


def scopes(text: str) -> dict[str, str]:
    return {function.name: text[function.start : function.end] for function in analyse(text.encode()).functions}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("def A : B;", "A:def"),
        ("defm A: B<1>, C;", "A:def"),
        ("def 32rr : B<0x1F, 0b01, 12>;", "32rr:def"),
        ("def NAME#k : B; def R#i;", ""),
        ("class A<int x, list<B> y = [1]> : C<x>;", "A:def x:decl y:decl"),
        ("class A; class B; class A<int x>;", "A:decl B:def A:def x:decl"),
        ("class A { bits<4> F = {1, 0, x{1}}; field int G; let H{1-0} = 3; }", "A:def F:def G:def H:write"),
        ("let a = 1, b = [c] in def X;", "a:write b:write X:def"),
        ("let append a = [1], prepend b = [2] in def X { let append c = [3]; }", "a:write b:write X:def c:write"),
        ("def X { int append; let prepend = append; }", "X:def append:def prepend:write"),
        ("def : Pat<(add GPR, Imm<1> x), (I $def, $let)>;", ""),
        ("def X : I<1, Commutable = 1>;", "X:def Commutable:write"),
        ("foreach i = 0-3 in defvar v = i;", "i:decl v:def"),
        ("defset list<T> All = { def A; }", "All:def A:def"),
        ("#ifndef GUARD\n#define GUARD\n#endif\n", "GUARD:def"),
        ("def A : P<[{ if (x) return use(N); switch (k) { case ISD::ADD: } }]>;", "A:def use:call ADD:case"),
        ("def A { code c = [{ bool isFree(int x); }]; }", "A:def c:def isFree:decl"),
    ],
)
def test_roles(text, expected):
    assert marked(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('a // b\nc /* d /* e */ f */ g "h \\" i" j', "a c g j"),
        ('"// a" b "[{" c', "b c"),
        ('[{ a // b\n "c" /* d */ e \'"\' f 1ULL }] g', "a e f g"),
        ("[{ it's // a }] b", "it s b"),
        ("GPR:$dst !cast<T>(x) 4Foo 0x1F 0b10 15", "GPR dst cast T x 4Foo"),
        ("a /* b", "a b"),
        ("a [{ b", "a b"),
        ('a "b\nc', "a c"),
    ],
)
def test_what_holds_references(text, expected):
    assert " ".join(name for name, _ in references(text)) == expected


def test_qualified_names_in_code_blocks():
    text = b"def : P<[{ return llvm::ISD::ADD + ::exit; }]>;"
    names, starts, ends, _ = analyse(text).qualified
    assert names == [b"llvm::ISD", b"llvm::ISD::ADD", b"::exit"]
    assert [text[start:end] for start, end in zip(starts, ends, strict=True)] == [b"ISD", b"ADD", b"exit"]


def test_scopes():
    expected = {
        "C": "class C<bits<2> b = {0, 1}> : D<b{0}> { let E{1} = 0; code c = [{ } }]; }",
        "M": "multiclass M<int n> { let x = 1 in { def rr : C {} } defm ri : N; }",
        "Plain": "def Plain : C;",
        "R#i": "def R # i : C;",
        "X": "defm X : M<1>,\n  N;",
    }
    text = "{C}\n{M}\nlet y = 2 in {{ {Plain} }}\nforeach i = {{0-3}} in {R#i}\ndef : C;\n{X}".format(**expected)
    assert scopes(text) == expected


def test_a_missing_brace_costs_one_scope():
    assert scopes("def A {\n int x;\nmulticlass M { def r;\nclass B;\ndef C;") == {
        "A": "def A {\n int x;",
        "M": "multiclass M { def r;",
        "B": "class B;",
        "C": "def C;",
    }


def test_a_keyword_is_no_class_name():
    assert scopes("class defm ") == {}


def test_statements_run_to_their_semicolon():
    text = b'include "a.td"\n// note\ndef : Pat<(a {1, 0}),\n  (b)>;\ndef X {\n  let y = 1;\n}\n'
    starts = analyse(text).statements.starts.tolist()
    assert [text[start:].split()[0] for start in starts] == [b"include", b"def", b"def", b"let", b"}"]


PIECES = 'def defm class multiclass let in A 2b é “ # #define include : :: ; , { } < > ( ) [{ }] /* */ // " $'


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(), " ", " ", "\n", "\0", "\\"]), max_size=30))
def test_any_text_gives_well_formed_results(pieces):
    text = "".join(pieces).encode()
    analysis = analyse(text)
    names, starts, ends, _ = analysis.references
    assert names == [text[start:end] for start, end in zip(starts, ends, strict=True)]
    for function in analysis.functions:
        assert function.start <= function.name_start <= function.name_end <= function.end <= len(text)
        assert function.name and "\n" not in function.name
