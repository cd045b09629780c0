"""Reads one segment: its tables, its files and its text."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
import numpy as np
from propcache import cached_property

from refscope.cost import need
from refscope.index import tables, views
from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK, holding, line_starts
from refscope.index.cache import TableCache
from refscope.index.codec import Int64s, decompress, from_planes
from refscope.index.declarations import Declarations, StoredDeclaration
from refscope.index.manifest import SegmentInfo, StoredFile
from refscope.index.names import NameList, Pattern
from refscope.model import LANGUAGES, Document, Excerpt, Row
from refscope.store.protocol import Store

# Text that is read is also joined, decoded and split.
TEXT_COPIES = 4


def unpack_text(blobs: Iterable[bytes]) -> Iterator[bytes]:
    """A chunk holds whole lines, so it may be of any size."""
    size = 0
    for text in map(decompress, blobs):
        need(size := size + len(text) * TEXT_COPIES)
        yield text


def decode_files(data: bytes) -> tables.FilesTable:
    return msgspec.msgpack.decode(data, type=tables.FilesTable)


def _decode_excerpts(data: bytes) -> dict[int, tables.ExcerptRows]:
    return msgspec.msgpack.decode(data, type=dict[int, tables.ExcerptRows])


def _decode_includes(data: bytes) -> dict[int, tables.FileIncludes]:
    return msgspec.msgpack.decode(data, type=dict[int, tables.FileIncludes])


def decode_caveats(data: bytes) -> dict[int, tables.Caveats]:
    return msgspec.msgpack.decode(data, type=dict[int, tables.Caveats])


class Segment:
    """Short-lived: it holds on to the tables that it has used, whatever the cache does."""

    def __init__(self, store: Store, cache: TableCache, info: SegmentInfo) -> None:
        self.store, self.cache, self.info = store, cache, info

    def key(self, name: str) -> str:
        return f"{self.info.id}/{name}"

    def chunk_key(self, number: int) -> str:
        return f"{self.info.id}/{tables.TEXT}/{number}"

    @property
    def has_grams(self) -> bool:
        return self.info.analyser_version >= tables.FIRST_WITH_DECLARATIONS

    @cached_property
    def layout(self) -> views.Layout:
        return self.cache.get(self.key(tables.LAYOUT), views.Layout)

    @cached_property
    def paths(self) -> views.Paths:
        return self.cache.get(self.key(tables.PATHS), views.Paths)

    @cached_property
    def file_offsets(self) -> Int64s:
        """The sum of the sizes of the files before each one, and then that of all."""
        sizes = from_planes(self.cache.get(self.key(tables.FILES), decode_files).sizes)
        return np.concatenate(([0], sizes.cumsum()))

    @property
    def functions(self) -> views.Functions:
        return self.cache.get(self.key(tables.FUNCTIONS), views.Functions)

    def function_names(self, *, qualified: bool = False) -> NameList:
        return self.cache.get(self.key(tables.function_names(qualified)), NameList)

    def function_at(self, position: int) -> int:
        """The number of the innermost function there, or -1."""
        return int(self.layout.functions_at(np.array([position]))[0])

    def surely_lacks_function(self, pattern: Pattern, *, qualified: bool) -> bool:
        """It costs no read, and says no when it cannot tell."""
        in_memory = self.key(tables.function_names(qualified)) in self.cache
        return in_memory and self.function_names(qualified=qualified).surely_lacks(pattern)

    @property
    def statements(self) -> views.StatementBounds:
        return self.cache.get(self.key(tables.STATEMENTS), views.StatementBounds)

    @property
    def labels(self) -> views.Labels:
        return self.cache.get(self.key(tables.LABELS), views.Labels)

    @cached_property
    def excerpts(self) -> dict[int, tables.ExcerptRows]:
        return self.cache.get(self.key(tables.EXCERPTS), _decode_excerpts)

    @cached_property
    def _includes(self) -> dict[int, tables.FileIncludes]:
        if self.info.analyser_version < tables.FIRST_WITH_DECLARATIONS:
            return {}
        return self.cache.get(self.key(tables.INCLUDES), _decode_includes)

    @cached_property
    def _caveats(self) -> dict[int, tables.Caveats]:
        if self.info.analyser_version < tables.FIRST_WITH_DECLARATIONS:
            return {}
        return self.cache.get(self.key(tables.CAVEATS), decode_caveats)

    def includes(self, file: int) -> tables.FileIncludes:
        return self._includes.get(file) or tables.FileIncludes()

    def declarations(self, first: int, end: int) -> list[StoredDeclaration]:
        """Those whose names start from the position `first` to before `end`."""
        if self.info.analyser_version < tables.FIRST_WITH_DECLARATIONS:
            return []
        return self.cache.get(self.key(tables.DECLARATIONS), Declarations).between(first, end)

    def declaration(self, name: int) -> StoredDeclaration | None:
        """The one whose name starts at this position."""
        return next(iter(self.declarations(name, name + 1)), None)

    def files(self, first: int = 0, end: int | None = None) -> list[StoredFile]:
        end = self.info.files if end is None else end
        table, layout = self.cache.get(self.key(tables.FILES), decode_files), self.layout
        columns = zip(
            self.paths.pick(np.arange(first, end)),
            range(first, end),
            layout.languages[first:end].tolist(),
            layout.partial[first:end].tolist(),
            from_planes(table.sizes, slice(first, end)).tolist(),
            np.diff(layout.file_lines[first : end + 1]).tolist(),
            np.diff(layout.file_functions[first : end + 1]).tolist(),
            strict=True,
        )
        width, info = tables.DIGEST_BYTES, self.info
        return [
            StoredFile(path, table.digests[n * width : (n + 1) * width], info, n, LANGUAGES[language], *counts)
            for path, n, language, *counts in columns
        ]

    def chunks(self, numbers: Iterable[int]) -> list[bytes]:
        keys = [self.chunk_key(number) for number in numbers]
        blobs = self.store.get_blobs(keys) if keys else {}
        return list(unpack_text(blobs[key] for key in keys))

    def text(self, first_line: int, end_line: int) -> bytes:
        """These lines of the segment, each with its newline."""
        if first_line >= end_line:
            return b""
        first, last = holding(self.layout.chunk_lines, np.array([first_line, end_line - 1])).tolist()
        text = b"".join(self.chunks(range(first, last + 1)))
        starts, skipped = line_starts(text), self.layout.chunk_lines.item(first)
        return text[starts[first_line - skipped] : starts[end_line - skipped]]

    def text_between(self, start: int, end: int) -> bytes:
        """From one position to another, such as a declaration or its comment."""
        if start >= end:
            return b""
        text = self.text(start >> COLUMN_BITS, (end >> COLUMN_BITS) + 1)
        return text[start & COLUMN_MASK : text.rfind(b"\n", 0, -1) + 1 + (end & COLUMN_MASK)]

    def document(self, file: StoredFile) -> Document:
        text = self.text(*self.layout.file_lines[file.number : file.number + 2].tolist())
        if not file.partial:
            caveats = self._caveats.get(file.number, tables.Caveats())
            return Document(file.path, file.digest, text[: file.size], caveats.of_text)
        known = self.excerpts[file.number]
        rows = zip(known.lines, text.decode().split("\n")[:-1], known.functions, known.tags, strict=True)
        return Document(file.path, file.digest, Excerpt(tuple(Row(*row) for row in rows), known.searched))


class FileRun(NamedTuple):
    """The files of a segment from `first` to before `end`."""

    segment: Segment
    first: int
    end: int
