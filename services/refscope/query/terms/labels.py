"""`under:L` and `builds:OPC`: stretches of code that carry a label."""

from collections.abc import Iterable, Sequence

import numpy as np

from refscope.index import tables, views
from refscope.index.globs import Glob
from refscope.index.names import Pattern, ending_pattern
from refscope.links.entities import as_opcode
from refscope.matching.conditions import AtPlace, Condition, Finder, HasSymbol, PlaceTests, PositionTest, Target
from refscope.matching.finders import Lookup, look_up, written_pattern
from refscope.query import completions, values
from refscope.query.completions import Completion
from refscope.query.syntax import Term, Token, Value
from refscope.query.terms.base import SymbolValued, TermType
from refscope.query.terms.built_classes import BuiltClasses
from refscope.query.vocabulary import Vocabulary


class UnderTerm(TermType):
    name = "under"
    description = "lies in the switch arm that has this case label"
    example = "* under:G_FADD"

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        patterns = [ending_pattern(value, ignore_case) for value in term.values]
        return [
            AtPlace(lambda target: PlaceTests(lambda at: _covered(target.snapshot.segments[at].labels.arms, patterns)))
        ]

    def read_value(self, token: Token, value: Value) -> Iterable[Glob]:
        return [values.not_a_regex(value.glob, value.start, "under:", "under:G_FADD|G_FSUB")]

    def complete(self, vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
        return completions.ranked(completions.symbols(vocabulary, typed, limit), "symbol", typed)


class BuildsTerm(SymbolValued):
    name = "builds"
    description = "builds an instruction with this opcode"
    details = "Alone, it finds the line that names the opcode. Beside a symbol, that symbol is in the statement"
    example = "builds:S_MOV_B32"
    finds = True
    without_symbols = "follows no opcode through a helper there"

    def uses_symbols(self, term: Term) -> bool:
        return True

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        def opcodes(target: Target) -> tuple[list[Glob], BuiltClasses]:
            classes = BuiltClasses(target, term.values, ignore_case)
            names = [name for value in term.values for name in as_opcode(target.snapshot, value, ignore_case)]
            return [*names, *classes.qualified], classes

        def finder(target: Target) -> Finder:
            names, classes = opcodes(target)
            lookups = [Lookup(tables.OPCODES, written_pattern(name, ignore_case)) for name in names]
            return look_up(target, lookups, *classes.bare)

        def place(target: Target) -> PlaceTests:
            names, classes = opcodes(target)
            patterns = [ending_pattern(name, ignore_case) for name in names]

            def test_in(index: int) -> PositionTest:
                own = _covered(target.snapshot.segments[index].labels.builders, patterns)
                bare = classes.bare_statements(index)
                helped = _covered(target.snapshot.resolution.helper_opcodes(index).builders, patterns)
                return lambda positions: own(positions) | bare(positions) | helped(positions)

            return PlaceTests(test_in)

        # Negated, it removes the line that names the opcode as well as the statement that builds it.
        return [AtPlace(place), HasSymbol(finder)] if term.negated else [AtPlace(place, alone=HasSymbol(finder))]

    def complete(self, vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
        opcodes = completions.qualified_symbols(vocabulary, tables.OPCODES, typed, limit)
        return completions.ranked({**opcodes, **completions.operations(vocabulary, typed, limit)}, "symbol", typed)


def _covered(stretches: views.Stretches, patterns: list[Pattern]) -> PositionTest:
    labels = np.sort(np.concatenate([stretches.labels.matching(pattern) for pattern in patterns]))
    return lambda positions: stretches.cover(labels, positions)
