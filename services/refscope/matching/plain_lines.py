"""Gives hits as grep has them, with no function, role or symbol. That takes a tenth of the time of `render`.

There may be millions, so no line becomes an object of its own: masks of bytes cut the lines out of their chunks, and
merge them with their numbers.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK, cover, distinct, firsts, holding, line_starts, where
from refscope.index.codec import Array, Int64s
from refscope.index.segment import unpack_text
from refscope.matching.found import Found
from refscope.model import PlainLines
from refscope.store.protocol import Store

# So much text stays in the processor's cache while its lines are found and cut.
_CHUNKS_AT_ONCE = 16


def plain_lines(store: Store, batch: Sequence[Found]) -> list[PlainLines]:
    """Reads the text of the whole batch in one request."""
    parts = [_Part(found) for found in batch]
    blobs = store.get_blobs({key for part in parts for key in part.keys}) if parts else {}
    return [lines for part in parts for lines in part.by_file(blobs)]


class _Part:
    def __init__(self, found: Found) -> None:
        self._source, self._segment = found.source, found.segment
        positions = found.occurrences.positions[found.occurrences.line_heads()]
        self._lines, self._columns = positions >> COLUMN_BITS, positions & COLUMN_MASK
        self._chunks = distinct(holding(self._segment.layout.chunk_lines, self._lines))
        self.keys = list(map(self._segment.chunk_key, self._chunks.tolist()))

    def by_file(self, blobs: dict[str, bytes]) -> Iterator[PlainLines]:
        text, sizes = map(np.concatenate, zip(*self._cut(blobs), strict=True))
        files = holding(self._segment.layout.file_lines, self._lines)
        heads = where(firsts(files))
        labels, label_sizes = _labels(self._numbers(files, heads), _characters_before(text, sizes, self._columns) + 1)
        ends = (label_sizes + sizes).cumsum()
        starts, rows = ends - label_sizes - sizes, np.empty(ends.item(-1), np.uint8)
        is_label = cover(len(rows), starts, starts + label_sizes)
        rows[is_label], rows[~is_label] = labels, text
        spans = pairwise([*starts[heads].tolist(), len(rows)])
        for path, (start, end) in zip(self._segment.paths.pick(files[heads]), spans, strict=True):
            yield PlainLines(self._source, path, rows[start:end].tobytes())

    def _cut(self, blobs: dict[str, bytes]) -> Iterator[tuple[Array, Int64s]]:
        """For a few chunks at a time: the bytes of their hits' lines, newlines included, and each line's size."""
        chunk_lines = self._segment.layout.chunk_lines
        for first in range(0, len(self.keys), _CHUNKS_AT_ONCE):
            some = slice(first, first + _CHUNKS_AT_ONCE)
            text = b"".join(unpack_text(map(blobs.__getitem__, self.keys[some])))
            rows = _rows_in(chunk_lines[self._chunks[some]], chunk_lines[self._chunks[some] + 1], self._lines)
            bounds = line_starts(text)
            starts, ends = bounds[rows], bounds[rows + 1]
            yield np.frombuffer(text, np.uint8)[cover(len(text), starts, ends)], ends - starts

    def _numbers(self, files: Int64s, heads: Int64s) -> Int64s:
        """Each line's number in its file. `heads` are the first of each file."""
        layout = self._segment.layout
        numbers: Int64s = self._lines - layout.file_lines[files] + 1
        for first, end in pairwise([*heads.tolist(), len(files)]) if layout.has_partial else ():
            if layout.partial.item(file := files.item(first)):
                listed = self._segment.excerpts[file].lines
                numbers[first:end] = [listed[number - 1] for number in numbers[first:end].tolist()]
        return numbers


def _rows_in(starts: Int64s, ends: Int64s, lines: Int64s) -> Int64s:
    """Where the lines that are in these chunks come in the chunks' joined text."""
    lines = lines[lines.searchsorted(starts.item(0)) : lines.searchsorted(ends.item(-1))]
    rows: Int64s = lines + ((ends - starts).cumsum() - ends)[holding(starts, lines)]
    return rows


def _characters_before(text: Array, sizes: Int64s, columns: Int64s) -> Int64s:
    """For a byte column in each line of the text. A regex can match inside a character, which then counts as passed."""
    if text.max() < 0x80:
        return columns
    continuing, starts = where(text >> 6 == 2), sizes.cumsum() - sizes
    counts: Int64s = columns - (continuing.searchsorted(starts + columns) - continuing.searchsorted(starts))
    return counts


def _labels(numbers: Int64s, columns: Int64s) -> tuple[Array, Int64s]:
    """The bytes of each `number:column:`, and its size."""
    colons = np.full(len(numbers), ord(":"), np.uint8)
    places = np.stack([*_digits(numbers), colons, *_digits(columns), colons])
    return places.T[places.T != 0], np.count_nonzero(places, axis=0)


def _digits(numbers: Int64s) -> list[Array]:
    """For each decimal place, highest first, the character of every number there: NUL in place of a leading zero."""
    places: list[Array] = []
    for _ in str(numbers.max()):
        higher = numbers // 10
        characters = (numbers - higher * 10 + ord("0")).astype(np.uint8)
        places.insert(0, characters * (numbers > 0) if places else characters)
        numbers = higher
    return places
