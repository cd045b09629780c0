"""Sorts a query's conditions by the part that each plays in matching."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from msgspec import Struct

from refscope.matching.conditions import (
    AtPlace,
    Condition,
    HasSymbol,
    HasText,
    InFiles,
    InFunction,
    InSources,
    Qualifies,
)

C = TypeVar("C", bound=Condition, covariant=True)


class Clause(Struct, Generic[C], frozen=True, eq=False):
    """A condition that must hold, or must not. `term` names the term that gave it, for messages."""

    term: str
    negated: bool
    condition: C


class QueryPlan:
    """`query` is the query as it was understood, and `warnings` are those that it earns whatever is stored.

    `needs_symbols` names what is of no use without resolved symbols. `uses_symbols` names what finds more with them,
    under what it lacks without.
    """

    def __init__(self, query: str, clauses: Sequence[Clause[Condition]], warnings: Sequence[str] = ()) -> None:
        self.query, self.warnings = query, warnings
        self.needs_symbols: list[str] = []
        self.uses_symbols: dict[str, dict[str, None]] = {}

        unsorted = set(clauses)

        def of(kind: type[C]) -> list[Clause[C]]:
            unsorted.difference_update(c for c in clauses if isinstance(c.condition, kind))
            return [Clause(c.term, c.negated, c.condition) for c in clauses if isinstance(c.condition, kind)]

        self.sources, self.files, self.functions = of(InSources), of(InFiles), of(InFunction)
        self.symbols, self.qualifiers, self.texts, self.places = of(HasSymbol), of(Qualifies), of(HasText), of(AtPlace)
        if unsorted:
            raise NotImplementedError(f"the matcher cannot apply the condition of {unsorted.pop().term}:")
        place_terms = [clause.term for clause in self.places]
        if self.lists_functions:
            self._find_places_alone()
        if self.lists_functions or any(clause.condition.qualified for clause in self.functions):
            place_terms += [clause.term for clause in self.functions]
        # The terms that a listing's rows cannot settle.
        self.needs_whole_files = [f"{term}:" for term in dict.fromkeys(place_terms)]

    def _find_places_alone(self) -> None:
        for clause in list(self.places):
            if clause.condition.alone and not clause.negated:
                self.places.remove(clause)
                self.symbols.append(Clause(clause.term, False, clause.condition.alone))

    @property
    def lists_functions(self) -> bool:
        """With nothing to find on a line, the hits are the definitions of the functions that the query names."""
        return all(clause.negated for clause in self.symbols) and all(clause.negated for clause in self.texts)

    @property
    def is_always_counted(self) -> bool:
        """One literal symbol, narrowed only by function, file and source: no deadline may stop its count."""
        is_one_literal = [clause.condition.is_literal for clause in self.symbols] == [True]
        return is_one_literal and not (self.texts or self.places or self.qualifiers)
