"""Keeps the matches that lie in the functions and at the places that a query asks for."""

from collections.abc import Mapping
from functools import reduce
from operator import and_

import numpy as np
from propcache import cached_property

from refscope.index.arrays import Bools
from refscope.index.codec import Int64s
from refscope.index.segment import Segment
from refscope.matching.conditions import AtPlace, Finder, InFunction, PlaceTests, PositionTest
from refscope.matching.occurrences import NO_OCCURRENCES, Occurrences
from refscope.matching.plan import Clause


class PlaceFilter:
    """For one segment. Each condition is worked out only once there is something to test."""

    def __init__(
        self,
        segment: Segment,
        index: int,
        functions: Mapping[Clause[InFunction], Finder | None],
        places: Mapping[Clause[AtPlace], PlaceTests],
    ) -> None:
        self._segment, self._index, self._functions, self._places = segment, index, functions, places
        self._tests: dict[Clause[AtPlace], PositionTest] = {}

    @cached_property
    def named_functions(self) -> Bools | None:
        """Which functions pass, the last entry standing for no function. None if the query names no function."""
        masks = [self._named(clause) != clause.negated for clause in self._functions]
        return reduce(and_, masks) if masks else None

    def surely_lacks_function(self) -> bool:
        """Whether a function that is asked for is known to be absent, from tables that are in memory already."""
        lacks = self._segment.surely_lacks_function
        return any(
            all(lacks(pattern, qualified=False) for pattern in clause.condition.plain)
            and all(lacks(pattern, qualified=True) for pattern in clause.condition.qualified)
            for clause, definitions in self._functions.items()
            if not clause.negated and not (definitions and definitions.possible_among([self._index]))
        )

    def keep(self, found: Occurrences) -> Occurrences:
        if found.size and self.named_functions is not None:
            if not np.count_nonzero(self.named_functions):
                return NO_OCCURRENCES
            found = found.take(self._segment.layout.in_functions(self.named_functions, found.positions))
        for clause, place in self._places.items():
            if found.size:
                if clause not in self._tests:
                    self._tests[clause] = place.test_in(self._index)
                found = found.take(self._tests[clause](found.positions) != clause.negated)
        return found

    def _named(self, clause: Clause[InFunction]) -> Bools:
        condition, definitions = clause.condition, self._functions[clause]
        named = np.zeros(self._segment.layout.function_count + 1, np.bool_)
        for qualified, patterns in ((False, condition.plain), (True, condition.qualified)):
            for pattern in patterns:
                named[self._segment.function_names(qualified=qualified).matching(pattern)] = True
        if definitions:
            named[self._defined_at(definitions.find(self._index).positions)] = True
        return named

    def _defined_at(self, positions: Int64s) -> Int64s:
        """The functions whose own names hold these positions."""
        numbers = self._segment.layout.functions_at(positions)
        numbers, positions = numbers[numbers >= 0], positions[numbers >= 0]
        if not len(numbers):
            return numbers
        starts, lengths = self._segment.functions.name_spans(numbers)
        return numbers[(starts <= positions) & (positions < starts + lengths)]
