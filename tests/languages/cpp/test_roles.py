"""Roles. In each source, `@role` follows every reference that is not a plain use."""

import pytest

from tests.languages.cpp.views import analyse, with_roles, without_roles


def assert_roles(marked):
    source = without_roles(marked)
    assert with_roles(source.encode(), analyse(source)) == marked


@pytest.mark.parametrize(
    "marked",
    [
        "int f@def(int a@def, Box *b@def = none) {} int g@decl(int a@decl, Box);",
        "Box Toy::get@def() const {} Toy::~Toy@def() {}",
        "int a@def, *b@def = &a, c@def[N]; extern int d@decl; extern int e@def = 1;",
        "static Box b@def(1, x); Box make@decl(Kind k@decl);",
        "class A@decl; struct B@def : A { int n@def : 3; static int s@decl; static const int k@def = 1; };",
        "struct S@def { S@decl(); S@def(S &) = default; void p@decl() = 0; friend class F; };",
        "struct S@def { int n@def GUARDED_BY@call(m); } s@def;",
        "enum class E@def : int { A@def, B@def = A + 1 }; enum class F@decl : int;",
        "typedef Box<int> T@def, *P@def; typedef void (*Fn@def)(int n@decl); using U@def = T;",
        "typedef Pick < Big<T>::value, Pick < Odd<T>::value, A, B >::type >::type U@def;",
        "namespace a@def::b@def {} namespace c@def = a::b; using namespace a; using a::x;",
        "template <class T@def, int N@def = 1, class... Ts@def> concept C@def = Small<T>;",
        "void each@def(void (*visit@def)(Node *n@decl), Fn<bool(int x@decl)> keep@def) {}",
        "#define TWICE@def(x@def) add@call(x, x)\n#ifdef TWICE\n#undef TWICE\n#endif",
        "struct S@def { operator@def Box() const {} operator@decl a::List<T>(); };",
        "function_ref<a::Box(int)> f@def; std::function<List<T>()> g@def; Fixed<size@call()> h@def;",
        "#if defined(A) && HAS@call(b)\n#endif",
        "struct S@def : B { S@def(int n@def) : B@call(n), m@write(n), k@write{get@call()} {} };",
        "TEST_F@call(Suite, Name@def) {}",
        'STATISTIC@call(NumFolded@def, "folds");',
        "REGISTER@call(Toy)\n\nvoid f@def() {}",
        "bool operator@def==(A a@def, A b@def) { return a.operator@call<(b); }",
        "int add@def(a@def, b@def) int a@def; char *b@def; {}",
        "struct S@def { static auto get@decl() -> Box; auto put@def() -> Box {} };",
        "struct S@def { void f@decl() NOTHROW; int g@decl() const LOCKS@call(m); };",
    ],
)
def test_declarations(marked):
    assert_roles(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "go@call(a); x.put@call(b).end@call(); p->run@call(); a::b@call(&c);",
        "auto *p@def = cast@call<Box<int>>(q); return make@call<int>();",
        "if (a < b && c > (d)) go@call();",
        "x@write = 1; y@write += x; z@write <<= 2; p->n@write = x == y; w@write >>= 1;",
        "i@write++; --j@write; ++p->n@write; row@write[i][j] = 0; *p = 0; *q@write++ = 0;",
        "P p@def = {.x@write = 1, .y@write = z};",
        "Box b@def(a, 1); Box c@def{a}; a::Box<int> d@def; const Box &e@def = b;",
        "x@write = a * b; go@call(a & b); return a * b;",
        "for (int i@def = 0, e@def = n; i < e; ++i@write) {} for (auto &x@def : xs) {}",
        "if (Box *b@def = find@call()) {} else if (a & b) {} while (a * b) {}",
        "auto [k@def, v@def] = pair; for (const auto &[a@def, b@def] : map) {}",
        "try {} catch (const Error &e@def) {}",
        "auto g@def = [&a](int x@def) { return x + a; };",
        "auto g@def = [n@def = size@call(), &r@def = a] { n@write = 1; };",
        "switch (k) { case Toy@case::ADD@case: case OP@case(Sub@case): go@call(); default: break; }",
        "x@write = a ? b : c; again@def: goto again;",
        "p@write = new Box@call(1); n@write = sizeof(Box); m@write = static_cast<Box>(n);",
        "(*hook@call)(a); void (*fn@def)(int) = go; extern int outer@decl;",
        "else_if@call(a); do x@write = 1; while (a); if (a) y@write = 2; else z@write = 3;",
        "LOG@call(a)\n x@write = 1;",
        "return table.defined@call(name);",
        "if (a) *p = 0; else *q = 1;",
    ],
)
def test_statements(marked):
    assert_roles(f"void f@def() {{ {marked} }}")
