"""Runs the statements of one root and its includes, as far as the names of their records require."""

from collections import Counter, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar, cast

from refscope.languages.tablegen.expressions import compile_name, compile_range, compile_value, mentions_name, steps_for
from refscope.languages.tablegen.forms import Evaluate, is_true
from refscope.languages.tablegen.operators import to_string
from refscope.languages.tablegen.outline import (
    NAME,
    Definition,
    Defset,
    Foreach,
    Outline,
    Scope,
    SourceText,
    Span,
    Statement,
    Variable,
)
from refscope.languages.tablegen.records import Frame, Layer, Record, Shapes
from refscope.languages.tablegen.values import ANONYMOUS, EvaluationError, OutOfStepsError, Value

T = TypeVar("T")

# Operands are not type-checked, so a wrong one surfaces as one of Python's own errors.
_TYPE_ERRORS = (TypeError, AttributeError, LookupError, ValueError, ArithmeticError)
FAILURES = (EvaluationError, RecursionError, *_TYPE_ERRORS)
_STEPS_A_RECORD = 8
_HIGHEST_BIT = 1 << 12


class Reading(NamedTuple):
    """A file as a root includes it. The records of one that is not `wanted` are made only if a name needs them."""

    outline: Outline
    position: tuple[int, ...]
    wanted: bool


class Problem(NamedTuple):
    path: str
    line: int
    reason: str


class Declarations:
    """What a set of files declares at its top level."""

    def __init__(self, outlines: Iterable[Outline]) -> None:
        self.classes: dict[str, Definition] = {}
        self.multiclasses: dict[str, Definition] = {}
        self.constants: dict[str, Definition | Variable | Defset] = {}
        for outline in outlines:
            # A forward declaration may be read after the class that it announces.
            for name in outline.classes.keys() & self.classes.keys():
                if (new := outline.classes[name]).body_end or new.head_end > new.name_text[1] + 1:
                    self.classes[name] = new
            self.classes = outline.classes | self.classes
            self.multiclasses |= outline.multiclasses
            self.constants |= outline.constants

    @classmethod
    def unambiguous(cls, outlines: Collection[Outline]) -> "Declarations":
        """Only the names that just one of the files declares."""
        declarations = cls(())
        declarations.classes = _unique([outline.classes for outline in outlines])
        declarations.multiclasses = _unique([outline.multiclasses for outline in outlines])
        declarations.constants = _unique([outline.constants for outline in outlines])
        return declarations


def _unique(tables: list[dict[str, T]]) -> dict[str, T]:
    counts = Counter(name for table in tables for name in table)
    return {name: value for table in tables for name, value in table.items() if counts[name] == 1}


class _Run(NamedTuple):
    """Where the records of a running statement go. Only a defset needs the anonymous ones."""

    source: SourceText
    records: list[Record]
    with_anonymous: bool = False
    depth: int = 0


