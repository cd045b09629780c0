"""Reads every blob that a source needs, by following its tables, and checks each against its checksum."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

import msgspec

from refscope.index import layers, tables
from refscope.index.catalog import Published
from refscope.index.codec import damaged, decompress
from refscope.index.grams import Pages
from refscope.index.helper_opcodes import helper_opcode_owners, read_helper_opcodes
from refscope.index.manifest import SegmentInfo
from refscope.index.reader import IndexReader
from refscope.index.resolution_tables import layer_owners, read_tables, table_owners
from refscope.index.terms import ALL_PARTS, BLOCK_DECODER, Directory
from refscope.ingest.order import changes_key
from refscope.ingest.stamps import stamps_key
from refscope.links.tablegen import facts
from refscope.links.tablegen.headers import generated_headers
from refscope.links.tablegen.messages import message_keys
from refscope.store.batches import by_count

_KEYS_PER_READ = 256
_SEGMENT_TABLES = (
    *(tables.LAYOUT, tables.PATHS, tables.FILES, tables.EXCERPTS, tables.STATEMENTS, tables.LABELS),
    *(tables.FUNCTIONS, tables.FUNCTION_NAMES, tables.QUALIFIED_NAMES),
)
_NEWER_TABLES = (tables.INCLUDES, tables.DECLARATIONS, tables.CAVEATS, tables.CROSSINGS)
_SEGMENT_INDEXES = (tables.SYMBOLS, tables.QUALIFIED, tables.OPCODES, tables.REGISTERED, tables.WORDS)

# For each owner, a function that reads all of its blobs and raises one of `errors.DAMAGE` unless they are sound.
Readings = dict[str, Callable[[], None]]


class Inventory:
    def __init__(self, reader: IndexReader) -> None:
        self._reader = reader
        self.bytes_read = 0

    def of_snapshot(self, published: Published) -> Readings:
        """Its own blobs, apart from the manifest."""
        keys = [stamps_key(published.snapshot), *([changes_key(published.snapshot)] if published.turn else [])]
        return {published.snapshot: partial(self._read, keys)}

    def of_segments(self, segments: Iterable[SegmentInfo]) -> Readings:
        return {segment.id: partial(self._segment, segment) for segment in segments}

    def of_derived(self, derived: dict[str, str]) -> Readings:
        names: dict[str, dict[str, str]] = {}
        for name, owner in derived.items():
            names.setdefault(owner, {})[name] = owner
        return {owner: partial(self._derived, owner, entries) for owner, entries in names.items()}

    def _segment(self, info: SegmentInfo) -> None:
        segment = self._reader.segment(info)
        newer = _NEWER_TABLES if info.analyser_version >= tables.FIRST_WITH_DECLARATIONS else ()
        self._read([segment.key(name) for name in (*_SEGMENT_TABLES, *newer)])
        chunks = segment.layout.chunk_count
        self._read([segment.chunk_key(number) for number in range(chunks)])
        if segment.has_grams:
            self._read(Pages(info.id, chunks).keys())
        for index in _SEGMENT_INDEXES:
            self._term_index(segment.key(index))
        if info.documents and not self._reader.store.documents:
            self._term_index(segment.key(tables.RANKED), parts=())
            self._read([segment.key(tables.RANKED_LENGTHS)])

    def _derived(self, owner: str, entries: dict[str, str]) -> None:
        """`entries` are those of a manifest's `derived` that name this owner."""
        if table_owners(entries):
            read_tables(self._reader.cache, [owner])
        elif helper_opcode_owners(entries):
            read_helper_opcodes(self._reader.cache, [owner])
        elif layer_owners(entries):
            self._read([f"{owner}/{layers.PATHS}", f"{owner}/{layers.DEFINITIONS}"])
            for index, parts in layers.PARTS.items():
                self._term_index(f"{owner}/{index}", parts)
        elif facts.owners_of(entries, facts.PLAN):
            self._read([f"{owner}/{part}" for part in (facts.PLAN, facts.ROOTS) if facts.owners_of(entries, part)])
        else:
            self._read([f"{owner}/{facts.PATHS}", f"{owner}/{facts.FILTER}", *message_keys(entries)])
            self._read([header.key for header in generated_headers(self._reader, entries).values()])
            self._read([f"{owner}/{facts.UNEVALUATED}" for _ in facts.owners_of(entries, facts.UNEVALUATED)])
            for index in (facts.NAMES, facts.ENTITIES, facts.SELECTED):
                if facts.owners_of(entries, index):
                    self._term_index(f"{owner}/{index}")

    def _term_index(self, key: str, parts: Collection[str] = ALL_PARTS) -> None:
        blocks = len(self._reader.cache.get(f"{key}/directory", Directory).cuts) - 1
        self._read([f"{key}/{part}" for part in parts])
        self._read([f"{key}/{number}" for number in range(blocks)], _check_block)

    def _read(self, keys: Sequence[str], check: Callable[[bytes], object] = decompress) -> None:
        for part in by_count(keys, _KEYS_PER_READ):
            for data in self._reader.store.get_blobs(part).values():
                self.bytes_read += len(data)
                check(data)


def _check_block(data: bytes) -> None:
    try:
        block = BLOCK_DECODER.decode(data)
    except msgspec.DecodeError as error:
        raise damaged(error) from None
    for part in (block.terms, block.counts, *filter(None, block.columns)):
        decompress(part)
