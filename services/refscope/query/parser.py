"""Reads a query. One that is wrong, or that could only find nothing, is refused with its position and a hint."""

import re

from refscope.errors import QueryError
from refscope.query import english
from refscope.query.mending import MendableError, as_text, mends, splice
from refscope.query.printer import unparse_term
from refscope.query.quoting import quote_text
from refscope.query.syntax import Query, Term, Token
from refscope.query.terms import TERMS_BY_NAME
from refscope.query.terms.base import TermType
from refscope.query.tokens import scan
from refscope.query.values import nearest
from refscope.settings import Settings

_DEFAULTS = Settings()
_UNREADABLE = re.compile("[\0\ud800-\udfff]")
_ANY_SYMBOL = splice(0, 0, "* ", "With any symbol.")


def parse(text: str, settings: Settings = _DEFAULTS) -> Query:
    try:
        return _read(text, settings)
    except MendableError as error:
        advice = mends(text, error.edits, lambda mended: _read(mended, settings))
        raise QueryError(str(error), error.position, error.hint, advice) from None


def _read(text: str, settings: Settings) -> Query:
    query = Query(())
    read: list[tuple[Token, Term]] = []
    for token in _tokens(text, settings):
        term_type = _type_of(token)
        term = Term(term_type.name, term_type.read(token), token.negated)
        query = term_type.add_to(query, term, token, [earlier for _, earlier in read])
        read.append((token, term))
    _check_finds_something([(token, term) for token, term in read if term in query.terms])
    return query


def is_readable(text: str) -> bool:
    return not _UNREADABLE.search(text)


def _type_of(token: Token) -> TermType:
    if token.name is None:
        return TERMS_BY_NAME["text" if all(value.quoted for value in token.values) else "ref"]
    if term_type := TERMS_BY_NAME.get(token.name):
        return term_type
    near = nearest(token.name, TERMS_BY_NAME)
    names = (f"{name}:" for name, term_type in TERMS_BY_NAME.items() if name == term_type.name)
    hint = f"Did you mean {near}:?" if near else f"The terms are {', '.join(names)}."
    start, quoted = token.start + token.written.index(token.name), quote_text(token.written)
    respelled = [splice(start, start + len(token.name), near, f"Changes {token.name} to {near}.")] if near else []
    raise MendableError(
        f"{token.name}: is not a query term",
        start,
        f"{hint} To find it as text, write {quoted}",
        *respelled,
        as_text(token.start, token.end, quoted),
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


def _check_finds_something(terms: list[tuple[Token, Term]]) -> None:
    if not terms:
        raise QueryError("The query has nothing to find", 0, "Give a symbol, as in: addUse in:legalize*")
    positive = [TERMS_BY_NAME[term.field] for _, term in terms if not term.negated]
    if not any(term_type.finds for term_type in positive):
        token, term = terms[0]
        if term.negated and token.name is None and term.field == "ref":
            hint = f"A leading minus negates. To find a flag, leave its dash out: {token.written[1:]}"
            edit = splice(token.start, token.start + 1, "", "Without the dash.")
        else:
            hint = f"Add a symbol, or * for any symbol: * {' '.join(unparse_term(term) for _, term in terms)}"
            edit = _ANY_SYMBOL
        message = "The query only filters: it needs a symbol, text or /regex/ to find"
        raise MendableError(message, token.start, hint, edit)
    for token, term in terms:
        if (noun := TERMS_BY_NAME[term.field].qualifies) and not any(each.finds_symbols for each in positive):
            hint = f"Only symbols have {noun}. Add one, or * for any symbol: * {unparse_term(term)}"
            raise MendableError(f"{term.field}: has no symbol to apply to", token.start, hint, _ANY_SYMBOL)
