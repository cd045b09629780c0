"""`def:X`."""

import re
from collections.abc import Sequence
from itertools import chain

from refscope.index import tables
from refscope.index.globs import Glob
from refscope.index.names import Pattern
from refscope.links.entities import defined_as, readings
from refscope.links.tablegen.lookup import generated
from refscope.matching.conditions import (
    Condition,
    Finder,
    HasSymbol,
    Target,
)
from refscope.matching.finders import Lookup, look_up, symbol_lookup
from refscope.matching.qualified import QualifiedName, SymbolFinder
from refscope.query import completions
from refscope.query.completions import Completion
from refscope.query.syntax import Term
from refscope.query.terms.base import SymbolValued, with_qualifier
from refscope.query.terms.entity_finders import CppNames, chain_finder, relation_finder
from refscope.query.terms.old_links import warn_of_old_links
from refscope.query.vocabulary import Vocabulary

_TABLEGEN = frozenset({"tablegen"})
_OF_MLIR = re.compile(r"\A(?!llvm\.)\w+\.|::\w+Op\Z")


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
            if any(_OF_MLIR.search(str(value)) for value in term.values):
                warn_of_old_links(target, "def: finds no MLIR operation")
            records = [record for value in term.values for record in defined_as(target.snapshot, value, ignore_case)]
            lookups = [
                *(Lookup(tables.REGISTERED, Pattern(value, ignore_case)) for value in term.values),
                *(symbol_lookup(value, ignore_case)._replace(role="def") for value in term.values),
                *(symbol_lookup(name, ignore_case)._replace(role="def", languages=_TABLEGEN) for name in records),
            ]
            resolved = [SymbolFinder(target, [name.pattern()], name.matches, tables.DEF_ROLE) for name in qualified]
            meant = readings(target.snapshot, term.values, ignore_case)
            made = chain(
                (each for name in (*term.values, *records) for each in generated(target.snapshot, name, ignore_case)),
                (each for reading in meant for each in reading.definitions()),
            )
            bases = CppNames(name for reading in meant for name in reading.implemented_bases())
            classes = relation_finder(bases.subclasses(target.snapshot))
            return look_up(target, lookups, chain_finder(target, made), classes, *resolved)

        return [HasSymbol(finder, settles=("roles",))]

    def uses_symbols(self, term: Term) -> bool:
        return bool(with_qualifier(term))

    def complete(self, vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
        return completions.symbols_and_operations(vocabulary, typed, limit)
