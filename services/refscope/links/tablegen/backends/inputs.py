"""What a backend is given: one `.td` file with all that it includes, as a build would give it to the generator."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from refscope.languages.tablegen.hierarchy import Ancestry
from refscope.languages.tablegen.includes import IncludeGraph
from refscope.languages.tablegen.outline import SourceText
from refscope.languages.tablegen.program import FAILURES, IncludedFile, Program
from refscope.languages.tablegen.records import LazyRecord
from refscope.languages.tablegen.values import ANONYMOUS, OutOfStepsError

T = TypeVar("T")
Text = TypeVar("Text", str, list[str])
UNKNOWABLE = (*FAILURES, OutOfStepsError)
_STEPS_A_RECORD = 500_000
_ITEMS_A_STEP = 16
_INCLUDE = re.compile(r'include\s*"([^"\n]*)"')
_ByAncestors = dict[frozenset[str], list[tuple[int, LazyRecord]]]


class RootRecords:
    """A root's named records by file and class. A library's are made only if a backend asks for them."""

    def __init__(self, program: Program, files: Sequence[IncludedFile], records: Iterable[LazyRecord]) -> None:
        self.program, self.files = program, files
        self._made: defaultdict[SourceText, list[LazyRecord]] = defaultdict(list)
        for record in records:
            self._made[record.layers()[0].definition.outer.source].append(record)
        self._grouped: dict[SourceText, _ByAncestors] = {}
        self._positions = {file.outline.source: file.position for file in reversed(files)}

    def reached_from(self, file: IncludedFile) -> list[IncludedFile]:
        """The file and all that it includes, even if the root had read some of them before it."""
        paths, waiting = {file.outline.source.path}, [file.outline.source.path]
        while waiting:
            new = self._includes[waiting.pop()] - paths
            paths |= new
            waiting += new
        return [each for each in self.files if each.outline.source.path in paths]

    @cached_property
    def _includes(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {file.outline.source.path: set() for file in self.files}
        graph = IncludeGraph(dict.fromkeys(found, ()))
        for source in (file.outline.source for file in self.files):
            names = (written[1] for offset in source.includes if (written := _INCLUDE.search(source.text, offset)))
            found[source.path].update(filter(None, (graph.resolve(source.path, name) for name in names)))
        return found

    def may_hold(self, class_name: str, file: IncludedFile) -> bool:
        """A library that ends before the class is declared has no record of it, so no target runs the intrinsics."""
        if not (definition := self.program.hierarchy.find_class(class_name)):
            return False
        declared_at = (*self._positions.get(definition.outer.source, ()), definition.start)
        return file.wanted or file.position >= declared_at[: len(file.position)]

    def of_class(self, class_name: str, file: IncludedFile) -> list[LazyRecord]:
        if not self.may_hold(class_name, file):
            return []
        groups = [group for ancestors, group in self._groups(file).items() if class_name in ancestors]
        return [record for _, record in sorted(entry for group in groups for entry in group)]

    def _groups(self, file: IncludedFile) -> _ByAncestors:
        source = file.outline.source
        if source not in self._grouped:
            groups = self._grouped[source] = defaultdict(list)
            for entry in enumerate(self._made[source] if file.wanted else self.program.run_library(file.outline)):
                record = entry[1]
                if record.layer and ANONYMOUS not in record.name:
                    try:
                        groups[self.program.hierarchy.of(record.layer.definition).ancestors].append(entry)
                    except UNKNOWABLE:
                        continue
        return self._grouped[source]


class Input:
    def __init__(self, root: RootRecords, file: IncludedFile) -> None:
        self._root, self._file = root, file
        self.folder, name = posixpath.split(file.outline.source.path)
        self.stem = name.removesuffix(".td")

    @cached_property
    def _files(self) -> list[IncludedFile]:
        return self._root.reached_from(self._file)

    def included_stems(self) -> list[str]:
        return [posixpath.basename(file.outline.source.path).removesuffix(".td") for file in self._files]

    def own(self, class_name: str) -> list[LazyRecord]:
        """The named records of this class that the file itself makes, in order."""
        return self._root.of_class(class_name, self._file)

    def all(self, class_name: str, *, nearby: bool = False) -> list[LazyRecord]:
        """With those of the files that it includes, or (`nearby`) of those among them that are in its folder."""
        files = self._files
        if nearby:
            files = [file for file in files if posixpath.dirname(file.outline.source.path) == self.folder]
        return [record for file in files for record in self._root.of_class(class_name, file)]

    def with_anonymous(self, class_name: str) -> list[LazyRecord]:
        """As `all`, with the anonymous records too. Their statements run again, so it suits small families only."""
        files = (file for file in self._files if self._root.may_hold(class_name, file))
        return [record for file in files for record in self._root.program.run_for_class(file.outline, class_name)]

    def knows(self, class_name: str) -> bool:
        return self._root.program.hierarchy.find_class(class_name) is not None

    def record(self, name: str) -> LazyRecord | None:
        return self._root.program.record(name)

    def charged(self, made: Text) -> Text:
        """Spends steps in proportion to a string or list that a backend has built, so that none builds without end."""
        self._root.program.spend(1 + len(made) // _ITEMS_A_STEP)
        return made

    def each(self, items: Iterable[T], lines_of: Callable[[T], Iterable[str]]) -> list[str]:
        """The lines of all the items. One that fails, or takes too many steps, gives none and harms no other."""
        program = self._root.program
        lines: list[str] = []
        for item in items:
            reserve = max(program.steps_left - _STEPS_A_RECORD, program.steps_left // 2)
            program.steps_left -= reserve
            with suppress(*UNKNOWABLE):
                lines += list(map(self.charged, lines_of(item)))
            program.steps_left = max(program.steps_left, 0) + reserve
        return lines


def text(record: LazyRecord, *fields: str) -> str:
    """A string field, or "" if it is unset. Where releases differ in its name, the first that the record has."""
    if len(fields) > 1 and not has_field(record, fields[0]):
        return text(record, *fields[1:])
    value = record.field(fields[0])
    if value is None or isinstance(value, str):
        return str(value or "")
    raise TypeError(f"{fields[0]} is no string")


def superclasses(record: LazyRecord) -> Iterator[str]:
    """The last parent first, and each class before its own parents."""
    layer = record.layers()[-1]
    hierarchy = layer.frame.evaluator.hierarchy

    def above(ancestry: Ancestry) -> Iterator[str]:
        for call, parent in reversed(ancestry.parents):
            layer.frame.evaluator.spend(1)
            yield call.name
            yield from above(parent)

    if layer.definition.keyword == "class" and layer.definition.name:
        yield layer.definition.name
    yield from above(hierarchy.of(layer.definition))


def has_field(record: LazyRecord, name: str) -> bool:
    layer = record.layers()[-1]
    hierarchy = layer.frame.evaluator.hierarchy
    return hierarchy.declaration(hierarchy.of(layer.definition), name) is not None


def flag(record: LazyRecord, name: str) -> bool:
    """False too in a release that lacks the field."""
    return has_field(record, name) and bool(record.field(name))
