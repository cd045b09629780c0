"""The stored form of a segment's crossings: the places where an opcode goes into a helper or comes out of one.

They are grouped by the helper's name, and each group is encoded alone, as a link decodes few of them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from refscope.index import tables
from refscope.index.analysis import Crossing, Opcode
from refscope.index.collectors import Lines
from refscope.index.searchable import Searchable


class CrossingsTable(NamedTuple):
    """Each value is a list of `Crossing`s, with positions in place of offsets and no `helper`."""

    supplies: dict[str, msgspec.Raw]
    demands: dict[str, msgspec.Raw]


_decode_table = msgspec.msgpack.Decoder(CrossingsTable).decode
decode_group: Callable[[msgspec.Raw], list[Crossing]] = msgspec.msgpack.Decoder(list[Crossing]).decode


def read_crossings(snapshot: Searchable, indexes: Sequence[int]) -> dict[int, CrossingsTable]:
    keys = [snapshot.segments[index].key(tables.CROSSINGS) for index in indexes]
    return dict(zip(indexes, snapshot.reader.cache.get_many(keys, _decode_table), strict=True))


class CrossingCollector:
    def __init__(self) -> None:
        self._crossings: list[tuple[int, Crossing]] = []

    def add(self, base: int, crossings: list[Crossing]) -> None:
        self._crossings += [(base, crossing) for crossing in crossings]

    def finish(self, lines: Lines) -> dict[str, msgspec.Raw]:
        offsets = [base + offset for base, crossing in self._crossings for offset in _offsets(crossing)]
        place = iter(lines.positions(np.array(offsets, np.int64)).tolist()).__next__
        groups: defaultdict[str, list[Crossing]] = defaultdict(list)
        for _, (helper, _, slot, (_, end), lambda_start, opcodes, echoes, needs) in self._crossings:
            groups[helper].append(
                Crossing(
                    "",
                    place(),
                    slot,
                    (place(), place() + 1) if end else (0, 0),
                    None if lambda_start is None else place(),
                    tuple([Opcode(written, place(), role, traits) for written, _, role, traits in opcodes]),
                    echoes,
                    needs,
                )
            )
        return {helper: msgspec.Raw(msgspec.msgpack.encode(group)) for helper, group in groups.items()}


def _offsets(crossing: Crossing) -> Iterator[int]:
    """In the order of its fields. A statement's end stays on the line of its last byte."""
    yield crossing.start
    if crossing.statement[1]:
        yield from (crossing.statement[0], crossing.statement[1] - 1)
    if crossing.lambda_start is not None:
        yield crossing.lambda_start
    yield from (opcode.start for opcode in crossing.opcodes)
