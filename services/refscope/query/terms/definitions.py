"""`def:X`."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from refscope.index import tables
from refscope.index.arrays import COLUMN_BITS
from refscope.index.globs import Glob
from refscope.index.names import Pattern
from refscope.links.entities import defined_as
from refscope.links.tablegen.lookup import generated
from refscope.matching.conditions import (
    Condition,
    Finder,
    HasSymbol,
    Target,
)
from refscope.matching.finders import GivenFinder, Lookup, look_up, symbol_lookup
from refscope.matching.occurrences import Chained, Occurrences, unbound
from refscope.matching.qualified import QualifiedName, SymbolFinder
from refscope.model import Site
from refscope.query.syntax import Term
from refscope.query.terms.base import SymbolValued, with_qualifier

_TABLEGEN = frozenset({"tablegen"})


class DefTerm(SymbolValued):
    name = "def"
    aliases = ("defs",)
    description = "defines this symbol"
    details = (
        "This also finds names that TableGen generates, an entity's other spellings, "
        "and the string that registers an option or a pass. `A::X` also matches the end of a C++ qualified name"
    )
    example = "def:G_FADD"
    finds = finds_symbols = True

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        qualified = [QualifiedName(value, ignore_case) for value in with_qualifier(term)]

        def finder(target: Target) -> Finder:
            records = [record for value in term.values for record in defined_as(target.snapshot, value, ignore_case)]
            lookups = [
                *(Lookup(tables.REGISTERED, Pattern(value, ignore_case)) for value in term.values),
                *(symbol_lookup(value, ignore_case)._replace(role="def") for value in term.values),
                *(symbol_lookup(name, ignore_case)._replace(role="def", languages=_TABLEGEN) for name in records),
            ]
            resolved = [SymbolFinder(target, [name.pattern()], name.matches, tables.DEF_ROLE) for name in qualified]
            chains = GivenFinder(_chain_links(target, [*term.values, *records], ignore_case))
            return look_up(target, lookups, chains, *resolved)

        return [HasSymbol(finder, settles=("roles",))]

    def uses_symbols(self, term: Term) -> bool:
        return bool(with_qualifier(term))


def _chain_links(target: Target, names: list[Glob], ignore_case: bool) -> dict[int, Occurrences]:
    """By segment, every link of the chains of `defm`s that generate these names."""
    snapshot, places_of = target.snapshot, cache(target.snapshot.places)
    links: defaultdict[int, list[tuple[int, int, Chained]]] = defaultdict(list)
    for name in names:
        for record in generated(snapshot, name, ignore_case):
            target.budget.spend_names(1)
            target.budget.check_time()
            chained = Chained(record.name, tuple(Site(link.path, link.line) for link in record.chain))
            for link in record.chain:
                for index, file in places_of(link.path):
                    line = snapshot.segments[index].layout.file_lines.item(file) + link.line - 1
                    detail = (link.end - link.start) << tables.ROLE_BITS | tables.DEF_ROLE
                    links[index].append((line << COLUMN_BITS | link.start, detail, chained))
    return {
        index: unbound(np.array([r[0] for r in rows]), np.array([r[1] for r in rows]), [r[2] for r in rows])
        for index, rows in links.items()
    }
