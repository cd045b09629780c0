"""Lazy records, and the frames that hold variables. A value is computed when it is first asked for, and then cached.

A record starts as a name and a chain of layers: its def, and each defm or multiclass inheritance around that. To read a
field, `LazyRecord.assignments` looks for the one that llvm-tblgen would have applied last. It tries the layers from
the outermost inward. Within a layer it tries the body, then the enclosing `let`s, then the parent classes from right to
left. An assignment to some bits only, or one that appends or prepends, is set aside, and applied over the first one
that sets the whole field.

That assignment may stand in a distant ancestor and use its template arguments. So a frame is made for each class on
the way there, and it evaluates an argument in the frame before it when the argument is first read.

Which assignment wins depends on the definition alone, so `ClassHierarchy` caches it for all the records that one makes.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Protocol, cast

from refscope.languages.tablegen import bits
from refscope.languages.tablegen.bits import FieldBit, OpenBits, Unfolded
from refscope.languages.tablegen.conversions import CONVERTIBLE, width_of
from refscope.languages.tablegen.hierarchy import ClassHierarchy, Lineage
from refscope.languages.tablegen.outline import (
    NAME,
    Assignment,
    ClassRef,
    RecordDefinition,
    SourceText,
    Span,
    VariableDeclaration,
)
from refscope.languages.tablegen.values import (
    ANONYMOUS,
    Code,
    Dag,
    EvaluationError,
    Value,
    join_dags,
    join_lists,
    join_strings,
)


class Evaluator(Protocol):
    """What evaluation needs of the program around it."""

    hierarchy: ClassHierarchy
    instances: "dict[Hashable, LazyRecord]"
    # The records that have frames of their own, which refer back to them.
    framed: "list[LazyRecord]"

    def spend(self, steps: int) -> None: ...

    def evaluate(self, span: Span, frame: "Frame") -> Value: ...

    def bit_numbers(self, span: Span, frame: "Frame") -> list[int]: ...

    def constant(self, name: str) -> Value:
        """A global record, defvar or defset. If it is unknown, a record that has nothing but this name."""

    def record(self, name: str) -> "LazyRecord | None": ...

    def guess_past(self, unknown: str) -> None:
        """Called where a value would rest on a name that no known file defines. It may raise."""

    def precedes(self, record: "LazyRecord", source: SourceText, offset: int) -> bool: ...

    def type_named(self, name: str) -> str:
        """What a deftype stands for. Any other name as it is."""

    def converted(self, value: Value, written_type: str) -> Value: ...


class Frame(dict[VariableDeclaration, Value]):
    """The variables of one instance of a class or multiclass, or of one iteration of a loop.

    Those declared before the offset `start` belong to `parent`. The arguments of `call` are read in `caller`.
    """

    __slots__ = ("call", "caller", "evaluator", "parent", "record", "start")

    def __init__(
        self,
        evaluator: Evaluator,
        record: "LazyRecord | None" = None,
        parent: "Frame | None" = None,
        start: int = 0,
        call: ClassRef | None = None,
        caller: "Frame | None" = None,
    ) -> None:
        self.evaluator, self.record, self.parent, self.start = evaluator, record, parent, start
        self.call, self.caller = call, caller

    def __missing__(self, variable: VariableDeclaration) -> Value:
        if self.parent is not None and variable.offset < self.start:
            return self.parent[variable]
        argument = self.call.argument(variable) if self.call and variable.index is not None else None
        if argument and self.caller is not None:
            value = self.evaluator.evaluate(argument, self.caller)
        elif variable.value:
            value = self.evaluator.evaluate(variable.value, self)
        elif variable is NAME and self.record:
            value = self.record.name
        else:
            raise EvaluationError(f"no value is given for {variable.name}")
        if type(value) in CONVERTIBLE:
            value = self.evaluator.converted(value, variable.type)
        self[variable] = value
        return value


def _hashable(value: Value, evaluator: Evaluator) -> Hashable:
    if type(value) is Dag:
        value = [Dag, value.operator, value.arguments, value.names, value.operator_name]
    if type(value) is not list:
        return (Code, value) if type(value) is Code else cast(Hashable, value)
    evaluator.spend(1 + len(value) // 4)
    return tuple([_hashable(item, evaluator) for item in value])


class Layer(NamedTuple):
    """One link in the chain that makes a record: its def, or a defm or an inheritance clause around that.

    `frame` is the one that the statement runs in, and `call` names the multiclass that the inner layer stands in.
    """

    definition: RecordDefinition
    frame: Frame
    call: ClassRef | None
    outer: "Layer | None"


class LazyRecord:
    """A def, an instance of a class, or (with no layer) a name that no known file defines.

    `own_reads` counts its expressions' reads of its fields, and `unfolded` how often one chose an unset value.
    """

    __slots__ = ("_frames", "_values", "layer", "name", "own_reads", "unfolded")

    def __init__(self, name: str, layer: Layer | None) -> None:
        self.name, self.layer = name, layer
        self.own_reads = self.unfolded = 0
        self._values: dict[str, Value] | None = None
        self._frames: dict[tuple[int, Lineage], Frame] | None = None

    @classmethod
    def instance(cls, call: ClassRef, caller: Frame) -> "LazyRecord":
        """As in llvm-tblgen, equal arguments give the same record. LLVM calls classes as functions a great deal."""
        evaluator = caller.evaluator
        if not (definition := evaluator.hierarchy.find_class(call.name)):
            raise EvaluationError(f"the class {call.name} is unknown")
        frame = Frame(evaluator, call=call, caller=caller)
        frame.record = record = cls(ANONYMOUS, Layer(definition, frame, None, None))
        evaluator.framed.append(record)
        try:
            given = [each for each in definition.scope.variables.values() if each is not NAME and call.argument(each)]
            key = definition, *given, *[_hashable(frame[parameter], evaluator) for parameter in given]
        except EvaluationError:
            # The field that is wanted may not depend on the argument that fails.
            return record
        return evaluator.instances.setdefault(key, record)

    def close(self) -> None:
        """Leaves only its name."""
        self.layer = self._frames = self._values = None

    def layers(self) -> list[Layer]:
        """Outermost first."""
        layers, layer = [], self.layer
        if not layer:
            raise EvaluationError(f"{self.name or 'a record with no name'} is unknown")
        while layer:
            layers.append(layer)
            layer = layer.outer
        return layers[::-1]

    def is_a(self, class_name: str) -> bool:
        return any(
            class_name in layer.frame.evaluator.hierarchy.of(layer.definition).ancestors for layer in self.layers()
        )

    def field(self, name: str) -> Value:
        if self._values is None:
            self._values = {}
        elif name in self._values:
            return self._values[name]
        value = self._values[name] = self._compute(name)
        return value

    def own_field(self, name: str) -> Value:
        """A field as the record's own expressions see it, which refer to an unset bit and do not copy it.

        llvm-tblgen puts in a loop's variable by its name, so that replaces a field of the same name, even in a class.
        """
        layer = self.layer
        while layer:
            frame, layer = layer.frame, layer.outer
            while frame.parent is not None:
                # A loop's variable is the first that its frame holds.
                if (variable := next(iter(frame))).name == name:
                    return frame[variable]
                frame = frame.parent
        self.own_reads += 1
        value = self.field(name)
        if type(value) is OpenBits:
            return bits.as_read_from(name, value)
        return FieldBit(name, None) if value is None and self.type_of(name) == "bit" else value

    def type_of(self, name: str) -> str:
        """The type of a field's first declaration; empty if there is none."""
        layer = self.layer
        while layer:
            evaluator = layer.frame.evaluator
            if declared := evaluator.hierarchy.declaration(evaluator.hierarchy.of(layer.definition), name):
                return evaluator.type_named(declared.type)
            layer = layer.outer
        return ""

    def assignments(self, name: str) -> list[tuple[Assignment, Frame]]:
        """Those that decide a field, each with the frame that it is read in: the latest first, and last a whole one."""
        layers = self.layers()
        hierarchy = layers[0].frame.evaluator.hierarchy
        found = []
        for depth, layer in enumerate(layers):
            ancestry = hierarchy.of(layer.definition)
            for lineage, assignment in hierarchy.setters(ancestry, name):
                found.append((assignment, layer.frame if assignment.is_literal else self._frame(depth, layer, lineage)))
                if not assignment.is_partial:
                    return found
        if ancestry.unknown_parent:
            raise EvaluationError(f"the class {ancestry.unknown_parent} is unknown")
        raise EvaluationError(f"{self.name.replace(ANONYMOUS, 'an anonymous record')} has no field {name}")

    def _compute(self, name: str) -> Value:
        *later, (assignment, frame) = assignments = self.assignments(name)
        evaluator, type_name = frame.evaluator, self.type_of(name)
        if type_name.startswith("bits<") and (width := width_of(type_name)) is not None:
            return self._bits(name, width, assignments)
        value = evaluator.evaluate(assignment.value, frame) if assignment.value else None
        for assignment, frame in reversed(later):
            value = _extended(value, assignment, frame)
        return evaluator.converted(value, type_name) if type(value) in CONVERTIBLE else value

    def _bits(self, name: str, width: int, assignments: list[tuple[Assignment, Frame]]) -> Value:
        """Takes each bit from the latest assignment that sets it. One whose bits are all overridden is not evaluated.

        An assignment may read other bits of the same field. Meanwhile the field reads as unset, which gives references.
        """
        assert self._values is not None
        found: dict[int, bits.Bit] = {}
        self._values[name] = OpenBits((None,) * width)
        try:
            for assignment, frame in assignments:
                evaluator = frame.evaluator
                places = evaluator.bit_numbers(assignment.bits, frame)[::-1] if assignment.bits else range(width)
                evaluator.spend(len(places) // 8)
                if not all(map(found.__contains__, places)):
                    found = dict(zip(places, self._assigned_bits(assignment, frame, len(places)), strict=True)) | found
        finally:
            del self._values[name]
        if len(found) > width:
            raise EvaluationError(f"a let sets a bit that {name} does not have")
        own = {FieldBit(name, place): bit for place, bit in found.items() if isinstance(bit, int | FieldBit)}
        return bits.joined([own.get(bit, bit) if type(bit) is FieldBit else bit for _, bit in sorted(found.items())])

    def _assigned_bits(self, assignment: Assignment, frame: Frame, width: int) -> Sequence[bits.Bit]:
        unfolded = self.unfolded
        value = frame.evaluator.evaluate(assignment.value, frame) if assignment.value else None
        given = bits.split(frame.evaluator.converted(value, f"bits<{width}>"), width)
        is_unfolded, self.unfolded = self.unfolded > unfolded, unfolded
        if not is_unfolded:
            return given
        is_field = type(value) is OpenBits and value.is_whole_field
        return [Unfolded.BIT if bit is None or (is_field and type(bit) is FieldBit) else bit for bit in given]

    def _frame(self, depth: int, layer: Layer, lineage: Lineage) -> Frame:
        if not lineage and layer.frame.record is self:
            return layer.frame
        if self._frames is None:
            self._frames = {}
            layer.frame.evaluator.framed.append(self)
        if (frame := self._frames.get((depth, lineage))) is None:
            if lineage:
                caller = self._frame(depth, layer, lineage[:-1])
                frame = Frame(caller.evaluator, self, call=lineage[-1][0], caller=caller)
            else:
                frame = Frame(layer.frame.evaluator, self, layer.frame, layer.definition.start + 1)
            self._frames[depth, lineage] = frame
        return frame


def _extended(value: Value, assignment: Assignment, frame: Frame) -> Value:
    if not assignment.mode:
        raise EvaluationError("a let sets some bits of a field that has none")
    given: Value = frame.evaluator.evaluate(assignment.value, frame) if assignment.value else None
    if value is None:
        return given
    parts = [value, given] if assignment.mode == "append" else [given, value]
    if isinstance(value, str):
        return join_strings(parts)
    frame.evaluator.spend(sum(len(part.arguments if isinstance(part, Dag) else part) for part in parts) // 2)
    return join_dags(*parts) if isinstance(value, Dag) else join_lists(*parts)
