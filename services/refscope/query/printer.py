"""Writes a query as text that parses back to the same query."""

import re

from refscope.index.globs import Glob
from refscope.query.english import KEYWORDS
from refscope.query.syntax import Query, Term
from refscope.query.terms import TERMS_BY_NAME

_NEEDS_QUOTES = re.compile(r'[\s"\\*?|]|^:|^$')
_BARE_SYMBOL = re.compile(r"(?:[\w*?]|::)(?:[\w*?|.-]|::)*+")
# Inside quotes a backslash stands for itself, unless a quote or another backslash follows it.
_NEEDS_ESCAPE = re.compile(r'"|\\(?=["\\]|\Z)')
_LIKE_A_TERM = re.compile(rf"[-+]?(?:{'|'.join(TERMS_BY_NAME)}):(?!:(?!:))")
_SLASH_OR_ESCAPE = re.compile(r"\\.|/", re.DOTALL)


def unparse(query: Query) -> str:
    return " ".join([*map(unparse_term, query.terms), *(["case:no"] if query.ignore_case else [])])


def unparse_term(term: Term) -> str:
    sign = "-" if term.negated else ""
    literals = [value.literal for value in term.values if value.literal is not None]
    if term.field == "regex":
        return f"{sign}/{_SLASH_OR_ESCAPE.sub(_escape_slash, literals[0])}/"
    if term.field == "text" and len(literals) == len(term.values):
        return sign + "|".join(map(quote_text, literals))
    if term.field == "ref":
        bare = "|".join(map(str, term.values))
        if _BARE_SYMBOL.fullmatch(bare) and bare.lower() not in KEYWORDS:
            return sign + bare
    first, *others = map(_pattern, term.values)
    # After `|`, `name:` would be read as the start of a term.
    others = ["\\" + other if _LIKE_A_TERM.match(other) else other for other in others]
    return f"{sign}{term.field}:{'|'.join([first, *others])}"


def quote(value: str) -> str:
    """`value` as it must be written after `name:` to stand for itself."""
    return quote_text(value) if _NEEDS_QUOTES.search(value) else value


def quote_text(value: str) -> str:
    """`value` in double quotes: on its own, the term that finds this text."""
    return '"' + _NEEDS_ESCAPE.sub(r"\\\g<0>", value) + '"'


def _pattern(glob: Glob) -> str:
    return "".join(quote(piece) if isinstance(piece, str) else piece.value for piece in glob.pieces)


def _escape_slash(found: re.Match[str]) -> str:
    return r"\/" if found[0] == "/" else found[0]
