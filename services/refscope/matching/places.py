"""The terms that say where a match must lie: `in:`, `has:`, `with:`, `under:` and `builds:`."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from propcache import cached_property

from refscope.index.arrays import Bools, among, distinct
from refscope.index.codec import Int64s
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import NameList, Pattern
from refscope.index.reader import Snapshot
from refscope.index.segment import Segment
from refscope.matching.occurrences import NO_OCCURRENCES, Occurrences
from refscope.matching.symbols import SymbolFinder, as_opcode
from refscope.query.syntax import Term


def ending_pattern(value: Glob, ignore_case: bool) -> Pattern:
    """Matches `a::b::c` if the value matches `c`, or has `::` and matches `b::c` or the whole."""
    qualifier, whole = value.split_qualifier()[0], Pattern(value, ignore_case)
    accepts = whole.matches_end if qualifier is not None else lambda name: whole.matches(name.rpartition("::")[2])
    return Pattern(join_globs(Wild.ANY, value), ignore_case, accepts)


def place_patterns(snapshot: Snapshot, term: Term, ignore_case: bool) -> list[tuple[bool, Pattern]]:
    """For each value of an `in:`, `under:` or `builds:` term: whether it looks at qualified names, and its pattern."""
    patterns, values = [], list(term.values)
    if term.field == "builds":
        values = [name for value in values for name in as_opcode(snapshot, value, ignore_case)]
    for value in values:
        if term.field == "in" and value.prefix.startswith("::"):
            from_the_top = Glob(Glob.of(value.prefix[2:]).pieces + value.pieces[1:])
            patterns.append((True, Pattern(from_the_top, ignore_case)))
        elif term.field == "in" and value.split_qualifier()[0] is None:
            patterns.append((False, Pattern(value, ignore_case)))
        else:
            patterns.append((True, ending_pattern(value, ignore_case)))
    return patterns


class Places:
    """One segment's answer to a query's place terms. Each is worked out only once there is something to test."""

    def __init__(
        self,
        segment: Segment,
        index: int,
        terms: Sequence[Term],
        patterns: Mapping[Term, list[tuple[bool, Pattern]]],
        finders: Mapping[Term, SymbolFinder],
    ) -> None:
        self._segment, self._index, self._patterns, self._finders = segment, index, patterns, finders
        self._terms = sorted(terms, key=lambda term: term.field != "in")
        self._tests: dict[Term, Callable[[Int64s], Bools]] = {}

    @cached_property
    def named_functions(self) -> Bools | None:
        """Which functions pass every `in:` term, the last entry standing for no function. None if there is no term."""
        terms = [term for term in self._terms if term.field == "in"]
        return np.logical_and.reduce([self._named(term) != term.negated for term in terms]) if terms else None

    def surely_lacks_function(self) -> bool:
        """Whether a positive `in:` is known to match no function here, from tables that are in memory already."""
        lacks = self._segment.surely_lacks_function
        return any(
            all(lacks(pattern, qualified=qualified) for qualified, pattern in self._patterns[term])
            for term in self._terms
            if term.field == "in" and not term.negated
        )

    def keep(self, found: Occurrences) -> Occurrences:
        if found.size and self.named_functions is not None:
            if not np.count_nonzero(self.named_functions):
                return NO_OCCURRENCES
            found = found.take(self.named_functions[self._segment.layout.functions_at(found.positions)])
        for term in self._terms:
            if found.size and term.field != "in":
                if term not in self._tests:
                    self._tests[term] = self._test(term)
                found = found.take(self._tests[term](found.positions) != term.negated)
        return found

    def _named(self, term: Term) -> Bools:
        named = np.zeros(self._segment.layout.function_count + 1, np.bool_)
        for qualified, pattern in self._patterns[term]:
            named[self._segment.function_names(qualified=qualified).matching(pattern)] = True
        return named

    def _test(self, term: Term) -> Callable[[Int64s], Bools]:
        layout = self._segment.layout
        if term.field == "has":
            having = np.zeros(layout.function_count + 1, np.bool_)
            having[layout.functions_at(self._finders[term].find(self._index).positions)] = True
            having[-1] = False
            return lambda positions: having[layout.functions_at(positions)]
        if term.field == "with":
            others = self._finders[term].find(self._index).positions
            if not len(others):
                return lambda positions: np.zeros(len(positions), np.bool_)
            statements = self._segment.statements
            wanted = distinct(np.sort(statements.at(others)))
            return lambda positions: among(statements.at(positions), wanted)
        stretches = self._segment.labels.arms if term.field == "under" else self._segment.labels.builders
        labels = self._matching_labels(stretches.labels, term)
        return lambda positions: stretches.cover(labels, positions)

    def _matching_labels(self, labels: NameList, term: Term) -> Int64s:
        return np.sort(np.concatenate([labels.matching(pattern) for _, pattern in self._patterns[term]]))
