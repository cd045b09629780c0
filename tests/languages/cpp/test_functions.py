"""Functions' names and extents. In each source, « and » stand around every function."""

import pytest

from tests.languages.cpp.views import analyse, bracketed, unbracketed

SIGNATURES = [
    ("«int f() { return 0; }» int g(); int x = h();", "f"),
    ("namespace a::b { «void C::f() const & noexcept {}» }", "a::b::C::f"),
    ("namespace a { «void a::C::f() {}» «void ::a::g() {}» }", "a::C::f a::g"),
    ("inline namespace v1 { namespace { «void f() {}» } }", "v1::f"),
    ("struct S { «S() {}» «virtual ~S() {}» S(S &) = delete; virtual void p() = 0; };", "S::S S::~S"),
    ("class API S final : public A<1>, B { public: «int f() override {}» };", "S::f"),
    ("struct alignas(8) S { int bits : 3; «[[nodiscard]] int f() {}» };", "S::f"),
    ("«struct P make() { return p; }» struct P p{1, 2}; enum class E : int { A };", "make"),
    ("«auto f(int x) -> decltype(g(x)) { return g(x); }»", "f"),
    ("«auto S::f() const -> Box<int (*)(int)> {}»", "S::f"),
    ("«void f() noexcept(noexcept(g())) {}» «void h() throw() {}»", "f h"),
    ("«void f(Box b = {}, P p = P{1, 2}) {}»", "f"),
    ("«void f(Fn g = [] { return 1; }) {}»", "f"),
    ("«S::S() : a{1}, b({2}), Base<T>{3} { go(); }»", "S::S"),
    ("«S::S() : a([] { return 1; }), Ts{}... {}»", "S::S"),
    ('«S::S() :\n#include "a.inc"\n{}» «void g() {}»', "S::S g"),
    ("«S::S() try : a(1) {} catch (E &) {} catch (...) {}»", "S::S"),
    ("«int f() try { go(); } catch (...) {}»", "f"),
    ("«void f(void (*done)(int), int (&row)[3]) {}»", "f"),
    ("«void (*pick(int n))(int) { return 0; }» void (*hook)(int) = {0};", "pick"),
    ("«int (&row())[3] {}» «int (max)(int a) {}»", "row max"),
    ("«int add(a, b) int a; char *b; { return a; }»", "add"),
    ("«main(argc) { return 0; }»", "main"),
    ("«int old(p, fn)\nstruct node *p;\nint (*fn)();\n{}»", "old"),
    ('extern "C" { «void f() {}» } «extern "C" int g() {}»', "f g"),
    ("«__attribute__((cold)) void f() {}» «int g(void) __attribute__((pure)) {}»", "f g"),
    ("«__global__ void __launch_bounds__(64) k(int *p) { run<<<1, 2>>>(p); }»", "k"),
    ("int table[] = {1, 2}; P p{f(1)}; auto fn = [](int x) { return x; };", ""),
    ("export module m; export namespace n { «int f() {}» }", "n::f"),
    ("\ufeff«int f() {}»", "f"),
    ("\ufeff#include <a.h>\n«int f() {}»", "f"),
    ("«int f() {\r\n}»\r\n«int g() { return '}' + \"}\"[0]; /* } */ }»", "f g"),
    ('«int \\\nf() { return R"(})"; }»', "f"),
]

TEMPLATES = [
    ("«template <class T, int N = (1 > 2)> T f(T x) {}»", "f"),
    ("«template <class T = void, class = If<A<T> && B<T>>> void f() {}»", "f"),
    ("«template <class T> template <class U> void Box<T>::put(U) {}»", "Box::put"),
    ("«template <> void f<int>() {}» template void f<char>();", "f"),
    ("template <class T> struct Box<T *> : Base<(N > 1)> { «void f() {}» };", "Box::f"),
    ("«template <class T, class = Box < T > > Box < T > f() {}»", "f"),
    ("«template <int N> If<N < 4, int> f() {}» «void g() {}»", "f g"),
    ("«template <int N, If<(N >= 2) && N <= 8, int> = 0> int f() {}»", "f"),
    ("«template <int N, bool Small = N < 4> int f() {}» «void g() {}»", "f g"),
    ("template <int N> struct S : Flag<N < 4> { «void f() {}» };", "S::f"),
    ("template <int N> struct S : Pick<N ? 1 : 2, Tag{}> { «void f() {}» };", "S::f"),
    ("«template <class T> requires Small<T> && (N > 1) void f(T) {}»", "f"),
    ("«template <class T> void f(T) requires Small<T> {}»", "f"),
    ("«template <class T> void f(T x) requires requires { x.go(); } { x.go(); }»", "f"),
    ("«template <class T> requires requires(T x) { x.go(); } void f(T) {}»", "f"),
    ("«template <class T> requires(sizeof(T) > 1) S<T>::S(T) : a(1) {}»", "S::S"),
    ("template <class T> concept Go = requires(T x) { x.go(); }; «void f() {}»", "f"),
    ("struct S { «explicit(N > 1) S(int) {}» }; S(int) -> S<int>;", "S::S"),
]

