"""The most used symbols, functions and paths that match a pattern, over a set of segments.

Counts are rough: they include files that a later ingest replaced, and leave out segments where a name is rare.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from weakref import WeakKeyDictionary

import numpy as np

from refscope.index import layers, tables, views
from refscope.index.catalog import read_catalog
from refscope.index.codec import Int64s
from refscope.index.globs import Glob
from refscope.index.helper_opcodes import helper_opcode_owners, read_helper_opcodes
from refscope.index.lookups import TermSearch
from refscope.index.names import NameList, Pattern, frame
from refscope.index.reader import IndexReader
from refscope.index.symbols import Symbol
from refscope.index.terms import decode_popular
from refscope.index.union import Union, Unions
from refscope.links.tablegen.facts import Kind
from refscope.links.tablegen.lookup import entities
from refscope.matching.qualified import QualifiedName, bases_of_scope, inherited, member_patterns

# A sorted list of names, and how much each is used.
Ranked = tuple[NameList, Int64s]

_MOST_BLOCKS = 128
_DEEPEST = 12
_LAST_CHARACTER = chr(0x10FFFF)
# Each lives as long as the reader's cache keeps the list that it was made from.
_RANKINGS: WeakKeyDictionary[NameList, Ranked] = WeakKeyDictionary()


class Vocabulary:
    """That of the sources whose names match one of `sources`, or of all if there is none."""

    def __init__(self, reader: IndexReader, sources: Sequence[Glob] = ()) -> None:
        self._reader = reader
        self.catalog = read_catalog(reader.store)
        patterns = [Pattern(source) for source in sources]
        self._snapshot_ids = [
            published.snapshot
            for name, published in self.catalog.sources.items()
            if not patterns or any(pattern.matches(name) for pattern in patterns)
        ]
        self._snapshots = reader.snapshots(self._snapshot_ids)
        self._segments = list({info.id: info for each in self._snapshots for info in each.manifest.segments})

    def popular(self, index: str, pattern: Pattern, limit: int) -> Counter[str]:
        """Only among each segment's most used terms, which stay in memory."""
        return _most_used(self._reader.cache.get_many(self._keys(f"{index}/popular"), decode_popular), pattern, limit)

    def terms(self, index: str, pattern: Pattern, limit: int) -> Counter[str]:
        """Reads a term index's blocks only if the popular terms are too few."""
        popular = self.popular(index, pattern, limit)
        if len(popular) >= limit:
            return popular
        keys = self._keys(index)
        return self._counted(self._reader.term_search(keys, [pattern]), keys, limit) | popular

    def helper_opcodes(self, pattern: Pattern) -> Counter[str]:
        """As terms of the segments' own opcodes."""
        owners = {owner for each in self._snapshots for owner in helper_opcode_owners(each.manifest.derived).values()}
        found = (each.matching(pattern) for each in read_helper_opcodes(self._reader.cache, list(owners)))
        return Counter(tables.qualified_term(opcode.written.encode()).decode() for some in found for opcode in some)

    def resolved(self, names: Sequence[QualifiedName], limit: int) -> Counter[Symbol]:
        """The C++ symbols that these match, inherited members too. They have no path."""
        found, seen = Counter[Symbol](), set[str]()
        unions, done = Unions(self._reader, self._snapshot_ids), set[int]()

        def add(snapshot: Union, group: list[int]) -> None:
            resolution = snapshot.resolution
            keys = [key for key in dict.fromkeys(resolution.keys(layers.SYMBOLS, resolution.tables)) if key not in seen]
            bases = [bases_of_scope(snapshot, name) for name in names]
            patterns = [pattern for pair in zip(names, bases, strict=True) for pattern in member_patterns(*pair)]
            search = self._reader.term_search(keys, patterns, layers.PARTS[layers.SYMBOLS])
            symbols = Counter[Symbol]()
            for term, count in self._counted(search, keys, limit).items():
                symbols[layers.symbol_of(term)] += count
            members = {each for pair in zip(names, bases, strict=True) for each in inherited(snapshot, *pair, symbols)}
            for symbol, count in symbols.items():
                if (symbol.kind and symbol.qualified_name in members) or any(name.matches(symbol) for name in names):
                    found[symbol] += count
            seen.update(keys)
            done.update(group)

        for number in range(len(self._snapshot_ids)):
            if number not in done:
                unions.open(number, add)
        return found

    def operations(self, start: Glob) -> set[str]:
        """The names of the MLIR operations that TableGen defines, used or not."""
        found = (entity for snapshot in self._snapshots for entity in entities(snapshot, [start]))
        return set(filter(Pattern(start).matches, (each.detail for each in found if each.kind is Kind.OPERATION)))

    def _counted(self, search: TermSearch, keys: list[str], limit: int) -> Counter[str]:
        counts, blocks = Counter[str](), 0
        for key in keys:
            blocks += len(search.blocks(key))
            if blocks > _MOST_BLOCKS and len(counts) >= limit:
                break
            found = search.postings(key)
            counts.update(dict(zip(found.terms, found.counts.tolist(), strict=True)))
        return counts

    def functions(self, pattern: Pattern, limit: int, *, qualified: bool = False) -> Counter[str]:
        """By how many functions have the name."""
        lists = self._reader.cache.get_many(self._keys(tables.function_names(qualified)), NameList)
        return _most_used((_ranked(names, _count_endings if qualified else Counter) for names in lists), pattern, limit)

    def path_parts(self, pattern: Pattern, limit: int) -> Counter[str]:
        """File names and the ends of directories (`AMDGPU/`, `Target/AMDGPU/`), by how many files they cover."""
        return _most_used((_ranked(paths, _count_path_parts) for paths in self._paths()), pattern, limit)

    def paths(self, pattern: Pattern, limit: int) -> Counter[str]:
        return Counter(path for paths in self._paths() for path in paths.pick(paths.matching(pattern)[:limit]))

    def _paths(self) -> list[views.Paths]:
        return self._reader.cache.get_many(self._keys(tables.PATHS), views.Paths)

    def _keys(self, name: str) -> list[str]:
        return [f"{segment}/{name}" for segment in self._segments]


