"""Every field of small programs, against written values and against llvm-tblgen."""

import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.tablegen_records import printed_fields, printed_records
from refscope.languages.tablegen.inspection import inspect
from refscope.languages.tablegen.printing import IS_ANONYMOUS, IS_UNFOLDED
from refscope.languages.tablegen.program import Declarations, IncludedFile, Program
from refscope.languages.tablegen.statements import parse
from refscope.languages.tablegen.values import EvaluationError

TBLGEN = shutil.which("llvm-tblgen-19")


def inspected(text, steps=200_000):
    program = Program([IncludedFile(parse("a.td", text.encode()), (), True)], lambda: Declarations(()), steps)
    program.run()
    if not (record := program.record("X")):
        raise EvaluationError("a malformed def")
    return inspect(program, record)


def values(text):
    return {field.name: None if field.doubt else field.text for field in inspected(text).fields}


def assert_agrees(tblgen, text):
    done = subprocess.run([tblgen, "--print-records"], input=f"{text}\n".encode(), capture_output=True)
    assert done.returncode == 0, done.stderr
    classes, fields = printed_records(done.stdout)["X"]
    ours = inspected(text)
    assert ours.classes == classes
    assert [(field.name, (field.type, field.text)) for field in ours.fields] == list(printed_fields(fields).items())


# Each program's record X has a field v.
PROGRAMS = [
    ("def X { bits<3> v = 5; }", "{ 1, 0, 1 }"),
    ("def X { bits<3> v = -1; }", "{ 1, 1, 1 }"),
    ("def X { bits<2> v; }", "{ ?, ? }"),
    ("def X { bits<0> v = 0; }", "{  }"),
    ("def X { int v = 0b101; }", "5"),
    ("def X { int v = 0xFFFFFFFFFFFFFFFF; }", "-1"),
    ("def X { bit v = !eq(1, 1); }", "1"),
    ("def X { bit v = 0b1; }", "1"),
    ("def X { bits<2> r; bit s; field bits<5> v; let v{4-3} = r; let v{1} = s; let v{0} = 1; }",
     "{ r{1}, r{0}, ?, s, 1 }"),
    ("def X { bits<3> r; bits<3> v; let v{0...2} = r; let r{0} = 1; }", "{ 1, r{1}, r{2} }"),
    ("def X { bits<2> a; bits<2> b = a; bits<4> v = {b{0}, 0b10, ?}; }", "{ a{0}, 1, 0, ? }"),
    ("def X { bits<2> r; bits<3> v; let v{0} = r{1}; let v{1} = 1; let v{2} = v{1}; }", "{ 1, 1, r{1} }"),
    ("def X { bits<2> v; bits<2> w; let w{0} = 1; let w{1} = v{1}; let v{0} = w{0}; let v{1} = 0; }", "{ 0, 1 }"),
    ("class C<bit c> { bits<2> r; bits<2> v = !if(c, r, ?); } def X : C<1>;", "{ r{1}, r{0} }"),
    ("class C<bit c> { bits<2> r; bits<2> v = !if(c, r, ?); } def X : C<0>;", "{ ?, ? }"),
    ("def X { bit c = 1; bits<2> r; bits<2> v = !if(c, r{1-0}, 0); }", "{ r{1}, r{0} }"),
    ("class C { bits<4> v = 0; } let v<1-0> = 3 in def X : C { let v{0} = 0; }", "{ 0, 0, 1, 0 }"),
    ("def X { list<bits<2>> v = [1, 0b10]; }", "[1, { 1, 0 }]"),
    ("def X { list<list<int>> v = [[0b11], [], [?]]; }", "[[{ 1, 1 }], [], [?]]"),
    ("deftype T = bits<2>; def X { T v = 2; }", "{ 1, 0 }"),
    ("def o; class C<int i, bits<2> b> { dag v = (o i, b, b{0}, !cast<int>(b)); } def X : C<0b11, 2>;",
     "(o 3, { 1, 0 }, { 0 }, 2)"),
    ('def o; def X { dag v = (o:$n o:$a, $b, "s", [1], (o), ?); }', '(o:n o:$a, ?:$b, "s", [1], (o), ?)'),
    ('def o; def X { dag v = !con((o 1), !dag(o, [2, 3], ["a", ?])); }', "(o 1, 2:$a, 3)"),
    ('def o; def X { int v = !getdagarg<int>((o "s"), 0); }', "?"),
    (r'def X { string v = "a\t\"b\"" # 1; }', '"a\t"b"1"'),
    ("def X { code v = [{ a;\n b }]; }", "[{ a;\n b }]"),
    ('def X { code v = "a"; }', '"a"'),
    ('def X { string v = "a" # [{b}]; }', "[{ab}]"),
    ('def X { list<string> v = [!subst("a", "b", [{a}]), !substr([{ab}], 1), !toupper([{a}])]; }', '["b", [{b}], "A"]'),
    ('def X { list<string> v = [!interleave([ [{a}], "b"], ""), !interleave(["a", [{b}]], "")]; }', '["ab", [{ab}]]'),
    ('class C<string s> { string r = s; } def X { list<string> v = [C<"a">.r, C<[{a}]>.r]; }', '["a", [{a}]]'),
    ('def o; def X { string v = !repr((o 1, "a")); }', '"(o 1, "a")"'),
    ("def G { int n = 3; } class C<int i> { int G = i; int v = G; } def X : C<G.n>;", "3"),
    ('class C; class Has<string n> { bit r = !exists<C>(n); } def A : C; def X { list<bit> v = [Has<"A">.r, ' +
     'Has<"B">.r, !exists<C>("B")]; } def B : C;', "[1, 0, 0]"),
    ("class A { int n = 3; } class C<int i> { int v = i; } def X : A, C<n>;", "3"),
    ("class C<int i> { int n = i; } foreach n = [2] in def X : C<!mul(n, 8)> { int v = n; }", "2"),
    ("class C { int n = 1; int v = n; } multiclass M { def NAME : C; } foreach n = [2] in defm X : M;", "2"),
    ("class A { int a = 1; } class B : A; class C { bits<2> v = 1; } multiclass M { def NAME : B; } defm X : M, C;",
     "{ 0, 1 }"),
    ("class A { bits<2> v = 1; } class B { int v = 2; } def X : A, B;", "{ 1, 0 }"),
]  # fmt: skip

