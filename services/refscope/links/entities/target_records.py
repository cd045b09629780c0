"""A target's instructions, registers, register classes and subregister indexes."""

from collections.abc import Iterator

from refscope.index.globs import Glob
from refscope.index.names import Pattern
from refscope.index.searchable import Searchable
from refscope.links.entities.intrinsics import AsIntrinsic
from refscope.links.entities.reading import MIR, EntitySpelling, Reading, any_of
from refscope.links.tablegen.facts import SHARED_NAMESPACE, TARGET_KINDS, Entity, Kind
from refscope.links.tablegen.lookup import entities

CLASS_SUFFIXES = ("RegClassID", "RegClass")
# An IR test's check lines hold MIR when it stops after instruction selection.
_MIR_AND_IR = frozenset({"mir", "llvm"})


class AsTargetRecord(Reading):
    """`class_name` is what comes before `RegClass`, in a name that ends so."""

    def __init__(self, snapshot: Searchable, name: Glob, ignore_case: bool) -> None:
        super().__init__(snapshot, name, ignore_case)
        self._is_intrinsic = AsIntrinsic(snapshot, name, ignore_case).is_certain
        self.class_name = next(filter(None, map(self.before, CLASS_SUFFIXES)), None)

    def spellings(self) -> Iterator[EntitySpelling]:
        records = self.records()
        classes = {entity.record for entity in records if entity.kind is Kind.REGISTER_CLASS}
        yield from any_of({entity.record for entity in records})
        yield from any_of({name + suffix for name in classes for suffix in CLASS_SUFFIXES})
        yield from any_of({name.lower() for name in classes}, _MIR_AND_IR)
        yield from any_of({entity.record.lower() for entity in records if entity.kind is Kind.REGISTER}, MIR)

    def defined_as(self) -> list[Glob]:
        if self.qualifier is not None:
            return [Glob.of(f"{entity.detail}::{entity.record}".removeprefix("::")) for entity in self.records()]
        # Most names are a record's own, which needs no lookup.
        is_other = self.class_name or (self.name.literal or "").islower()
        return [Glob.of(entity.record) for entity in self.records()] if is_other else []

    def records(self) -> list[Entity]:
        return [entity for entity in self.namesakes() if self._fits_namespace(entity)]

    def namesakes(self) -> list[Entity]:
        """The records of this name, in any namespace."""
        if self._is_intrinsic:
            return []
        own = Pattern(self.plain, self.ignore_case)
        as_class = self.class_name and Pattern(self.class_name, self.ignore_case)

        def is_meant(entity: Entity) -> bool:
            if entity.kind is Kind.REGISTER_CLASS and as_class and as_class.matches(entity.record):
                return True
            in_mir = entity.kind in (Kind.REGISTER, Kind.REGISTER_CLASS) and self.qualifier is None
            return own.matches(entity.record) or (in_mir and own.matches(entity.record.lower()))

        candidates = entities(self.snapshot, [glob for glob in (self.plain, self.class_name) if glob])
        return [entity for entity in candidates if entity.kind in TARGET_KINDS and is_meant(entity)]

    def _fits_namespace(self, entity: Entity) -> bool:
        if self.qualifier is None:
            return True
        innermost = self.qualifier.split_qualifier()[1]
        if entity.detail in ("", SHARED_NAMESPACE):
            return not names_dag_nodes(innermost)
        return Pattern(innermost, self.ignore_case).matches(entity.detail)


def names_dag_nodes(qualifier: Glob) -> bool:
    """`ISD::ADD` and `X86ISD::ADD` are nodes of the selection DAG, whatever instructions share their names."""
    return str(qualifier).upper().endswith("ISD")