NESTING = [
    ("«void f() { auto g = [&](int x) mutable -> int { return x; }; }»", "f"),
    ("«void f() { struct L { «int get() { return 1; }» } l; l.get(); }»", "f f::L::get"),
    ("«void f() { run([] { class L : B { «L() : B(1) {}» }; }); }»", "f f::L::L"),
    ("«void f() { EACH(x, xs) { go(x); } if (a) { } while (b) { } }»", "f"),
    ("struct A { struct B { «void f() {}» }; union { «int g() {}» } u; };", "A::B::f A::g"),
    ("typedef struct { «void f() {}» } T;", "f"),
]

MACROS = [
    ('REGISTER(A, "a", false)\n\n«static bool f() {}»', "f"),
    ("REGISTER(A)\nREGISTER(B)\n«Box f() {}»", "f"),
    ("REGISTER(A)\n«S::S() {}»", "S::S"),
    ("REGISTER(A)\n«S::~S() {}»", "S::~S"),
    ("register_thing(A)\n\n«void f() {}»", "f"),
    ("LIB_BEGIN_NAMESPACE\n«void f() {}»\nLIB_END_NAMESPACE", "f"),
    ("struct S { DECLARE(S)\n «S() {}» Q_OBJECT\n public: «void f() {}» };", "S::S S::f"),
    ("«INLINE API void f() NOTHROW {}»", "f"),
    ("«void f() LOCKS(m) {}» «void g() __acquires(m) {}»", "f g"),
    ("«API(int) open(int fd) {}»", "open"),
    ('«DEPRECATED("no") void f() {}»', "f"),
    ("«void JOIN(PREFIX, run)(int x) {}»", "run"),
    ("«int API VERSIONED(JOIN(NAME(attach), init))(int x) {}»", "attach"),
    ("namespace lib VISIBLE(default) { «void f() {}» }", "lib::f"),
    ("#define MAKE(n) void n() { go(); }\n«void f() {}»", "f"),
    ("#define OPEN {\n«void f() {}»\n#define CLOSE }\n«void g() {}»", "f g"),
    ("«TEST(Suite, One) {}» «TEST_F(Suite, Two) {}» «TEST_P(Suite, Three) {}»", "Suite::One Suite::Two Suite::Three"),
    ("namespace n { «TYPED_TEST(Suite,\n Name) {}» }", "n::Suite::Name"),
    ("«TEST(Suite, 64Bits) {}» «TEST(Suite, default) {}»", "Suite::64Bits Suite::default"),
    ("«INTERCEPTOR(void *, grab, int n) {}» «LLVM_LIBC_FUNCTION(int, put, (int c)) {}»", "grab put"),
    ('«AST_MATCHER_P(Decl, isToy, int, N) {}» «MATCHER_P(near, x, "") {}»', "isToy near"),
    ('«TEST_F(Suite, SKIP_IF_SLOW(Name)) {}» «TOY_TEST(Other, "input") {}»', "Suite::Name Other"),
    ("«DECLARE__REAL_AND_INTERNAL(int, spawn, void) {}»", "spawn"),
    ("FLAGS_ENUM(Mode){Read = 1, Write = 2};\n«void f() {}»", "f"),
    ("«bool S::defined(Name n) const {}» struct S { «bool defined() {}» };", "S::defined S::defined"),
    ("«Box<int> defined() {}» «Truth not(Set *s) {}» EXTENSION static_assert(N);", "defined not"),
    ("struct UUID { «UUID(UUID &&) noexcept(true) {}» «UUID() noexcept : a(1) {}» };", "UUID::UUID UUID::UUID"),
    ("struct S { S() NOTHROW DEFAULTED\n\n«template <class T> S(T) {}» };", "S::S"),
    ("«HANDLER(a, b) { go(); }»", "HANDLER"),
]

