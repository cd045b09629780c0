"""Reads the text of a batch's files and their headers in a few requests, as the store may be a search server."""

from collections.abc import Iterable

import numpy as np

from refscope.index.arrays import holding, line_starts
from refscope.index.codec import decompress
from refscope.index.reader import IndexReader
from refscope.links.cpp.graph import reachable
from refscope.links.cpp.work import FileTable
from refscope.links.tablegen.headers import read_header
from refscope.store.batches import by_count

_BLOBS_PER_REQUEST = 1000


class Texts:
    """Holds the text compressed, since the resolver asks for it a file at a time and may not need all of it."""

    def __init__(self, reader: IndexReader, table: FileTable) -> None:
        self._reader, self._table = reader, table
        self._segments = [reader.segment(info) for info in table.segments]
        self._blobs: dict[str, bytes] = {}

    def fetch(self, paths: Iterable[str]) -> None:
        """Makes these files and all that they include readable, and no others."""
        stored = reachable(self._table.includes, paths) - self._table.generated.keys()
        keys = {key for path in stored for key in self._keys(path)}
        self._blobs = {key: blob for key, blob in self._blobs.items() if key in keys}
        for part in by_count(sorted(keys - self._blobs.keys()), _BLOBS_PER_REQUEST):
            self._blobs.update(self._reader.store.get_blobs(part))

    def read(self, path: str) -> bytes:
        if header := self._table.generated.get(path):
            return read_header(self._reader, header)
        if not (text := b"".join(decompress(self._blobs[key]) for key in self._keys(path))):
            return text
        index, _, size = self._table.stored[path]
        skipped = self.first_line(path) - self._segments[index].layout.chunk_lines.item(self._chunks(path).start)
        start = line_starts(text).item(skipped) if skipped else 0
        return text[start : start + size]

    def first_line(self, path: str) -> int:
        """Where a stored file starts in its segment."""
        index, number, _ = self._table.stored[path]
        return self._segments[index].layout.file_lines.item(number)

    def _keys(self, path: str) -> list[str]:
        return list(map(self._segments[self._table.stored[path].segment].chunk_key, self._chunks(path)))

    def _chunks(self, path: str) -> range:
        index, number, size = self._table.stored[path]
        if not size:
            return range(0)
        layout = self._segments[index].layout
        first_line, end_line = layout.file_lines[number : number + 2].tolist()
        first, last = holding(layout.chunk_lines, np.array([first_line, end_line - 1])).tolist()
        return range(first, last + 1)
