"""Advice after a query that found nothing."""

import pytest

from refscope.errors import NotFoundError, QueryError
from refscope.features.search import search
from refscope.features.suggest.explanation import explain, explain_empty


@pytest.mark.parametrize(
    ("asked", "kind", "better"),
    [
        ("ADDUSE", "case", "ADDUSE case:no"),
        ("addUes in:leg*", "spelling", "addUse in:leg*"),
        ("seldomly", "spelling", "zeldomly"),
        ("addUse in legalise*", "spelling", "addUse in:legalize*"),
        ("addUse in legalize", "part", "addUse in:legalize*"),
        ("llvm.toy.rcp", "part", "llvm.toy.rcp*"),
        ("rcp", "part", "*rcp*"),
        ("denormals", "text", '"denormals"'),
        ("B.addUse", "text", '"B.addUse"'),
        ("Other::G_FADD", "qualifier", "G_FADD"),
        ("call:G_FADD", "role", "G_FADD"),
        ("addUse lang:cpp path:test/", "filter", "addUse lang:cpp"),
        ("addForked source:main", "filter", "addForked"),
        ("addUse lang:mir role:case", "filter", "addUse"),
        ("addDef G_FDIV", "apart", "addDef with:G_FDIV"),
        ("addDef G_FMUL", "apart", "addDef has:G_FMUL"),
        ("addRem OR addForked", "apart", "addRem|addForked"),
        ("addUse path:Toy/*.cpp", "spelling", "addUse path:*Toy/*.cpp"),
        ("addUse path:Toy/L*r", "spelling", "addUse path:*Toy/L*r*"),
        (r"addUse path:\.cpp$", "spelling", "addUse path:*.cpp"),
        ("addUse path:^lib/.*Legal", "spelling", "addUse path:lib/*Legal*"),
        ("addUse path:Legailzer.cpp", "spelling", "addUse path:Legalizer.cpp"),
        ("addUse path:toy/", "spelling", "addUse path:Toy/"),
        ("-i adduse", "case", "adduse case:no"),
        ("all addUse in legalize* functons", "spelling", "addUse in:legalize*"),
        ("calers of addUse", "spelling", "call:addUse"),
    ],
)
def test_first_advice(reader, asked, kind, better):
    advice = explain_empty(reader, asked)
    assert (advice[0].kind, advice[0].query) == (kind, better)
    assert all(0 < each.lines <= search(reader, each.query).total.lines for each in advice)


def test_the_filter_at_fault_is_named(reader):
    assert [each.message for each in explain_empty(reader, "addUse lang:cpp -in:leg*")] == [
        "-in:leg* removes every hit."
    ]


@pytest.mark.parametrize("asked", ["addUse", "qqqqqq"])
def test_no_advice_if_there_are_hits_or_nothing_is_near(reader, asked):
    assert explain_empty(reader, asked) == []


@pytest.mark.parametrize(("asked", "error"), [("a(", QueryError), ("a source:none", (NotFoundError, QueryError))])
def test_a_bad_query_is_refused_as_by_search(reader, asked, error):
    with pytest.raises(error):
        explain_empty(reader, asked)


def test_a_misread_phrase_gets_no_advice_on_its_stray_word(reader):
    assert len(explain_empty(reader, "all addUse in legalize* functons")) == 1


def test_with_nothing_near_the_term_at_fault_is_named(reader):
    assert [each.split()[0] for each in explain(reader, "addUse qqqqqq").warnings] == ["qqqqqq"]


@pytest.mark.parametrize(("asked", "meant"), [("addUse -l", "addUse"), ("-rni addUse", "addUse case:no")])
def test_a_flag_is_remarked_on_even_with_hits(reader, asked, meant):
    page = search(reader, asked)
    assert page.hits and [(each.message, each.query) for each in page.advice] == [(page.warnings[0], meant)]
