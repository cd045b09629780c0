"""Completes the last term of a query."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from refscope.errors import QueryError
from refscope.features.suggest.answers import Kind, Suggestion, Suggestions
from refscope.index import tables
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.reader import IndexReader
from refscope.matching.symbols import written_pattern
from refscope.query import english
from refscope.query.parser import is_readable
from refscope.query.printer import quote, unparse_term
from refscope.query.syntax import Term
from refscope.query.terms import LANGUAGE_DESCRIPTIONS, ROLE_DESCRIPTIONS, TERMS, TERMS_BY_NAME, TermSpec
from refscope.query.tokens import Token, scan
from refscope.query.values import SIGILS, is_symbol
from refscope.query.vocabulary import Vocabulary

# Stands for what is yet to be typed, so that an unfinished term reads as a whole one.
_MORE = "\0"
_CASE_DESCRIPTIONS = {"no": "ignore case", "yes": "respect case"}
_MOST_TERM_NAMES = 2


class _Choice(NamedTuple):
    value: str
    kind: Kind
    uses: int = 0
    description: str = ""


def suggest(reader: IndexReader, text: str, limit: int = 10) -> Suggestions:
    """Never refuses a query: one that cannot be read has no completions."""
    tokens = _tokens(text) if len(text) <= reader.settings.max_query_length and is_readable(text) else []
    if not tokens or limit <= 0:
        return Suggestions(len(text), len(text), [])
    *earlier, last = tokens
    value = last.values[-1]
    spec = TERMS_BY_NAME.get(last.name or ("text" if last.written.lstrip("-+").startswith('"') else "ref"))
    typed = join_globs(*(piece.replace(_MORE, "") if isinstance(piece, str) else piece for piece in value.glob.pieces))
    choices: list[_Choice] = []
    if spec and (typed.pieces or last.name):
        sources = [v.glob for token in earlier if token.name == "source" and not token.negated for v in token.values]
        choices = _values(Vocabulary(reader, sources), spec, typed, limit)[:limit]
    is_bare = last.name is None and len(last.values) == 1
    if is_bare and spec and spec.name == "ref" and typed.literal is not None:
        if _follows_english_place(earlier) and "functions".startswith(typed.literal):
            choices = [_Choice("functions", "value"), *choices][:limit]
        words = list(_term_names(typed.literal))
        room = max(limit - len(choices), min(_MOST_TERM_NAMES, limit // 4))
        choices[limit - len(words[:room]) :] = words[:room]

    suggestions = []
    for choice in choices:
        if choice.kind == "symbol" and is_bare:
            written = unparse_term(Term("ref", (Glob.of(choice.value),)))
        else:
            written = quote(choice.value)
        query = text[: value.start] + written
        suggestions.append(Suggestion(choice.value, choice.kind, written, query, choice.uses, choice.description))
    return Suggestions(value.start, len(text), suggestions)


def _tokens(text: str) -> list[Token]:
    for ending in (_MORE, _MORE + '"'):
        try:
            return list(english.rewrite(list(scan(text + ending))))
        except QueryError:
            continue
    return []


def _follows_english_place(earlier: list[Token]) -> bool:
    return bool(earlier) and earlier[-1].name == "in" and not earlier[-1].written.lstrip("-+").startswith("in:")


def _term_names(typed: str) -> Iterator[_Choice]:
    for spec in TERMS:
        if spec.name.startswith(typed) and spec.name not in ("text", "regex"):
            yield _Choice(f"{spec.name}:", "term", description=spec.description)


def _values(vocabulary: Vocabulary, spec: TermSpec, typed: Glob, limit: int) -> list[_Choice]:
    start = join_globs(typed, Wild.ANY)
    match spec.value:
        case "symbol" | "label":
            return _ranked(_symbols(vocabulary, spec, start, limit), "symbol", typed)
        case "function":
            return _ranked(_functions(vocabulary, start, limit), "function", typed)
        case "path":
            return _ranked(_paths(vocabulary, start, limit), "path", typed)
        case "source":
            pattern, sources = Pattern(start, ignore_case=True), vocabulary.catalog.sources.items()
            return _ranked({name: s.summary.files for name, s in sources if pattern.matches(name)}, "source", typed)
        case "role":
            return _fixed(ROLE_DESCRIPTIONS, "role", start)
        case "language":
            return _fixed(LANGUAGE_DESCRIPTIONS, "language", start)
        case "switch":
            return _fixed(_CASE_DESCRIPTIONS, "value", start)
    return []


def _ranked(counts: Mapping[str, int], kind: Kind, typed: Glob) -> list[_Choice]:
    names = sorted(counts, key=lambda name: (-counts[name], name != typed.literal, len(name), name))
    return [_Choice(name, kind, counts[name]) for name in names]


def _fixed(descriptions: Mapping[str, str], kind: Kind, start: Glob) -> list[_Choice]:
    pattern = Pattern(start, ignore_case=True)
    return [_Choice(name, kind, 0, description) for name, description in descriptions.items() if pattern.matches(name)]


def _symbols(vocabulary: Vocabulary, spec: TermSpec, start: Glob, limit: int) -> Counter[str]:
    if start.prefix:
        start = join_globs(start.prefix.lstrip(SIGILS), *start.pieces[1:])
    qualifier = start.split_qualifier()[0]
    if qualifier is None and spec.name != "builds":
        lookup = vocabulary.terms if start.prefix else vocabulary.popular
        found = lookup(tables.SYMBOLS, Pattern(start), limit)
        return found or vocabulary.popular(tables.SYMBOLS, Pattern(start, ignore_case=True), limit)

    shelf = tables.OPCODES if spec.name == "builds" else tables.QUALIFIED
    lead = "" if qualifier is None else f"{qualifier.literal}::"
    counts = Counter[str]()
    for term, count in vocabulary.terms(shelf, written_pattern(start, ignore_case=False), limit).items():
        symbol, _, written = term.partition("\t")
        counts[(written if qualifier is not None and qualifier.literal is None else lead) + symbol] += count
    return Counter({symbol: count for symbol, count in counts.items() if is_symbol(symbol)})


def _functions(vocabulary: Vocabulary, start: Glob, limit: int) -> Counter[str]:
    qualified = "::" in start.prefix
    if found := vocabulary.functions(Pattern(start), limit, qualified=qualified):
        return found
    other_case = (
        join_globs(start.prefix[:1].swapcase() + start.prefix[1:], *start.pieces[1:]) if start.prefix else start
    )
    return vocabulary.functions(Pattern(other_case), limit, qualified=qualified)


def _paths(vocabulary: Vocabulary, start: Glob, limit: int) -> Counter[str]:
    found = vocabulary.path_parts(Pattern(start), limit)
    if found and not start.prefix.endswith("/"):
        return found
    found.update(vocabulary.paths(Pattern(join_globs(Wild.ANY, start)), limit))
    return found or vocabulary.path_parts(Pattern(join_globs(Wild.ANY, start), ignore_case=True), limit)
