"""Advice after a query that found nothing."""

import pytest

from refscope.errors import NotFoundError, QueryError
from refscope.features.search import search
from refscope.features.suggest import explain_empty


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
