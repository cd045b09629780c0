"""`entity:X`: references to one thing, under any of its spellings."""

from collections.abc import Sequence

from refscope.index.globs import Glob
from refscope.links.entities import readings, spellings
from refscope.matching.conditions import Condition, Finder, HasSymbol, Target
from refscope.matching.finders import look_up, symbol_lookup
from refscope.query import completions
from refscope.query.completions import Completion
from refscope.query.syntax import Term
from refscope.query.terms.base import SymbolValued
from refscope.query.terms.entity_finders import CppNames, chain_finder
from refscope.query.terms.old_links import has_old_links, may_be_newer_entity, warn_of_old_links
from refscope.query.vocabulary import Vocabulary


class EntityTerm(SymbolValued):
    name = "entity"
    description = "refers to this thing under any of its spellings"
    details = "Those are its names in TableGen, C++, IR, MIR and MLIR"
    example = "entity:amdgcn_rcp"
    finds = finds_symbols = True

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        def finder(target: Target) -> Finder:
            if has_old_links(target) and any(may_be_newer_entity(target, each, ignore_case) for each in term.values):
                warn_of_old_links(target, "entity: joins no DAG node, MLIR operation or pass to its record")
            snapshot = target.snapshot
            lookups = [
                symbol_lookup(symbol, ignore_case, accepts)._replace(languages=where, role=role)
                for value in term.values
                for symbol, where, accepts, role in spellings(snapshot, value, ignore_case)
            ]
            meant = readings(snapshot, term.values, ignore_case)
            in_cpp = CppNames(name for reading in meant for name in reading.cpp_names()).with_subclasses(snapshot)
            records = chain_finder(target, (each for reading in meant for each in reading.definitions()))
            return look_up(target, [*lookups, *in_cpp.written()], records, *in_cpp.finders(target))

        return [HasSymbol(finder)]

    def complete(self, vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
        return completions.symbols_and_operations(vocabulary, typed, limit)
