"""The queries that a refusal offers in place of a bad one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscope.errors import QueryError
from refscope.query.parser import parse


def offered(text):
    with pytest.raises(QueryError) as refusal:
        parse(text)
    return [mend.query for mend in refusal.value.advice]


@pytest.mark.parametrize(
    ("typed", "mended"),
    [
        ("addUse pth:AMDGPU", ["addUse path:AMDGPU", 'addUse "pth:AMDGPU"']),
        ("größe -pth:a|b c", ["größe -path:a|b c", 'größe "-pth:a|b" c']),
        ("CHECK-NEXT: a", ['"CHECK-NEXT:" a']),
        ("a role:def|cal", ["a role:def|call"]),
        ("role:cal", ["* role:call"]),
        ("a lang:python", []),
        ("a in:   legalize*", ["a in:legalize*"]),
        ("a in:", []),
        ("MI->getOperand", ['"MI->getOperand"']),
        ("a -call:MI->get path:b", ['a -"MI->get" path:b']),
        ("a|x+y", ['"a"|"x+y"']),
        ("llc -mcpu=gfx900", ['llc "-mcpu=gfx900"']),
        ("all ISD:: in f", ["all ISD::* in f", 'all "ISD::" in f']),
        ("def:~Pass", ["in:~Pass", '"~Pass"']),
        ("a in:Pass::", ["a in:Pass::*"]),
        ("'it's text' a", ['"it\'s text" a']),
        ("\u201csome text\u201d", ['"some text"']),
        ('a "b c ', ['a "b c" ']),
        ('a|"b"', ['"a"|"b"', "a|b"]),
        ("x a | b", ["x a|b", 'x a "|" b']),
        ("a - b", ["a -b", 'a "-" b']),
        ("/usr a", ["/usr/ a", '"/usr" a']),
        ("/a b/i c", ["/(?i)a b/ c"]),
        ("/usr/lib", ['"/usr/lib"']),
        ("regex:a.b c", ["regex:/a.b/ c"]),
        ("//", ['"//"']),
        ("text:a\\", ["text:a\\\\"]),
        ("a case:G_FADD", ["a case:no", "a under:G_FADD"]),
        ("a case: no", ["a case:no"]),
        ("a -case:yes", ["a case:no"]),
        ("path:a lang:cpp", ["* path:a lang:cpp"]),
        ("-global-isel", ["global-isel"]),
        ('"text" role:case', ['* "text" role:case']),
        ("a pth: x role:cal", ["a path:x role:call", 'a "pth:" x role:call']),
        ("a pth:x /(/", []),
    ],
)
def test_what_is_offered(typed, mended):
    assert offered(typed) == mended


PIECES = ["a", "in", "in:", "pth:", "role:", "case:", "regex:", "cal", "::", "->", "~", *" |-*/'\"\\i"]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_whatever_is_offered_parses(text):
    try:
        parse(text)
    except QueryError as error:
        assert all(parse(mend.query).terms and mend.message for mend in error.advice)
