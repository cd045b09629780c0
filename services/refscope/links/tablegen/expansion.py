"""Expands one unit into names, entities and headers. It touches no store, so it can run in any process."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple

from refscope.languages.density import TOO_DENSE
from refscope.languages.tablegen.outline import ClassRef, RecordDefinition
from refscope.languages.tablegen.program import FAILURES, Program
from refscope.languages.tablegen.records import Layer, LazyRecord
from refscope.languages.tablegen.statements import parse
from refscope.languages.tablegen.values import Diagnostic, OutOfStepsError
from refscope.links.tablegen.backends.inputs import RootRecords
from refscope.links.tablegen.backends.registry import write_headers
from refscope.links.tablegen.facts import INTRINSIC_PREFIX, IR_PREFIX, Entity, Generated, Kind, Place, Unevaluated
from refscope.links.tablegen.message_records import find_messages
from refscope.links.tablegen.messages import Messages
from refscope.links.tablegen.mlir_entities import mlir_entity
from refscope.links.tablegen.patterns import Patterns, find_patterns
from refscope.links.tablegen.readings import Readings
from refscope.links.tablegen.units import Unit

# A root may take this many steps, and more for each byte that it reads.
_BASE_STEPS = 4_000_000
_STEPS_A_BYTE = 4
# All the roots of a unit together may take as many as this number of small roots.
_SMALL_ROOTS_A_UNIT = 4
_LONGEST_NAME = 1000
_KINDS = {
    "Intrinsic": Kind.INTRINSIC,
    "Instruction": Kind.INSTRUCTION,
    "Register": Kind.REGISTER,
    "RegisterClass": Kind.REGISTER_CLASS,
    "SubRegIndex": Kind.SUBREGISTER,
    "SDNode": Kind.DAG_NODE,
}

# Libraries are parsed once a process, however many units read them.
parse_library = lru_cache(maxsize=256)(parse)


class Expansion(NamedTuple):
    generated: set[Generated]
    entities: set[tuple[Entity, Place]]  # each with the outermost place that defines it
    problems: set[Diagnostic]
    headers: list[tuple[str, bytes]]  # each with its path, which may come twice
    selected: set[Generated]  # an instruction, a tab and its namespace, with the chain of a pattern
    unevaluated: set[Unevaluated]
    messages: Messages


def expand(unit: Unit, texts: Mapping[str, bytes]) -> Expansion:
    return _Expander(unit, texts).expand()


class _Expander:
    def __init__(self, unit: Unit, texts: Mapping[str, bytes]) -> None:
        self._unit, self._readings = unit, Readings(unit, texts.__getitem__, cache(parse), parse_library)
        self._result = Expansion(set(), set(), set(), [], set(), set(), Messages())
        self._result.problems.update(
            Diagnostic(path, 1, TOO_DENSE) for path in filter(self._readings.is_too_dense, texts)
        )
        self._result.unevaluated.update(Unevaluated(*problem) for problem in self._result.problems)
        self._place = cache(_place)
        self._entities: dict[LazyRecord, Entity | None] = {}

    def expand(self) -> Expansion:
        # Headers and patterns each have an allowance of their own, so that no name is lost to them.
        steps_left = header_steps_left = pattern_steps_left = _SMALL_ROOTS_A_UNIT * _BASE_STEPS
        for root in self._unit.roots:
            readings = self._readings.of(root)
            earned = _STEPS_A_BYTE * sum(len(each.outline.source.text) for each in readings if each.wanted)
            steps = min(steps_left, _BASE_STEPS) + earned
            program = Program(readings, self._readings.neighbours, steps)
            records = program.run()
            steps_left += earned - (steps - program.steps_left)
            self._collect(program, records)

            program.steps_left = steps = min(header_steps_left, _BASE_STEPS) + earned
            by_class = RootRecords(program, readings, records)
            self._result.headers.extend(write_headers(by_class, root.with_headers))
            self._result.messages.extend(find_messages(by_class, root.with_headers, self._place))
            header_steps_left += earned - (steps - program.steps_left)

            program.steps_left = steps = min(pattern_steps_left, _BASE_STEPS) + earned
            self._collect_patterns(find_patterns(program, readings, records))
            pattern_steps_left += earned - (steps - program.steps_left)
            program.close()
        return self._result

    def _collect_patterns(self, patterns: Patterns) -> None:
        self._result.unevaluated.update(patterns.unevaluated)
        for pattern, products in patterns.found:
            chain = self._chain(pattern.layers())
            for product in products:
                if name := _decoded(product.name):
                    self._result.selected.add(Generated(f"{name}\t{self._namespace(product)}", chain))

    def _namespace(self, product: LazyRecord) -> str:
        """A library's instructions, such as `COPY`, are no entities of this unit."""
        entity = self._entities.get(product)
        with suppress(*FAILURES, OutOfStepsError):
            entity = self._entities[product] = entity or _entity(product, product.name, product.layers())
        return entity.namespace if entity else ""

    def _chain(self, layers: list[Layer]) -> tuple[Place, ...]:
        return tuple([self._place(layer.call or layer.definition) for layer in layers])

    def _collect(self, program: Program, records: list[LazyRecord]) -> None:
        for record in records:
            name = _decoded(record.name)
            if not name:
                continue
            layers = record.layers()
            outermost = layers[0].definition
            # The analyser finds a name that a TableGen file writes out.
            if len(layers) > 1 or not outermost.name or not outermost.outer.source.path.endswith(".td"):
                self._result.generated.add(Generated(name, self._chain(layers)))
            try:
                if entity := _entity(record, name, layers):
                    self._entities[record] = entity
                    self._result.entities.add((entity, self._place(layers[0].call or outermost)))
            except (*FAILURES, OutOfStepsError) as error:
                program.report(outermost.outer.source, outermost.start, error)
        self._result.problems.update(program.problems.values())


