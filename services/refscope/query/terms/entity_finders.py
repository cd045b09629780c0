"""Finds what an entity's spellings cannot: the places that define its record, and C++ by its resolved symbols."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from refscope.index import tables
from refscope.index.arrays import COLUMN_BITS
from refscope.index.globs import Glob
from refscope.index.layers import name_pattern
from refscope.index.resolution import Relation
from refscope.index.searchable import Searchable
from refscope.index.symbols import Symbol
from refscope.links.entities import CppName
from refscope.links.tablegen.facts import Generated
from refscope.matching.conditions import Finder, Target
from refscope.matching.finders import GivenFinder, Lookup, symbol_lookup
from refscope.matching.occurrences import Chained, Occurrences, unbound
from refscope.matching.qualified import SymbolFinder
from refscope.model import ROLES, Site

_TABLEGEN = frozenset({"tablegen"})


def chain_finder(target: Target, records: Iterable[Generated], role: str = "def") -> Finder:
    """Every link of the chains of `defm`s that make these records."""
    snapshot, places_of, site = target.snapshot, cache(target.snapshot.places), cache(Site)
    links: defaultdict[int, list[tuple[int, int, Chained]]] = defaultdict(list)
    for record in records:
        target.budget.spend_names(1)
        target.budget.check_time()
        chained = Chained(record.name, tuple(site(link.path, link.line) for link in record.chain))
        for link in record.chain:
            for index, file in places_of(link.path):
                line = snapshot.segments[index].layout.file_lines.item(file) + link.line - 1
                detail = (link.end - link.start) << tables.ROLE_BITS | ROLES.index(role)
                links[index].append((line << COLUMN_BITS | link.start, detail, chained))
    return GivenFinder(
        {
            index: unbound(np.array([r[0] for r in rows]), np.array([r[1] for r in rows]), [r[2] for r in rows])
            for index, rows in links.items()
        }
    )


class CppNames:
    """Tells which symbols are some of these names."""

    def __init__(self, names: Iterable[CppName]) -> None:
        self.by_name: defaultdict[str, set[CppName]] = defaultdict(set)
        for name in names:
            self.by_name[name.plain].add(name)
        self.patterns = [name_pattern(Glob.of(plain)) for plain in self.by_name]

    def __iter__(self) -> Iterator[CppName]:
        return (name for names in self.by_name.values() for name in names)

    def has(self, symbol: Symbol) -> bool:
        return any(name.is_meant_by(symbol) for name in self.by_name.get(symbol.name, ()))

    def subclasses(self, snapshot: Searchable) -> list[Relation]:
        return snapshot.resolution.descendants(self.patterns, self.has) if self.patterns else []

    def with_subclasses(self, snapshot: Searchable) -> "CppNames":
        """`arith::ConstantIndexOp` is an `arith.constant` too, and a pass is the class that derives from its base."""
        derived = (each.symbol for each in self.subclasses(snapshot) if each.symbol.kind == "type")
        return CppNames([*self, *(CppName(symbol.qualified_name, False, symbol.path) for symbol in derived)])

    def finders(self, target: Target) -> list[Finder]:
        return [SymbolFinder(target, self.patterns, self.has)] if self.patterns else []

    def written(self) -> Iterator[Lookup]:
        """For where nothing is resolved, as in TableGen's blocks of code."""
        for name in self:
            if name.usual != name.plain:
                yield symbol_lookup(Glob.of(name.usual), ignore_case=False)
            if name.is_only:
                yield symbol_lookup(Glob.of(name.plain), ignore_case=False)._replace(languages=_TABLEGEN)


def relation_finder(relations: Sequence[Relation]) -> Finder:
    """The places that define these subclasses or overrides."""
    by_segment: defaultdict[int, list[Relation]] = defaultdict(list)
    for relation in relations:
        by_segment[relation.segment].append(relation)
    return GivenFinder({index: _occurrences(some) for index, some in by_segment.items()})


def _occurrences(relations: list[Relation]) -> Occurrences:
    positions, details = np.array([(each.position, each.detail) for each in relations]).T
    return unbound(positions, details, [each.symbol for each in relations])