NEWER_THAN_19 = [
    ("class C { list<int> v = [1]; } let append v = [2] in def X : C { let prepend v = [0]; }", "[0, 1, 2]"),
    ('class C { string v = ?; } def X : C { let append v = "a"; let append v = [{b}]; }', "[{ab}]"),
    ('def X { list<string> v = [!switch(2, 1: "a", 2: "b", "c"), !switch("x", "y": "d", "e")]; }', '["b", "e"]'),
    ('def X { list<string> v = !sort(s, ["ccc", "b", "dd", "a"], !size(s)); }', '["b", "a", "dd", "ccc"]'),
    ("def X { list<int> v = !listflatten([[1], [2, 3]]); }", "[1, 2, 3]"),
    ('def o; def X { string v = !getdagopname(!setdagopname((o:$a), "b")); }', '"b"'),
]


@pytest.mark.parametrize(("text", "expected"), PROGRAMS + NEWER_THAN_19)
def test_values(text, expected):
    assert values(text)["v"] == expected


@pytest.mark.skipif(not TBLGEN, reason="llvm-tblgen-19 is not installed")
@pytest.mark.parametrize("text", [text for text, _ in PROGRAMS])
def test_llvm_tblgen_prints_the_same(text):
    assert_agrees(TBLGEN, text)