def _decoded(value: object) -> str:
    """The text of a TableGen string, or nothing if no query could ask for it."""
    if isinstance(value, str) and len(value) <= _LONGEST_NAME:
        with suppress(UnicodeError):
            text = str(value) if value.isascii() else value.encode("latin-1").decode()
            return text if text.isprintable() else ""
    return ""


def _place(link: ClassRef | RecordDefinition) -> Place:
    """The multiclass as a defm or an inheritance clause names it, or the first line of a def's name, or else `def`."""
    if isinstance(link, ClassRef):
        source, start, end = link.scope.source, link.start, link.start + len(link.name)
    elif link.is_anonymous:
        source, start, end = link.outer.source, link.start, link.start + len(link.keyword)
    else:
        source, (start, end) = link.outer.source, link.name_text
    line, column = source.locate(start)
    return Place(source.path, line, column, column + len(source.syntax[start:end].partition("\n")[0].rstrip()))


def _entity(record: LazyRecord, name: str, layers: list[Layer]) -> Entity | None:
    ancestors = layers[-1].frame.evaluator.hierarchy.of(layers[-1].definition).ancestors
    kind = next((kind for base, kind in _KINDS.items() if base in ancestors), None)
    if kind is Kind.INTRINSIC:
        if not name.startswith(INTRINSIC_PREFIX):
            return None
        usual = IR_PREFIX + name.removeprefix(INTRINSIC_PREFIX).replace("_", ".")
        return Entity(kind, name, _optional_field(record, "LLVMName") or usual)
    if kind is Kind.DAG_NODE:
        return Entity(kind, name, opcode) if (opcode := _optional_field(record, "Opcode")) else None
    if kind:
        return Entity(kind, name, _optional_field(record, "Namespace"))
    if entity := mlir_entity(record, name, ancestors):
        return entity._replace(detail=_decoded(entity.detail), cpp=_decoded(entity.cpp))
    return None


def _optional_field(record: LazyRecord, name: str) -> str:
    try:
        return _decoded(record.field(name))
    except FAILURES:
        return ""
