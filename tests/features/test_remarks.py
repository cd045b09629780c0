"""What an answer that has hits says of the terms that did less than was meant."""

import pytest

from refscope.errors import LimitError
from refscope.features.search import search
from refscope.matching.run import Run

CODE = "struct Box { int size(); };\nint Box::size() { return Box().size(); }\n"


@pytest.fixture(scope="module")
def reader(index):
    return index(tree={"lib/Toy/a.cpp": CODE, "lib/Other/b.cpp": "int size;\n"})


@pytest.mark.parametrize(
    ("query", "idle"),
    [
        ("size path:Toy|Ohter", "path:Ohter matches no file"),
        ("size -path:Toy/*.cpp", "path:Toy/*.cpp matches no file; with a wildcard, it must match the whole path"),
        ("size path:Toy|b.* -path:*/Other/*", None),
    ],
)
def test_a_path_that_matches_no_file_is_named(reader, query, idle):
    page = search(reader, query)
    assert page.hits and [each.startswith(idle) for each in page.warnings] == [True] * bool(idle)


def test_a_count_that_a_limit_cuts_short_is_a_lower_bound(reader, monkeypatch):
    def refuse(*_):
        raise LimitError("too much", "ask for less")

    monkeypatch.setattr(Run, "observe_the_rest", refuse)
    (warning,) = search(reader, "Box::size").warnings
    assert "`symbol:Box::size` finds at least" in warning
