"""Where each declaration and its comment lie, by the position of the declared name."""

from typing import NamedTuple

import msgspec
import numpy as np

from refscope.index import tables
from refscope.index.analysis import Declaration
from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK, pack_positions, unpack_positions
from refscope.index.codec import Array, from_planes, to_planes
from refscope.index.collectors import Lines


class StoredDeclaration(NamedTuple):
    """An `analysis.Declaration` in positions. With no comment, `comment_start` equals `comment_end`."""

    name: int
    start: int
    end: int
    comment_start: int
    comment_end: int
    is_function: bool


class DeclarationCollector:
    def __init__(self) -> None:
        self._parts: list[Array] = [np.empty((0, len(Declaration._fields)), np.int64)]

    def add(self, base: int, declarations: list[Declaration]) -> None:
        if declarations:
            rows = np.array(declarations, np.int64)
            rows[:, :-1] += base
            self._parts.append(rows)

    def finish(self, lines: Lines) -> tables.DeclarationsTable:
        rows = np.concatenate(self._parts)
        name, start, end, comment_start, comment_end, is_function = rows[rows[:, 0].argsort(kind="stable")].T
        names = lines.positions(name)
        name_lines = names >> COLUMN_BITS
        # No comment is stored as an empty one at the start of the name's line, which is all zeros.
        comment = np.where(
            comment_start < comment_end,
            (lines.positions(comment_start), lines.ends(comment_end)),
            name_lines << COLUMN_BITS,
        )
        edges = lines.positions(start), lines.ends(end), *comment
        distances = [(edge >> COLUMN_BITS) - name_lines for edge in edges]
        return tables.DeclarationsTable(
            names=pack_positions(names),
            lines=[to_planes(np.where(below >= 0, 2 * below, -2 * below - 1)) for below in distances],
            columns=[to_planes(edge & COLUMN_MASK) for edge in edges],
            is_function=is_function.astype(np.uint8).tobytes(),
        )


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
        found = zip(names.tolist(), *edges, map(bool, table.is_function[rows]), strict=True)
        return list(map(StoredDeclaration._make, found))
