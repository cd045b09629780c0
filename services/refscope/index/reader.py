"""The way into stored content: sources, their snapshots, and the files in them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from itertools import chain
from typing import TypeVar

import msgspec
import numpy as np
from propcache import cached_property

from refscope.errors import ContentGoneError, NotFoundError
from refscope.index import tables, views
from refscope.index.arrays import Bools
from refscope.index.cache import TableCache
from refscope.index.catalog import Catalog, read_catalog
from refscope.index.helper_opcodes import NO_HELPER_OPCODES, helper_opcode_owners, read_helper_opcodes
from refscope.index.lookups import TermSearch
from refscope.index.manifest import Manifest, SegmentInfo, StoredFile, manifest_key
from refscope.index.names import Pattern
from refscope.index.resolution import Facts
from refscope.index.resolution_tables import FileLayers, read_tables, table_owners
from refscope.index.searchable import Searchable
from refscope.index.segment import FileRun, Segment, decode_files
from refscope.index.terms import ALL_PARTS
from refscope.model import Document
from refscope.settings import Settings
from refscope.store.protocol import Store

T = TypeVar("T")

_RETRIES = 3
_SMALL_CACHE_BYTES = 48 << 20
_LISTED_BYTES = 400
# Loading every Bloom filter pays only in a process that goes on searching.
_SEARCHES_BEFORE_FILTERS = 16
# Finding one path takes as long as listing so many files.
_FILES_LISTED_PER_LOOKUP = 50


def again_if_gone(read: Callable[[], T]) -> T:
    """Repeats a short read, which starts from the catalog, if its content is collected under it."""
    for _ in range(_RETRIES):
        with suppress(ContentGoneError):
            return read()
    return read()


class IndexReader:
    """Safe to share between threads. Keep one for as long as possible: it caches tables, though never results."""

    def __init__(self, store: Store, settings: Settings | None = None) -> None:
        self.store, self.settings = store, settings or Settings()
        self.cache = TableCache(store, self.settings.cache_bytes)
        self._searches = 0

    def with_small_cache(self) -> "IndexReader":
        size = min(self.settings.cache_bytes, _SMALL_CACHE_BYTES)
        return IndexReader(self.store, msgspec.structs.replace(self.settings, cache_bytes=size))

    def source(self, name: str) -> "Snapshot":
        """The source's present content."""
        catalog = read_catalog(self.store)
        if name not in catalog.sources:
            raise NotFoundError(unknown_source(name, catalog))
        return self.snapshot(catalog.sources[name].snapshot)

    def on_source(self, name: str, work: "Callable[[Snapshot], T]") -> T:
        """For short reads: starts again if the source is replaced and collected under `work`."""
        return again_if_gone(lambda: work(self.source(name)))

    def snapshot(self, snapshot_id: str) -> "Snapshot":
        return self.snapshots([snapshot_id])[0]

    def snapshots(self, snapshot_ids: Sequence[str]) -> "list[Snapshot]":
        """Reads their manifests in one request."""
        found = self.cache.get_many(list(map(manifest_key, snapshot_ids)), _decode_membership)
        return [Snapshot(self, *each) for each in zip(snapshot_ids, found, strict=True)]

    def unpublished(self, manifest: Manifest) -> "Snapshot":
        """For a linker that reads what those before it have stored."""
        return Snapshot(self, "", _Membership(manifest))

    def segment(self, info: SegmentInfo) -> Segment:
        return Segment(self.store, self.cache, info)

    def segment_files(self, infos: Iterable[SegmentInfo]) -> list[StoredFile]:
        """Every file of these segments, whether or not a source still lists it."""
        segments = [self.segment(info) for info in infos]
        self.cache.get_many([segment.key(tables.LAYOUT) for segment in segments], views.Layout)
        self.cache.get_many([segment.key(tables.PATHS) for segment in segments], views.Paths)
        self.cache.get_many([segment.key(tables.FILES) for segment in segments], decode_files)
        return list(chain.from_iterable(map(self._listed, segments)))

    def _listed(self, segment: Segment) -> list[StoredFile]:
        """A job lists its source several times, and a watcher runs a job for each save."""
        return self.cache.computed(segment.key("listed"), lambda: (segment.files(), segment.info.files * _LISTED_BYTES))

    def document(self, file: StoredFile) -> Document:
        return self.segment(file.segment).document(file)

    def term_search(
        self, keys: Sequence[str], patterns: Sequence[Pattern], parts: Collection[str] = ALL_PARTS
    ) -> TermSearch:
        return TermSearch(self.store, self.cache, keys, patterns, self.note_search(), parts)

    def note_search(self) -> bool:
        """Says whether it should go through the Bloom filters."""
        self._searches += 1
        return self._searches > _SEARCHES_BEFORE_FILTERS

    def expect_many_searches(self) -> None:
        self._searches += _SEARCHES_BEFORE_FILTERS


