"""The expander: runs one root file and its includes, as far as the names of their records require.

llvm-tblgen computes every field of every record. Most callers need only names, so the work is driven by them.
`Program.run` takes the top-level statements in the order in which the includes put them, and skips those that can make
only anonymous records. A `foreach` runs its body once for each value, and an `if` runs one branch. A `defm` binds its
name to `NAME` and its arguments to a new frame, and runs each multiclass's body in that frame. A `def` evaluates its
name and gives a `LazyRecord`, which remembers the chain of defms around it and has no fields yet.

A name may read a global. That is looked up among the top-level declarations; then by running the files whose own
records are not wanted, one at a time, in case they generate it; and last among the neighbouring files' declarations.

Every operation is charged to a budget of steps, so that any input ends, and with the same result on every machine. A
statement that fails or runs out of steps becomes a `Diagnostic`, and the next one runs.
"""

from collections import Counter, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from propcache import cached_property

from refscope.languages.tablegen.bits import WIDEST
from refscope.languages.tablegen.class_filter import ClassFilter
from refscope.languages.tablegen.conversions import conversion_to
from refscope.languages.tablegen.expressions import compile_name, compile_range, compile_value, mentions_name, steps_for
from refscope.languages.tablegen.forms import Evaluate, is_true
from refscope.languages.tablegen.hierarchy import ClassHierarchy
from refscope.languages.tablegen.operators import to_string
from refscope.languages.tablegen.outline import (
    NAME,
    Defset,
    FileOutline,
    Foreach,
    LexicalScope,
    RecordDefinition,
    SourceText,
    Span,
    Statement,
    VariableDeclaration,
)
from refscope.languages.tablegen.records import Frame, Layer, LazyRecord
from refscope.languages.tablegen.values import ANONYMOUS, Diagnostic, EvaluationError, OutOfStepsError, Value

T = TypeVar("T")

# Operands are not type-checked, so a wrong one surfaces as one of Python's own errors.
_TYPE_ERRORS = (TypeError, AttributeError, LookupError, ValueError, ArithmeticError)
FAILURES = (EvaluationError, RecursionError, *_TYPE_ERRORS)
_STEPS_PER_RECORD = 8
_LONGEST_STEM = 100


