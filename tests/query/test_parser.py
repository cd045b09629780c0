"""How queries are understood, and how bad ones are refused."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscope.errors import QueryError
from refscope.index.globs import Glob, Wild, join_globs
from refscope.model import LANGUAGES, ROLES
from refscope.query.english import OPENINGS
from refscope.query.parser import parse
from refscope.query.printer import unparse
from refscope.query.quoting import quote, quote_text
from refscope.query.syntax import Query, Term
from refscope.query.terms import TERMS, TERMS_BY_NAME
from refscope.query.terms.files import LANGUAGE_DESCRIPTIONS
from refscope.query.terms.roles import ROLE_DESCRIPTIONS
from refscope.settings import Settings

MANUAL = Path(__file__).parents[2] / "docs" / "queries.md"


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        ("all addUse in legalize* functions", "addUse in:legalize*"),
        ("All addUse in legalize* functions path:AMDGPU", "addUse in:legalize* path:AMDGPU"),
        ("source:a all addUse in legalize*", "source:a addUse in:legalize*"),
        ("addUse in select function", "addUse in:select"),
        ("addUse in functions", "addUse in:functions"),
        ("calls to BuildMI in select*", "call:BuildMI in:select*"),
        ("all calls to BuildMI()", "call:BuildMI"),
        ("definition of G_FADD lang:td", "def:G_FADD lang:tablegen"),
        ("callers of emitIndirectSrc", "call:emitIndirectSrc"),
        ("uses of A::b", "A::b"),
        ('"some text" in f', '"some text" in:f'),
        ('x in "operator*"', 'x in:"operator*"'),
        ("all in f", "ref:all in:f"),
        ("a ref:in b", "a ref:in b"),
        ("in", "ref:in"),
        ("callers of", "ref:callers of"),
        ("refs:a defs:b file:c language:c++", "a def:b path:c lang:cpp"),
        ("+refs:a -refs:b", "a -b"),
        ("path::append", "path::append"),
        ("::exit call:::abort", '::exit call:"::abort"'),
        ("  a\t b\N{NO-BREAK SPACE}c\n", "a b c"),
        ("a|b|a** -call:c", "a|b|a* -call:c"),
        ('ref:"a" "b"|"c d"', 'a "b"|"c d"'),
        (r"full:a\ b text:x*y", 'full:"a b" text:x*y'),
        (r'"\n" "\"" "\\"', r'"\n" "\"" "\\"'),
        (r"/a b\/[/]/ -regex:/c/", r"/a b\/[\/]/ -/c/"),
        ("case:no a case:no", "a case:no"),
        ("a case:yes", "a"),
        ("a role:c* lang:m?r", "a role:call|case|check lang:mir"),
        ("@llvm.amdgcn.rcp.* %x $exec !dbg .text", "llvm.amdgcn.rcp.* x exec dbg text"),
        ("--verify-machineinstrs def:-O2 -$exec", "verify-machineinstrs def:O2 -exec"),
        ('in:"operator =="', "in:operator=="),
        ('in:"A::operator  new []"', 'in:"A::operator new[]"'),
        ('in:operator()|"operator ()()"|select()|@f|leg*()', "in:operator()|select|f|leg*"),
        ('in:"operator char *"', 'in:"operator char*"|"operator char *"'),
        ('in:"A::operator  B<C>&()"', 'in:"A::operator B<C>&"|"A::operator B<C> &"'),
        ('in:"operator T (U::*)"', 'in:"operator T(U::*)"|"operator T (U::*)"'),
        ('in:"operator bool"', 'in:"operator bool"'),
        ("* under:'a'|default", "* under:'a'|default"),
        ("größe", "größe"),
        ("addUse in the legalize* functions", "addUse in:legalize*"),
        ("addUse in all functions legalize* path:a", "addUse in:legalize* path:a"),
        ("addUse in function select", "addUse in:select"),
        ("addUse in function path:a", "addUse in:function path:a"),
        ("addUse in all functions", "addUse in:all"),
        ("The definition of G_FADD", "def:G_FADD"),
        ("all the calls to f in g", "call:f in:g"),
        ("a path:x|file:y in:f|in:g", "a path:x|y in:f|g"),
        ("a|ref:b|path::c|--d", "a|b|path::c|d"),
        ('full:a|"path:"b|note:', r"full:a|\path:b|note:"),
        ("a path:./lib/*.h", "a path:lib/*.h"),
    ],
)
def test_understood_as(typed, understood):
    assert unparse(parse(typed)) == understood
    assert parse(understood) == parse(typed)


def test_terms_carry_their_field_sign_and_wildcards():
    assert parse(r'a?|b* -in:x\*"|"y "t*" /r*/ case:no') == Query(
        (
            Term("ref", (Glob(("a", Wild.ONE)), Glob(("b", Wild.ANY)))),
            Term("in", (Glob.of("x*|y"),), negated=True),
            Term("text", (Glob.of("t*"),)),
            Term("regex", (Glob.of("r*"),)),
        ),
        ignore_case=True,
    )


@pytest.mark.parametrize(
    ("marked", "said"),
    [
        ("‸", "nothing to find"),
        ("‸case:no", "nothing to find"),
        ("a -‸pth:x", "Did you mean path:?"),
        ("‸CHECK-NEXT: a", '"CHECK-NEXT:"'),
        ("a in:‸ f", "needs a value"),
        ('a ‸"b', "never closed"),
        ("a‸\\", "backslash"),
        ('‸""', "no text"),
        ("a ‸| b", "alternative is empty"),
        ("a ‸- b", "minus"),
        ("‸/(/", "missing )"),
        ("‸/(?=a)/", "look-around"),
        ("‸/usr", "never closed"),
        ("/a/‸i", "(?i)"),
        ("‸//", "empty"),
        ("a in:‸/f.*/", "no regular expression"),
        ("a in:‸@/f/", "no regular expression"),
        ("a in:‸Selector::()", "lacks a function"),
        ("a under:‸/G_.*/", "no regular expression"),
        ("a in:‸Pass::", "in:Pass::*"),
        ("def:a|‸call:a", "another term"),
        ("a path:x|‸-path:y", "another term"),
        ("a|‸-b", "cannot be negated"),
        ('a|‸"b"', "Text and symbols"),
        ("a role:‸cal", "Did you mean call?"),
        ("a lang:‸python", "cpp, tablegen, llvm, mir, text"),
        ("a case:‸G_FADD", "under:"),
        ("a ‸-case:no", "negated"),
        ("a case:no ‸case:yes", "contradict"),
        ("‸path:a lang:cpp", "* path:a lang:cpp"),
        ("‸has:a", "* has:a"),
        ("‸-in:f", "only filters"),
        ("‸-global-isel", "leave its dash out: global-isel"),
        ('"text" ‸role:case', "* role:case"),
        ("in:f ‸role:def", "no symbol"),
        ("‸foo(", '"foo("'),
        ("‸a->b", '"a->b"'),
        ("a|‸x+y", '"x+y"'),
        ("‸a$b", '"a$b"'),
        ("‸%5", '"%5"'),
        ("llc -‸mcpu=gfx900", '"-mcpu=gfx900"'),
        ("‸llvm.amdgcn.", "llvm.amdgcn.*"),
        ("‸ISD::", "ISD::*"),
        ("def:‸~Pass", "in:~Pass"),
        ("‸'some text'", "double quotes"),
        ('‸"a\nb"', "span lines"),
        ("a‸\0", "NUL"),
        ("a‸\udcff", "UTF-8"),
    ],
)
def test_refused_at_the_mark(marked, said):
    with pytest.raises(QueryError) as refusal:
        parse(marked.replace("‸", ""))
    assert refusal.value.position == marked.index("‸")
    assert said in f"{refusal.value} {refusal.value.hint}"


def test_limits_come_from_the_settings():
    limits = Settings(max_query_length=12, max_query_terms=2)
    assert len(parse("all a in b", limits).terms) == 2
    with pytest.raises(QueryError, match="more than 2 terms"):
        parse("a b c", limits)
    with pytest.raises(QueryError, match="longer than 12"):
        parse("a" * 13, limits)


AWKWARD = st.text('ab:-+/|*?\\" \t(é', min_size=1, max_size=6)
GLOBS = st.lists(AWKWARD | st.just("in:") | st.sampled_from(Wild), min_size=1, max_size=4).map(
    lambda pieces: join_globs(*pieces)
)
FREE_TERMS = st.builds(
    Term,
    st.sampled_from(["text", "full", "path", "source"]),
    st.lists(GLOBS, min_size=1, max_size=3, unique=True).map(tuple),
    st.booleans(),
)
WORDS = st.sampled_from(["all", "in", "calls", "to", "callers", "of", "Definition", "functions", "x", "path::y", "::z"])
SYMBOL_TERMS = st.builds(
    Term, st.sampled_from(["ref", "ref", "def", "has"]), st.tuples(WORDS.map(Glob.of)), st.booleans()
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(FREE_TERMS | SYMBOL_TERMS, max_size=5), st.booleans())
def test_a_printed_query_parses_back(terms, ignore_case):
    query = Query((*terms, Term("ref", (Glob.of("x"),))), ignore_case)
    assert parse(unparse(query)) == query


@settings(derandomize=True, max_examples=200, deadline=None)
@given(AWKWARD)
def test_a_quoted_value_stands_for_itself(value):
    assert [term.values for term in parse(f"{quote_text(value)} path:{quote(value)}").terms] == [(Glob.of(value),)] * 2


def test_the_regex_engine_loads_only_for_a_regex():
    code = "import sys; from refscope.query.parser import parse; parse('a in:b'); sys.exit('re2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("spec", TERMS, ids=lambda spec: spec.name)
def test_each_example_uses_its_term(spec):
    query = parse(spec.example)
    assert query.ignore_case or spec.name in {term.field for term in query.terms}


def test_every_term_role_language_and_phrase_is_documented():
    assert (tuple(ROLE_DESCRIPTIONS), tuple(LANGUAGE_DESCRIPTIONS)) == (ROLES, LANGUAGES)
    manual = MANUAL.read_text()
    wanted = [*(f"`{name}:" for name in TERMS_BY_NAME), *(f"`{name}`" for name in ROLES + LANGUAGES)]
    assert [text for text in (*wanted, *(f"`{a} {b} " for a, b in OPENINGS)) if text not in manual] == []


def test_the_manuals_examples_parse():
    examples = re.findall(r"^refscope find '(.*?)'", MANUAL.read_text(), re.MULTILINE)
    assert len([parse(example) for example in examples]) > 5
