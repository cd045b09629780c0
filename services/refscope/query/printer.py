"""Writes a query as text that parses back to the same query."""

import re

from refscope.index.globs import Glob
from refscope.query.quoting import quote
from refscope.query.syntax import Query, Term
from refscope.query.terms import TERMS_BY_NAME

_LIKE_A_TERM = re.compile(rf"[-+]?(?:{'|'.join(TERMS_BY_NAME)}):(?!:(?!:))")


def unparse(query: Query) -> str:
    return " ".join([*map(unparse_term, query.terms), *(["case:no"] if query.ignore_case else [])])


def unparse_term(term: Term) -> str:
    sign = "-" if term.negated else ""
    if shorthand := TERMS_BY_NAME[term.field].shorthand(term.values):
        return sign + shorthand
    first, *others = map(_pattern, term.values)
    # After `|`, `name:` would be read as the start of a term.
    others = ["\\" + other if _LIKE_A_TERM.match(other) else other for other in others]
    return f"{sign}{term.field}:{'|'.join([first, *others])}"


def _pattern(glob: Glob) -> str:
    return "".join(quote(piece) if isinstance(piece, str) else piece.value for piece in glob.pieces)
