"""Finds the occurrences that one symbol term names, segment by segment."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from refscope.index import tables
from refscope.index.arrays import COLUMN_BITS, Bools
from refscope.index.codec import Int64s
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.lookups import Postings, TermSearch
from refscope.index.names import Pattern
from refscope.index.reader import Snapshot
from refscope.matching.budget import Budget
from refscope.matching.occurrences import NAME_NUMBERS, NO_OCCURRENCES, Chained, Occurrences, joined, unbound
from refscope.model import LANGUAGES, Site
from refscope.query.syntax import Term

Accepts = Callable[[str], bool] | None


class _Shelf(NamedTuple):
    """A term index, and the languages in which its occurrences count (None: all)."""

    name: str
    languages: frozenset[str] | None = None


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


def as_opcode(snapshot: Snapshot, value: Glob, ignore_case: bool) -> list[Glob]:
    """The value, and C++'s spelling too if it names an intrinsic as TableGen or IR does."""
    if not value.prefix.startswith(("int_", "llvm.")):
        return [value]
    from refscope.links.entities import defined_as

    records = [value, *defined_as(snapshot, value, ignore_case)]
    stems = (
        join_globs(name.prefix.removeprefix("int_"), *name.pieces[1:])
        for name in records
        if name.prefix.startswith("int_")
    )
    return [value, *(join_globs("Intrinsic::", stem) for stem in stems)]


class SymbolFinder:
    def __init__(self, snapshot: Snapshot, term: Term, roles: Bools | None, ignore_case: bool, budget: Budget) -> None:
        self._snapshot, self._term = snapshot, term
        self._roles, self._ignore_case, self._budget = roles, ignore_case, budget
        self._patterns: defaultdict[_Shelf, list[Pattern]] = defaultdict(list)
        self._defined: list[Glob] = []
        for value in term.values:
            self._add_value(value)
        self.is_narrow = all(pattern.prefix for patterns in self._patterns.values() for pattern in patterns)

    def _add_value(self, value: Glob) -> None:
        if self._term.field == "builds":
            for name in as_opcode(self._snapshot, value, self._ignore_case):
                self._patterns[_Shelf(tables.OPCODES)].append(written_pattern(name, self._ignore_case))
        elif self._term.field == "entity":
            from refscope.links.entities import spellings

            for spelling in spellings(self._snapshot, value, self._ignore_case):
                self._add_symbol(spelling.symbol, spelling.languages, spelling.accepts)
        elif self._term.field == "def":
            from refscope.links.entities import defined_as

            self._patterns[_Shelf(tables.REGISTERED)].append(Pattern(value, self._ignore_case))
            self._defined.append(value)
            self._add_symbol(value)
            for record in defined_as(self._snapshot, value, self._ignore_case):
                self._defined.append(record)
                self._add_symbol(record, frozenset({"tablegen"}))
        else:
            self._add_symbol(value)

    def _add_symbol(self, value: Glob, languages: frozenset[str] | None = None, accepts: Accepts = None) -> None:
        if value.split_qualifier()[0] is None:
            self._patterns[_Shelf(tables.SYMBOLS, languages)].append(Pattern(value, self._ignore_case, accepts))
        else:
            pattern = written_pattern(value, self._ignore_case, accepts)
            self._patterns[_Shelf(tables.QUALIFIED, languages)].append(pattern)

    @cached_property
    def _searches(self) -> dict[_Shelf, TermSearch]:
        reader, segments = self._snapshot.reader, self._snapshot.segments
        return {
            shelf: reader.term_search([segment.key(shelf.name) for segment in segments], patterns)
            for shelf, patterns in self._patterns.items()
        }

    def possible_among(self, indexes: Sequence[int]) -> list[int]:
        """Leaves out segments that are known, without a read, to have no occurrence."""
        segments, possible = self._snapshot.segments, set(self._generated) if self._defined else set()
        for shelf, search in self._searches.items():
            possible.update(index for index in indexes if search.may_match(segments[index].key(shelf.name)))
        return [index for index in indexes if index in possible]

    def expect_only(self, indexes: Collection[int]) -> None:
        """Names the segments that will be asked about, whose blocks are then read together."""
        for shelf, search in self._searches.items():
            search.expect_only(self._snapshot.segments[index].key(shelf.name) for index in indexes)

    def find(self, index: int) -> Occurrences:
        """In no particular order."""
        parts = [self._find_on(shelf, index) for shelf in self._patterns]
        return joined([self._generated.get(index, NO_OCCURRENCES), *parts] if self._defined else parts)

    def _find_on(self, shelf: _Shelf, index: int) -> Occurrences:
        segments = self._snapshot.segments
        postings = self._searches[shelf].postings(segments[index].key(shelf.name))
        if not postings.terms:
            return NO_OCCURRENCES
        self._budget.spend_names(len(postings.terms))
        found = _occurrences(postings, shelf.name in (tables.QUALIFIED, tables.OPCODES))
        if self._roles is not None and shelf.name != tables.REGISTERED:
            found = found.take(self._roles[found.roles])
        if shelf.languages is not None:
            layout, wanted = segments[index].layout, np.array([name in shelf.languages for name in LANGUAGES])
            found = found.take(wanted[layout.languages[layout.files_at(found.positions)]])
        return found

    @cached_property
    def _generated(self) -> dict[int, Occurrences]:
        """By segment, every link of the chains that make the names that `def:` asks for."""
        if not self._snapshot.manifest.derived:
            return {}
        from refscope.links.tablegen.lookup import generated

        files: dict[str, tuple[int, int] | None] = {}
        links: defaultdict[int, list[tuple[int, int, Chained]]] = defaultdict(list)
        for value in self._defined:
            for record in generated(self._snapshot, value, self._ignore_case):
                self._budget.spend_names(1)
                self._budget.check_time()
                name = Chained(record.name, tuple(Site(place.path, place.line) for place in record.chain))
                for place in record.chain:
                    if place.path not in files:
                        files[place.path] = self._snapshot.place(place.path)
                    if file := files[place.path]:
                        line = self._snapshot.segments[file[0]].layout.file_lines.item(file[1]) + place.line - 1
                        detail = (place.end - place.start) << tables.ROLE_BITS | tables.DEF_ROLE
                        links[file[0]].append((line << COLUMN_BITS | place.start, detail, name))
        return {
            index: unbound(np.array([r[0] for r in rows]), np.array([r[1] for r in rows]), [r[2] for r in rows])
            for index, rows in links.items()
        }


def _occurrences(postings: Postings, has_qualifiers: bool) -> Occurrences:
    positions = postings.column(0)
    positions <<= COLUMN_BITS
    positions |= postings.column(1)
    names = [term.partition("\t")[0] for term in postings.terms] if has_qualifiers else postings.terms

    def read(number: int) -> Int64s:
        return np.arange(len(names)).repeat(postings.counts) if number == NAME_NUMBERS else postings.column(2 + number)

    return Occurrences(positions, names, read)
