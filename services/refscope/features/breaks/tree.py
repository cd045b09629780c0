"""The files that a build would see: a base with the fork laid over it. No such source is stored."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property

from refscope.cost import keep
from refscope.index.arrays import line_starts
from refscope.index.manifest import StoredFile
from refscope.index.reader import IndexReader
from refscope.links.cpp.texts import Texts
from refscope.links.cpp.work import FileTable, Location


class Text:
    """Lines count from 0, and offsets count bytes."""

    def __init__(self, content: bytes) -> None:
        self.content = content

    @cached_property
    def _starts(self) -> list[int]:
        starts: list[int] = line_starts(self.content + b"\n").tolist()
        return starts

    def line_of(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def start_of(self, line: int) -> int:
        return self._starts[line]

    def line(self, line: int) -> bytes:
        return self.content[self._starts[line] : self._starts[line + 1] - 1]


class Contents:
    """Stored files' text, kept for the request. The sources share most files, so it goes by digest."""

    def __init__(self, reader: IndexReader) -> None:
        self._reader = reader
        self._texts: dict[bytes, Text] = {}

    def fetch(self, files: Iterable[StoredFile]) -> None:
        """In a few requests, as the store may be a search server."""
        wanted = {file.digest.hex(): file for file in files if file.digest not in self._texts}
        keep(sum(file.size for file in wanted.values()))
        segments = {info: index for index, info in enumerate({file.segment for file in wanted.values()})}
        locations = {key: Location(segments[file.segment], file.number, file.size) for key, file in wanted.items()}
        texts = Texts(self._reader, FileTable(list(segments), locations, {}, {}))
        texts.fetch(wanted)
        for key in sorted(wanted, key=locations.__getitem__):
            self._texts[wanted[key].digest] = Text(texts.read(key))
        texts.close()

    def of(self, file: StoredFile) -> Text:
        if file.digest not in self._texts:
            self.fetch([file])
        return self._texts[file.digest]


class Tree:
    """`base` names its source. `made` gives the text of the files that are not as they are stored."""

    def __init__(
        self, base: str, files: Mapping[str, StoredFile], made: Mapping[str, Callable[[], bytes]], contents: Contents
    ) -> None:
        self.base, self.files, self._contents = base, files, contents
        self.made = dict(made)
        self._made_text = cache(lambda path: Text(self.made[path]()))

    def fetch(self, paths: Iterable[str]) -> None:
        self._contents.fetch(self.files[path] for path in paths if path not in self.made)

    def text(self, path: str) -> Text:
        return self._made_text(path) if path in self.made else self._contents.of(self.files[path])
