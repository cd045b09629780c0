"""Which words are references, and the qualifiers that they are written with."""

import pytest

from refscope.languages.cpp import analyser as cpp
from tests.languages.cpp.views import analyse, check_contract, names, with_roles, without_roles


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a /* b */ c // d\ne", "a c e"),
        ("a /*/ b **/ c", "a c"),
        ("a /* never closed\nb", "a"),
        ('a "b \\" c" d "\\\\" e', "a d e"),
        ('a "// b" c /* " */ d', "a c d"),
        ('a "never closed\nb', "a b"),
        ("a '\"' b '\\'' c '\\\\' d '{' e", "a b c d e"),
        ("a L'x' u8'a' U\"s\" u8\"s\" b", "a b"),
        ("case'a': b", "case b"),
        ('a R"(b " \n c)" d', "a d"),
        ('a R"tag(b )" c)tag" d u8R"(e)" LR"(f)" g', "a d g"),
        ('FOOBAR"(" b ")"', "FOOBAR b"),
        ("a 1'000'000 b 0xFF'AB c 'd' e", "a b c e"),
        ("1.f 1e10 0x1.ap3 1.0e+5f 10ull 12_km a", "a"),
        ("a // b \\\n c\nd", "a d"),
        ("a // b \\\r\n c\r\nd", "a d"),
        ('a "b \\\n c" d', "a d"),
        ("#define A(x) \\\n  b(x)\nc", "define A x b x c"),
        ('#include <sys/types.h>\n#include "b.h"\n#include NAME\n', "include include include NAME"),
        ("#if __has_include(<a/b.h>)\n#endif", "if __has_include endif"),
        ("#if 0\na\n#else\nb\n#endif", "if a else b endif"),
        ("#if 0\nit's off\n#endif\nb", "if it s off endif b"),
        ("#error can't build\nb", "error can t build b"),
        ("\ufeffint a;", "int a"),
        ("größe a$b x\u00a0y", "größe a$b x y"),
        ("", ""),
    ],
)
def test_references(source, expected):
    assert names(analyse(source).references) == expected.split()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("x = Toy::ADD;", "Toy::ADD"),
        ("a::b::c();", "a::b a::b::c"),
        ("x = Toy :: /* note */\n ADD;", "Toy::ADD"),
        ("::quit(1); return ::quit(2);", "::quit ::quit"),
        ("x = Box<a::T, 3>::size;", "a::T Box::size"),
        ("Box::~Box() {}", "Box::Box"),
        ("x = T::template get<int>();", "T::get"),
        ("x = decltype(y)::size;", ""),
        ("if (a) ::quit(1);", "::quit"),
        ("x = a ? b : c;", ""),
        ("#define OP Toy::ADD\n", "Toy::ADD"),
    ],
)
def test_qualifiers(source, expected):
    assert names(analyse(source).qualified) == expected.split()


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["  .link@call(a)", "  case Toy@case::ADD@case:"], "link a case Toy ADD"),
        (["a /* opens", "b@write = 1;"], "a b"),
        (["the end of a comment */ run@call(x);"], "run x"),
        (['... of a string", size@call());'], "size"),
        (["void Toy::run@def(int n@def) {", "} else {"], "void Toy run int n else"),
        (["Toy::Toy@def(int n@def)"], "Toy Toy int n"),
    ],
)
def test_a_listings_rows_are_read_each_alone(rows, expected):
    plain = [without_roles(row).encode() for row in rows]
    text, analysis = b"\n".join(plain), cpp.analyse_rows(plain)
    check_contract(text, analysis)
    assert names(analysis.references) == expected.split()
    assert with_roles(text, analysis) == "\n".join(rows)
    assert analysis.functions == []