BIT = st.sampled_from(["0", "1", "?", "s", "t", "r{0}", "r{2}", "q{1}", "n{1}"])
LET = st.one_of(
    st.builds("let v{{{}}} = {};".format, st.integers(0, 3), BIT),
    st.builds("let v{{{}}} = {{{}, {}}};".format, st.sampled_from(["1-0", "2...3", "3, 0"]), BIT, BIT),
    st.builds("let v{{{}}} = {};".format, st.sampled_from(["2-0", "1-3"]), st.sampled_from(["r", "q", "n", "5", "?"])),
    st.sampled_from(["let r{0} = 1;", "let r = 2;", "let q = r;", "let q{1} = s;", "let s = 0;", "let v = 9;"]),
)


@pytest.mark.skipif(not TBLGEN, reason="llvm-tblgen-19 is not installed")
@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(LET, max_size=4), st.lists(LET, max_size=4))
def test_llvm_tblgen_agrees_on_random_encodings(inherited, own):
    declared = "field bits<4> v; bits<3> r; field bits<3> q; bit s; bit t = 1; bits<3> n = 6;"
    assert_agrees(TBLGEN, f"class C {{ {declared} {' '.join(inherited)} }} def X : C {{ {' '.join(own)} }}")


@pytest.mark.parametrize(
    ("text", "approximation", "doubt"),
    [
        ("class C<int a, int b = 0, int c = 0>; def X { list<C> v = [C<1, c = 2>]; }", "[C<1, c = 2>]", IS_ANONYMOUS),
        ("class C { string n = NAME; } def X { string v = C<>.n; }", '"anonymous"', IS_ANONYMOUS),
        ("def X { bit c = 0; field bits<2> v = !if(c, 1, ?); }", "{ ?, ? }", IS_UNFOLDED),
        ("def X { bit c = 1; bits<2> r; field bits<2> v = !if(c, r, 0); }", "{ ?, ? }", IS_UNFOLDED),
        ("class C; def X { list<C> v = [Missing]; }", "[Missing]", "Missing is unknown"),
        ("def X : Missing { int v = 1; }", "1", "the class Missing is unknown"),
        ("def X { list<bits<1>> l = [0b1]; list<int> v = l; }", "[{ 1 }]", "may convert"),
        ("def X { bits<2> r; int v = r; }", None, "not all set"),
        ("def X { int v = !novel(1); }", None, "!novel is not supported"),
        ("def X { int v = 1; let v{0} = 0; }", None, "a field that has none"),
        ("def X { bits<2> v; let v{5} = 0; }", None, "does not have"),
        ("class F<int n> { int r = F<!add(n, 1)>.r; } def X { int v = F<0>.r; }", None, "nest too deeply"),
        ("def X { int v = !foldl(0, !range(999), a, i, !foldl(a, !range(999), b, j, b)); }", None, "more work"),
        ("def o; def X { dag v = !foldl((o !repr(!range(99))), !range(60), d, i, (o d, d)); }", None, "1,048,576"),
    ],
)
def test_a_value_that_is_not_certain_says_why(text, approximation, doubt):
    (field,) = (field for field in inspected(text).fields if field.name == "v")
    assert field.text == approximation and doubt in field.doubt


def test_a_runaway_field_spares_the_others():
    runaway = "!foldl(0, !range(999), a, i, !foldl(a, !range(999), b, j, b))"
    assert values(f"def X {{ int a = {runaway}; int b = 2; }}") == {"a": None, "b": "2"}


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.data())
def test_a_damaged_body_fails_nothing(data):
    text = data.draw(st.sampled_from([text for text, _ in PROGRAMS if text.startswith("def X {")]))
    tokens = text.removeprefix("def X {").removesuffix("}").split(" ")
    tokens[data.draw(st.integers(0, len(tokens) - 1))] = data.draw(
        st.sampled_from([*"?vr1,<[", "bit", "0b1", '"s"', ""])
    )
    try:
        fields = inspected(f"def X {{ int first = 1; {' '.join(tokens)} }}").fields
    except EvaluationError as error:
        assert "malformed" in str(error)
    else:
        assert all(field.text or field.doubt for field in fields)