ARMS = [
    ("«void f() {\n#if A\n if (a) {\n#else\n if (b) {\n#endif\n }\n}»\n«void g() {}»", "f g"),
    ("«void f() {\n if (a) {\n#if A\n }\n#elif B\n }\n#else\n }\n#endif\n}»\n«void g() {}»", "f g"),
    ("«void f() {\n#if A\n if (a) {\n#endif\n go();\n#if A\n }\n#endif\n}»\n«void g() {}»", "f g"),
    ("«void f() {\n#if A\n go(a,\n#else\n go(b,\n#endif\n c);\n}»\n«void g() {}»", "f g"),
    ("«void f() {\n#if 0\n if (a) {\n#endif\n}»\n«void g() {}»", "f g"),
    ("#if A\n«void f(int) {\n#else\nvoid f(long) {\n#endif\n go();\n}»\n«void g() {}»", "f g"),
    ("«void f(int a,\n#if A\nint b) {\n#else\nlong b) {\n#endif\n go();\n}»\n«void g() {}»", "f g"),
    ("«void f() {\n if (a &&\n#if A\nb) {\n#else\nc) {\n#endif\n }\n}»\n«void g() {}»", "f g"),
    ("#if A\n«void f(int)\n#else\nvoid f(long)\n#endif\n{}»", "f"),
    ("#if A\n«void f() {}»\n#else\n«void g() {}»\n#endif", "f g"),
    ('#ifdef __cplusplus\nextern "C" {\n#endif\n«void f() {}»\n#ifdef __cplusplus\n}\n#endif', "f"),
    ("#if A\nstruct S : B {\n#else\nstruct S {\n#endif\n«void f() {}» };", "S::f"),
    ("struct S\n#if A\n: B\n#else\n: C\n#endif\n{ «void f() {}» };", "S::f"),
    ("«S::S()\n#if A\n: a(1)\n#else\n: a(2)\n#endif\n{}»", "S::S"),
    ("«void f() {\n  go(a;\n}»\n«void g() {}»", "f g"),
    ("}\n«void f() {}»\n)\n;«void g() {}»", "f g"),
]


@pytest.mark.parametrize(("marked", "expected"), SIGNATURES + TEMPLATES + NESTING + MACROS + ARMS)
def test_extents_and_qualified_names(marked, expected):
    source = unbracketed(marked)
    functions = analyse(source).functions
    assert bracketed(source, functions) == marked
    assert [function.qualified_name for function in functions] == expected.split()


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("struct S { operator bool() const {} };", "operator bool"),
        ("struct S { explicit operator const char *() {} };", "operator const char *"),
        ("S::operator a::Box<int, 2> &() {}", "operator a::Box<int,2> &"),
        ("struct S { T *operator->() const {} };", "operator->"),
        ("struct S { T operator->*(int) {} };", "operator->*"),
        ("void *operator new(size_t n) {}", "operator new"),
        ("void operator delete [] (void *p) {}", "operator delete[]"),
        ("bool operator == (A a, A b) {}", "operator=="),
        ("struct S { friend bool operator<(S a, S b) {} };", "operator<"),
        ("template <> bool operator< <int>(A a, A b) {}", "operator<"),
        ("auto S::operator<=>(S) const {}", "operator<=>"),
        ("S &S::operator>>=(int) {}", "operator>>="),
        ("S &S::operator=(S &&) {}", "operator="),
        ("int S::operator()(int x) {}", "operator()"),
        ("int S::operator[](int x) {}", "operator[]"),
        ("int S::operator,(int x) {}", "operator,"),
        ('Len operator"" _km(long double x) {}', 'operator""_km'),
        ("Box<T>::~Box() {}", "~Box"),
        ("TEST_F(Suite, Name) {}", "Name"),
    ],
)
def test_plain_names(source, name):
    assert [function.name for function in analyse(source).functions] == [name]


@pytest.mark.parametrize(
    ("source", "file_local"),
    [
        ("void f() {}", False),
        ("static void f() {}", True),
        ("static void f(); void f() {}", True),
        ("namespace { struct S { void f() {} }; }", True),
        ("struct S { static void f() {} };", False),
    ],
)
def test_only_its_own_file_can_call_a_static_or_anonymous_function(source, file_local):
    assert [function.file_local for function in analyse(source).functions] == [file_local]
