"""Reads some files of a segment from only those chunks that could hold a match."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from refscope.cost import need
from refscope.index.arrays import COLUMN_BITS, Bools, holding, line_starts, spread, where
from refscope.index.codec import Int64s
from refscope.index.segment import TEXT_COPIES, Segment
from refscope.index.tables import ROLE_BITS
from refscope.index.views import Layout
from refscope.matching.occurrences import Occurrences, unbound

_CHUNKS_A_REQUEST = 64


class FileText(NamedTuple):
    """Some or all lines of a file. `lines` has the first and the end of each run of them in the segment."""

    file: int
    data: bytes
    lines: list[tuple[int, int]]

    def occurrences(self, spans: Iterable[tuple[int, int]]) -> Occurrences:
        """The spans count code points of the decoded data."""
        offsets = np.array(list(spans), np.int64).reshape(-1, 2)
        if not self.data.isascii():
            offsets = where(np.frombuffer(self.data, np.uint8) >> 6 != 2)[offsets]
        (starts, ends), (firsts, pasts) = offsets.T, np.array(self.lines).T
        heads = line_starts(self.data)
        rows = holding(heads, starts)
        positions = spread(firsts, pasts - firsts)[rows] << COLUMN_BITS | (starts - heads[rows])
        return unbound(positions, (ends - starts) << ROLE_BITS, [None])


def chunks_of(layout: Layout, files: Bools) -> Bools:
    return _touched(layout.chunk_lines, layout.file_lines, files)


def files_of(layout: Layout, chunks: Bools) -> Bools:
    return _touched(layout.file_lines, layout.chunk_lines, chunks)


def _touched(bounds: Int64s, other_bounds: Int64s, chosen: Bools) -> Bools:
    """Of the runs of lines between `bounds`, those that share a line with a chosen run between `other_bounds`."""
    passed = np.concatenate(([0], (chosen & (np.diff(other_bounds) > 0)).cumsum()))
    first, end = holding(other_bounds, bounds[:-1]), other_bounds.searchsorted(bounds[1:])
    touched: Bools = (passed[end] > passed[first]) & (np.diff(bounds) > 0)
    return touched


def file_texts(segment: Segment, files: Bools, chunks: Bools) -> Iterator[FileText]:
    """What these chunks hold of each of these files."""
    for file, group in groupby(
        _pieces(segment, files, where(chunks & chunks_of(segment.layout, files))), itemgetter(0)
    ):
        pieces = list(group)
        need(sum(len(data) for _, data, _ in pieces) * TEXT_COPIES)
        yield FileText(file, b"".join(data for _, data, _ in pieces), [lines for *_, lines in pieces])


def _pieces(segment: Segment, files: Bools, chunks: Int64s) -> Iterator[tuple[int, bytes, tuple[int, int]]]:
    file_lines, chunk_lines = segment.layout.file_lines, segment.layout.chunk_lines
    for at in range(0, len(chunks), _CHUNKS_A_REQUEST):
        batch = chunks[at : at + _CHUNKS_A_REQUEST]
        firsts, ends = chunk_lines[batch], chunk_lines[batch + 1]
        bounds = np.column_stack((firsts, ends, holding(file_lines, firsts), holding(file_lines, ends - 1))).tolist()
        for data, (first, end, first_file, last_file) in zip(segment.chunks(batch.tolist()), bounds, strict=True):
            if first_file == last_file:
                yield first_file, data, (first, end)
                continue
            heads = line_starts(data)
            for file in (where(files[first_file : last_file + 1]) + first_file).tolist():
                start, past = max(first, file_lines.item(file)), min(end, file_lines.item(file + 1))
                yield file, data[heads.item(start - first) : heads.item(past - first)], (start, past)
