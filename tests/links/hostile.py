"""Text that is deep, long or self-referring, by its size. Run as a module, it prints the work that each takes."""

import cProfile
import json
import sys
from collections.abc import Callable

from refscope.languages.cpp.analyser import analyse
from tests.links.resolving import Tree

_BEFORE = "struct S { S &next(); S *link; S &operator+(S &); int n; typedef S Same; };\nS s;\nint g(int);\n\n"
_AFTER = "\n\nint after(S last) { return last.n; }\n"
LABELS_AFTER = ["function after", "type S", "local last", "local last", "field S::n"]


def _each(pattern: str, size: int) -> str:
    """`@` counts from 1, and `$` is one less."""
    return "".join(pattern.replace("@", str(n + 1)).replace("$", str(n)) for n in range(size))


def _body(code: str) -> str:
    return f"void f() {{\n  {code};\n}}"


NESTED: dict[str, Callable[[int], str]] = {
    "parentheses": lambda n: _body("(" * n + "s" + ")" * n),
    "calls": lambda n: _body("g(" * n + "1" + ")" * n),
    "blocks": lambda n: _body("{" * n + "}" * n),
    "initializers": lambda n: "S t = " + "{" * n + "}" * n + ";",
    "subscripts": lambda n: _body("s[" * n + "1" + "]" * n),
    "template arguments": lambda n: "template <class T> struct B {};\n" + "B<" * n + "S" + ">" * n + " b;",
    "lambdas": lambda n: _body("[]{" * n + "};" * n),
    "declarators": lambda n: "int " + "(*" * n + "p" + ")" * n + ";",
    "classes": lambda n: "struct A {" * n + "};" * n,
    "namespaces": lambda n: "namespace a {" * n + "}" * n,
    "#if": lambda n: "#if A\n" * n + "#endif\n" * n,
    "open parentheses": lambda n: _body("(" * n),
    "open squares": lambda n: _body("[" * n),
    "open angles": lambda n: _body("s<" * n),
    "open braces": lambda n: _body("{" * n),
    "open parameters": lambda n: "void f" + "(" * n + "S a {\n}",
    "stray closers": lambda n: ")]}" * n,
}
LONG: dict[str, Callable[[int], str]] = {
    "members": lambda n: _body("s" + ".next().link[0]" * n),
    "sums": lambda n: _body("s" + " + s" * n),
    "assignments": lambda n: _body("s" + " = s" * n),
    "conditionals": lambda n: _body("1 ? s : " * n + "s"),
    "prefixes": lambda n: _body("*&" * n + "s"),
    "casts": lambda n: _body("(S)" * n + "s"),
    "else if": lambda n: _body("if (s.n) g(1); else " * n),
    "cases": lambda n: _body("switch (s.n) {" + _each("case @: ", n) + "; }"),
    "qualifiers": lambda n: "S" + "::Same" * n + " t;",
    "arguments": lambda n: _body("g(" + "s, " * n + "s)"),
    "locals": lambda n: _body("S v0;" + _each(" auto v@ = v$;", n)),
    "namesakes": lambda n: _body("{ S v; v.n; }" * n),
    "aliases": lambda n: "using A0 = S;\n" + _each("using A@ = A$;\n", n) + _body(f"A{n}().n"),
    "macros": lambda n: "#define M0 1\n" + _each("#define M@ M$\n", n) + f"int v = M{n};",
}
# The work on these grows faster than they do, until one of the resolver's fixed limits stops it.
CAPPED: dict[str, Callable[[int], str]] = {
    "macro calls": lambda n: "#define M(x) x\nint v = " + "M(" * n + "1" + ")" * n + ";",
    "open macro calls": lambda n: "#define M(x) x\n" + _body("M(" * n),
    "called overloads": lambda n: _each("struct T@ {}; void h(T@); void c@(T@ t) { h(t); }\n", n),
    "bases": lambda n: "struct D0 : S {};\n" + _each("struct D@ : D$ { int m() { return n; } };\n", n),
    "using-directives": lambda n: "namespace n0 {}\n" + _each("namespace n@ { using namespace n$; S v; }\n", n),
    "overloads": lambda n: _each("struct T@ {}; void h(T@);\n", n),
}
CIRCULAR = {
    "alias": "using A = A; typedef B C; typedef C B;\n" + _body("A().n; B().n; C::x"),
    "namespace alias": "namespace a = b; namespace b = a; namespace c = c;\n" + _body("a::x; c::x"),
    "using-directive": "namespace a {} namespace b { using namespace a; } namespace a { using namespace b; }\n"
    + _body("a::x"),
    "using-declaration": "namespace a { using b::x; } namespace b { using a::x; }\n" + _body("a::x(1)"),
    "base": "struct A : A {}; struct B; struct C : B { virtual void v(); }; struct B : C { void v(); };\n"
    + _body("A().x; B().x"),
    "base in itself": "struct A : A::B { struct B : A {}; };\n" + _body("A().x"),
    "growing template": "template <class T> struct A : A<A<T>> {};\n" + _body("A<S>().x"),
    "counting template": "template <int N> struct A { using T = typename A<N + 1>::T; };\n" + _body("A<0>::T().x"),
    "default argument": "template <class T = A<>> struct A { T t; };\n" + _body("A<>().t.t.x"),
    "default of a variable": "template <int N = v<>> constexpr int v = N; template <int> struct A {};\n"
    + _body("A<v<>>().x"),
    "default of a function": "template <class T> T make();\n"
    + "template <class T, class = decltype(s << make<T>())> S &operator<<(S &, T *);\n"
    + "template <class T, class = decltype(s << make<T>())> S &operator<<(S &, T &);\n"
    + "template <class T, class = decltype(h(make<T *>()))> S h(T);\n"
    + _body("(s << missing).n; h(s).n"),
    "constant": "constexpr int a = b, b = a; template <int> struct A {};\n" + _body("A<a>().x"),
    "arrow": "struct A { A operator->(); };\n" + _body("A()->x"),
    "conversion": "struct B; struct A { A(B); }; struct B { B(A); }; void h(A); void h(B);\n" + _body("h(s)"),
    "auto": "auto a = a.x; auto h() { return h(); } auto k() -> decltype(k());\n" + _body("a.x; h().x; k().x"),
    "macro": "#define A A B\n#define B A\n#define C(x) C(x) C(C(x))\nint A; C(1);",
    "macro bomb": "#define D(x) x x x x\nint v = " + "D(" * 20 + "1" + ")" * 20 + ";",
}


def labels_after(damage: str) -> list[str]:
    """Those of a sound function that follows it, which the analyser must find too."""
    text = _BEFORE + damage + _AFTER
    assert analyse(text.encode()).functions[-1].qualified_name == "after"
    return Tree({"a.cpp": text}).labels("a.cpp")[text.count("\n") - 1]


def work_at_sizes(sizes: list[int]) -> dict[str, list[int]]:
    """Counts the calls that analysing and resolving make, which only interpreted code shows."""
    shapes = NESTED | LONG
    files = {f"{name}{n}.cpp": _BEFORE + shapes[name](n) + _AFTER for name in shapes for n in sizes}
    tree = Tree(files | {"empty.cpp": ""})
    # The first file pays for reading the standard library.
    tree.resolve("empty.cpp")

    def work(path: str) -> int:
        with cProfile.Profile() as profile:
            analyse(files[path].encode())
            tree.resolve(path)
        return sum(entry.callcount for entry in profile.getstats())

    return {name: [work(f"{name}{n}.cpp") for n in sizes] for name in shapes}


if __name__ == "__main__":
    print(json.dumps(work_at_sizes([int(size) for size in sys.argv[1:]])))
