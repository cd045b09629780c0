"""Turns a query into the matcher's plan, by asking each term for its conditions."""

from refscope.matching.plan import Clause, QueryPlan
from refscope.query.printer import unparse
from refscope.query.syntax import Query
from refscope.query.terms import TERMS_BY_NAME


def plan_of(query: Query) -> QueryPlan:
    clauses, warnings = [], []
    for term in query.terms:
        term_type = TERMS_BY_NAME[term.field]
        if not (conditions := term_type.conditions(term, query.ignore_case)):
            raise NotImplementedError(f"{term.field}: gives no condition, so it would be ignored")
        clauses += [Clause(term.field, term.negated, condition) for condition in conditions]
        warnings += term_type.warnings(term)
    plan = QueryPlan(unparse(query), clauses, list(dict.fromkeys(warnings)))
    plan.needs_symbols += dict.fromkeys(f"{t.field}:" for t in query.terms if TERMS_BY_NAME[t.field].needs_symbols)
    plan.uses_symbols += dict.fromkeys(f"{t.field}:" for t in query.terms if TERMS_BY_NAME[t.field].uses_symbols(t))
    return plan
