"""Finds the query that keeps just the lines which a facet counted for one value.

Adding the value's term is not always that query. `role:` must hold for every symbol, a symbol that is added may be met
anywhere on the line, and beside `builds:X` or `in:F` alone it changes what is searched for. So each facet has a few
candidates, all of which find only lines of the query. They are counted, and the first with the facet's figure is taken,
or else the nearest, with its own figure. Counting is skipped where the two cannot differ.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from refscope.errors import QueryError
from refscope.features.remarks.beside import count_beside
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.languages.registry import languages
from refscope.matching.run import Run
from refscope.model import Narrowing
from refscope.query.parser import parse
from refscope.query.printer import unparse
from refscope.query.syntax import Query, Term
from refscope.query.terms import TERMS_BY_NAME

_FIELDS = {"function": "in", "symbol": "ref", "language": "lang", "qualified_symbol": "symbol"}
_OF_FILES = ("source", "language", "directory")
# With one symbol to find, these terms test the very matches that their facets count.
_OF_MATCHES = ("role", "kind", "builds", "under")

# Negated, these remove whole lines.
_OF_LINES = ("source", "lang", "path", "ref", "def", "call", "symbol")

# Checking an exclusion costs as much as the facet did, and it shows no figure, so a slow facet's go unchecked.
_SHARE_FOR_EXCLUSIONS = 0.25


class Candidate(NamedTuple):
    """A query within the one asked, and the term that would leave its lines out instead."""

    query: Query
    exclusion: Term | None


class Narrower:
    """For a facet that saw `all_lines` in `run`. Each count may take `seconds`."""

    def __init__(self, run: Run, query: Query, by: str, all_lines: int, is_exact: bool, seconds: float) -> None:
        self._run, self._query, self._by = run, query, by
        self._all_lines, self._is_exact, self._seconds = all_lines, is_exact, seconds
        is_one_symbol = [term.field for term in _subjects(query)] == ["ref"] and not query.ignore_case
        self._is_certain = by in _OF_FILES or (by in _OF_MATCHES and is_one_symbol)

    def to(self, value: str, lines: int) -> Narrowing | None:
        """None if no query says it, or if the query's time has run out."""
        found: list[Narrowing] = []
        for query, exclusion in candidates(self._query, self._by, value):
            if (text := self._written(query)) is None:
                continue
            if self._is_certain:
                count, is_exact = lines, self._is_exact
            elif self._run.budget.overdue:
                break
            else:
                _, count, is_exact = count_beside(self._run, parse(text, self._run.reader.settings), self._seconds)
            if count:
                is_part = count < self._all_lines or not self._is_exact
                without = self._without(exclusion, count) if exclusion and is_part else None
                found.append(Narrowing(text, count, is_exact, without))
                if count == lines or not self._is_exact:
                    return found[-1]
        if lines == self._all_lines and self._is_exact:
            return Narrowing(unparse(self._query), lines, True, None)
        return min(found, key=lambda each: abs(each.lines - lines), default=None)

    def _without(self, exclusion: Term, lines: int) -> str | None:
        """A term that tests matches may exclude nothing, or more than the `lines` that it finds."""
        query = _adding(self._query, exclusion)
        text = self._written(query)
        is_affordable = self._run.budget.elapsed < _SHARE_FOR_EXCLUSIONS * self._run.reader.settings.count_seconds
        if text and self._is_exact and is_affordable and exclusion.field not in _OF_LINES:
            left = count_beside(self._run, query, self._seconds).lines
            return text if max(self._all_lines - lines, 1) <= left < self._all_lines else None
        return text

    def _written(self, query: Query) -> str | None:
        """None if it would be refused."""
        with suppress(QueryError):
            return unparse(parse(unparse(query), self._run.reader.settings))
        return None


def candidates(query: Query, by: str, value: str) -> Iterator[Candidate]:
    """The likeliest first."""
    if by == "directory":
        below = join_globs(f"{value}/" if value else "", Wild.ANY)
        deeper = Term("path", (join_globs(below, "/", Wild.ANY),), negated=True)
        if value:
            yield Candidate(_adding(query, Term("path", (below,)), deeper), Term("path", (below,), negated=True))
        else:
            yield Candidate(_adding(query, deeper), None)
        return
    if by == "language" and (parts := [name for name, each in languages().items() if each.part_of == value]):
        others = tuple(Glob.of(name) for name in languages() if name != value)
        apart = Term("lang", tuple(map(Glob.of, parts)), negated=True)
        yield Candidate(_adding(query, Term("lang", (Glob.of(value),)), apart), Term("lang", others))
        return
    term = Term(_FIELDS.get(by, by), (Glob.of(f"::{value}" if by == "qualified_symbol" else value),))
    finding = _subjects(query) or [each for each in query.terms if each.field == "in"]
    if by == "symbol":
        yield from _naming_only(query, value, finding)
    finds_on_lines = any(each.field != "builds" for each in _subjects(query))
    if finds_on_lines or not TERMS_BY_NAME[term.field].finds_symbols:
        yield Candidate(_adding(query, term), replace(term, negated=True))
    if by == "path":
        longer = (join_globs(Wild.ONE, Wild.ANY, value), join_globs(Wild.ANY, value, Wild.ONE, Wild.ANY))
        yield Candidate(_adding(query, term, Term("path", longer, negated=True)), None)
    elif by == "builds":
        yield from _naming_only(query, value, [each for each in finding if each.field == "builds"])
    elif by == "qualified_symbol":
        name = value.rpartition("::")[2]
        for each in finding:
            if each.field in ("def", "in") and any(Pattern(written).matches(name) for written in each.values):
                yield _replacing(query, each, replace(each, values=term.values))
        yield from _naming_only(query, name, [each for each in finding if each.field == "builds"])
    elif by == "role" and value == "call":
        for subject in _subjects(query):
            if subject.field == "ref":
                yield _replacing(query, subject, replace(subject, field="call"))


def _subjects(query: Query) -> list[Term]:
    """The terms that find something on a line."""
    return [term for term in query.terms if not term.negated and term.field != "in" and TERMS_BY_NAME[term.field].finds]


def _naming_only(query: Query, name: str, terms: list[Term]) -> Iterator[Candidate]:
    """Cuts a term's wildcards and alternatives down to this name, under the same qualifiers."""
    for term in terms:
        if term.negated or term.field not in ("ref", "def", "call", "symbol", "builds", "in"):
            continue
        values = [
            Glob.of(name) if qualifier is None else join_globs(qualifier, "::", name)
            for qualifier, plain in map(Glob.split_qualifier, term.values)
            if Pattern(plain, query.ignore_case).matches(name)
        ]
        if values:
            yield _replacing(query, term, replace(term, values=tuple(dict.fromkeys(values))))


def _replacing(query: Query, old: Term, new: Term) -> Candidate:
    terms = tuple(new if term == old else term for term in query.terms)
    return Candidate(replace(query, terms=terms), replace(new, negated=True))


def _adding(query: Query, *terms: Term) -> Query:
    return replace(query, terms=tuple(dict.fromkeys((*query.terms, *terms))))
