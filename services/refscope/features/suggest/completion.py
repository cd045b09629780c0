"""Completes the last term of a query."""

from collections.abc import Iterator

from msgspec.structs import replace

from refscope.errors import QueryError
from refscope.features.suggest.answers import Suggestion, Suggestions
from refscope.features.suggest.resolved import start_of_term, symbol_terms
from refscope.index.globs import Glob, join_globs
from refscope.index.reader import IndexReader
from refscope.query import english
from refscope.query.completions import Completion
from refscope.query.parser import is_readable
from refscope.query.printer import unparse_term
from refscope.query.quoting import quote
from refscope.query.syntax import Term, Token
from refscope.query.terms import TERMS, TERMS_BY_NAME
from refscope.query.tokens import scan
from refscope.query.vocabulary import Vocabulary

# Stands for what is yet to be typed, so that an unfinished term reads as a whole one.
_MORE = "\0"
_MOST_TERM_NAMES = 2
# These lead the other terms, which keep the manual's order.
_COMMON_TERMS = ("in", "path", "def", "call", "symbol", "source", "lang", "role")


def suggest(reader: IndexReader, text: str, limit: int = 10) -> Suggestions:
    """Never refuses a query: one that cannot be read has no completions."""
    scanned = _tokens(text) if len(text) <= reader.settings.max_query_length and is_readable(text) else []
    tokens = list(english.rewrite(scanned))
    if not tokens or limit <= 0:
        return Suggestions(len(text), len(text), [])
    *earlier, last = tokens
    value = last.values[-1]
    term_type = TERMS_BY_NAME.get(last.name or ("text" if last.written.lstrip("-+").startswith('"') else "ref"))
    typed = join_globs(*(piece.replace(_MORE, "") if isinstance(piece, str) else piece for piece in value.glob.pieces))
    choices: list[Completion] = []
    offers: list[Suggestion] = []
    if term_type and (typed.pieces or last.name):
        sources = [v.glob for token in earlier if token.name == "source" and not token.negated for v in token.values]
        vocabulary = Vocabulary(reader, sources)
        choices = term_type.complete(vocabulary, typed, limit)
        is_written = term_type.name in ("ref", "call") and len(last.values) == 1 and not last.negated
        if is_written and typed.split_qualifier()[0] is not None:
            uses = {choice.value: choice.uses for choice in choices}
            offers = symbol_terms(vocabulary, typed, uses, is_call=term_type.name == "call")
        choices = choices[:limit]
    is_bare = last.name is None and len(last.values) == 1
    if is_bare and term_type and term_type.name == "ref" and typed.literal is not None:
        room = max(limit - len(choices), min(_MOST_TERM_NAMES, limit // 4))
        ends_phrase = _follows_english_place(earlier) and "functions".startswith(typed.literal)
        words = [Completion("functions", "value")] * ends_phrase + list(_term_names(typed.literal))[:room]
        choices = (words + choices)[:limit]

    suggestions = []
    for choice in choices:
        if choice.kind == "symbol" and is_bare:
            written = unparse_term(Term("ref", (Glob.of(choice.value),)))
        else:
            written = quote(choice.value)
        query = text[: value.start] + written
        suggestions.append(Suggestion(choice.value, choice.kind, written, query, choice.uses, choice.description))
    if not offers:
        return Suggestions(value.start, len(text), suggestions)
    # These replace the whole term, so the span that all suggestions share must cover it.
    start = start_of_term(scanned, tokens)
    offers = [replace(offer, query=text[:start] + offer.text) for offer in offers]
    suggestions = [replace(each, text=each.query[start:]) for each in suggestions]
    return Suggestions(start, len(text), (offers + suggestions)[:limit])


def _tokens(text: str) -> list[Token]:
    for ending in (_MORE, _MORE + '"'):
        try:
            return list(scan(text + ending))
        except QueryError:
            continue
    return []


def _follows_english_place(earlier: list[Token]) -> bool:
    return bool(earlier) and earlier[-1].name == "in" and not earlier[-1].written.lstrip("-+").startswith("in:")


def _term_names(typed: str) -> Iterator[Completion]:
    for name in dict.fromkeys([*_COMMON_TERMS, *(term_type.name for term_type in TERMS)]):
        if name.startswith(typed) and TERMS_BY_NAME[name].is_offered:
            yield Completion(f"{name}:", "term", description=TERMS_BY_NAME[name].description)
