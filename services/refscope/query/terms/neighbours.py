"""`has:X` and `with:X`: another symbol in the same function or statement."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

import numpy as np

from refscope.index.arrays import among, distinct
from refscope.index.codec import Int64s
from refscope.index.segment import Segment
from refscope.matching.conditions import (
    AtPlace,
    Condition,
    PlaceTests,
    PositionTest,
    Target,
)
from refscope.matching.finders import look_up, symbol_lookup
from refscope.query.syntax import Term
from refscope.query.terms.base import SymbolValued, warn_of_numbers


class _Neighbour(SymbolValued):
    @abstractmethod
    def test(self, segment: Segment, others: Int64s) -> PositionTest:
        """Which positions are near one of these others."""

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        def place(target: Target) -> PlaceTests:
            finder = look_up(target, [symbol_lookup(value, ignore_case) for value in term.values])
            return PlaceTests(
                lambda index: self.test(target.snapshot.segments[index], finder.find(index).positions), finder
            )

        return [AtPlace(place)]

    def warnings(self, term: Term) -> list[str]:
        return warn_of_numbers(term)


class HasTerm(_Neighbour):
    name = "has"
    description = "lies in a function that refers to this symbol"
    example = "BuildMI -has:constrainAllUses"

    def test(self, segment: Segment, others: Int64s) -> PositionTest:
        layout = segment.layout
        having = np.zeros(layout.function_count + 1, np.bool_)
        having[layout.functions_at(others)] = True
        having[-1] = False
        return partial(layout.in_functions, having)


class WithTerm(_Neighbour):
    name = "with"
    description = "belongs to a statement that refers to this symbol"
    details = "The symbol may be on any of the statement's lines"
    example = "addUse with:amdgcn_ubfe"

    def test(self, segment: Segment, others: Int64s) -> PositionTest:
        if not len(others):
            return lambda positions: np.zeros(len(positions), np.bool_)
        statements = segment.statements
        wanted = distinct(np.sort(statements.at(others)))
        return lambda positions: among(statements.at(positions), wanted)
