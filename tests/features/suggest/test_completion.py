"""Completing the last term."""

import pytest

from refscope.features.suggest.answers import Suggestion, Suggestions
from refscope.features.suggest.completion import suggest
from refscope.query.parser import parse


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("add", ["addUse", "addDef", "addRem", "addForked"]),
        ("source:fork add", ["source:fork addForked"]),
        ("source:none add", []),
        ("adduse", ["addUse"]),
        ("*Use", ["addUse"]),
        ("zeld", ["zeldomly"]),
        ("x -has:a|addR", ["x -has:a|addRem"]),
        ("@llvm.t", ["llvm.toy.rcp.f32"]),
        ("Toy::", ["Toy::G_FADD", "Toy::G_FDIV"]),
        ("Toy::G_FD", ["Toy::G_FDIV"]),
        ("builds:G_", ["builds:G_FDIV"]),
        ("callers of addR", ["callers of addRem"]),
        ("all addUse in leg", ["all addUse in legalizeDiv", "all addUse in legalizeRem"]),
        ("addUse in leg* fu", ["addUse in leg* functions", "addUse in leg* full:"]),
        ("in:Legalizer::legalizeR", ["in:Legalizer::legalizeRem"]),
        ('in:"oper', ['in:"operator*"']),
        ("x path:To", ["x path:Toy/"]),
        ("x path:My", ['x path:"My Notes.txt"']),
        ("x file:Toy/div", ["x file:test/Toy/divide.ll"]),
        ("x source:", ["x source:main", "x source:fork"]),
        ("x role:de", ["x role:def", "x role:decl"]),
        ("x lang:t", ["x lang:tablegen", "x lang:text"]),
        ("x case:n", ["x case:no"]),
        ("x -pa", ["x -path:"]),
        ("int", ["int"]),
    ],
)
def test_completions(reader, typed, completed):
    found = suggest(reader, typed)
    assert [each.query for each in found.suggestions] == completed
    assert all(typed[: found.start] + each.text + typed[found.end :] == each.query for each in found.suggestions)


def test_a_completion_says_what_it_replaces(reader):
    assert suggest(reader, "é😀 def:addU") == Suggestions(
        7, 11, [Suggestion("addUse", "symbol", "addUse", "é😀 def:addUse", 5)]
    )


def test_a_keyword_is_completed_as_a_symbol(reader):
    [query] = [each.query for each in suggest(reader, "x i").suggestions if each.value == "in"]
    assert [term.field for term in parse(f"{query} y").terms] == ["ref"] * 3


def test_after_a_space_the_common_terms_are_offered_first(reader):
    assert [each.value for each in suggest(reader, "addUse ", 4).suggestions] == ["in:", "path:", "def:", "call:"]
    assert {each.kind for each in suggest(reader, "addUse ").suggestions} == {"term"}


def test_the_limit_holds_and_terms_come_first(reader):
    assert [each.kind for each in suggest(reader, "w", 8).suggestions] == ["term"] + ["symbol"] * 7


@pytest.mark.parametrize("typed", ['"add', "/add", "nonsense:add", "full:add", "add\udcff", "a\0", "add" * 5000, "(("])
def test_what_cannot_be_completed_is_no_error(reader, typed):
    assert suggest(reader, typed).suggestions == []
