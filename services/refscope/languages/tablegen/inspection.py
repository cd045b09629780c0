"""All that one record holds: its classes, and each field's value and the lines that decide it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from refscope.languages.tablegen.bits import FieldBit, OpenBits, joined, split
from refscope.languages.tablegen.hierarchy import Ancestry
from refscope.languages.tablegen.outline import Assignment, RecordDefinition, SourceText, Span, VariableDeclaration
from refscope.languages.tablegen.printing import Printer
from refscope.languages.tablegen.program import FAILURES, Program, reason_for
from refscope.languages.tablegen.records import Frame, LazyRecord
from refscope.languages.tablegen.values import Bits, Code, OutOfStepsError, Value

Position = tuple[SourceText, int]


class InspectedField(NamedTuple):
    """Unless `doubt` says why not, `text` is what llvm-tblgen prints. It is None where evaluation failed.

    `assignments` are latest first. `argument` is where the value is written, if the latest only passes a parameter on.
    """

    name: str
    type: str
    text: str | None
    doubt: str
    assignments: list[Assignment]
    argument: Position | None


class Inspection(NamedTuple):
    """Both lists are in llvm-tblgen's order. With an `unknown_class` they are short, and no value is certain."""

    classes: list[str]
    fields: list[InspectedField]
    unknown_class: str | None


def inspect(program: Program, record: LazyRecord) -> Inspection:
    """Each field may use half of the steps that are left."""
    ancestries = [program.hierarchy.of(layer.definition) for layer in reversed(record.layers())]
    seen: set[RecordDefinition] = set()
    definitions = [each for ancestry in ancestries for each in _parents_first(ancestry, seen)]
    declared: dict[str, VariableDeclaration] = {}
    for definition in definitions:
        for name, field in definition.body.fields.items():
            declared.setdefault(name, field)
    unknown = next(filter(None, (ancestry.unknown_parent for ancestry in ancestries)), None)
    fields = [_field(program, record, name) for name in sorted(declared, key=lambda name: not declared[name].is_marked)]
    if unknown:
        fields = [field._replace(doubt=f"the class {unknown} is unknown") for field in fields]
    return Inspection([each.name for each in definitions if each.keyword == "class" and each.name], fields, unknown)


def _parents_first(ancestry: Ancestry, seen: set[RecordDefinition]) -> Iterator[RecordDefinition]:
    if ancestry.definition not in seen:
        seen.add(ancestry.definition)
        for _, parent in ancestry.parents:
            yield from _parents_first(parent, seen)
        yield ancestry.definition


def _field(program: Program, record: LazyRecord, name: str) -> InspectedField:
    field = InspectedField(name, "", None, "", [], None)
    try:
        with program.half_of_the_steps():
            type_name = record.type_of(name).replace("<code>", "<string>")
            assignments = record.assignments(name)
            field = field._replace(type=type_name, assignments=[assignment for assignment, _ in assignments])
            field = field._replace(argument=_argument(*assignments[0]))
            value, printer = _settled(record, record.field(name)), Printer()
            text = printer.text(value)
            program.spend(len(text) // 8)
    except (*FAILURES, OutOfStepsError) as error:
        return field._replace(doubt=reason_for(error))
    if type_name in ("code", "string"):
        type_name = "code" if type(value) is Code else "string"
    if _has_unconverted_item(value, type_name) and not _is_literal_list(field):
        return field._replace(text=text, doubt="llvm-tblgen may convert its items between numbers and bits")
    return field._replace(type=type_name, text=text, doubt=printer.doubt)


def _has_unconverted_item(value: Value, type_name: str) -> bool:
    """Whether llvm-tblgen converts a list's items depends on the type of the expression, which is not worked out."""
    if type(value) is not list or not type_name.startswith("list<"):
        return False
    inner = type_name[len("list<") : -1]
    return any(
        isinstance(item, Bits) != inner.startswith("bits<")
        if isinstance(item, int)
        else _has_unconverted_item(item, inner)
        for item in value
    )


def _is_literal_list(field: InspectedField) -> bool:
    span = field.assignments[0].value
    return span is not None and span.scope.source.syntax[span.start : span.end].lstrip().startswith("[")


def _settled(record: LazyRecord, value: Value) -> Value:
    """Of two fields that read each other, one has taken references to the other's bits before those were known."""
    if type(value) is not OpenBits:
        return value
    bits = list(value.bits)
    for place, bit in enumerate(bits):
        if type(bit) is FieldBit and bit.index is not None:
            with suppress(IndexError):
                known = split(record.field(bit.field))[bit.index]
                bits[place] = known if isinstance(known, int) else bit
    return joined(bits)


def _argument(assignment: Assignment, frame: Frame) -> Position | None:
    """Follows a value that is one variable's name back to where more than that is written."""
    span: Span | None = assignment.value
    found = None
    while span:
        written = span.scope.source.syntax[span.start : span.end]
        if span is not assignment.value:
            found = span.scope.source, span.end - len(written.lstrip())
        if not (declared := span.scope.find(written.strip(), span.start)):
            break
        variable = declared[0]
        while frame.parent is not None and variable.offset < frame.start:
            frame = frame.parent
        given = frame.call.argument(variable) if frame.call and variable.index is not None else None
        span, frame = (given, frame.caller) if given and frame.caller is not None else (variable.value, frame)
    return found
