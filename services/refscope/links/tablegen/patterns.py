"""Finds what each pattern produces, for `selects:`. Only results are evaluated, and never what a `Pat` matches."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from refscope.languages.tablegen.program import FAILURES, IncludedFile, Program
from refscope.languages.tablegen.records import LazyRecord
from refscope.languages.tablegen.values import Dag, Diagnostic, EvaluationError, OutOfStepsError, Value

# A class of patterns -> the fields that may hold its results. LLVM and MLIR each have a class `Pattern`.
_RESULT_FIELDS = {"Pattern": ("ResultInstrs", "resultPatterns"), "GICombineRule": ("Apply",)}
_PRODUCTS = frozenset({"Instruction", "Op"})
# TableGen drops an instruction's own pattern if this is in it. Multiclasses pass it where they want none.
_NO_PATTERN = "null_frag"
_ITEMS_A_STEP = 16


class Patterns(NamedTuple):
    """Each pattern with the instructions that it produces, and the statements whose patterns may be missing."""

    found: list[tuple[LazyRecord, set[LazyRecord]]]
    problems: list[Diagnostic]


def find_patterns(program: Program, files: Sequence[IncludedFile], named: Sequence[LazyRecord]) -> Patterns:
    """`named` is what the program's run gave. An instruction with a `Pattern` list is a pattern of its own."""
    program.problems = {}
    finder = _PatternFinder(program)
    for outline in (file.outline for file in files if file.wanted):
        for offset, reason in outline.problems:
            program.report(outline.source, offset, EvaluationError(reason))
        for record in program.run_for_classes(outline, frozenset(_RESULT_FIELDS)):
            finder.add(record)
    for record in named:
        if "Instruction" in finder.classes_of(record):
            finder.add(record)
    return Patterns(finder.found, list(program.problems.values()))


class _PatternFinder:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.found: list[tuple[LazyRecord, set[LazyRecord]]] = []
        self._produced_by = cache(self._products_of_record)

    def classes_of(self, record: LazyRecord) -> frozenset[str]:
        try:
            return self._program.hierarchy.of(record.layer.definition).ancestors if record.layer else frozenset()
        except (*FAILURES, OutOfStepsError):
            return frozenset()

    def add(self, record: LazyRecord) -> None:
        try:
            with self._program.half_of_the_steps():
                if products := self._products_of_pattern(record):
                    self.found.append((record, products))
        except (*FAILURES, OutOfStepsError) as error:
            outermost = record.layers()[0].definition
            self._program.report(outermost.outer.source, outermost.start, error)

    def _products_of_pattern(self, record: LazyRecord) -> set[LazyRecord]:
        assert record.layer
        ancestry = self._program.hierarchy.of(record.layer.definition)
        if ancestry.unknown_parent:
            raise EvaluationError(f"the class {ancestry.unknown_parent} is unknown")
        if "Instruction" in ancestry.ancestors:
            own = record.field("Pattern") if record.type_of("Pattern") else None
            return {record} if own and all(each.name != _NO_PATTERN for each in self._records_in(own)) else set()
        fields = (field for base, names in _RESULT_FIELDS.items() if base in ancestry.ancestors for field in names)
        return self._products_in([record.field(field) for field in fields if record.type_of(field)])

    def _products_in(self, results: Value) -> set[LazyRecord]:
        return set().union(*map(self._produced_by, self._records_in(results)))

    def _products_of_record(self, record: LazyRecord) -> set[LazyRecord]:
        if not record.layer:
            raise EvaluationError(f"{record.name} is unknown")
        ancestry = self._program.hierarchy.of(record.layer.definition)
        if not _PRODUCTS.isdisjoint(ancestry.ancestors):
            return {record}
        if ancestry.unknown_parent:
            raise EvaluationError(f"the class {ancestry.unknown_parent} is unknown")
        return self._products_in(record.field("Fragments")) if "PatFrags" in ancestry.ancestors else set()

    def _records_in(self, value: Value) -> set[LazyRecord]:
        records, waiting = set(), [[value]]
        while waiting:
            items = waiting.pop()
            self._program.spend(1 + len(items) // _ITEMS_A_STEP)
            for item in items:
                if (kind := type(item)) is LazyRecord:
                    records.add(item)
                elif kind is Dag:
                    waiting.append([item.operator, *item.arguments])
                elif kind is list:
                    waiting.append(item)
        return records
