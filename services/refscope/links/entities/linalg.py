"""Linalg's named operations. A build generates their records from YAML, so their names go by that file's convention."""

from collections.abc import Iterator

from propcache import cached_property

from refscope.index import tables
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern, ending_pattern
from refscope.links.entities.reading import CppName, EntitySpelling, Reading
from refscope.links.tablegen.lookup import entities

_DIALECT, _NAMESPACE, _SUFFIX = "linalg", "mlir::linalg", "Op"
_ANY_OPERATION = join_globs(_DIALECT, ".", Wild.ANY)


class AsNamedLinalgOperation(Reading):
    def spellings(self) -> Iterator[EntitySpelling]:
        if not self._classes:
            return
        if self.qualifier is None:
            yield EntitySpelling(self.name)
        yield EntitySpelling(_ANY_OPERATION, None, lambda name: _class_of(name) in self._classes)

    def cpp_names(self) -> list[CppName]:
        return [
            CppName(f"{_NAMESPACE}::{name}", is_only=not entities(self.snapshot, [Glob.of(name)]))
            for name in sorted(self._classes)
        ]

    def built_classes(self) -> list[CppName]:
        return self.cpp_names()

    @cached_property
    def _classes(self) -> set[str]:
        """A name that is written out with its dialect needs no YAML in the source."""
        written = self.plain.literal or ""
        if self.qualifier is None and written.startswith(f"{_DIALECT}.") and written.islower():
            return self._unless_recorded(_class_of(written))
        if str(self.qualifier).rpartition("::")[2] == _DIALECT and written.endswith(_SUFFIX):
            return self._unless_recorded(written)
        if written and not written.endswith(_SUFFIX) and not self.ignore_case:
            return set()
        return {_class_of(name) for name in self._in_yaml() if self._is_meant(name)}

    def _unless_recorded(self, class_name: str) -> set[str]:
        has_record = any(each.detail.startswith(f"{_DIALECT}.") for each in entities(self.snapshot, [self.plain]))
        return set() if has_record else {class_name}

    def _in_yaml(self) -> set[str]:
        keys = [segment.key(tables.REGISTERED) for segment in self.snapshot.segments]
        search = self.snapshot.reader.term_search(keys, [Pattern(_ANY_OPERATION)])
        return {name for key in keys for name in search.postings(key).terms}

    def _is_meant(self, operation: str) -> bool:
        own, class_name = Pattern(self.name, self.ignore_case), _class_of(operation)
        if self.qualifier is None:
            return own.matches(operation) or own.matches(class_name)
        qualified = f"{_NAMESPACE}::{class_name}"
        return ending_pattern(self.name, self.ignore_case).matches(qualified) or own.matches(f"::{qualified}")


def _class_of(operation: str) -> str:
    """`linalg.conv_2d_nhwc` gives `Conv2DNhwcOp`."""
    return operation.partition(".")[2].title().replace("_", "") + _SUFFIX
