"""What the linker and the features read of a file: its declarations, its includes and the digest of its interface."""

import re

import pytest

from tests.languages.cpp.views import analyse


def declarations(source):
    """Each one's name, text and comment."""
    return [
        (
            re.match(r"\w+", source[each.name_start :])[0],
            source[each.start : each.end],
            source[each.comment_start : each.comment_end],
        )
        for each in analyse(source).declarations
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("int f(int n = 1);", {"f": "int f(int n = 1)"}),
        ("static int f(int n) { int local; }", {"f": "static int f(int n)"}),
        ("template <class T>\nT f(T) noexcept {}", {"f": "template <class T>\nT f(T) noexcept"}),
        ("S::S(int n) : m(n) {}", {"S": "S::S(int n)"}),
        ("struct S : B { int n; void f() const; };", {"S": "struct S : B", "n": "int n", "f": "void f() const"}),
        ("enum E : int { A = 1, B };", {"E": "enum E : int", "A": "A = 1", "B": "B"}),
        ("using T = Box<int>; typedef long U;", {"T": "using T = Box<int>", "U": "typedef long U"}),
        ("extern const int limits[4];", {"limits": "extern const int limits[4]"}),
        ("int table[] = {\n1,\n2};", {"table": "int table[] = {\n1,\n2}"}),
    ],
)
def test_a_declaration_is_its_text_without_a_body(source, expected):
    assert {name: text for name, text, _ in declarations(source)} == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("/// One.\n/// Two.\nint a;\nint b;", ["/// One.\n/// Two.", ""]),
        ("/** One. */\ntemplate <class T> void f();", ["/** One. */"]),
        ("// A heading.\n\nint a;", [""]),
        ("int a; ///< Of a.\nint b;", ["///< Of a.", ""]),
        ("enum E {\n  // Of A.\n  A,\n  B, // Of B.\n  C\n};", ["", "// Of A.", "// Of B.", ""]),
    ],
)
def test_the_comment_that_documents_a_declaration(source, expected):
    assert [comment for _, _, comment in declarations(source)] == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('#include "b/b.h"\n#  include <a>\n#include"c.h" // why', ['"b/b.h"', "<a>", '"c.h"']),
        ("#if A\n#include <a.h>\n#elif 0\n#include <b.h>\n#endif", ["<a.h>", "<b.h>"]),
        ('void f() {\n#include "cases.def"\n}', ['"cases.def"']),
        ("#import <Kit/Kit.h>\r\n#include_next <a.h>\r\n", ["<Kit/Kit.h>", "<a.h>"]),
        ('// #include "a.h"\n/*\n#include "b.h"\n*/\nauto s = R"(\n#include "c.h"\n)";', []),
        ("#include NAME\n#if __has_include(<a.h>)\n#endif", []),
    ],
)
def test_includes(source, expected):
    assert analyse(source).includes == expected


HEADER = """#include "base.h"
#define LIMIT 4
// A stack.
class Stack : public Base {
  int top(int depth = 0) const { return items[depth]; }
  auto first() { return Item(); }
  enum Mode { Fixed };
  int count;
};
inline void each() {
#include "cases.def"
}
"""


def keeps_interface(old, new):
    assert HEADER.count(old) == 1
    return analyse(HEADER.replace(old, new)).interface == analyse(HEADER).interface


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("// A stack.", "// A stack,\n// of items."),
        ("int count;", "int count; // How many."),
        ("int count;", "int   count;"),
        ("return items[depth];", "if (depth) { check(); } return 0;"),
    ],
)
def test_comments_spacing_and_bodies_are_not_in_the_interface(old, new):
    assert keeps_interface(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("int top", "long top"),
        ("int depth", "char depth"),
        ("depth = 0", "depth"),
        (") const", ")"),
        ("public Base", "public Other"),
        ("int count;", "int count, spare;"),
        ("Fixed", "Growing"),
        ("LIMIT 4", "LIMIT 5"),
        ("base.h", "other.h"),
        # These bodies give a function its type, and include a file.
        ("Item()", "Other()"),
        ("cases.def", "others.def"),
    ],
)
def test_what_an_includer_can_see_is_in_the_interface(old, new):
    assert not keeps_interface(old, new)
