"""Gives hits as grep has them, with no function, role or symbol. That takes a tenth of the time of `render`."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK, distinct, firsts, holding, line_starts, where
from refscope.index.codec import Int64s
from refscope.index.segment import Segment, unpack_text
from refscope.matching.found import Found
from refscope.model import PlainLines
from refscope.store.protocol import Store

# So much text stays in the processor's cache while its lines are found and cut.
_CHUNKS_AT_ONCE = 16


def plain_lines(store: Store, batch: Sequence[Found]) -> Iterator[PlainLines]:
    """Reads the text of the whole batch in one request."""
    parts = [_Part(found) for found in batch]
    blobs = store.get_blobs({key for part in parts for key in part.keys}) if parts else {}
    return (lines for part in parts for lines in part.by_file(blobs))


class _Part:
    def __init__(self, found: Found) -> None:
        self._source, self._segment = found.source, found.segment
        positions = found.occurrences.positions[found.occurrences.line_heads()]
        self._lines, self._columns = positions >> COLUMN_BITS, positions & COLUMN_MASK
        self._chunks = distinct(holding(self._segment.layout.chunk_lines, self._lines))
        self.keys = list(map(self._segment.chunk_key, self._chunks.tolist()))

    def by_file(self, blobs: dict[str, bytes]) -> Iterator[PlainLines]:
        layout, texts, columns = self._segment.layout, list[bytes](), (self._columns + 1).tolist()
        for first in range(0, len(self.keys), _CHUNKS_AT_ONCE):
            some = slice(first, first + _CHUNKS_AT_ONCE)
            text, done = b"".join(unpack_text(map(blobs.__getitem__, self.keys[some]))), len(texts)
            texts += _cut(text, _rows_in(self._segment, self._chunks[some], self._lines[done:]))
            for at in () if text.isascii() else range(done, len(texts)):
                if not texts[at].isascii():
                    # A regex can match inside a character, which then counts as passed.
                    columns[at] = len(texts[at][: columns[at] - 1].decode(errors="replace")) + 1
        files = holding(layout.file_lines, self._lines)
        numbers, heads = (self._lines - layout.file_lines[files] + 1).tolist(), where(firsts(files))
        paths, spans = self._segment.paths.pick(files[heads]), pairwise([*heads.tolist(), len(files)])
        for file, path, (first, end) in zip(files[heads].tolist(), paths, spans, strict=True):
            own = numbers[first:end]
            if layout.has_partial and layout.partial.item(file):
                own = [self._segment.excerpts[file].lines[number - 1] for number in own]
            yield PlainLines(self._source, path, own, columns[first:end], texts[first:end])


def _rows_in(segment: Segment, chunks: Int64s, lines: Int64s) -> Int64s:
    """Where the first of these lines come in the joined text of these chunks, as far as those go."""
    starts, ends = segment.layout.chunk_lines[chunks], segment.layout.chunk_lines[chunks + 1]
    lines = lines[: lines.searchsorted(ends.item(-1))]
    rows: Int64s = lines + (np.cumsum(ends - starts) - ends)[holding(starts, lines)]
    return rows


def _cut(text: bytes, rows: Int64s) -> list[bytes]:
    starts = line_starts(text)
    return [text[start:end] for start, end in zip(starts[rows].tolist(), (starts[rows + 1] - 1).tolist(), strict=True)]
