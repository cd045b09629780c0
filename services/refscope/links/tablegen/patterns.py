"""Finds what each pattern produces, for `selects:`. Only results are evaluated, and never what a `Pat` matches."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from refscope.languages.tablegen.outline import FileOutline, RecordDefinition
from refscope.languages.tablegen.program import FAILURES, IncludedFile, Program, reason_for
from refscope.languages.tablegen.records import LazyRecord
from refscope.languages.tablegen.values import Dag, EvaluationError, OutOfStepsError, Value
from refscope.links.tablegen.facts import Unevaluated

# A class of patterns -> the fields that may hold its results. LLVM and MLIR each have a class `Pattern`.
_RESULT_FIELDS = {"Pattern": ("ResultInstrs", "resultPatterns"), "GICombineRule": ("Apply",)}
_INSTRUCTION = "Instruction"
_PRODUCTS = frozenset({_INSTRUCTION, "Op"})
# TableGen drops an instruction's own pattern if this is in it. Multiclasses pass it where they want none.
_NO_PATTERN = "null_frag"
_ITEMS_A_STEP = 16


class Patterns(NamedTuple):
    """Each pattern with the instructions that it produces, and the statements whose patterns may be missing."""

    found: list[tuple[LazyRecord, set[LazyRecord]]]
    unevaluated: list[Unevaluated]


def find_patterns(program: Program, files: Sequence[IncludedFile], named: Sequence[LazyRecord]) -> Patterns:
    """`named` is what the program's run gave. An instruction with a `Pattern` list is a pattern of its own."""
    # If that run failed somewhere, running the instructions again tells whether any were lost.
    classes = frozenset({*_RESULT_FIELDS, _INSTRUCTION} if program.problems else _RESULT_FIELDS)
    finder = _PatternFinder(program)
    for file in files:
        if file.wanted:
            finder.add_file(file.outline, classes)
    for record in filter(finder.may_be_instruction, named):
        finder.add(record)
    return finder.patterns


class _PatternFinder:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.patterns = Patterns([], [])
        self._products: dict[LazyRecord, set[LazyRecord]] = {}

    def add_file(self, outline: FileOutline, classes: frozenset[str]) -> None:
        self._program.problems = {}
        for offset, reason in outline.problems:
            self._program.report(outline.source, offset, EvaluationError(reason))
        records = self._program.run_for_classes(outline, classes)
        if problems := self._program.problems.values():
            paths = tuple(sorted({outline.source.path, *self._multiclass_paths(outline)}))
            self.patterns.unevaluated.extend(Unevaluated(*problem, paths) for problem in problems)
        for record in records:
            self.add(record)

    def _multiclass_paths(self, outline: FileOutline) -> set[str]:
        """The files of the multiclasses that this one's `defm`s lead to."""
        reached, waiting = set[RecordDefinition](), list(outline.statements)
        while waiting:
            statement = waiting.pop()
            waiting += (*statement.statements, *getattr(statement, "otherwise", ()))
            if isinstance(statement, RecordDefinition) and statement.keyword != "def":
                with suppress(EvaluationError):
                    used = (self._program.find_multiclass(call.name) for call in statement.parents)
                    new = set(filter(None, used)) - reached
                    reached |= new
                    waiting += new
        return {multiclass.outer.source.path for multiclass in reached}

    def may_be_instruction(self, record: LazyRecord) -> bool:
        assert record.layer
        try:
            ancestry = self._program.hierarchy.of(record.layer.definition)
        except (*FAILURES, OutOfStepsError):
            return True
        return _INSTRUCTION in ancestry.ancestors or ancestry.unknown_parent is not None

    def add(self, record: LazyRecord) -> None:
        try:
            with self._program.half_of_the_steps():
                if products := self._products_of_pattern(record):
                    self.patterns.found.append((record, products))
        except (*FAILURES, OutOfStepsError) as error:
            outermost, *inner = (layer.definition for layer in record.layers())
            source, paths = outermost.outer.source, tuple(each.outer.source.path for each in inner)
            line, _ = source.locate(outermost.start)
            self.patterns.unevaluated.append(Unevaluated(source.path, line, reason_for(error), paths))

    def _products_of_pattern(self, record: LazyRecord) -> set[LazyRecord]:
        assert record.layer
        ancestry = self._program.hierarchy.of(record.layer.definition)
        if ancestry.unknown_parent:
            raise EvaluationError(f"the class {ancestry.unknown_parent} is unknown")
        if _INSTRUCTION in ancestry.ancestors:
            own = record.field("Pattern") if record.type_of("Pattern") else None
            return {record} if own and all(each.name != _NO_PATTERN for each in self._records_in(own)) else set()
        fields = (field for base, names in _RESULT_FIELDS.items() if base in ancestry.ancestors for field in names)
        return self._products_in([record.field(field) for field in fields if record.type_of(field)])

    def _products_in(self, results: Value) -> set[LazyRecord]:
        return set().union(*map(self._produced_by, self._records_in(results)))

    def _produced_by(self, record: LazyRecord) -> set[LazyRecord]:
        if record not in self._products:
            self._products[record] = self._products_of_record(record)
        return self._products[record]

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
