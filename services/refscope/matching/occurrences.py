"""The columns that matching works on."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from refscope.cost import hold, need
from refscope.index.arrays import COLUMN_BITS, NOTHING, ascends, compact, firsts
from refscope.index.codec import Array, Int64s
from refscope.index.symbols import Symbol
from refscope.index.tables import ROLE_MASK
from refscope.model import Site


class Chained(NamedTuple):
    """A name that TableGen generates, with the places that make it."""

    symbol: str
    chain: tuple[Site, ...]


# None stands for a text or regex match.
Name = str | Chained | Symbol | None

DETAILS, BINDINGS, NAME_NUMBERS = range(3)
# For each row: four columns, and the three that are read to make them.
_JOINING_BYTES = 56
_ROW_BYTES, _NAME_BYTES = 32, 300


def spelling(name: Name) -> str | None:
    if isinstance(name, Symbol):
        return name.name
    return name.symbol if isinstance(name, Chained) else name


def _held(values: Int64s) -> Int64s:
    # A view takes no memory. `nonzero` gives one too, but of an array that nothing else holds.
    if values.base is None or values.base.ndim > 1:
        hold(values, values.nbytes)
    return values


class Occurrences:
    """Places in one segment. Each one's `name_numbers` entry indexes `names`; `tables` explains the rest.

    Counting needs only the positions, so `read` gives the other columns when they are first wanted.
    """

    __slots__ = ("_columns", "_read", "names", "positions", "size")

    def __init__(self, positions: Int64s, names: Sequence[Name], read: Callable[[int], Int64s]) -> None:
        self.positions, self.size, self.names, self._read = positions, len(positions), names, read
        self._columns: dict[int, Int64s] = {}
        _held(positions)

    def column(self, number: int) -> Int64s:
        if number not in self._columns:
            self._columns[number] = _held(self._read(number))
        return self._columns[number]

    def _column_once(self, number: int) -> Int64s:
        return self._columns[number] if number in self._columns else self._read(number)

    @property
    def details(self) -> Int64s:
        return self.column(DETAILS)

    @property
    def bindings(self) -> Int64s:
        return self.column(BINDINGS)

    @property
    def name_numbers(self) -> Int64s:
        return self.column(NAME_NUMBERS)

    @property
    def lines(self) -> Int64s:
        return self.positions >> COLUMN_BITS

    @property
    def roles(self) -> Int64s:
        return self.details & ROLE_MASK

    def take(self, rows: slice | Array) -> "Occurrences":
        if not isinstance(rows, slice) and rows.dtype == np.bool_:
            rows = rows.nonzero()[0]
            if len(rows) == self.size:
                return self
        if isinstance(rows, slice):
            return Occurrences(self.positions[rows], self.names, lambda number: self.column(number)[rows])
        # The result has its own copy of each column, so none is kept here for it.
        picked = _held(rows)
        return Occurrences(self.positions[picked], self.names, lambda number: self._column_once(number)[picked])

    def sorted(self) -> "Occurrences":
        if self.size < 2 or ascends(self.positions):
            return self
        return self.take(self.positions.argsort(kind="stable"))

    def between(self, first_line: int, end_line: int) -> "Occurrences":
        """Of sorted occurrences, those on these lines."""
        first, end = self.positions.searchsorted((first_line << COLUMN_BITS, end_line << COLUMN_BITS)).tolist()
        return self if end - first == self.size else self.take(slice(first, end))

    def cut_at(self, row: int) -> tuple["Occurrences", "Occurrences"]:
        """The rest holds no chain of earlier cuts, however often it is cut again."""
        columns = [self.column(number) for number in (DETAILS, BINDINGS, NAME_NUMBERS)]
        rest = Occurrences(self.positions[row:], self.names, lambda number: columns[number][row:])
        return self.take(slice(row)), rest

    @property
    def detached_bytes(self) -> int:
        return self.size * _ROW_BYTES + min(self.size, len(self.names)) * _NAME_BYTES

    def detached(self) -> "Occurrences":
        """A copy that does not keep alive the postings from which these were picked. Its keeper declares its size."""
        if not self.size:
            return NO_OCCURRENCES
        used, numbers = compact(self._column_once(NAME_NUMBERS))
        columns = self._column_once(DETAILS).copy(), self._column_once(BINDINGS).copy(), numbers
        return Occurrences(self.positions.copy(), [self.names[at] for at in used.tolist()], columns.__getitem__)

    def line_heads(self, most: int | None = None) -> Int64s:
        """Of sorted occurrences, the row of the first on each line. With `most`, it reads no further than it must."""
        rows = self.size if most is None else most * 2
        while True:
            heads = firsts(self.positions[:rows] >> COLUMN_BITS).nonzero()[0]
            if most is None or len(heads) >= most or rows >= self.size:
                return heads[:most]
            rows *= 4


NO_OCCURRENCES = Occurrences(NOTHING, (), lambda number: NOTHING)


def with_columns(positions: Int64s, names: Sequence[Name], columns: Sequence[Int64s]) -> Occurrences:
    """The columns are there already, so their memory counts from now."""
    found = Occurrences(positions, names, columns.__getitem__)
    for number in range(len(columns)):
        found.column(number)
    return found


def unbound(positions: Int64s, details: Int64s, names: Sequence[Name]) -> Occurrences:
    """Occurrences with no bindings, and either a name each or one name for all."""
    zeros = np.zeros(len(positions), np.int64)
    columns = details, zeros, zeros if len(names) == 1 else np.arange(len(names))
    return with_columns(positions, names, columns)


def joined(parts: Sequence[Occurrences]) -> Occurrences:
    parts = [part for part in parts if part.size]
    if len(parts) < 2:
        return parts[0] if parts else NO_OCCURRENCES
    need(sum(part.size for part in parts) * _JOINING_BYTES)
    names: list[Name] = []
    numbers = []
    for part in parts:
        numbers.append(part.name_numbers + len(names))
        names += part.names
    # Read at once, or a query of many terms would leave a chain too deep to follow.
    details, bindings = (np.concatenate([part.column(number) for part in parts]) for number in (DETAILS, BINDINGS))
    columns = details, bindings, np.concatenate(numbers)
    return with_columns(np.concatenate([part.positions for part in parts]), names, columns)
