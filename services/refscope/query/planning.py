"""Turns a query into the matcher's plan, by asking each term for its conditions."""

from collections.abc import Iterator

from msgspec.structs import replace

from refscope.errors import Mend, NotFoundError
from refscope.index.catalog import Catalog
from refscope.index.globs import Glob
from refscope.index.names import Pattern
from refscope.matching.conditions import Condition, InSources
from refscope.matching.plan import Clause, QueryPlan
from refscope.query.printer import unparse
from refscope.query.syntax import Query, Term
from refscope.query.terms import TERMS_BY_NAME

_MOST_SOURCES_OFFERED = 3


def plan_of(query: Query) -> QueryPlan:
    clauses, warnings = [], []
    for term in query.terms:
        term_type = TERMS_BY_NAME[term.field]
        if not (conditions := term_type.conditions(term, query.ignore_case)):
            raise NotImplementedError(f"{term.field}: gives no condition, so it would be ignored")
        clauses += [Clause(term.field, term.negated, _advising(condition, query, term)) for condition in conditions]
        warnings += term_type.warnings(term)
    plan = QueryPlan(unparse(query), clauses, list(dict.fromkeys(warnings)))
    plan.needs_symbols += dict.fromkeys(f"{t.field}:" for t in query.terms if TERMS_BY_NAME[t.field].needs_symbols)
    for term in query.terms:
        if (kind := TERMS_BY_NAME[term.field]).uses_symbols(term):
            plan.uses_symbols.setdefault(kind.without_symbols, {})[f"{term.field}:"] = None
    return plan


def _advising(condition: Condition, query: Query, term: Term) -> Condition:
    """An unknown source comes to light only when the query runs, where its terms are no longer at hand."""
    if not isinstance(condition, InSources):
        return condition

    def names(catalog: Catalog) -> set[str]:
        try:
            return condition.names(catalog)
        except NotFoundError as error:
            error.advice = list(_with_known_sources(query, term, list(catalog.sources)))
            raise

    return InSources(names)


def _with_known_sources(query: Query, term: Term, known: list[str]) -> Iterator[Mend]:
    from difflib import SequenceMatcher

    unknown = next(value for value in term.values if not any(map(Pattern(value).matches, known)))
    likeness = {name: SequenceMatcher(a=name.lower(), b=str(unknown).lower()).ratio() for name in known}
    for name in sorted(known, key=lambda name: (-likeness[name], name))[:_MOST_SOURCES_OFFERED]:
        mended = replace(term, values=tuple(Glob.of(name) if value == unknown else value for value in term.values))
        terms = tuple(mended if each == term else each for each in query.terms)
        yield Mend(f"Changes {unknown} to {name}.", unparse(replace(query, terms=terms)))
