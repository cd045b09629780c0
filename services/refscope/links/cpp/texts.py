"""Reads the text of a batch's files and their headers in a few requests, as the store may be a search server."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from refscope.index.arrays import holding, line_starts
from refscope.index.codec import Int64s, decompress
from refscope.index.reader import IndexReader
from refscope.links.cpp.work import FileTable
from refscope.links.tablegen.headers import read_header
from refscope.store.batches import by_count

_BLOBS_PER_REQUEST = 1000
# Neighbouring files share a chunk, and a file is read again as soon as it is resolved.
_CHUNKS_CACHED = 64


class _Span(NamedTuple):
    """The chunks that hold a file, and how many lines of the first come before it."""

    keys: list[str]
    skipped_lines: int


class _Chunk:
    def __init__(self, text: bytes) -> None:
        self.text = text

    @cached_property
    def line_starts(self) -> Int64s:
        return line_starts(self.text)


class Texts:
    """Holds the text compressed, since the resolver asks for it a file at a time and may not need all of it."""

    def __init__(self, reader: IndexReader, table: FileTable) -> None:
        self._reader, self._table = reader, table
        self._segments = [reader.segment(info) for info in table.segments]
        self._blobs: dict[str, bytes] = {}
        self._span = cache(self._find_span)
        self._chunk = lru_cache(_CHUNKS_CACHED)(self._decompress)

    def fetch(self, paths: Iterable[str]) -> None:
        """Lets go of all other files, which then take a request each to read."""
        stored = set(paths) - self._table.generated.keys()
        keys = {key for path in stored for key in self._span(path).keys}
        self._blobs = {key: blob for key, blob in self._blobs.items() if key in keys}
        for part in by_count(sorted(keys - self._blobs.keys()), _BLOBS_PER_REQUEST):
            self._blobs.update(self._reader.store.get_blobs(part))

    def read(self, path: str) -> bytes:
        if header := self._table.generated.get(path):
            return read_header(self._reader, header)
        keys, skipped_lines = self._span(path)
        if not keys:
            return b""
        chunks = [self._chunk(key) for key in keys]
        start = chunks[0].line_starts.item(skipped_lines)
        return b"".join(chunk.text for chunk in chunks)[start : start + self._table.stored[path].size]

    def first_line(self, path: str) -> int:
        """Where a stored file starts in its segment."""
        index, number, _ = self._table.stored[path]
        return self._segments[index].layout.file_lines.item(number)

    def close(self) -> None:
        """Its caches refer back to it, so only the garbage collector would free it otherwise."""
        vars(self).clear()

    def _decompress(self, key: str) -> _Chunk:
        return _Chunk(decompress(self._blobs.get(key) or self._reader.store.get_blobs([key])[key]))

    def _find_span(self, path: str) -> _Span:
        index, number, size = self._table.stored[path]
        if not size:
            return _Span([], 0)
        segment = self._segments[index]
        first_line, end_line = segment.layout.file_lines[number : number + 2].tolist()
        first, last = holding(segment.layout.chunk_lines, np.array([first_line, end_line - 1])).tolist()
        keys = [segment.chunk_key(chunk) for chunk in range(first, last + 1)]
        return _Span(keys, first_line - segment.layout.chunk_lines.item(first))
