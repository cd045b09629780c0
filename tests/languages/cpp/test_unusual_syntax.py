"""Syntax that indexers are known to misread: attributes, macros in declarations, CUDA and Objective-C++.

In each source, `@role` follows every reference that is not a plain use, and « and » stand around every function.
"""

import pytest

from refscope.languages.analysing import analyse as analyse_by_path
from tests.languages.cpp.views import analyse, bracketed, unbracketed, with_roles, without_roles

ROLES = [
    # A deduction guide is a declaration, and no call.
    "Bag@decl(long) -> Bag<long>; explicit Bag@decl(char *) -> Bag<Text>;",
    "template <class It@def> Bag@decl(It, It) NOTHROW -> Bag<It>;",
    "void f@def() { auto bag@def = Bag@call(2); }",
    # Attributes, and macros that stand for them.
    "using Count@def OBSOLETE@call() = long;",
    "using Count@def [[deprecated]] = long;",
    "struct Q@def { int size@def HELD_BY@call(mutex){initial@call()}; };",
    "static struct mode fast@def = {0}, __attribute__((unused)) slow@def = {1}, idle@def = {2};",
    # Macros in place of a type, a body or a whole declaration.
    "struct row@def { const Vector@call(Cell) *cells@def; };",
    "long sum@def(Vector@call(Cell) cells@def) { return cells; }",
    "queue_declare@call(jobs)\n\ntypedef struct job_s job@def;",
    # Parentheses around a name.
    "int (peek@decl)(int fd@decl);\ntypedef long tick@def;\nint (peek@def)(int fd@def) {}",
    "void f@def() { (q->size@write)--; --(q->size@write); (n@write) = 1; }",
    "void f@def() { (*table->open@call)(1); (*open@call)(2); table->open@call(3); }",
    # Kernel launches.
    "void f@def() { fill@call<<<1, 64>>>(p); fill@call<float><<<dim3@call(4, 4), sizes[0], 0, stream>>>(p); }",
    # One body for a signature in each arm.
    "#if WIDE\nint step@def(long n@def) {\n#else\nint step@def(int n@def) {\n#endif\n}",
]

FUNCTIONS = [
    ('«[[nodiscard("leak")]] int f([[maybe_unused]] int n) { if (n) [[unlikely]] { go(); } }»', "f"),
    ("«int f [[gnu::hot]] (int n) {}»", "f"),
    ("namespace [[deprecated]] legacy { «int f() noexcept(false) [[]] {}» }", "legacy::f"),
    ('«int __scanf(2, 3) f(char *s, ...) {}» «void __segment(".init") g(void) {}»', "f g"),
    ("«int FORMAT(1, 2) f(char *s, ...) {}»", "f"),
    ("namespace n { class Key { «friend bool valid(Key) { return true; }» }; }", "n::valid"),
    ("struct Q { int size HELD_BY(mutex){0}; «void f() {}» };", "Q::f"),
    ("#define NO_OP { return 1; }\nint a(void) NO_OP\nint b(void) NO_OP\nstatic int n;\n«int f(void) {}»", "f"),
    ("Bag(long) -> Bag<long>;\n«void f() {}»", "f"),
    ("«template <class T> __global__ void __launch_bounds__(32, 2) fill(T *p) {}»", "fill"),
    ("#ifndef OLD\n«int f(void)\n#else\nint f_old(void)\n#endif\n{}»", "f"),
    ("#import <Kit/Kit.h>\n@interface Pane : View\n- (void)draw:(int)n;\n@end\n«int f() { [pane draw:1]; }»", "f"),
    ("@implementation Pane\n- (void)draw:(int)n { go(n); }\n@end\n«int f() {}»", "f"),
]


@pytest.mark.parametrize("marked", ROLES)
def test_roles(marked):
    source = without_roles(marked)
    assert with_roles(source.encode(), analyse(source)) == marked


@pytest.mark.parametrize(("marked", "expected"), FUNCTIONS)
def test_functions(marked, expected):
    source = unbracketed(marked)
    functions = analyse(source).functions
    assert bracketed(source, functions) == marked
    assert [function.qualified_name for function in functions] == expected.split()


@pytest.mark.parametrize(
    "extension", ["C", "CPP", "H", "c++", "hh", "inl", "tcc", "ii", "cu", "cl", "hip", "ino", "mm"]
)
def test_rarer_extensions_are_read_as_cpp(extension):
    language, analysis = analyse_by_path(f"a.{extension}", b"int f() { return g(); }\n")[:2]
    assert (language, [function.name for function in analysis.functions]) == ("cpp", ["f"])
