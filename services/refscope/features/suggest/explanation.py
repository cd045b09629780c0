"""Explains an empty result by trying queries near the one that was asked."""

import copy
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from msgspec.structs import replace

from refscope.cost import MustWaitError
from refscope.errors import LimitError, QueryError
from refscope.features.remarks import on_flags
from refscope.features.search import search
from refscope.features.suggest.answers import Advice, Explanation, Reason
from refscope.features.suggest.misreadings import other_paths, respelled_phrases
from refscope.features.suggest.spelling import Lookup, near_spellings
from refscope.index import tables
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.reader import IndexReader
from refscope.model import Facet, Page
from refscope.query.parser import parse
from refscope.query.printer import unparse, unparse_term
from refscope.query.syntax import Query, Term
from refscope.query.terms import TERMS_BY_NAME
from refscope.query.vocabulary import Vocabulary

if TYPE_CHECKING:
    from refscope.features.diff.types import Diff

_MOST_ADVICE, _MOST_SPELLINGS = 5, 3
_SECONDS, _SECONDS_A_QUERY, _SECONDS_A_COUNT = 3.0, 1.0, 0.1
_TOO_BUSY = "Nothing matches. The server is too busy to look for the reason; ask again later for a hint."
_OPERATORS = {
    "AND": "Terms need no AND: all of them must hold.",
    "OR": "Alternatives are written a|b.",
}

# Why a term might be meant as another, and that other.
_Reading = tuple[Reason, str, Term]
_Answer = TypeVar("_Answer", Page, Facet, "Diff")


class _Idea(NamedTuple):
    reason: Reason
    message: str
    query: Query


def explain(reader: IndexReader, text: str, within: Sequence[str] = ()) -> Explanation:
    """The likeliest first, from a few seconds of trying. `within` names the sources for a query that cannot."""
    explainer = _Explainer(reader, text, within)
    if not explainer.vocabulary.catalog.sources or explainer.lines(explainer.query):
        return Explanation([])
    advice = list(islice(explainer.advice(), _MOST_ADVICE))
    return Explanation(advice, [each.warning for each in advice] or explainer.dead_ends())


def explain_empty(reader: IndexReader, text: str) -> list[Advice]:
    return explain(reader, text).advice


def explained(reader: IndexReader, text: str, empty: _Answer, within: Sequence[str] = ()) -> _Answer:
    """An answer whose query is known to have no hits, with the reasons among its warnings and its advice."""
    try:
        why = explain(reader, text, within)
    except MustWaitError:
        # A typo is cheap to answer and costly to explain, and must not queue with the heavy requests for that.
        why = Explanation([], [_TOO_BUSY])
    return replace(empty, warnings=empty.warnings + why.warnings, advice=empty.advice + why.mends)