class _Membership:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest

    @cached_property
    def live(self) -> list[Bools | None]:
        masks = [np.zeros(info.files, np.bool_) for info in self.manifest.segments]
        for index, first, end in self.manifest.runs:
            masks[index][first:end] = True
        return [None if mask.all() else mask for mask in masks]


def _decode_membership(data: bytes) -> _Membership:
    return _Membership(msgspec.msgpack.decode(data, type=Manifest))


class Snapshot(Searchable):
    """One source's content at one time."""

    def __init__(self, reader: IndexReader, snapshot_id: str, membership: _Membership) -> None:
        super().__init__(reader, snapshot_id, membership.manifest.segments)
        self._membership = membership

    @property
    def manifest(self) -> Manifest:
        return self._membership.manifest

    def live_files(self, index: int) -> Bools | None:
        return self._membership.live[index]

    def resolution_tables(self) -> dict[int, FileLayers]:
        def read() -> tuple[dict[int, FileLayers], int]:
            found = self._read_resolution_tables()
            opcodes = (data for each in found.values() for data in each.helper_opcodes.files.values())
            return found, sum(each.file_layers.nbytes for each in found.values()) + sum(map(len, opcodes))

        return self.reader.cache.computed(f"resolution tables of {self.id}", read) if self.id else read()[0]

    def _read_resolution_tables(self) -> dict[int, FileLayers]:
        known = table_owners(self.manifest.derived)
        owners = {index: known[info.id][0] for index, info in enumerate(self.manifest.segments) if info.id in known}
        found = zip(owners, read_tables(self.reader.cache, list(owners.values())), strict=True)
        helped = helper_opcode_owners(self.manifest.derived)
        opcodes = dict(zip(helped, read_helper_opcodes(self.reader.cache, list(helped.values())), strict=True))
        return {
            index: FileLayers(table.layers, table.file_layers, opcodes.get(self._infos[index].id, NO_HELPER_OPCODES))
            for index, table in found
        }

    def derived_owners(self, prefix: str, choose: Callable[[list[str]], list[str]]) -> list[str]:
        return choose([owner for name, owner in self.manifest.derived.items() if name.startswith(prefix)])

    def require_same(self, facts: Iterable[Facts]) -> None:
        """One source cannot differ from itself."""

    def places(self, path: str) -> list[tuple[int, int]]:
        return [place] if (place := self.place(path)) else []

    def files(self) -> list[StoredFile]:
        """In path order."""
        stored = self.reader.segment_files(self.manifest.segments)
        bases = np.cumsum([0, *(info.files for info in self.manifest.segments)]).tolist()
        return [file for at, first, end in self.manifest.runs for file in stored[bases[at] + first : bases[at] + end]]

    def place(self, path: str) -> tuple[int, int] | None:
        """The index of the file's segment, and its number there."""
        if not (after := self._runs_up_to(path)):
            return None
        index, first, end = self.manifest.runs[after - 1]
        paths = self.segments[index].paths
        number = bisect_left(paths, path, first, end)
        return (index, number) if number < end and paths[number] == path else None

    def runs_below(self, prefix: str) -> list[FileRun]:
        """The files in a folder at any depth, in path order. `prefix` is its path and a slash, or empty."""
        found = []
        for index, first, end in self.manifest.runs[max(self._runs_up_to(prefix) - 1, 0) :]:
            segment = self.segments[index]
            start, past = segment.paths.span_below(prefix, first, end)
            if start < past:
                found.append(FileRun(segment, start, past))
            if past < end:
                break
        return found

    def _runs_up_to(self, path: str) -> int:
        """How many runs start at or before this path."""
        return bisect_right(self.manifest.runs, path, key=lambda run: self.segments[run[0]].paths[run[1]])

    def find(self, path: str) -> StoredFile | None:
        place = self.place(path)
        return self.segments[place[0]].files(place[1], place[1] + 1)[0] if place else None

    def find_all(self, paths: Collection[str]) -> list[StoredFile]:
        """Those that the source has, in no order."""
        if len(paths) * _FILES_LISTED_PER_LOOKUP < sum(info.files for info in self.manifest.segments):
            return [file for path in paths if (file := self.find(path))]
        wanted = set(paths)
        return [file for file in self.files() if file.path in wanted]


def unknown_source(name: str, catalog: Catalog) -> str:
    known = f"the sources are {', '.join(sorted(catalog.sources))}" if catalog.sources else "nothing is ingested yet"
    return f"there is no source named {name!r}; {known}"
