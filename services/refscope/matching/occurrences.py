"""The columns that matching works on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from refscope.index.arrays import COLUMN_BITS, NOTHING, firsts
from refscope.index.codec import Int64s
from refscope.index.tables import ROLE_MASK
from refscope.model import Site


class Chained(NamedTuple):
    """A name that TableGen generates, with the places that make it."""

    symbol: str
    chain: tuple[Site, ...]


# None stands for a text or regex match.
Name = str | Chained | None


class Occurrences(NamedTuple):
    """Places in one segment. Each one's `name_numbers` entry indexes `names`; `tables` explains the rest."""

    positions: Int64s
    details: Int64s
    bindings: Int64s
    name_numbers: Int64s
    names: Sequence[Name]

    @property
    def size(self) -> int:
        return len(self.positions)

    @property
    def lines(self) -> Int64s:
        return self.positions >> COLUMN_BITS

    @property
    def roles(self) -> Int64s:
        return self.details & ROLE_MASK

    def take(self, rows: slice | NDArray[Any]) -> "Occurrences":
        if not isinstance(rows, slice) and rows.dtype == np.bool_:
            if rows.all():
                return self
            rows = rows.nonzero()[0]
        return Occurrences(
            self.positions[rows], self.details[rows], self.bindings[rows], self.name_numbers[rows], self.names
        )

    def sorted(self) -> "Occurrences":
        if (self.positions[1:] >= self.positions[:-1]).all():
            return self
        return self.take(self.positions.argsort(kind="stable"))

    def between(self, first_line: int, end_line: int) -> "Occurrences":
        """Of sorted occurrences, those on these lines."""
        first, end = self.positions.searchsorted((first_line << COLUMN_BITS, end_line << COLUMN_BITS)).tolist()
        return self if end - first == self.size else self.take(slice(first, end))

    def line_heads(self, most: int | None = None) -> Int64s:
        """Of sorted occurrences, the row of the first on each line. With `most`, it reads no further than it must."""
        rows = self.size if most is None else most * 2
        while True:
            heads = firsts(self.positions[:rows] >> COLUMN_BITS).nonzero()[0]
            if most is None or len(heads) >= most or rows >= self.size:
                return heads[:most]
            rows *= 4


NO_OCCURRENCES = Occurrences(NOTHING, NOTHING, NOTHING, NOTHING, ())


def unbound(positions: Int64s, details: Int64s, names: Sequence[Name]) -> Occurrences:
    """Occurrences with no bindings, and either a name each or one name for all."""
    zeros = np.zeros(len(positions), np.int64)
    return Occurrences(positions, details, zeros, zeros if len(names) == 1 else np.arange(len(names)), names)


def joined(parts: Sequence[Occurrences]) -> Occurrences:
    parts = [part for part in parts if part.size]
    if len(parts) < 2:
        return parts[0] if parts else NO_OCCURRENCES
    names: list[Name] = []
    numbers = []
    for part in parts:
        numbers.append(part.name_numbers + len(names))
        names += part.names
    return Occurrences(
        np.concatenate([part.positions for part in parts]),
        np.concatenate([part.details for part in parts]),
        np.concatenate([part.bindings for part in parts]),
        np.concatenate(numbers),
        names,
    )
