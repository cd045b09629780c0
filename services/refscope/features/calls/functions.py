"""Looks C and C++ functions up in a source's tables, with no need to read any text."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from refscope.features.calls.types import Definition
from refscope.features.source_view import SourceView
from refscope.index import tables, views
from refscope.index.arrays import holding
from refscope.index.globs import Glob
from refscope.index.names import NameList, Pattern
from refscope.index.segment import Segment
from refscope.model import LANGUAGES, Hit

_CPP = LANGUAGES.index("cpp")
# Up to here, searching a table for each name is quicker than decoding all of its names.
_FEW_NAMES = 16


class Body(NamedTuple):
    """A function with its first and last lines. One that only a listing names is `partial`."""

    definition: Definition
    start: int
    end: int
    partial: bool


class FunctionTable:
    def __init__(self, source: SourceView) -> None:
        self._source = source
        self._by_name: dict[str, list[Body]] = {}
        snapshot, cache = source.snapshot, source.reader.cache
        layouts = cache.get_many([segment.key(tables.LAYOUT) for segment in snapshot.segments], views.Layout)
        self._segments = []
        for index, (segment, layout) in enumerate(zip(snapshot.segments, layouts, strict=True)):
            live = snapshot.live_files(index)
            wanted = (layout.languages == _CPP) & (True if live is None else live)
            if wanted.any():
                self._segments.append((segment, wanted))
        cache.get_many([segment.key(tables.FUNCTION_NAMES) for segment, _ in self._segments], NameList)

    def load(self, names: Collection[str]) -> None:
        """Looks many names up at once."""
        missing = set(names) - self._by_name.keys()
        self._by_name.update((name, []) for name in missing)
        for segment, wanted in self._segments if missing else ():
            table = segment.function_names()
            if len(missing) <= _FEW_NAMES:
                numbers = np.concatenate([table.matching(Pattern(Glob.of(name))) for name in missing])
            else:
                numbers = np.flatnonzero(np.fromiter(map(missing.__contains__, table.all()), np.bool_))
            numbers = numbers[wanted[holding(segment.layout.file_functions, numbers)]]
            for body in self._bodies(segment, numbers.tolist()):
                self._by_name[body.definition.name].append(body)
        for name in missing:
            self._by_name[name].sort(key=lambda body: (body.definition.path, body.start))

    def named(self, name: str) -> list[Body]:
        self.load([name])
        return self._by_name[name]

    def around(self, hit: Hit, column: int) -> Body | None:
        file = self._source.file(hit.path)
        number = file.function_at(hit.line, len(hit.text[:column].encode()))
        return next(self._bodies(file.segment, [number])) if number >= 0 else None

    def _bodies(self, segment: Segment, chosen: list[int]) -> Iterator[Body]:
        if not chosen:
            return
        table, layout, numbers = segment.functions, segment.layout, np.array(chosen, np.int64)
        files = holding(layout.file_functions, numbers)
        rows = (np.array(table.lines(numbers)) - layout.file_lines[files]).T.tolist()
        for number, file, (start, named, end) in zip(chosen, files.tolist(), rows, strict=True):
            partial = layout.partial.item(file)
            line = segment.excerpts[file].lines[named] if partial else named + 1
            definition = Definition(
                self._source.name,
                segment.paths[file],
                line,
                segment.function_names()[number],
                segment.function_names(qualified=True)[number],
                table.file_local.item(number),
            )
            yield Body(definition, line, line, True) if partial else Body(definition, start + 1, end + 1, False)
