"""`symbol:X`, `derives:C` and `overrides:M`: C++ symbols by their qualified names, however they are written."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

from refscope.index.globs import Glob
from refscope.index.resolution import Relation
from refscope.index.searchable import Searchable
from refscope.index.symbols import UNKNOWN_CLASS
from refscope.matching.conditions import Condition, Finder, HasSymbol, Target
from refscope.matching.descendants import overrides, subclasses
from refscope.matching.finders import look_up
from refscope.matching.qualified import QualifiedName, symbol_finder
from refscope.query import completions, values
from refscope.query.completions import Completion
from refscope.query.syntax import Term, Token, Value
from refscope.query.terms.base import TermType
from refscope.query.terms.entity_finders import relation_finder
from refscope.query.vocabulary import Vocabulary


class _QualifiedValued(TermType):
    finds = finds_symbols = needs_symbols = takes_written_names = True
    # The kind of the symbols that it takes, or none for any.
    kind: ClassVar[str] = ""

    def read_value(self, token: Token, value: Value) -> Iterable[Glob]:
        if values.is_special_function(value):
            return values.operator_spellings(values.read_function(value))
        return [values.read_symbol(token, value)]

    def complete(self, vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
        return completions.ranked(completions.resolved_symbols(vocabulary, typed, limit, self.kind), "symbol", typed)


class SymbolTerm(_QualifiedValued):
    name = "symbol"
    description = "refers to this C++ symbol, however it is written"
    details = "The end of the qualified name is matched. An inherited member may be named through the derived class"
    example = "symbol:MachineInstr::getOpcode"

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        names = [QualifiedName(value, ignore_case) for value in term.values]
        is_literal = len(term.values) == 1 and term.values[0].literal is not None

        def finder(target: Target) -> Finder:
            return look_up(target, [], *(symbol_finder(target, name) for name in names))

        return [HasSymbol(finder, is_literal=is_literal)]


class _Descends(_QualifiedValued):
    @abstractmethod
    def relations(self, snapshot: Searchable, name: QualifiedName) -> list[Relation]: ...

    def read_value(self, token: Token, value: Value) -> Iterable[Glob]:
        return [value.glob] if value.glob.prefix.startswith(UNKNOWN_CLASS) else super().read_value(token, value)

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        names = [QualifiedName(value, ignore_case) for value in term.values]

        def finder(target: Target) -> Finder:
            return relation_finder([each for name in names for each in self.relations(target.snapshot, name)])

        return [HasSymbol(finder)]


class DerivesTerm(_Descends):
    name = "derives"
    description = "defines a class that derives from this one, at any depth"
    details = '`derives:"?"` finds those with an ancestor that stayed unresolved'
    example = "derives:TargetInstrInfo"
    kind = "type"

    def relations(self, snapshot: Searchable, name: QualifiedName) -> list[Relation]:
        return subclasses(snapshot, name)


class OverridesTerm(_Descends):
    name = "overrides"
    description = "declares or defines an override of this method, at any depth"
    details = '`overrides:"?::M"` finds those of a method M that stayed unresolved'
    example = "overrides:TargetInstrInfo::copyPhysReg"
    kind = "method"

    def relations(self, snapshot: Searchable, name: QualifiedName) -> list[Relation]:
        return overrides(snapshot, name)
