"""A layer's table of the functions that its files define, by the positions of their names.

The index of symbols is sorted by name, so without this each caller in a call graph would cost a block of it.
"""

from collections.abc import Iterable, Iterator

import msgspec

from refscope.index.arrays import PackedPositions, pack_positions, unpack_positions
from refscope.index.codec import Array, Int64s, from_planes, pack, to_planes
from refscope.index.names import NameList, frame


def encode_definitions(positions: Int64s, marks: Array, terms: Iterable[bytes]) -> bytes:
    """A row for each definition, in the order of positions."""
    return pack((pack_positions(positions), to_planes(marks), frame(terms)))


class Definitions:
    def __init__(self, data: bytes) -> None:
        positions, marks, terms = msgspec.msgpack.decode(data, type=tuple[PackedPositions, bytes, bytes])
        self._positions, self._marks, self._terms = unpack_positions(positions), from_planes(marks), NameList(terms)
        self._terms.prepare(for_wildcards=False)

    def at(self, positions: Int64s) -> Iterator[list[tuple[int, str]]]:
        """For each position, the marks and the term of what is defined there. A macro may define several."""
        firsts, ends = self._positions.searchsorted(positions), self._positions.searchsorted(positions, "right")
        for first, end in zip(firsts.tolist(), ends.tolist(), strict=True):
            yield [(self._marks.item(row), self._terms[row]) for row in range(first, end)]