def reason_for(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "definitions refer to themselves or nest too deeply"
    return "an operand has the wrong type or is out of range" if isinstance(error, _TYPE_ERRORS) else str(error)


class IncludedFile(NamedTuple):
    """A file as a root includes it. The records of one that is not `wanted` are made only if a name needs them."""

    outline: FileOutline
    position: tuple[int, ...]
    wanted: bool


class Declarations:
    """What a set of files declares at its top level."""

    def __init__(self, outlines: Iterable[FileOutline]) -> None:
        self.classes: dict[str, RecordDefinition] = {}
        self.multiclasses: dict[str, RecordDefinition] = {}
        self.constants: dict[str, RecordDefinition | VariableDeclaration | Defset] = {}
        self.types: dict[str, str] = {}
        for outline in outlines:
            # A class with a body, parameters or parents replaces an earlier one, which may be a forward declaration.
            for name in outline.classes.keys() & self.classes.keys():
                if (new := outline.classes[name]).body_end or new.head_end > new.name_text[1] + 1:
                    self.classes[name] = new
            self.classes = outline.classes | self.classes
            self.multiclasses |= outline.multiclasses
            self.constants |= outline.constants
            self.types |= outline.types

    @classmethod
    def unambiguous(cls, outlines: Collection[FileOutline]) -> "Declarations":
        """Only the names that just one of the files declares."""
        declarations = cls(())
        declarations.classes = _unique([outline.classes for outline in outlines])
        declarations.multiclasses = _unique([outline.multiclasses for outline in outlines])
        declarations.constants = _unique([outline.constants for outline in outlines])
        return declarations


def _unique(tables: list[dict[str, T]]) -> dict[str, T]:
    counts = Counter(name for table in tables for name in table)
    return {name: value for table in tables for name, value in table.items() if counts[name] == 1}


class _RunContext(NamedTuple):
    """Where the records of a running statement go, which statements run, and whether they may have run before."""

    source: SourceText
    records: list[LazyRecord]
    wants: Callable[[Statement], bool]
    may_repeat: bool = False
    depth: int = 0


class Program:
    """`neighbours` gives nearby files' declarations, for a tree that lacks the root that would include them all."""

    def __init__(self, files: Sequence[IncludedFile], neighbours: Callable[[], Declarations], steps: int) -> None:
        self._files, self._neighbours = files, neighbours
        self._declared = Declarations(file.outline for file in files)
        self._positions = {file.outline.source: file.position for file in reversed(files)}
        self._constants: dict[str, Value] = {}
        self._postponed: deque[IncludedFile] = deque(file for file in files if not file.wanted)
        self._mentions_name: dict[Span, bool] = {}
        self._makes_named_cache: dict[Statement, bool] = {}
        self._class_filters: dict[frozenset[str], ClassFilter] = {}
        self._top = Frame(self)
        self.steps_left = steps
        self.hierarchy = ClassHierarchy(self._find_class, self.spend, _lets_around(files))
        self.instances: dict[Hashable, LazyRecord] = {}
        self.framed: list[LazyRecord] = []
        self.problems: dict[tuple[str, int], Diagnostic] = {}

    def run(self) -> list[LazyRecord]:
        """The named records of the wanted files. Each top-level statement may use half of the steps that are left."""
        records: list[LazyRecord] = []
        for file in self._files:
            for offset, reason in file.outline.problems if file.wanted else ():
                self.report(file.outline.source, offset, EvaluationError(reason))
        ordered = sorted(
            (
                ((*file.position, statement.start), statement, file.outline.source)
                for file in self._files
                if file.wanted
                for statement in file.outline.statements
                if self._makes_named_records(statement)
            ),
            key=lambda entry: entry[0],
        )
        for _, statement, source in ordered:
            self._run_top_level(statement, _RunContext(source, records, self._makes_named_records))
        return records

    def close(self) -> None:
        """Frees its records, which the garbage collector would take several times as long to do."""
        while self.framed:
            self.framed.pop().close()
        self._constants.clear()
        self.instances.clear()
        self._top.clear()
        self.hierarchy.forget()

    def run_library(self, outline: FileOutline) -> list[LazyRecord]:
        """The named records of a file that `run` passes over."""
        records: list[LazyRecord] = []
        for statement in filter(self._makes_named_records, outline.statements):
            self._run_top_level(statement, _RunContext(outline.source, records, self._makes_named_records))
        return records

    def run_for_class(self, outline: FileOutline, class_name: str) -> list[LazyRecord]:
        """A file's records of one class, the anonymous ones too. Only the statements that may make one run."""
        return [record for record in self.run_for_classes(outline, frozenset({class_name})) if record.is_a(class_name)]

    def run_for_classes(self, outline: FileOutline, classes: frozenset[str]) -> list[LazyRecord]:
        """As `run_for_class`, with the anonymous records whose classes are not known."""
        if classes not in self._class_filters:
            self._class_filters[classes] = ClassFilter(classes, self.hierarchy, self.find_multiclass)
        context = _RunContext(outline.source, [], self._class_filters[classes].passes, may_repeat=True)
        for statement in outline.statements:
            self._run_top_level(statement, context)
        return context.records

    def _run_top_level(self, statement: Statement, context: _RunContext) -> None:
        try:
            with self.half_of_the_steps():
                self._run([statement], self._top, None, context)
        except OutOfStepsError as error:
            self.report(context.source, statement.start, error)

    @contextmanager
    def half_of_the_steps(self) -> Iterator[None]:
        """Keeps the other half for later work, so that one runaway does not take everything with it."""
        reserve = self.steps_left // 2
        self.steps_left -= reserve
        try:
            yield
        finally:
            self.steps_left = max(self.steps_left, 0) + reserve

    def report(self, source: SourceText, offset: int, error: Exception) -> None:
        if (source.path, offset) not in self.problems:
            self.problems[source.path, offset] = Diagnostic(source.path, source.locate(offset)[0], reason_for(error))

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise OutOfStepsError("it needs more work than the limit allows")

    def evaluate(self, span: Span, frame: Frame, compiler: Callable[[Span], Evaluate] = compile_value) -> Value:
        span.steps = span.steps or steps_for(span.start, span.end)
        self.spend(span.steps)
        if span.compiled is None:
            span.compiled = compiler(span)
        return span.compiled(frame)

    def bit_numbers(self, span: Span, frame: Frame) -> list[int]:
        numbers: list[int] = self.evaluate(span, frame, compile_range)
        if max(numbers) > WIDEST:
            raise EvaluationError(f"a value has more than {WIDEST:,} bits")
        return numbers

    def constant(self, name: str) -> Value:
        if name not in self._constants and not self._is_defined(name):
            self._constants[name] = LazyRecord(name, None)
        return self._constants[name]

    def record(self, name: str) -> LazyRecord | None:
        found = self._constants[name] if self._is_defined(name) else None
        return found if isinstance(found, LazyRecord) and found.layer else None

    def guess_past(self, unknown: str) -> None:
        """A part of a tree keeps most of its names if an unknown word is taken for a record of no class."""

    def precedes(self, record: LazyRecord, source: SourceText, offset: int) -> bool:
        """Whether the outermost def, defm or loop that makes the record starts before this place."""
        definition, frame, *_ = record.layers()[0]
        start = definition.start
        while frame.parent is not None:
            start, frame = frame.start, frame.parent
        made_in, asked_in = self._positions.get(definition.outer.source), self._positions.get(source)
        return made_in is None or asked_in is None or (*made_in, start) < (*asked_in, offset)

    def type_named(self, name: str) -> str:
        # The neighbours are not asked: nearly every name here is a class or a plain type, and they are slow to load.
        while aliased := self._declared.types.get(name):
            self.spend(1)
            name = aliased
        return name

    def converted(self, value: Value, written_type: str) -> Value:
        convert = conversion_to(self.type_named(written_type))
        return convert(value) if convert and value is not None else value

    def _is_defined(self, name: str) -> bool:
        """Whether a global has this name. If so, its value is now cached in `_constants`."""
        if name in self._constants:
            return True
        declared = self._declared.constants.get(name)
        for source, statements in () if declared else self._may_generate(name):
            self._run(statements, self._top, None, _RunContext(source, [], self._makes_named_records))
            if name in self._constants:
                return True
        declared = declared or self._neighbours().constants.get(name)
        if isinstance(declared, RecordDefinition):
            self._constants[name] = LazyRecord(name, Layer(declared, self._top, None, None))
        elif isinstance(declared, VariableDeclaration):
            self._constants[name] = self._top[declared]
        elif declared:
            members: list[LazyRecord] = []
            context = _RunContext(declared.source, members, lambda _: True, may_repeat=True)
            self._run(declared.statements, self._top, None, context)
            self._constants[name] = members
        return declared is not None

    def _may_generate(self, name: str) -> Iterator[tuple[SourceText, list[Statement]]]:
        """Top-level statements of the postponed files that may make a record of this name.

        The defms whose names it starts with come first. Otherwise `atomic_swap_i32` would wait for every intrinsic.
        """
        for end in range(min(len(name), _LONGEST_STEM), 0, -1) if self._postponed else ():
            for defm in self._postponed_defms.pop(name[:end], ()):
                yield defm.outer.source, [defm]
        while self._postponed:
            outline = self._postponed.popleft().outline
            generating = (each for each in outline.statements if not _is_plain_def(each))
            yield outline.source, list(filter(self._makes_named_records, generating))

    @cached_property
    def _postponed_defms(self) -> dict[str, list[RecordDefinition]]:
        found: dict[str, list[RecordDefinition]] = {}
        for file in self._postponed:
            for statement in file.outline.statements:
                if isinstance(statement, RecordDefinition) and statement.keyword == "defm" and statement.name:
                    found.setdefault(statement.name, []).append(statement)
        return found

    def _find_class(self, name: str) -> RecordDefinition | None:
        return self._declared.classes.get(name) or self._neighbours().classes.get(name)

    def find_multiclass(self, name: str) -> RecordDefinition | None:
        return self._declared.multiclasses.get(name) or self._neighbours().multiclasses.get(name)

    def _makes_named_records(self, statement: Statement) -> bool:
        """False if it can make only anonymous records, as patterns and aliases do."""
        if isinstance(statement, RecordDefinition):
            return not statement.is_anonymous
        if statement not in self._makes_named_cache:
            otherwise = [] if isinstance(statement, Foreach | Defset) else statement.otherwise
            self._makes_named_cache[statement] = any(map(self._makes_named_records, statement.statements + otherwise))
        return self._makes_named_cache[statement]

    def _run(self, statements: list[Statement], frame: Frame, outer: Layer | None, context: _RunContext) -> None:
        self.spend(1 + len(statements) // 4)
        for statement in statements:
            try:
                if not context.wants(statement):
                    continue
                if isinstance(statement, RecordDefinition):
                    self._define(statement, frame, outer, context)
                elif isinstance(statement, Foreach):
                    for value in self.evaluate(statement.values, frame, compile_range):
                        iteration = Frame(self, None, frame, statement.start)
                        iteration[statement.variable] = value
                        self._run(statement.statements, iteration, outer, context)
                elif isinstance(statement, Defset):
                    self._run(statement.statements, frame, outer, context)
                else:
                    holds = is_true(self.evaluate(statement.condition, frame))
                    self._run(statement.statements if holds else statement.otherwise, frame, outer, context)
            except FAILURES as error:
                if isinstance(error, RecursionError) and outer:
                    raise
                self.report(context.source, statement.start, error)

    def _define(self, definition: RecordDefinition, frame: Frame, outer: Layer | None, context: _RunContext) -> None:
        name = self._name(definition, frame, is_in_multiclass=outer is not None)
        self.spend(_STEPS_PER_RECORD + context.depth + len(name) // 32)
        if definition.keyword == "defm":
            self._instantiate(definition, name, frame, outer, context)
            return
        record = LazyRecord(name, Layer(definition, frame, None, outer))
        if ANONYMOUS not in name:
            # A statement runs again when a defset lists its records, and must give the same ones.
            known = self._constants.setdefault(name, record)
            if not isinstance(known, LazyRecord) or not known.layer:
                self._constants[name] = record
            elif context.may_repeat or known.layer.frame is frame:
                record = known
        context.records.append(record)

    def _name(self, definition: RecordDefinition, frame: Frame, is_in_multiclass: bool) -> str:
        if definition.is_anonymous:
            return ANONYMOUS
        prefix: str = frame[NAME] if is_in_multiclass else ""
        if definition.name:
            return prefix + definition.name
        name = to_string(self.evaluate(definition.name_span, frame, compile_name))
        return name if mentions_name(definition.name_span, self._mentions_name) else prefix + name

    def _instantiate(
        self, definition: RecordDefinition, name: str, frame: Frame, outer: Layer | None, context: _RunContext
    ) -> None:
        """Expands the multiclasses that a defm names, or that a multiclass inherits from."""
        for index, call in enumerate(definition.parents):
            # After the first parent, a class wins over a multiclass of the same name.
            if index and definition.keyword == "defm" and call.name in self._declared.classes:
                break
            if not (multiclass := self.find_multiclass(call.name)):
                if not self._find_class(call.name):
                    self.report(context.source, call.start, EvaluationError(f"{call.name} is unknown"))
                continue
            self.spend(_STEPS_PER_RECORD)
            inner = Frame(self, call=call, caller=frame)
            inner[NAME] = name
            layer = Layer(definition, frame, call, outer)
            inner_context = _RunContext(
                multiclass.outer.source, context.records, context.wants, context.may_repeat, context.depth + 1
            )
            self._instantiate(multiclass, name, inner, layer, inner_context)
            self._run(multiclass.statements, inner, layer, inner_context)


def _lets_around(files: Sequence[IncludedFile]) -> dict[SourceText, list[LexicalScope]]:
    """For each file, the `let` statements around the includes that lead to it, innermost first."""
    scopes = {(*file.position, include): scope for file in files for include, scope in file.outline.lets_around.items()}
    return {
        outline.source: [scopes[position[:end]] for end in range(len(position), 0, -1) if position[:end] in scopes]
        for outline, position, _ in files
    }


def _is_plain_def(statement: Statement) -> bool:
    return isinstance(statement, RecordDefinition) and statement.keyword == "def" and statement.name is not None
