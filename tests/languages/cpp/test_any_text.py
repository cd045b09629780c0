"""Whatever the text, the analyser returns an analysis that the index can store."""

import random

import pytest

from refscope.languages.cpp import analyser as cpp
from tests.languages.cpp.views import analyse, check_contract

# Enough of the language that random sequences reach every pass.
TOKENS = """a b Foo MACRO_X TEST x int void auto const static extern typedef using namespace class struct enum
    template typename operator public if else for switch case default break return do try catch requires defined
    decltype noexcept throw new friend final __attribute__ BuildMI getNode get A::B cl::opt INITIALIZE_PASS X_ENUM
    ( ) ( ) { } { } [ ] < > ; ; , : :: ? . -> = == * & && ~ ++ += >>= ... 1 1.f 1'0 ' " "s" 'c' # \\ é"""
VOCABULARY = [
    *TOKENS.split(),
    *["f(", "x)", "() {", "X_PASS(", "STATISTIC(", "[[", "]]", "/*", "*/", "//", 'R"(', ')"', "\n", "\n\n", "\r\n"],
    *["\n#if A\n", "\n#if 0\n", "\n#else\n", "\n#endif\n", "\n#define M(a) ", "\n#define MACRO_X ", "\n#include <"],
]
SAMPLE = b"""#define OP(x) case Toy::x:
namespace toy { template <class T> struct Box : Base<T> { Box() : n{1} {} operator bool() const { return n; } }; }
cl::opt<bool> Fold("fold", cl::init(true));
TEST(Suite, Name) { int Op = w ? Toy::A : Toy::B;
#if A
  switch (k) { OP(A) if (a) { BuildMI(B, D, get(Op)).add([&](int x) { return x; }); } break; default: go('}'); }
#else
  for (auto &[a, b] : m) ++a;
#endif
}
"""


@pytest.mark.parametrize("seed", range(4))
def test_random_tokens(seed):
    chance = random.Random(seed)
    for _ in range(400):
        text = chance.choice(["", " ", " "]).join(chance.choices(VOCABULARY, k=chance.randrange(40))).encode()
        check_contract(text, cpp.analyse(text))
        check_contract(text, cpp.analyse_rows(text.split(b"\n")))


@pytest.mark.parametrize("seed", range(2))
def test_damaged_code(seed):
    chance = random.Random(seed)
    for _ in range(400):
        text = SAMPLE
        for _ in range(chance.randint(1, 4)):
            cut = chance.randrange(len(text))
            text = text[:cut] + chance.choice(VOCABULARY).encode() + text[cut + chance.randrange(20) :]
        check_contract(text, cpp.analyse(text))


def test_a_file_cut_short_anywhere():
    for end in range(len(SAMPLE)):
        check_contract(SAMPLE[:end], cpp.analyse(SAMPLE[:end]))


@pytest.mark.parametrize(("opener", "closer"), [("(", ")"), ("{", "}"), ("a<", ">"), ("struct S {", "};")])
def test_nesting_deeper_than_pythons_stack(opener, closer):
    source = f"void f() {{ {opener * 3000}{closer * 3000}; }} void g() {{}}"
    assert [function.name for function in analyse(source).functions] == ["f", "g"]
