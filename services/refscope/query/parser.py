"""Reads a query. One that is wrong, or that could only find nothing, is refused with its position and a hint."""

import re

from refscope.errors import QueryError
from refscope.query import english
from refscope.query.printer import quote_text, unparse_term
from refscope.query.syntax import Query, Term
from refscope.query.terms import TERMS, TERMS_BY_NAME, TermSpec
from refscope.query.tokens import Token, scan
from refscope.query.values import nearest, read_values
from refscope.settings import Settings

_DEFAULTS = Settings()
_UNREADABLE = re.compile("[\0\ud800-\udfff]")
_IGNORES_CASE = {"no": True, "yes": False}
_HAS_ROLES = ("ref", "def", "call", "entity")


def parse(text: str, settings: Settings = _DEFAULTS) -> Query:
    terms: list[tuple[Token, Term]] = []
    ignore_case: bool | None = None
    for token in _tokens(text, settings):
        spec = _spec_of(token)
        if spec.name == "case":
            ignore_case = _read_case(token, ignore_case)
        else:
            terms.append((token, Term(spec.name, read_values(spec, token), token.negated)))
    _check_finds_something(terms)
    return Query(tuple(term for _, term in terms), bool(ignore_case))


def is_readable(text: str) -> bool:
    return not _UNREADABLE.search(text)


def _spec_of(token: Token) -> TermSpec:
    if token.name is None:
        return TERMS_BY_NAME["text" if all(value.quoted for value in token.values) else "ref"]
    if spec := TERMS_BY_NAME.get(token.name):
        return spec
    near = nearest(token.name, TERMS_BY_NAME)
    hint = f"Did you mean {near}:?" if near else f"The terms are {', '.join(spec.name + ':' for spec in TERMS)}."
    raise QueryError(
        f"{token.name}: is not a query term",
        token.start + token.written.index(token.name),
        f"{hint} To find it as text, write {quote_text(token.written)}",
    )


def _tokens(text: str, settings: Settings) -> list[Token]:
    if len(text) > settings.max_query_length:
        message = f"The query is longer than {settings.max_query_length} characters"
        raise QueryError(message, settings.max_query_length, "Shorten it, or raise REFSCOPE_MAX_QUERY_LENGTH.")
    if unreadable := _UNREADABLE.search(text):
        raise QueryError("The query holds a NUL or is not valid UTF-8", unreadable.start(), "Remove that character.")
    tokens = list(english.rewrite(list(scan(text))))
    if len(tokens) > settings.max_query_terms:
        message = f"The query has more than {settings.max_query_terms} terms"
        hint = "Use fewer, or raise REFSCOPE_MAX_QUERY_TERMS."
        raise QueryError(message, tokens[settings.max_query_terms].start, hint)
    return tokens


def _read_case(token: Token, earlier: bool | None) -> bool:
    written = "|".join(str(value.glob) for value in token.values)
    ignore_case = _IGNORES_CASE.get(written.lower())
    if ignore_case is None:
        hint = "Write case:no to ignore case. For case labels, use role:case or under:."
        raise QueryError("case: takes no or yes", token.values[0].start, hint)
    if token.negated:
        raise QueryError("case: cannot be negated", token.start, "Write case:no or case:yes.")
    if earlier not in (None, ignore_case):
        raise QueryError("case:no and case:yes contradict each other", token.start, "Keep one of them.")
    return ignore_case


def _check_finds_something(terms: list[tuple[Token, Term]]) -> None:
    if not terms:
        raise QueryError("The query has nothing to find", 0, "Give a symbol, as in: addUse in:legalize*")
    positive = {term.field for _, term in terms if not term.negated}
    if not any(TERMS_BY_NAME[field].finds for field in positive):
        token, term = terms[0]
        if term.negated and token.name is None and term.field == "ref":
            hint = f"A leading minus negates. To find a flag, leave its dash out: {token.written[1:]}"
        else:
            hint = f"Add a symbol, or * for any symbol: * {' '.join(unparse_term(term) for _, term in terms)}"
        raise QueryError("The query only filters: it needs a symbol, text or /regex/ to find", token.start, hint)
    for token, term in terms:
        if term.field == "role" and positive.isdisjoint(_HAS_ROLES):
            hint = f"Only symbols have roles. Add one, or * for any symbol: * {unparse_term(term)}"
            raise QueryError("role: has no symbol to apply to", token.start, hint)
