"""Joins occurrences of written names with the symbols that the linker stored for them.

A layer is sorted by name, so a page of hits reads only the blocks of its own names. A query such as `*` would read
most blocks again for every batch of hits. So the work done for a segment is added up, and once it has cost about as
much as reading all of the segment's symbols, they are read and kept.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from refscope.cost import hold, need
from refscope.index.arrays import Bools, compact, spread, where
from refscope.index.codec import Int64s
from refscope.index.globs import Glob
from refscope.index.helper_opcodes import HelperOpcodes
from refscope.index.layers import name_pattern
from refscope.index.resolution import SYMBOL_BYTES, SymbolRows, SymbolSearch
from refscope.index.searchable import Searchable
from refscope.index.symbols import Symbol
from refscope.matching.keywords import keywords
from refscope.matching.occurrences import NAME_NUMBERS, Name, Occurrences
from refscope.model import LANGUAGES

CPP = LANGUAGES.index("cpp")
# Reading a segment's symbols whole costs about as much as looking up this many names. A lookup has a least cost.
_WHOLE_COST, _LEAST_COST = 8000, 50
# A branch's hits alternate between a few segments.
_WHOLE_TABLES_KEPT = 3
# A wildcard may bring another lone name in each segment.
_NAMES_READ_AHEAD = 2
# The memory that finding one occurrence's symbol takes.
_JOINING_BYTES = 64
_OPERATOR = re.compile(r"operator\W")


def identifier_of(name: str) -> str:
    """The name under which a function's symbol is stored."""
    return "operator" if _OPERATOR.match(name) else name.lstrip("~")


class Meant(NamedTuple):
    """Occurrence `rows[i]` means `symbols[numbers[i]]`. `rows` ascends; in a macro, a name may mean several things."""

    rows: Int64s
    symbols: list[Symbol]
    numbers: Int64s

    def one_each(self, size: int) -> list[Symbol | None]:
        """For each occurrence, the first of its symbols that is resolved."""
        chosen: list[Symbol | None] = [None] * size
        for row, number in zip(self.rows[::-1].tolist(), self.numbers[::-1].tolist(), strict=True):
            if self.symbols[number].kind:
                chosen[row] = self.symbols[number]
        return chosen


class _Table:
    """Some symbols of a segment, by position."""

    def __init__(self, rows: SymbolRows) -> None:
        order = rows.positions.argsort(kind="stable")
        self._symbols, self._positions, self._numbers = rows.symbols, rows.positions[order], rows.numbers[order]
        hold(self, len(rows.symbols) * SYMBOL_BYTES + 2 * order.nbytes)
        self._codes: dict[str, int] = {}
        codes = (self._codes.setdefault(symbol.name, len(self._codes)) for symbol in rows.symbols)
        self._symbol_codes = np.fromiter(codes, np.int64, len(rows.symbols))

    def join(self, asked: "_Asked") -> Meant:
        need(len(asked.rows) * _JOINING_BYTES)
        first = self._positions.searchsorted(asked.positions)
        counts = self._positions.searchsorted(asked.positions, "right") - first
        numbers = self._numbers[spread(first, counts)]
        codes = np.fromiter((self._codes.get(name, -1) for name in asked.names), np.int64, len(asked.names))
        same = self._symbol_codes[numbers] == codes[asked.name_numbers].repeat(counts)
        return Meant(asked.rows.repeat(counts)[same], self._symbols, numbers[same])


class _Asked:
    """The occurrences in these files that have a written name and no symbol yet."""

    def __init__(self, found: Occurrences, in_files: Bools) -> None:
        rows = where(in_files)
        used, numbers = compact(found.name_numbers[rows])
        names = [found.names[number] for number in used.tolist()]
        # A text match is empty here, so it is looked up under no name.
        written = [name if isinstance(name, str) else "" for name in names]
        self.names = [identifier_of(name) for name in written]
        kept = np.array([bool(name) for name in self.names], np.bool_)[numbers]
        self.rows, self.name_numbers = rows[kept], numbers[kept]
        after_tilde = np.array([name.startswith("~") for name in written], np.int64)
        self.positions = found.positions[self.rows] + after_tilde[self.name_numbers]
        hold(self, 3 * self.rows.nbytes)


