"""Linalg's named operations. A build generates their records from YAML, so their names go by that file's convention."""

from collections.abc import Iterator

from refscope.index.globs import Wild, join_globs
from refscope.links.entities.reading import CppName, EntitySpelling, Reading
from refscope.links.tablegen.lookup import entities

_DIALECT, _SUFFIX = "linalg", "Op"


class AsNamedLinalgOperation(Reading):
    def spellings(self) -> Iterator[EntitySpelling]:
        if class_name := self._class_name():
            yield EntitySpelling(join_globs(_DIALECT, ".", Wild.ANY), None, lambda name: _class_of(name) == class_name)

    def cpp_names(self) -> list[CppName]:
        if not (class_name := self._class_name()):
            return []
        is_only = not entities(self.snapshot, [join_globs(class_name)])
        return [CppName(f"mlir::{_DIALECT}::{class_name}", is_only)]

    def built_classes(self) -> list[CppName]:
        return self.cpp_names()

    def _class_name(self) -> str | None:
        """None too for an operation that has a record in the source."""
        written = self.plain.literal or ""
        if self.qualifier is None and written.startswith(f"{_DIALECT}."):
            class_name = _class_of(written)
        elif str(self.qualifier).rpartition("::")[2] == _DIALECT and written.endswith(_SUFFIX):
            class_name = written
        else:
            return None
        has_record = any(each.detail.startswith(f"{_DIALECT}.") for each in entities(self.snapshot, [self.plain]))
        return None if has_record else class_name


def _class_of(operation: str) -> str:
    """`linalg.conv_2d_nhwc` gives `Conv2DNhwcOp`."""
    return operation.partition(".")[2].title().replace("_", "") + _SUFFIX
