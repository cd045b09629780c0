"""MLIR's operations, types and attributes: `arith.addi`, `Arith_AddIOp` and `arith::AddIOp`."""

from collections import defaultdict
from collections.abc import Iterator

from propcache import cached_property

from refscope.index.globs import Glob
from refscope.index.names import Pattern, ending_pattern
from refscope.links.entities.reading import TABLEGEN, CppName, EntitySpelling, Reading, any_of
from refscope.links.tablegen.facts import Entity, Generated, Kind
from refscope.links.tablegen.lookup import definitions, entities

_KINDS = (Kind.OPERATION, Kind.TYPE_OR_ATTRIBUTE)


class AsOperation(Reading):
    def spellings(self) -> Iterator[EntitySpelling]:
        if not self._meant:
            return
        if self.qualifier is None:
            yield EntitySpelling(self.name)
        yield from any_of({entity.detail for entity in self._meant if entity.detail})
        # Several dialects have a `def YieldOp`. Only `definitions` can tell those apart.
        yield from any_of({each.record for each in self._meant if self._is_only(each, each.record)}, TABLEGEN)

    def cpp_names(self) -> list[CppName]:
        return [CppName(entity.cpp, self._is_only(entity, entity.class_name)) for entity in self._meant]

    def built_classes(self) -> list[CppName]:
        operations = {entity.cpp for entity in self._meant if entity.kind is Kind.OPERATION}
        return [name for name in self.cpp_names() if name.qualified in operations]

    def products(self) -> list[Glob]:
        return [Glob.of(f"{each.namespace}::{each.record}") for each in self._meant if each.kind is Kind.OPERATION]

    def definitions(self) -> list[Generated]:
        """Asked for by its own name, a record is found as any other is."""
        own = Pattern(self.name, self.ignore_case)
        return definitions(self.snapshot, self.plain, {each for each in self._meant if not own.matches(each.record)})

    @cached_property
    def _meant(self) -> list[Entity]:
        whole, ending = Pattern(self.name, self.ignore_case), ending_pattern(self.name, self.ignore_case)

        def is_meant(entity: Entity) -> bool:
            if self.qualifier is None:
                return any(map(whole.matches, entity.spellings()))
            return ending.matches(entity.cpp) or whole.matches(f"::{entity.cpp}")

        return [each for each in entities(self.snapshot, [self.plain]) if each.kind in _KINDS and is_meant(each)]

    def _is_only(self, entity: Entity, spelling: str) -> bool:
        """Whether no other class of the source's dialects goes by this name."""
        return self._classes_by_spelling[spelling] == {entity.cpp}

    @cached_property
    def _classes_by_spelling(self) -> dict[str, set[str]]:
        names = {name for entity in self._meant for name in (entity.record, entity.class_name)}
        classes = defaultdict(set)
        for entity in entities(self.snapshot, [spelling.symbol for spelling in any_of(names)]):
            for spelling in entity.spellings() if entity.kind in _KINDS else ():
                classes[spelling].add(entity.cpp)
        return classes
