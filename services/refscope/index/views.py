"""A segment's tables, decoded for queries."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import chain, groupby
from operator import itemgetter
from sys import maxsize

import msgspec
import numpy as np
from propcache import cached_property

from refscope.cost import need
from refscope.index import tables
from refscope.index.arrays import COLUMN_BITS, Bools, distinct, holding, in_chosen, occupied, unpack_positions
from refscope.index.codec import Int64s, from_planes, from_steps
from refscope.index.names import NameList, frame
from refscope.index.region_ranks import RegionRanks
from refscope.model import LANGUAGES

_LABEL_BYTES = 8
# Searching for one position takes as long as a pass over so many regions.
_REGIONS_A_SEARCH = 8
# Up to so many, a binary search for each is the quickest way to their regions.
_FEW_POSITIONS = 256


class Layout:
    def __init__(self, data: bytes) -> None:
        table = msgspec.msgpack.decode(data, type=tables.LayoutTable)
        self.file_lines = from_steps(table.file_lines)
        self.file_functions = from_steps(table.file_functions)
        self.languages = np.frombuffer(table.languages, np.uint8)
        self.partial = np.frombuffer(table.partial, np.bool_)
        self.has_partial = any(table.partial)
        self.file_starts = self.file_lines << COLUMN_BITS
        self.chunk_lines = from_steps(table.chunk_lines)
        self.chunk_count = len(self.chunk_lines) - 1
        self._table = table
        self.function_count = self.file_functions.item(-1)

    @cached_property
    def region_starts(self) -> Int64s:
        return unpack_positions(self._table.region_starts)

    @cached_property
    def region_functions(self) -> Int64s:
        return from_planes(self._table.region_owners) - 1

    @cached_property
    def _region_ranks(self) -> RegionRanks:
        return RegionRanks(self.region_starts, self.file_lines.item(-1))

    def decode_regions(self) -> None:
        """Now, and not when a query first needs them."""
        _ = self._region_ranks, self.region_functions

    @cached_property
    def cpp_files(self) -> Bools:
        """Those that are not empty."""
        files: Bools = (self.languages == LANGUAGES.index("cpp")) & (np.diff(self.file_lines) > 0)
        return files

    def files_at(self, positions: Int64s) -> Int64s:
        return holding(self.file_starts, positions)

    def files_with(self, positions: Int64s) -> Int64s:
        """The files that hold any of these ascending positions, in order."""
        return distinct(occupied(self.file_starts, positions))

    def functions_at(self, positions: Int64s) -> Int64s:
        """-1 outside functions, so a mask over functions needs one more place at its end."""
        if len(positions) > _FEW_POSITIONS:
            return self.region_functions.take(self._region_ranks.holding(positions))
        return self.region_functions[holding(self.region_starts, positions)]

    def in_functions(self, chosen: Bools, positions: Int64s) -> Bools:
        """`chosen` is such a mask."""
        if len(positions) * _REGIONS_A_SEARCH > len(self.region_starts):
            return in_chosen(self.region_starts, chosen[self.region_functions], positions)
        found: Bools = chosen[self.functions_at(positions)]
        return found


class Paths(NameList):
    @cached_property
    def file_names(self) -> NameList:
        return NameList(frame(path.rpartition(b"/")[2] for path in self.framed.split(b"\n")[1:-1]))

    def span_below(self, prefix: str, first: int, end: int) -> tuple[int, int]:
        """Of the files `first` to before `end`, those in a folder, whose `prefix` is its path and a slash, or empty."""
        if not prefix:
            return first, end
        first = bisect_left(self, prefix, first, end)
        # "0" is the character after the slash.
        return first, bisect_left(self, prefix[:-1] + "0", first, end)


class Functions:
    def __init__(self, data: bytes) -> None:
        self._table = table = msgspec.msgpack.decode(data, type=tables.FunctionsTable)
        self.file_local = np.frombuffer(table.file_local, np.bool_)

    def name_spans(self, numbers: Int64s) -> tuple[Int64s, Int64s]:
        """The position of each one's name, and its length: 0 where the definition is not known."""
        lines, columns = from_planes(self._table.name_lines, numbers), from_planes(self._table.name_columns, numbers)
        return lines << COLUMN_BITS | columns, from_planes(self._table.name_lengths, numbers)

    def lines(self, numbers: Int64s) -> tuple[Int64s, Int64s, Int64s]:
        """Each one's first line, the line of its name, and its last line."""
        named = from_planes(self._table.name_lines, numbers)
        above, below = from_planes(self._table.lines_above, numbers), from_planes(self._table.lines_below, numbers)
        return named - above, named, named + below


class StatementBounds:
    def __init__(self, data: bytes) -> None:
        table = msgspec.msgpack.decode(data, type=tables.StatementsTable)
        self.starts, back = unpack_positions(table.starts), from_planes(table.back)
        self.heads = np.where(back == 0, -1, np.arange(len(back)) - back + 1).astype(np.int32)

    def at(self, positions: Int64s) -> Int64s:
        """Equal numbers mean one statement. Where statements are lines, the numbers are negative."""
        heads = self.heads[holding(self.starts, positions)]
        return np.where(heads < 0, ~(positions >> COLUMN_BITS), heads)