def _most_used(rankings: Iterable[Ranked], pattern: Pattern, limit: int) -> Counter[str]:
    found = Counter[str]()
    for names, counts in rankings:
        if pattern.is_prefix and pattern.accepts is None:
            first = bisect_left(names, pattern.glob.prefix)
            if first == len(counts) or not names[first].startswith(pattern.glob.prefix):
                continue
            indexes = np.arange(first, bisect_left(names, pattern.glob.prefix + _LAST_CHARACTER, first))
        else:
            indexes = names.matching(pattern)
        if len(indexes) > limit:
            # The first is kept whatever its count: it may be the very name that was typed.
            indexes = np.union1d(indexes[:1], indexes[(-counts[indexes]).argsort(kind="stable")[:limit]])
        for name, count in zip(names.pick(indexes), counts[indexes].tolist(), strict=True):
            found[name] += count
    return found


def _ranked(names: NameList, count: Callable[[list[bytes]], Counter[bytes]]) -> Ranked:
    if (ranking := _RANKINGS.get(names)) is None:
        counts = count(names.framed.split(b"\n")[1:-1])
        ordered = sorted(counts)
        ranking = NameList(frame(ordered)), np.fromiter(map(counts.__getitem__, ordered), np.int64, len(ordered))
        _RANKINGS[names] = ranking
    return ranking


def _count_endings(qualified_names: list[bytes]) -> Counter[bytes]:
    """`Class::method`, however many namespaces stand around it."""
    return Counter(b"::".join(name.rsplit(b"::", 2)[-2:]) for name in qualified_names if b"::" in name)


def _count_path_parts(paths: list[bytes]) -> Counter[bytes]:
    counts = Counter(path.rpartition(b"/")[2] for path in paths)
    for directory, files in Counter(path.rpartition(b"/")[0] for path in paths if b"/" in path).items():
        parts = [part + b"/" for part in directory.split(b"/")[-_DEEPEST:]]
        for ending in {ending for first in range(len(parts)) for ending in accumulate(parts[first:])}:
            counts[ending] += files
    return counts
