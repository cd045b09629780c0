"""Sorts a query's terms by the part that each plays in matching."""

from collections.abc import Iterator

import numpy as np

from refscope.index.arrays import Bools
from refscope.index.names import Pattern
from refscope.index.tables import ROLE_MASK
from refscope.model import ROLES
from refscope.query.syntax import Query, Term

_SYMBOL_FIELDS = ("ref", "def", "call", "entity")
_TEXT_FIELDS = ("text", "full", "regex")
_ALWAYS_COUNTED_FIELDS = ("in", "path", "lang", "source")


class Plan:
    """`symbols` and `texts` must (or must not) be on the line; `places` say where their matches must lie."""

    def __init__(self, query: Query) -> None:
        self.query, self.ignore_case = query, query.ignore_case
        self.symbols, self.texts = list(self.terms(*_SYMBOL_FIELDS)), list(self.terms(*_TEXT_FIELDS))
        self.places = list(self.terms("in", "has", "with", "under"))
        has_subject = any(not term.negated for term in self.symbols + self.texts)
        for term in self.terms("builds"):
            if has_subject or term.negated:
                self.places.append(term)
            # Negated, it removes the line that names the opcode as well as the statement that builds it.
            if not has_subject or term.negated:
                self.symbols.append(term)
        self.lists_functions = all(term.negated for term in self.symbols + self.texts)

    def terms(self, *fields: str) -> Iterator[Term]:
        return (term for term in self.query.terms if term.field in fields)

    def roles_for(self, term: Term) -> Bools | None:
        """Which role codes satisfy a symbol term; None if all do."""
        allowed = np.ones(ROLE_MASK + 1, np.bool_)
        if term.field in ("def", "call"):
            allowed &= np.arange(len(allowed)) == ROLES.index(term.field)
        elif term.field in ("ref", "entity") and not term.negated:
            for role in self.terms("role"):
                named = [any(Pattern(value).matches(name) for value in role.values) for name in ROLES]
                allowed[: len(ROLES)] &= np.array(named) != role.negated
        return None if allowed.all() else allowed

    @property
    def is_always_counted(self) -> bool:
        """One literal symbol, narrowed by place alone: no deadline may stop its count."""
        others = [term for term in self.query.terms if term.field not in _ALWAYS_COUNTED_FIELDS]
        return [(term.field, [value.literal is not None for value in term.values]) for term in others] == [
            ("ref", [True])
        ]

    @property
    def needs_whole_files(self) -> list[str]:
        """The terms that a listing's rows cannot settle."""
        fields = [term.field for term in self.terms("has", "with", "under", "builds")]
        for term in self.terms("in"):
            if self.lists_functions or any(value.split_qualifier()[0] is not None for value in term.values):
                fields.append("in")
        return [f"{field}:" for field in dict.fromkeys(fields)]