class Stretches:
    """Builder statements or switch arms, with their labels.

    Stretches overlap, and are sorted by start. The running maximum of their ends (`reach`) ascends too, so two binary
    searches bound the stretches that can be around a position.
    """

    def __init__(self, starts: Int64s, ends: Int64s, counts: Int64s, labels: NameList) -> None:
        self._starts, self._ends, self._reach = starts, ends, np.maximum.accumulate(ends)
        self._label_starts = np.concatenate(([0], counts.cumsum()))
        self.labels = labels

    @classmethod
    def stored(cls, table: tables.StretchesTable) -> "Stretches":
        starts = unpack_positions(table.starts)
        end_lines = (starts >> COLUMN_BITS) + from_planes(table.end_lines_below)
        ends = end_lines << COLUMN_BITS | from_planes(table.end_columns)
        return cls(starts, ends, from_planes(table.counts), NameList(table.labels))

    @classmethod
    def of(cls, stretches: Sequence[tuple[int, int, tuple[str, ...]]]) -> "Stretches":
        """Each is a start, an end and its labels."""
        spans = np.array([(start, end, len(labels)) for start, end, labels in stretches], np.int64).reshape(-1, 3)
        names = NameList(frame(label.encode() for _, _, labels in stretches for label in labels))
        return cls(spans[:, 0].copy(), spans[:, 1].copy(), spans[:, 2], names)

    def cover(self, label_indexes: Int64s, positions: Int64s) -> Bools:
        """Which positions lie in a stretch that has one of these labels. The indexes ascend."""
        chosen = holding(self._label_starts, label_indexes)
        reach = np.concatenate((np.maximum.accumulate(self._ends[chosen]), [0]))
        covered: Bools = reach[holding(self._starts[chosen], positions)] > positions
        return covered

    def around_any(self, label_indexes: Int64s, positions: Int64s) -> Int64s:
        """Of these labels, those whose stretch holds one of the positions, which ascend."""
        chosen = holding(self._label_starts, label_indexes)
        return label_indexes[positions.searchsorted(self._starts[chosen]) < positions.searchsorted(self._ends[chosen])]

    def labels_on(
        self, positions: Int64s, line_heads: Int64s, most: int = maxsize
    ) -> tuple[list[tuple[str, ...]], bool]:
        """For each line's positions, the labels of the stretches around any: outermost first, without qualifiers.

        Only the nearest `most` stretches count for a position. Also says whether that left any out.
        """
        found: list[tuple[str, ...]] = [()] * len(line_heads)
        names, size, is_cut = cache(self._plain_labels), 0, False
        last, labels = dict[int, None](), tuple[str, ...]()
        for line, places in groupby(self._around(positions, line_heads, most + 1), itemgetter(0)):
            stretches: dict[int, None] = {}
            for _, around in places:
                is_cut |= len(around) > most
                stretches |= dict.fromkeys(around[-most:])
            if stretches != last:
                last, labels = stretches, tuple(dict.fromkeys(chain.from_iterable(map(names, stretches))))
                need(size := size + len(labels) * _LABEL_BYTES)
            found[line] = labels
        return found, is_cut

    def _around(self, positions: Int64s, line_heads: Int64s, most: int) -> Iterator[tuple[int, list[int]]]:
        """For each position in a stretch, the index of its line and the last `most` stretches around it.

        One sweep keeps the stretches that it is in, so a position costs no more in a long switch than in a short one.
        """
        lows = self._reach.searchsorted(positions, "right")
        highs = self._starts.searchsorted(positions, "right")
        inside = (lows < highs).nonzero()[0]
        entered: list[int] = []
        ends: list[int] = []  # a heap of theirs
        passed = 0
        for at, line in zip(inside.tolist(), holding(line_heads, inside).tolist(), strict=True):
            position, first, passed = positions.item(at), max(lows.item(at), passed), highs.item(at)
            ended = 0
            while ends and ends[0] <= position:
                heappop(ends)
                ended += 1
            # Stretches nest, so those that have ended are almost always the last.
            index = len(entered)
            while ended:
                index -= 1
                if self._ends.item(entered[index]) <= position:
                    del entered[index]
                    ended -= 1
            if first < passed:
                fresh = (self._ends[first:passed] > position).nonzero()[0] + first
                entered += fresh.tolist()
                for end in self._ends[fresh].tolist():
                    heappush(ends, end)
            yield line, entered[-most:]

    def line_spans(self, positions: Int64s, line_heads: Int64s) -> Iterator[tuple[int, int, list[str]]]:
        """In order, for each stretch around a position: the first and the end of its lines' indexes, and its labels."""
        lows, highs = positions.searchsorted(self._starts), positions.searchsorted(self._ends)
        chosen = (lows < highs).nonzero()[0]
        firsts, ends = holding(line_heads, lows[chosen]), holding(line_heads, highs[chosen] - 1) + 1
        return zip(firsts.tolist(), ends.tolist(), map(self._plain_labels, chosen.tolist()), strict=True)

    def _plain_labels(self, stretch: int) -> list[str]:
        indexes = range(self._label_starts.item(stretch), self._label_starts.item(stretch + 1))
        return [self.labels[index].rpartition("::")[2] for index in indexes]


class Labels:
    def __init__(self, data: bytes) -> None:
        table = msgspec.msgpack.decode(data, type=tables.LabelsTable)
        self.builders, self.arms = Stretches.stored(table.builders), Stretches.stored(table.arms)
