"""The finders that terms are made of: one reads term indexes, one holds given occurrences, and one joins others."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from refscope.index import layers, tables
from refscope.index.arrays import COLUMN_BITS
from refscope.index.codec import Int64s
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.lookups import Postings, TermSearch
from refscope.index.names import Pattern
from refscope.index.resolution import Resolution
from refscope.matching.conditions import Finder, Target
from refscope.matching.occurrences import NAME_NUMBERS, NO_OCCURRENCES, Occurrences, joined, unbound
from refscope.model import LANGUAGES, ROLES

Accepts = Callable[[str], bool] | None


class Lookup(NamedTuple):
    """A pattern in one of a segment's term indexes. Only occurrences in these languages and this role count."""

    table: str
    pattern: Pattern
    languages: frozenset[str] | None = None
    role: str | None = None


def symbol_lookup(value: Glob, ignore_case: bool, accepts: Accepts = None) -> Lookup:
    """For a name as it is written, with or without a qualifier."""
    if value.split_qualifier()[0] is None:
        return Lookup(tables.SYMBOLS, Pattern(value, ignore_case, accepts))
    return Lookup(tables.QUALIFIED, written_pattern(value, ignore_case, accepts))


def written_pattern(value: Glob, ignore_case: bool, accepts: Accepts = None) -> Pattern:
    """Matches the terms of an index of qualified names: those written with the value's qualifier, or a longer one."""
    qualifier, name = value.split_qualifier()
    if qualifier is None:
        return Pattern(join_globs(name, "\t", Wild.ANY), ignore_case)
    ending = Pattern(join_globs(qualifier, "::"), ignore_case)

    def has_qualifier(term: str) -> bool:
        symbol, _, written = term.partition("\t")
        fits = ending.matches_end(written) if qualifier.pieces else written == "::"
        return fits and (accepts is None or accepts(symbol))

    return Pattern(join_globs(name, "\t", Wild.ANY, qualifier, "::"), ignore_case, has_qualifier)


def look_up(target: Target, lookups: Iterable[Lookup], *others: Finder) -> Finder:
    """Finds what any of these lookups or other finders does. Lookups that differ only in their patterns share reads."""
    groups: defaultdict[tuple[str, frozenset[str] | None, str | None], list[Pattern]] = defaultdict(list)
    for index, pattern, languages, role in lookups:
        groups[index, languages, role].append(pattern)
    finders = [*others, *(_PostingsFinder(target, patterns, *key) for key, patterns in groups.items())]
    resolution = target.snapshot.resolution
    for (index, languages, role), patterns in groups.items():
        if index == tables.SYMBOLS and (languages is None or "cpp" in languages) and resolution.tables:
            pasted = resolution.term_search(layers.PASTED, patterns)
            finders += [_PastedFinder(resolution, pasted, role)] if pasted.may_match_any() else []
    finders += [
        _helper_opcodes(target, patterns) for (index, *_), patterns in groups.items() if index == tables.OPCODES
    ]
    return finders[0] if len(finders) == 1 else _AnyFinder(finders)


class _PostingsFinder:
    def __init__(
        self, target: Target, patterns: list[Pattern], index: str, languages: frozenset[str] | None, role: str | None
    ) -> None:
        self._segments, self._budget = target.snapshot.segments, target.budget
        self._index, self._languages, self._role = index, languages, role
        self._keys = [segment.key(index) for segment in self._segments]
        self._search = target.snapshot.reader.term_search(self._keys, patterns)
        self.is_narrow = all(pattern.prefix for pattern in patterns)

    def possible_among(self, indexes: Sequence[int]) -> list[int]:
        return [index for index in indexes if self._search.may_match(self._keys[index])]

    def expect_only(self, indexes: Collection[int]) -> None:
        self._search.expect_only(self._keys[index] for index in indexes)

    def find(self, index: int) -> Occurrences:
        postings = self._search.postings(self._keys[index])
        if not postings.terms:
            return NO_OCCURRENCES
        self._budget.spend_names(len(postings.terms))
        found = occurrences_of(postings, self._index in (tables.QUALIFIED, tables.OPCODES))
        if self._role is not None:
            found = found.take(found.roles == ROLES.index(self._role))
        if self._languages is not None:
            layout, wanted = self._segments[index].layout, np.array([name in self._languages for name in LANGUAGES])
            found = found.take(wanted[layout.languages[layout.files_at(found.positions)]])
        return found


