"""Where each declaration and its comment lie, by the position of the declared name."""

from typing import NamedTuple

import msgspec
import numpy as np

from refscope.index import tables
from refscope.index.arrays import COLUMN_BITS, unpack_positions
from refscope.index.codec import from_planes


class StoredDeclaration(NamedTuple):
    """An `analysis.Declaration` in positions. With no comment, `comment_start` equals `comment_end`."""

    name: int
    start: int
    end: int
    comment_start: int
    comment_end: int


class Declarations:
    def __init__(self, data: bytes) -> None:
        self._table = msgspec.msgpack.decode(data, type=tables.DeclarationsTable)
        self._names = unpack_positions(self._table.names)

    def between(self, first: int, end: int) -> list[StoredDeclaration]:
        """Those whose names start at these positions, in order."""
        table, rows = self._table, slice(*self._names.searchsorted((first, end)).tolist())
        names, edges = self._names[rows], []
        for lines, columns in zip(table.lines, table.columns, strict=True):
            folded = from_planes(lines, rows)
            below = np.where(folded % 2, -(folded + 1) // 2, folded // 2)
            edges.append((((names >> COLUMN_BITS) + below) << COLUMN_BITS | from_planes(columns, rows)).tolist())
        return list(map(StoredDeclaration._make, zip(names.tolist(), *edges, strict=True)))
