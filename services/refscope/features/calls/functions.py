"""Looks C and C++ functions up in a source's tables, with no need to read any text."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from refscope.cost import keep
from refscope.features.calls.names import Scopes, split_name
from refscope.features.calls.types import Definition
from refscope.features.source_view import SourceView
from refscope.index import tables
from refscope.index.arrays import COLUMN_BITS, holding
from refscope.index.codec import Int64s
from refscope.index.cpp_files import cpp_files
from refscope.index.globs import Glob
from refscope.index.names import NameList, Pattern
from refscope.index.symbols import Symbol
from refscope.matching.meanings import identifier_of

# Up to here, searching a table for each name is quicker than decoding all of its names.
_FEW_NAMES = 16
_FUNCTION_BYTES = 1000


@dataclass(eq=False, slots=True)
class Function:
    """What can be called. `scopes` are its symbol's, or without one, those that are written.

    One with a body has a `definition`, and is function `number` of the snapshot's segment `segment`. It is `partial` if
    only a listing names it.
    """

    name: str
    scopes: Scopes
    symbol: Symbol | None
    definition: Definition | None = None
    segment: int = -1
    number: int = -1
    partial: bool = False


class FunctionTable:
    """It makes each function once, so functions are compared by identity."""

    def __init__(self, source: SourceView) -> None:
        self._source = source
        self._by_name: dict[str, list[Function]] = {}
        self._by_meaning: dict[tuple[str, str | None], list[Function]] = {}
        self._by_declaration: dict[tuple[str, str, str], list[Function]] = {}
        self._by_number: dict[tuple[int, int], Function] = {}
        self._files = cpp_files(source.snapshot).every
        keys = [source.snapshot.segments[index].key(tables.FUNCTION_NAMES) for index in self._files]
        self._names = dict(zip(self._files, source.reader.cache.get_many(keys, NameList), strict=True))

    def load_names(self, names: Collection[str]) -> None:
        """Looks many names up at once."""
        if not (missing := set(names) - self._by_name.keys()):
            return
        found: dict[int, list[int]] = {}
        patterns = [Pattern(Glob.of(name)) for name in missing] if len(missing) <= _FEW_NAMES else []
        for index, table in self._names.items():
            if patterns:
                if not (possible := [pattern for pattern in patterns if not table.surely_lacks(pattern)]):
                    continue
                numbers = np.concatenate(list(map(table.matching, possible)))
            else:
                numbers = np.flatnonzero(np.fromiter(map(missing.__contains__, table.all()), np.bool_))
            if len(numbers):
                files = holding(self._source.snapshot.segments[index].layout.file_functions, numbers)
                found[index] = numbers[self._files[index][files]].tolist()
        self.load_numbers(found)
        self._by_name.update((name, []) for name in missing)
        functions = (self.numbered(index, number) for index, numbers in found.items() for number in numbers)
        for function in sorted(functions, key=lambda each: (each.definition and each.definition.path, each.number)):
            self._list(function)

    def named(self, name: str) -> list[Function]:
        if name not in self._by_name:
            self.load_names([name])
        return self._by_name[name]

    def meaning(self, name: str, qualified_symbol: str | None) -> list[Function]:
        """Those of the name that have this symbol, or with None, that have none."""
        self.named(name)
        return self._by_meaning.get((name, qualified_symbol), [])

    def declared_in(self, path: str, name: str, qualified_symbol: str) -> list[Function]:
        """As `meaning`, for the symbols of one file."""
        self.named(name)
        return self._by_declaration.get((path, name, qualified_symbol), [])

    def add(self, function: Function) -> Function:
        """One that has no body here."""
        self.named(function.name)
        self._list(function)
        return function

    def _list(self, function: Function) -> None:
        self._by_name[function.name].append(function)
        key = function.name, function.symbol.qualified_name if function.symbol else None
        self._by_meaning.setdefault(key, []).append(function)
        if symbol := function.symbol:
            self._by_declaration.setdefault((symbol.path, function.name, symbol.qualified_name), []).append(function)

    def load_numbers(self, wanted: Mapping[int, Collection[int]]) -> None:
        """Reads these functions of each segment, with the symbols that their names define."""
        self._source.snapshot.resolution.load_definitions(wanted)
        for index, every in wanted.items():
            if numbers := [number for number in every if (index, number) not in self._by_number]:
                keep(len(numbers) * _FUNCTION_BYTES)
                self._make(index, np.array(numbers))

    def numbered(self, index: int, number: int) -> Function:
        """It must have been loaded."""
        return self._by_number[index, number]

    def _make(self, index: int, numbers: Int64s) -> None:
        segment, resolution = self._source.snapshot.segments[index], self._source.snapshot.resolution
        layout, names = segment.layout, segment.function_names().pick(numbers)
        files, starts = holding(layout.file_functions, numbers), segment.functions.name_spans(numbers)[0]
        pairs = zip(starts.tolist(), names, strict=True)
        identifiers = [(start + name.startswith("~"), identifier_of(name)) for start, name in pairs]
        columns = zip(
            numbers.tolist(),
            resolution.functions_defined(index, identifiers),
            files.tolist(),
            segment.paths.pick(files),
            ((starts >> COLUMN_BITS) - layout.file_lines[files]).tolist(),
            names,
            segment.function_names(qualified=True).pick(numbers),
            segment.functions.file_local[numbers].tolist(),
            strict=True,
        )
        for number, symbol, file, path, row, name, written, file_local in columns:
            partial, meant = layout.partial.item(file), symbol.qualified_name if symbol else None
            line = segment.excerpts[file].lines[row] if partial else row + 1
            definition = Definition(self._source.name, path, line, name, written, file_local, meant)
            scopes = split_name(meant or written)[0]
            self._by_number[index, number] = Function(name, scopes, symbol, definition, index, number, partial)