class _Explainer:
    def __init__(self, reader: IndexReader, text: str, within: Sequence[str]) -> None:
        self._text = text
        self.query = query = parse(text, reader.settings)
        self._scope = (Term("source", tuple(map(Glob.of, within))),) if within else ()
        self._reader = copy.copy(reader)
        self._reader.settings = replace(reader.settings, query_seconds=_SECONDS_A_QUERY, count_seconds=_SECONDS_A_COUNT)
        self._deadline = time.monotonic() + _SECONDS
        self._tried: dict[Query, int] = {}
        self._surely_empty = set[Query]()
        self._sources = [term for term in query.terms if term.field == "source"]
        named = [value for term in (*self._sources, *self._scope) if not term.negated for value in term.values]
        self.vocabulary = Vocabulary(reader, named)
        self._subjects = [term for term in query.terms if not term.negated and TERMS_BY_NAME[term.field].finds]

    def lines(self, query: Query) -> int:
        if query not in self._tried and time.monotonic() < self._deadline:
            self._tried[query] = 0
            with suppress(QueryError, LimitError):
                total = search(self._reader, unparse(replace(query, terms=query.terms + self._scope)), limit=1).total
                self._tried[query] = total.lines
                if total.exact and not total.lines:
                    self._surely_empty.add(query)
        return self._tried.get(query, 0)

    def dead_ends(self) -> list[str]:
        """For when no nearby query had hits."""
        absent = [unparse_term(term) for term in self._subjects if self._alone(term) in self._surely_empty]
        reasons = [f"{term} finds nothing even alone, and no query near it was seen to have hits." for term in absent]
        return reasons or ["No line meets all of the terms together."] * (self.query in self._surely_empty)

    def advice(self) -> Iterator[Advice]:
        given = set[Query]()
        for reason, message, query in self._ideas():
            if query not in given and (lines := self.lines(query)):
                given.add(query)
                yield Advice(message, unparse(query), reason, lines)
            if time.monotonic() > self._deadline:
                return

    def _ideas(self) -> Iterator[_Idea]:
        query, subjects = self.query, self._subjects
        # A query that was misread has terms that nobody meant, so advice on each of them would mislead.
        if misread := [idea for idea in self._as_meant() if self.lines(idea.query)]:
            yield from misread
            return
        if not query.ignore_case:
            yield _Idea("case", "It is there in another case.", replace(query, ignore_case=True))
        for term in query.terms:
            if term.field == "path" and not term.negated:
                for message, other in other_paths(term, self.vocabulary):
                    yield _Idea("spelling", message, self._with(term, other))
        absent = [term for term in subjects if not self.lines(self._alone(term))]
        for term in absent:
            readings = list(self._other_readings(term))
            in_place = [_Idea(reason, message, self._with(term, other)) for reason, message, other in readings]
            if any(self.lines(idea.query) for idea in in_place):
                yield from in_place
            else:
                yield from (_Idea(reason, message, self._alone(other)) for reason, message, other in readings)
        yield from self._without_filters()
        if not absent:
            yield from self._apart(subjects)
            for term in subjects:
                for reason, message, other in self._wider_readings(term):
                    yield _Idea(reason, message, self._with(term, other))

    def _alone(self, term: Term) -> Query:
        return replace(self.query, terms=(term, *self._sources))

    def _with(self, term: Term, *others: Term) -> Query:
        terms = (new for old in self.query.terms for new in (others if old is term else (old,)))
        return replace(self.query, terms=tuple(terms))

    def _as_meant(self) -> Iterator[_Idea]:
        for remark in on_flags(self.query):
            if remark.query and (meant := parse(remark.query)).ignore_case != self.query.ignore_case:
                yield _Idea("case", "For any case, write case:no.", meant)
        yield from self._without_operators()
        yield from (_Idea("spelling", message, query) for message, query in respelled_phrases(self._text))

    def _without_operators(self) -> Iterator[_Idea]:
        """Other search engines' `AND` and `OR` are symbols here."""
        text = f" {unparse(self.query)} "
        for word, message in _OPERATORS.items():
            if f" {word} " in text.strip():
                try:
                    yield _Idea("apart", message, parse(text.replace(f" {word} ", "|" if word == "OR" else " ")))
                except QueryError:
                    continue

    def _other_readings(self, term: Term) -> Iterator[_Reading]:
        """For a term that finds nothing even alone."""
        if len(term.values) != 1 or not TERMS_BY_NAME[term.field].takes_written_names:
            return
        qualifier, name = term.values[0].split_qualifier()
        if qualifier is not None:
            yield "qualifier", f"{name} is there, but never with this qualifier.", replace(term, values=(name,))
        if term.field not in ("in", "ref"):
            yield "role", f"{name} is there, but {term.field}: finds none of it.", Term("ref", term.values)
        yield from self._wider_readings(term)
        if term.field == "in":
            lookup: Lookup = self.vocabulary.functions
        elif self.lines(self._alone(Term("ref", (name,)))):
            return
        else:
            lookup = partial(self.vocabulary.terms, tables.SYMBOLS)
        for near in near_spellings(name, lookup, _MOST_SPELLINGS):
            value = near if qualifier is None else join_globs(qualifier, "::", near)
            yield "spelling", f"Did you mean {near}?", replace(term, values=(value,))

    def _wider_readings(self, term: Term) -> Iterator[_Reading]:
        if len(term.values) != 1 or term.field not in ("ref", "def", "call", "in"):
            return
        value = term.values[0]
        if value.split_qualifier()[0] is None:
            longer = join_globs(value, Wild.ANY)
            if not self.lines(self._with(term, replace(term, values=(longer,)))):
                longer = join_globs(Wild.ANY, longer)
            if longer != value:
                wider = replace(term, values=(longer,))
                if self.lines(self._alone(wider)):
                    yield "part", f"{value} is part of longer names; a name is matched whole.", wider
        if term.field == "ref":
            message = f"{value} is there as text: in comments, in strings or within other names."
            yield "text", message, Term("text", (value,))

    def _without_filters(self) -> Iterator[_Idea]:
        terms = self.query.terms
        filters = [term for term in terms if term.negated or term.field == "in" or not TERMS_BY_NAME[term.field].finds]
        for term in filters:
            yield _Idea("filter", f"{unparse_term(term)} removes every hit.", self._with(term))
        if len(filters) > 1 and not any(self.lines(self._with(term)) for term in filters):
            message = f"{' and '.join(map(unparse_term, filters))} together remove every hit."
            yield _Idea("filter", message, replace(self.query, terms=tuple(t for t in terms if t not in filters)))

    def _apart(self, subjects: list[Term]) -> Iterator[_Idea]:
        on_the_line = [term for term in subjects if term.field != "in"]
        if len(on_the_line) < 2:
            return
        last = on_the_line[-1]
        if last.field == "ref":
            in_statement, in_function = (self._with(last, replace(last, field=field)) for field in ("with", "has"))
            yield _Idea("apart", "They share a statement, but never a line.", in_statement)
            yield _Idea("apart", "They share a function, but never a line.", in_function)
        for term in reversed(on_the_line):
            yield _Idea("apart", f"{unparse_term(term)} is never on one line with the rest.", self._with(term))