class Meanings:
    """For one query in one snapshot. `expected` are the segments that `named_by_symbol` may be asked about."""

    def __init__(self, snapshot: Searchable, expected: Collection[int] = ()) -> None:
        self._snapshot, self._expected = snapshot, expected
        self._searches: dict[str, SymbolSearch] = {}
        self._whole: LRUCache[int, _Table] = LRUCache(_WHOLE_TABLES_KEPT)
        self._spent: Counter[int] = Counter()

    def linked_files(self, index: int) -> Bools:
        return self._snapshot.resolution.linked_files(index)

    def helper_opcodes(self, index: int) -> HelperOpcodes:
        return self._snapshot.resolution.helper_opcodes(index)

    def of(self, parts: Sequence[tuple[int, Occurrences]]) -> list[Meant | None]:
        """For each segment's index and occurrences, all in one request. None where there is nothing to look up."""
        asked = [self._asked(index, found) for index, found in parts]
        wanted: dict[int, list[_Asked]] = {}
        for (index, _), each in zip(parts, asked, strict=True):
            if each:
                wanted.setdefault(index, []).append(each)
        tables = self._tables(wanted) if wanted else {}
        return [tables[index].join(each) if each else None for (index, _), each in zip(parts, asked, strict=True)]

    def named_by_symbol(self, index: int, found: Occurrences) -> Occurrences:
        """The same places, once for each meaning, with a Symbol as the name of every C++ name that is no keyword."""
        layout, names = self._snapshot.segments[index].layout, list(found.names)
        numbers = found.name_numbers
        unlinked = (layout.languages == CPP) & ~self.linked_files(index)
        if unlinked.any():
            numbers = numbers + len(names) * unlinked[layout.files_at(found.positions)]
            names += map(_unresolved, found.names)
        rows = np.arange(found.size)
        if asked := self._asked(index, found):
            meant = (self._table_of_one_name(index, asked) or self._tables({index: [asked]})[index]).join(asked)
            others = np.ones(found.size, np.bool_)
            others[meant.rows] = False
            rows = np.concatenate((where(others), meant.rows))
            numbers = np.concatenate((numbers[others], meant.numbers + len(names)))
            order = rows.argsort(kind="stable")
            rows, numbers, names = rows[order], numbers[order], [*names, *meant.symbols]
        return Occurrences(
            found.positions[rows],
            names,
            lambda column: numbers if column == NAME_NUMBERS else found.column(column)[rows],
        )

    def _asked(self, index: int, found: Occurrences) -> _Asked | None:
        resolution = self._snapshot.resolution
        if not found.size or index not in resolution.tables:
            return None
        files = self._snapshot.segments[index].layout.files_at(found.positions)
        asked = _Asked(found, resolution.linked_files(index)[files])
        return asked if len(asked.rows) else None

    def _table_of_one_name(self, index: int, asked: _Asked) -> _Table | None:
        """A query for one name asks for it in every segment, so the blocks of the next come in the same request."""
        name, *others = set(asked.names) - {""}
        if others or index in self._whole:
            return None
        if name not in self._searches:
            if len(self._searches) == _NAMES_READ_AHEAD:
                return None
            self._searches[name] = self._snapshot.resolution.search([name_pattern(Glob.of(name))])
            self._searches[name].expect_only(other for other in self._expected if other >= index)
        return _Table(self._searches[name].find(index))

    def _tables(self, wanted: dict[int, list[_Asked]]) -> dict[int, _Table]:
        tables = {index: self._whole[index] for index in wanted if index in self._whole}
        names: dict[int, set[str] | None] = {}
        places: dict[int, Int64s] = {}
        for index in wanted.keys() - tables.keys():
            some = {name for each in wanted[index] for name in each.names if name}
            self._spent[index] += max(len(some), _LEAST_COST)
            if self._spent[index] > _WHOLE_COST:
                names[index], self._spent[index] = None, 0
            else:
                names[index], places[index] = some, np.sort(np.concatenate([each.positions for each in wanted[index]]))
        for index, rows in self._snapshot.resolution.named(names, places).items():
            tables[index] = _Table(rows)
            if index not in places:
                self._whole[index] = tables[index]
        return tables


def _unresolved(name: Name) -> Name:
    return Symbol(name, name, "") if isinstance(name, str) and name not in keywords() else name
