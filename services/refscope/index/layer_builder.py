"""Writes a layer of resolved symbols, in the form that `layers.py` describes."""

from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from refscope.index.arrays import COLUMN_BITS, array_of, compact, holding, line_starts, where
from refscope.index.codec import Array, compress, pack
from refscope.index.definitions import encode_definitions
from refscope.index.layers import (
    ALIASES,
    ANCESTORS,
    BY_SYMBOL,
    DEFINITIONS,
    DESCENDANTS,
    PAIR,
    PARTS,
    PASTED,
    PATHS,
    SYMBOLS,
    TOPICS,
    is_function,
    term_of,
    topics_of,
)
from refscope.index.numbering import Numbering
from refscope.index.presence import build_presence
from refscope.index.symbols import PASTED as IS_PASTED
from refscope.index.symbols import FileSymbols, Symbol
from refscope.index.tables import DEF_ROLE, ROLE_BITS, ROLE_MASK
from refscope.index.terms import build_terms
from refscope.store.protocol import Blob


class LayerFile(NamedTuple):
    """File `number` of the segment, whose text starts at the segment's line `first_line`."""

    number: int
    first_line: int
    text: bytes
    symbols: FileSymbols


def build_layer(owner: str, files: Iterable[LayerFile]) -> list[Blob]:
    """The files may come in any order. Each is encoded as it arrives, so a generator need not hold them all."""
    builder = _LayerBuilder()
    for file in files:
        builder.add(file)
    return builder.finish(owner)


class _Rows:
    """The postings of one term index, gathered a file at a time.

    Each column grows in place. A resolver's process is at its largest while it builds a layer, so no table is copied.
    """

    def __init__(self) -> None:
        self.numbering = Numbering()
        self._columns = [array("i") for _ in range(5)]

    def add(self, *columns: Array) -> None:
        """The terms' numbers, and then the index's columns."""
        for column, values in zip(self._columns, columns, strict=True):
            column.frombytes(values.astype(np.intc).tobytes())

    def blobs(self, owner: str, index: str) -> list[Blob]:
        table = [np.frombuffer(column, np.intc) for column in self._columns]
        lines, columns = table[1:3]
        if ((lines[1:] < lines[:-1]) | ((lines[1:] == lines[:-1]) & (columns[1:] < columns[:-1]))).any():
            order = np.lexsort((columns, lines))
            table = [column[order] for column in table]
        terms = self.numbering.terms()
        blobs = build_terms(f"{owner}/{index}", terms, table[0], table[1:], () if index in BY_SYMBOL else PARTS[index])
        if index in BY_SYMBOL:
            blobs.append(Blob(f"{owner}/{index}/{TOPICS}", compress(build_presence(topics_of(terms)))))
        if index == SYMBOLS:
            blobs.append(Blob(f"{owner}/{DEFINITIONS}", _definitions(terms, *table)))
        return blobs


def _definitions(
    terms: list[bytes], numbers: Array, lines: Array, columns: Array, details: Array, marks: Array
) -> bytes:
    rows = where(details & ROLE_MASK == DEF_ROLE)
    used, inverse = compact(numbers[rows])
    rows = rows[np.array([is_function(terms[number]) for number in used.tolist()], np.bool_)[inverse]]
    positions = lines[rows].astype(np.int64) << COLUMN_BITS | columns[rows]
    return encode_definitions(positions, marks[rows], map(terms.__getitem__, numbers[rows].tolist()))


class _SymbolNumbers(dict[Symbol, int]):
    """Numbers a symbol's term when it is first asked for, and the paths as they come."""

    def __init__(self, numbering: Numbering) -> None:
        self._numbering = numbering
        self.paths = {"": 0}
        # By number.
        self.terms: list[bytes] = []
        self.name_lengths = array("i")

    def __missing__(self, symbol: Symbol) -> int:
        term = term_of(symbol, self.paths.setdefault(symbol.path, len(self.paths)))
        number = self[symbol] = self._numbering.number_of(term)
        if number == len(self.terms):
            self.terms.append(term)
            self.name_lengths.append(term.index(b"\t"))
        return number

    def numbers(self, symbols: Sequence[Symbol]) -> Array:
        return np.fromiter(map(self.__getitem__, symbols), np.intp, len(symbols))

    def pair(self, first: Symbol, second: Symbol) -> bytes:
        return PAIR.encode().join((self.terms[self[first]], self.terms[self[second]]))


class _LayerBuilder:
    def __init__(self) -> None:
        self._indexes = {index: _Rows() for index in PARTS}
        self._symbols = _SymbolNumbers(self._indexes[SYMBOLS].numbering)

    def add(self, file: LayerFile) -> None:
        found, lines, pair = file.symbols, line_starts(file.text), self._symbols.pair

        def places(starts: Sequence[int], ends: Sequence[int], roles: Sequence[int], lengths: Array) -> list[Array]:
            """Lines, columns and details, for names of these lengths."""
            offsets = array_of(starts)
            rows, written = holding(lines, offsets), array_of(ends) - offsets
            written[written == lengths] = 0
            return [rows + file.first_line, offsets - lines[rows], written << ROLE_BITS | array_of(roles)]

        numbers, marks = self._symbols.numbers(found.symbols)[array_of(found.numbers)], array_of(found.marks)
        rows = places(
            found.starts, found.ends, found.roles, np.frombuffer(self._symbols.name_lengths, np.intc)[numbers]
        )
        self._indexes[SYMBOLS].add(numbers, *rows, marks)
        if len(made := where(marks & IS_PASTED != 0)):
            names = [found.symbols[found.numbers[row]].name.encode() for row in made.tolist()]
            self._add(PASTED, names, *(column[made] for column in rows), np.zeros_like(made))

        inherited = [each for each in found.inheritance if each.depth]
        aliases = [each for each in found.inheritance if not each.depth]
        for index, relations in ((ANCESTORS, inherited), (ALIASES, aliases)):
            if relations:
                starts, ends, roles, heirs, ancestors, depths = zip(*relations, strict=True)
                rows = [
                    *places(starts, ends, roles, array_of([len(heir.name.encode()) for heir in heirs])),
                    array_of(depths),
                ]
                self._add(index, list(map(pair, heirs, ancestors)), *rows)
                if index == ANCESTORS:
                    self._add(DESCENDANTS, list(map(pair, ancestors, heirs)), *rows)

    def _add(self, index: str, terms: list[bytes], *columns: Array) -> None:
        self._indexes[index].add(self._indexes[index].numbering.number(terms), *columns)

    def finish(self, owner: str) -> list[Blob]:
        blobs = [blob for index, rows in self._indexes.items() for blob in rows.blobs(owner, index)]
        return [*blobs, Blob(f"{owner}/{PATHS}", pack(list(self._symbols.paths)))]
