"""Evaluates the records behind the messages that Clang and MLIR print."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import compress

from refscope.languages.tablegen.diagnostic_formats import needles, parse_format
from refscope.languages.tablegen.outline import ClassRef, RecordDefinition
from refscope.languages.tablegen.records import LazyRecord
from refscope.languages.tablegen.values import ANONYMOUS, checked_length
from refscope.links.tablegen.backends.inputs import UNKNOWABLE, Input, RootRecords, has_field, text
from refscope.links.tablegen.backends.mlir.accessors import parts
from refscope.links.tablegen.backends.mlir.members import traits_of
from refscope.links.tablegen.facts import Place
from refscope.links.tablegen.messages import ClangDiagnostic, Constraint, Messages, Operation
from refscope.links.tablegen.mlir_entities import mlir_entity

Locate = Callable[[ClassRef | RecordDefinition], Place]

_SUBSTITUTION = re.compile(r"%sub\{(\w+)\}[0-9]+(?:,[0-9]+)*")
_DEEPEST_SUBSTITUTION = 8
# These fields hold the constraint that a wrapper such as `Variadic` or `OptionalAttr` stands around.
_WRAPPED = ("baseType", "baseAttr")


def find_messages(root: RootRecords, chosen: Sequence[bool], locate: Locate) -> Messages:
    """Those of the root's chosen files. A record that cannot be evaluated is left out."""
    found = Messages()
    for file in compress(root.files, chosen):
        reader = _Reader(Input(root, file), locate)
        with suppress(*UNKNOWABLE):
            found.extend(Messages(list(reader.diagnostics()), list(reader.operations())))
    return found


class _Reader:
    def __init__(self, given: Input, locate: Locate) -> None:
        self._given, self._locate = given, locate

    def diagnostics(self) -> Iterator[ClangDiagnostic]:
        for record in self._given.own("Diagnostic"):
            with suppress(*UNKNOWABLE):
                written = _decoded(self._substituted(text(record, "Summary", "Text")))
                group = record.field("Group")
                yield ClangDiagnostic(
                    record.name,
                    self._place(record),
                    written,
                    needles(parse_format(written)),
                    record.field("Class").name.removeprefix("CLASS_").lower(),
                    text(group, "GroupName") if group else "",
                    self._place(group) if group and ANONYMOUS not in group.name else None,
                )

    def _substituted(self, written: str) -> str:
        """Arguments keep the substitution's own numbers, since no reader of a message knows their values anyway."""

        def substitution(use: re.Match[str]) -> str:
            record = self._given.record(use[1])
            return self._given.charged(text(record, "Substitution")) if record else "%0"

        for _ in range(_DEEPEST_SUBSTITUTION):
            written = _SUBSTITUTION.sub(substitution, written)
            checked_length(len(written))
        return written

    def operations(self) -> Iterator[Operation]:
        for record in self._given.own("Op") if self._given.knows("Dialect") else ():
            with suppress(*UNKNOWABLE):
                if entity := mlir_entity(record, record.name, ["Op"]):
                    constraints = list(dict.fromkeys(self._constraints(record)))
                    yield Operation(entity.detail, entity.class_name, self._place(record), constraints)

    def _constraints(self, operation: LazyRecord) -> Iterator[Constraint]:
        checked = []
        for field in "arguments", "results", "regions", "successors":
            with suppress(*UNKNOWABLE):
                checked += [part.constraint for part in parts(operation.field(field))]
        with suppress(*UNKNOWABLE):
            checked += [trait for trait in traits_of(operation.field("traits")) if trait.is_a("PredTrait")]
        for record in checked:
            with suppress(*UNKNOWABLE):
                summary, inner = _decoded(self._given.charged(text(record, "summary"))), _unwrapped(record)
                name = inner.layers()[-1].definition.name if ANONYMOUS in inner.name else inner.name
                if name and summary:
                    yield Constraint(name, self._place(inner), summary)

    def _place(self, record: LazyRecord) -> Place:
        outermost = record.layers()[0]
        return self._locate(outermost.call or outermost.definition)


def _unwrapped(constraint: LazyRecord) -> LazyRecord:
    for field in _WRAPPED if ANONYMOUS in constraint.name else ():
        if has_field(constraint, field) and isinstance(inner := constraint.field(field), LazyRecord) and inner.layer:
            return _unwrapped(inner)
    return constraint


def _decoded(value: str) -> str:
    """TableGen's strings hold bytes as Latin-1."""
    return value.encode("latin-1").decode(errors="replace")
