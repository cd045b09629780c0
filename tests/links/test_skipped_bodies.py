"""The resolver reads a function's body only when it comes to it."""

from refscope.index.analysis import CALL
from tests.links.resolving import Tree


def test_a_body_that_gives_its_function_a_type_is_at_hand_before_the_walk_reaches_it():
    text = "struct B { int n; };\nstruct A { int f() { return g().n + g().n; }\nauto g() { return B(); } };\n"
    assert Tree({"a.cpp": text}).labels("a.cpp")[1].count("field B::n") == 2


def test_names_in_a_body_that_is_never_walked_have_their_roles():
    text = "void g(struct { void f() { go.on<int>(); } } x);"
    found = Tree({"a.cpp": text}).resolve("a.cpp")
    assert found.roles[found.starts.index(text.index("on<"))] == CALL