class Program:
    """`neighbours` gives declarations to fall back on, for when the file that ties the others together is missing."""

    def __init__(self, readings: Sequence[Reading], neighbours: Callable[[], Declarations], steps: int) -> None:
        self._readings, self._neighbours = readings, neighbours
        self._declared = Declarations(reading.outline for reading in readings)
        self._constants: dict[str, Value] = {}
        self._postponed: deque[Reading] = deque(reading for reading in readings if not reading.wanted)
        self._mentions_name: dict[Span, bool] = {}
        self._fruitful: dict[Statement, bool] = {}
        self._top = Frame(self)
        self.steps_left = steps
        self.shapes = Shapes(self._find_class, self.spend, _lets_around(readings))
        self.instances: dict[Hashable, Record] = {}
        self.problems: dict[tuple[str, int], Problem] = {}

    def run(self) -> list[Record]:
        """The named records of the wanted files. Each top-level statement may use half of the steps that are left."""
        records: list[Record] = []
        for reading in self._readings:
            for offset, reason in reading.outline.problems if reading.wanted else ():
                self.report(reading.outline.source, offset, EvaluationError(reason))
        ordered = sorted(
            (
                ((*reading.position, statement.start), statement, reading.outline.source)
                for reading in self._readings
                if reading.wanted
                for statement in reading.outline.statements
                if self._is_fruitful(statement)
            ),
            key=lambda entry: entry[0],
        )
        for _, statement, source in ordered:
            reserve = self.steps_left // 2
            self.steps_left -= reserve
            try:
                self._run([statement], self._top, None, _Run(source, records))
            except OutOfStepsError as error:
                self.report(source, statement.start, error)
            self.steps_left = max(self.steps_left, 0) + reserve
        return records

    def report(self, source: SourceText, offset: int, error: Exception) -> None:
        if isinstance(error, RecursionError):
            reason = "definitions refer to themselves or nest too deeply"
        else:
            reason = (
                "an operand has the wrong type or is out of range" if isinstance(error, _TYPE_ERRORS) else str(error)
            )
        if (source.path, offset) not in self.problems:
            self.problems[source.path, offset] = Problem(source.path, source.locate(offset)[0], reason)

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise OutOfStepsError("it needs more work than the limit allows")

    def evaluate(self, span: Span, frame: Frame, compiler: Callable[[Span], Evaluate] = compile_value) -> Value:
        self.spend(steps_for(span.start, span.end))
        if span.compiled is None:
            span.compiled = compiler(span)
        return cast(Evaluate, span.compiled)(frame)

    def bit_numbers(self, span: Span, frame: Frame) -> list[int]:
        numbers: list[int] = self.evaluate(span, frame, compile_range)
        if max(numbers) > _HIGHEST_BIT:
            raise EvaluationError(f"a value has more than {_HIGHEST_BIT:,} bits")
        return numbers

    def constant(self, name: str) -> Value:
        if not self._is_defined(name):
            self._constants[name] = Record(name, None)
        return self._constants[name]

    def record(self, name: str) -> Record | None:
        found = self._constants[name] if self._is_defined(name) else None
        return found if isinstance(found, Record) and found.layer else None

    def _is_defined(self, name: str) -> bool:
        """Puts the name's value among the constants, if it has one."""
        if name in self._constants:
            return True
        declared = self._declared.constants.get(name)
        while not declared and self._postponed:
            outline = self._postponed.popleft().outline
            generating = [each for each in outline.statements if not _is_plain_def(each) and self._is_fruitful(each)]
            self._run(generating, self._top, None, _Run(outline.source, []))
            if name in self._constants:
                return True
        declared = declared or self._neighbours().constants.get(name)
        if isinstance(declared, Definition):
            self._constants[name] = Record(name, Layer(declared, self._top, None, None))
        elif isinstance(declared, Variable):
            self._constants[name] = self._top[declared]
        elif declared:
            members: list[Record] = []
            self._run(declared.statements, self._top, None, _Run(declared.source, members, with_anonymous=True))
            self._constants[name] = members
        return declared is not None

    def _find_class(self, name: str) -> Definition | None:
        return self._declared.classes.get(name) or self._neighbours().classes.get(name)

    def _is_fruitful(self, statement: Statement) -> bool:
        """False if it can make only anonymous records, as patterns and aliases do."""
        if isinstance(statement, Definition):
            return not statement.is_anonymous
        if statement not in self._fruitful:
            otherwise = [] if isinstance(statement, Foreach | Defset) else statement.otherwise
            self._fruitful[statement] = any(map(self._is_fruitful, statement.statements + otherwise))
        return self._fruitful[statement]

    def _run(self, statements: list[Statement], frame: Frame, outer: Layer | None, run: _Run) -> None:
        self.spend(1 + len(statements) // 4)
        for statement in statements:
            if not (run.with_anonymous or self._is_fruitful(statement)):
                continue
            try:
                if isinstance(statement, Definition):
                    self._define(statement, frame, outer, run)
                elif isinstance(statement, Foreach):
                    for value in self.evaluate(statement.values, frame, compile_range):
                        turn = Frame(self, None, frame, statement.start)
                        turn[statement.variable] = value
                        self._run(statement.statements, turn, outer, run)
                elif isinstance(statement, Defset):
                    self._run(statement.statements, frame, outer, run)
                else:
                    holds = is_true(self.evaluate(statement.condition, frame))
                    self._run(statement.statements if holds else statement.otherwise, frame, outer, run)
            except FAILURES as error:
                if isinstance(error, RecursionError) and outer:
                    raise
                self.report(run.source, statement.start, error)

    def _define(self, definition: Definition, frame: Frame, outer: Layer | None, run: _Run) -> None:
        name = self._name(definition, frame, is_in_multiclass=outer is not None)
        self.spend(_STEPS_A_RECORD + run.depth + len(name) // 32)
        if definition.keyword == "defm":
            self._instantiate(definition, name, frame, outer, run)
            return
        record = Record(name, Layer(definition, frame, None, outer))
        if ANONYMOUS not in name:
            # A statement runs again when a defset lists its records, and must give the same ones.
            known = self._constants.setdefault(name, record)
            if not isinstance(known, Record) or not known.layer:
                self._constants[name] = record
            elif run.with_anonymous or known.layer.frame is frame:
                record = known
        run.records.append(record)

    def _name(self, definition: Definition, frame: Frame, is_in_multiclass: bool) -> str:
        if definition.is_anonymous:
            return ANONYMOUS
        prefix: str = frame[NAME] if is_in_multiclass else ""
        if definition.name:
            return prefix + definition.name
        name = to_string(self.evaluate(definition.name_span, frame, compile_name))
        return name if mentions_name(definition.name_span, self._mentions_name) else prefix + name

    def _instantiate(self, definition: Definition, name: str, frame: Frame, outer: Layer | None, run: _Run) -> None:
        """Expands the multiclasses that a defm names, or that a multiclass inherits from."""
        for index, call in enumerate(definition.parents):
            multiclass = self._declared.multiclasses.get(call.name)
            # After the first parent, a class wins over a multiclass of the same name.
            if index and definition.keyword == "defm" and call.name in self._declared.classes:
                break
            if not (multiclass := multiclass or self._neighbours().multiclasses.get(call.name)):
                if not self._find_class(call.name):
                    self.report(run.source, call.start, EvaluationError(f"{call.name} is unknown"))
                continue
            self.spend(_STEPS_A_RECORD)
            inner = Frame(self, call=call, caller=frame)
            inner[NAME] = name
            layer = Layer(definition, frame, call, outer)
            inner_run = _Run(multiclass.outer.source, run.records, run.with_anonymous, run.depth + 1)
            self._instantiate(multiclass, name, inner, layer, inner_run)
            self._run(multiclass.statements, inner, layer, inner_run)


def _lets_around(readings: Sequence[Reading]) -> dict[SourceText, list[Scope]]:
    """For each file, the `let` statements around the includes that lead to it, innermost first."""
    scopes = {
        (*reading.position, include): scope
        for reading in readings
        for include, scope in reading.outline.lets_around.items()
    }
    return {
        outline.source: [scopes[position[:end]] for end in range(len(position), 0, -1) if position[:end] in scopes]
        for outline, position, _ in readings
    }


def _is_plain_def(statement: Statement) -> bool:
    return isinstance(statement, Definition) and statement.keyword == "def" and statement.name is not None
