"""MLIR's passes: the flag, the record, and the C++ that is generated from it and derives from that."""

from collections.abc import Iterator

from propcache import cached_property

from refscope.index.names import Pattern
from refscope.links.entities.reading import CPP, TABLEGEN, CppName, EntitySpelling, Reading, any_of
from refscope.links.tablegen.facts import Entity, Generated, Kind
from refscope.links.tablegen.lookup import definitions, entities

# LLVM's own passes share some flags, such as `mem2reg`, so its tests are left out. Flang's and Python's are text.
_TESTS = frozenset({"mlir", "text"})
_GENERATED = ("create{}", "register{}", "{}Options")
_MACROS = ("GEN_PASS_DECL_{}", "GEN_PASS_DEF_{}")


class AsPass(Reading):
    def spellings(self) -> Iterator[EntitySpelling]:
        if not self._meant:
            return
        yield EntitySpelling(self.name)
        records, flags = {each.record for each in self._meant}, {each.detail for each in self._meant if each.detail}
        yield from any_of(records, TABLEGEN)
        yield from any_of({flag for flag in flags if "-" in flag}, _TESTS)
        # Off a RUN line, `inline` is just a word.
        yield from (each._replace(role="run") for each in any_of({f for f in flags if "-" not in f}, _TESTS))
        for form in _GENERATED:
            yield from any_of({form.format(record) for record in records}, CPP)
        for form in _MACROS:
            yield from any_of({form.format(record.upper()) for record in records}, CPP)

    def cpp_names(self) -> list[CppName]:
        return [*self.implemented_bases(), *(CppName(each.cpp, is_only=True) for each in self._meant if each.cpp)]

    def implemented_bases(self) -> list[CppName]:
        return [CppName(entity.class_name, is_only=True) for entity in self._meant]

    def definitions(self) -> list[Generated]:
        own = Pattern(self.name, self.ignore_case)
        return definitions(self.snapshot, self.name, {each for each in self._meant if not own.matches(each.record)})

    @cached_property
    def _meant(self) -> list[Entity]:
        own = Pattern(self.name, self.ignore_case)
        found = entities(self.snapshot, [self.name]) if self.qualifier is None else []
        return [entity for entity in found if entity.kind is Kind.PASS and any(map(own.matches, entity.spellings()))]
