"""Records and the frames that hold variables. A value is computed when it is first asked for, and only once."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import NamedTuple, Protocol, cast

from refscope.languages.tablegen.outline import NAME, Assignment, Call, Definition, Scope, SourceText, Span, Variable
from refscope.languages.tablegen.values import ANONYMOUS, Bits, Dag, EvaluationError, Value

# The calls that lead from a definition up to one of its ancestors, each with the class that it names.
Lineage = tuple[tuple[Call, Definition], ...]
Setter = tuple[Lineage, Assignment]


class World(Protocol):
    """What evaluation needs of the program around it."""

    shapes: "Shapes"
    instances: "dict[Hashable, Record]"

    def spend(self, steps: int) -> None: ...

    def evaluate(self, span: Span, frame: "Frame") -> Value: ...

    def bit_numbers(self, span: Span, frame: "Frame") -> list[int]: ...

    def constant(self, name: str) -> Value:
        """A global record, defvar or defset. If it is unknown, a record that has nothing but this name."""

    def record(self, name: str) -> "Record | None": ...


class Frame(dict[Variable, Value]):
    """The variables of one instance of a class or multiclass, or of one turn of a loop.

    Those declared before the offset `start` belong to `parent`. The arguments of `call` are read in `caller`.
    """

    __slots__ = ("call", "caller", "parent", "record", "start", "world")

    def __init__(
        self,
        world: World,
        record: "Record | None" = None,
        parent: "Frame | None" = None,
        start: int = 0,
        call: Call | None = None,
        caller: "Frame | None" = None,
    ) -> None:
        self.world, self.record, self.parent, self.start = world, record, parent, start
        self.call, self.caller = call, caller

    def __missing__(self, variable: Variable) -> Value:
        if self.parent is not None and variable.offset < self.start:
            return self.parent[variable]
        argument = self.call.argument(variable) if self.call and variable.index is not None else None
        if argument and self.caller is not None:
            value = self.world.evaluate(argument, self.caller)
        elif variable.value:
            value = self.world.evaluate(variable.value, self)
        elif variable is NAME and self.record:
            value = self.record.name
        else:
            raise EvaluationError(f"no value is given for {variable.name}")
        self[variable] = value = _sized(value, variable.width)
        return value


def _sized(value: Value, width: int) -> Value:
    return Bits.of(value, width) if width and isinstance(value, int) else value


def _hashable(value: Value, world: World) -> Hashable:
    if type(value) is Dag:
        value = [Dag, value.operator, value.arguments, value.names]
    if type(value) is not list:
        return cast(Hashable, value)
    world.spend(1 + len(value) // 4)
    return tuple([_hashable(item, world) for item in value])


class Shape(NamedTuple):
    """A class or def with its parents looked up. `ancestors` includes a class itself."""

    definition: Definition
    parents: "list[tuple[Call, Shape]]"
    ancestors: frozenset[str]
    unknown_parent: str | None
    setters: dict[str, list[Setter]]
    declarations: dict[str, Variable | None]


class Shapes:
    """Answers questions about inheritance once for each definition, however many records it makes."""

    def __init__(
        self,
        find_class: Callable[[str], Definition | None],
        spend: Callable[[int], None],
        lets_around: Mapping[SourceText, list[Scope]],
    ) -> None:
        self.find_class, self._spend, self._lets_around = find_class, spend, lets_around
        self._shapes: dict[Definition, Shape] = {}

    def of(self, definition: Definition) -> Shape:
        """For a defm, the plain classes at the end of its list count as its parents."""
        if shape := self._shapes.get(definition):
            return shape
        self._spend(1 + len(definition.parents))
        found = [(call, self.find_class(call.name)) for call in definition.parents]
        if definition.keyword in ("defm", "multiclass"):
            found = [(call, parent) for call, parent in found[1:] if parent]
        parents = [(call, self.of(parent)) for call, parent in found if parent]
        own = [definition.name] if definition.keyword == "class" and definition.name else []
        if len(parents) == 1 and not own:
            ancestors = parents[0][1].ancestors
        else:
            ancestors = frozenset(own).union(*(parent.ancestors for _, parent in parents))
            self._spend(len(ancestors) // 8)
        unknown = [call.name for call, parent in found if not parent] + [each.unknown_parent for _, each in parents]
        shape = Shape(definition, parents, ancestors, next(filter(None, unknown), None), {}, {})
        self._shapes[definition] = shape
        return shape

    def declaration(self, shape: Shape, name: str, *, inherited: bool = False) -> Variable | None:
        """Where the field is declared; with `inherited`, only if a parent does so."""
        if name not in shape.declarations:
            self._spend(len(shape.parents))
            declared = (self.declaration(parent, name) for _, parent in shape.parents)
            shape.declarations[name] = next(filter(None, declared), None)
        return shape.declarations[name] or (None if inherited else shape.definition.body.fields.get(name))

    def setters(self, shape: Shape, name: str) -> list[Setter]:
        """The assignments that decide a field, latest first, back to one that sets all of it."""
        if (setters := shape.setters.get(name)) is None:
            setters = []
            for setter in self._all_setters(shape, name):
                setters.append(setter)
                if not setter[1].bits:
                    break
            self._spend(len(setters) + len(shape.parents))
            shape.setters[name] = setters
        return setters

    def _all_setters(self, shape: Shape, name: str) -> Iterator[Setter]:
        definition = shape.definition
        if definition.keyword != "multiclass":
            scopes = [definition.outer, *self._lets_around.get(definition.outer.source, ())]
            for assignments in definition.body.assignments, *(scope.lets() for scope in scopes):
                for assignment in assignments.get(name, ()):
                    yield (), assignment
        for call, parent in reversed(shape.parents):
            for lineage, assignment in self.setters(parent, name):
                yield ((call, parent.definition), *lineage), assignment


class Layer(NamedTuple):
    """One statement's share in making a record: its def, or a defm or an inheritance clause around that.

    `frame` is the one that the statement runs in, and `call` names the multiclass that the inner layer stands in.
    """

    definition: Definition
    frame: Frame
    call: Call | None
    outer: "Layer | None"


class Record:
    """A def, an instance of a class, or (with no layer) a name that no known file defines."""

    __slots__ = ("_frames", "_values", "layer", "name")

    def __init__(self, name: str, layer: Layer | None) -> None:
        self.name, self.layer = name, layer
        self._values: dict[str, Value] | None = None
        self._frames: dict[tuple[int, Lineage], Frame] | None = None

    @classmethod
    def instance(cls, call: Call, caller: Frame) -> "Record":
        """As in llvm-tblgen, equal arguments give the same record. LLVM calls classes as functions a great deal."""
        world = caller.world
        if not (definition := world.shapes.find_class(call.name)):
            raise EvaluationError(f"the class {call.name} is unknown")
        frame = Frame(world, call=call, caller=caller)
        frame.record = record = cls(ANONYMOUS, Layer(definition, frame, None, None))
        try:
            given = [each for each in definition.scope.variables.values() if each is not NAME and call.argument(each)]
            key = definition, *given, *[_hashable(frame[parameter], world) for parameter in given]
        except EvaluationError:
            # The field that is wanted may not depend on the argument that fails.
            return record
        return world.instances.setdefault(key, record)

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
        return any(class_name in layer.frame.world.shapes.of(layer.definition).ancestors for layer in self.layers())

    def field(self, name: str) -> Value:
        if self._values is None:
            self._values = {}
        elif name in self._values:
            return self._values[name]
        value = self._values[name] = self._compute(name)
        return value

    def _compute(self, name: str) -> Value:
        layers = self.layers()
        world = layers[0].frame.world
        partial: list[tuple[Assignment, Frame]] = []
        for depth, layer in enumerate(layers):
            shape = world.shapes.of(layer.definition)
            for lineage, assignment in world.shapes.setters(shape, name):
                frame = layer.frame if assignment.is_literal else self._frame(depth, layer, lineage)
                if assignment.bits:
                    partial.append((assignment, frame))
                    continue
                value = world.evaluate(assignment.value, frame) if assignment.value else None
                for later, frame in reversed(partial):
                    value = _with_bits(value or 0, later, frame)
                if isinstance(value, int):
                    declared = world.shapes.declaration(world.shapes.of(layers[-1].definition), name)
                    value = _sized(value, declared.width if declared else 0)
                return value
        if shape.unknown_parent:
            raise EvaluationError(f"the class {shape.unknown_parent} is unknown")
        raise EvaluationError(f"{self.name.replace(ANONYMOUS, 'an anonymous record')} has no field {name}")

    def _frame(self, depth: int, layer: Layer, lineage: Lineage) -> Frame:
        if not lineage and layer.frame.record is self:
            return layer.frame
        if self._frames is None:
            self._frames = {}
        if (frame := self._frames.get((depth, lineage))) is None:
            if lineage:
                caller = self._frame(depth, layer, lineage[:-1])
                frame = Frame(caller.world, self, call=lineage[-1][0], caller=caller)
            else:
                frame = Frame(layer.frame.world, self, layer.frame, layer.definition.start + 1)
            self._frames[depth, lineage] = frame
        return frame


def _with_bits(value: int, assignment: Assignment, frame: Frame) -> int:
    if assignment.bits and assignment.value:
        given = frame.world.evaluate(assignment.value, frame)
        for place, number in enumerate(reversed(frame.world.bit_numbers(assignment.bits, frame))):
            value = value & ~(1 << number) | (given >> place & 1) << number
    return value