class _PastedFinder:
    """Names that macros paste together, which are in no text."""

    def __init__(self, resolution: Resolution, search: TermSearch, role: str | None) -> None:
        self._resolution, self._search, self._role = resolution, search, role
        self.is_narrow = True

    def possible_among(self, indexes: Sequence[int]) -> list[int]:
        return [index for index in indexes if any(map(self._search.may_match, self._keys([index])))]

    def expect_only(self, indexes: Collection[int]) -> None:
        self._search.expect_only(self._keys(indexes))

    def find(self, index: int) -> Occurrences:
        parts = []
        for number, key in enumerate(self._keys([index])):
            if self._search.may_match(key) and (postings := self._search.postings(key)).terms:
                found, layer = occurrences_of(postings, has_qualifiers=False), self._resolution.layers(index)[number]
                parts.append(found.take(self._resolution.answers_for(index, layer, found.positions)))
        found = joined(parts)
        return found if self._role is None else found.take(found.roles == ROLES.index(self._role))

    def _keys(self, indexes: Iterable[int]) -> list[str]:
        return self._resolution.keys(layers.PASTED, indexes)


def _helper_opcodes(target: Target, patterns: list[Pattern]) -> Finder:
    """The opcodes that reach a builder through a helper, which are stored beside the segments."""
    found = {}
    for index, table in target.snapshot.resolution.tables.items():
        if opcodes := [opcode for pattern in patterns for opcode in table.helper_opcodes.matching(pattern)]:
            positions, roles = np.array([(opcode.start, opcode.role) for opcode in opcodes], np.int64).T.copy()
            found[index] = unbound(positions, roles, [opcode.written.rpartition("::")[2] for opcode in opcodes])
    return GivenFinder(found)


class GivenFinder:
    """Occurrences that are worked out beforehand, by segment."""

    is_narrow = True

    def __init__(self, occurrences: Mapping[int, Occurrences]) -> None:
        self._occurrences = occurrences

    def possible_among(self, indexes: Sequence[int]) -> list[int]:
        return [index for index in indexes if index in self._occurrences]

    def expect_only(self, indexes: Collection[int]) -> None:
        pass

    def find(self, index: int) -> Occurrences:
        return self._occurrences.get(index, NO_OCCURRENCES)


class CommonFinder:
    """Those of the first finder's occurrences at whose places the second has one too."""

    def __init__(self, first: Finder, second: Finder) -> None:
        self._first, self._second = first, second
        self.is_narrow = first.is_narrow

    def possible_among(self, indexes: Sequence[int]) -> list[int]:
        return self._second.possible_among(self._first.possible_among(indexes))

    def expect_only(self, indexes: Collection[int]) -> None:
        self._first.expect_only(indexes)
        self._second.expect_only(indexes)

    def find(self, index: int) -> Occurrences:
        found = self._first.find(index)
        return found.take(np.isin(found.positions, self._second.find(index).positions)) if found.size else found


class _AnyFinder:
    def __init__(self, finders: Sequence[Finder]) -> None:
        self._finders = finders
        self.is_narrow = all(finder.is_narrow for finder in finders)

    def possible_among(self, indexes: Sequence[int]) -> list[int]:
        possible = {index for finder in self._finders for index in finder.possible_among(indexes)}
        return [index for index in indexes if index in possible]

    def expect_only(self, indexes: Collection[int]) -> None:
        for finder in self._finders:
            finder.expect_only(indexes)

    def find(self, index: int) -> Occurrences:
        return joined([finder.find(index) for finder in self._finders])


def occurrences_of(postings: Postings, has_qualifiers: bool) -> Occurrences:
    positions = postings.column(0)
    positions <<= COLUMN_BITS
    positions |= postings.column(1)
    names = [term.partition("\t")[0] for term in postings.terms] if has_qualifiers else postings.terms

    def read(number: int) -> Int64s:
        return postings.term_numbers() if number == NAME_NUMBERS else postings.column(2 + number)

    return Occurrences(positions, names, read)
