"""Before 3.11.5, as in Debian 12, `(?:ab?c)*+` keeps what its last, failed try has read, and says nothing.

An atomic group gives that back, and means the same. So only such a group may be repeated possessively.
"""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
_PIECE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|(?P<open>\((?:\?>)?)|\)(?P<possessive>(?:[*+?]|\{.*?\})\+)?", re.S)


def repeats_a_plain_group(expression):
    opened = []
    for piece in _PIECE.finditer(expression):
        if piece["open"]:
            opened.append(piece["open"])
        elif piece[0].startswith(")") and (opened.pop() if opened else "") != "(?>" and piece["possessive"]:
            return True
    return False


def strings_in(node):
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "_" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
        yield node.value if isinstance(node.value, str) else node.value.decode("latin-1")
    else:
        for child in ast.iter_child_nodes(node):
            yield from strings_in(child)


@pytest.mark.parametrize("expression", ["(?:ab)*+", "(?>(a)?+)*+", "([(]b){0,8}+"])
def test_the_check_sees_one(expression):
    assert repeats_a_plain_group(expression)


def test_no_expression_of_ours_has_one():
    files = [file for folder in ("services", "api", "worker", "cli") for file in (ROOT / folder).rglob("*.py")]
    strings = [(file.name, each) for file in files for each in strings_in(ast.parse(file.read_bytes()))]
    assert len(strings) > 1000
    assert [(name, each) for name, each in strings if repeats_a_plain_group(each)] == []
