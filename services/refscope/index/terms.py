"""A term index: sorted terms, each with rows of integers (its postings), cut into blocks of a few kilobytes.

Under its key it has `directory` (each block's range of terms), `vocabulary` (all terms, for wildcards),
`popular` (the most used terms, for completion) and the numbered blocks.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from refscope.index.arrays import NOTHING, distinct, firsts, holding, spread
from refscope.index.cache import TableCache
from refscope.index.codec import Int64s, compress, decompress, from_planes, from_steps, pack, to_planes, to_steps
from refscope.index.names import NameList, Pattern, frame
from refscope.store.protocol import Blob, Store

_BLOCK_POSTINGS = 4096
# A term's text takes about the room of this many postings.
_TERM_WEIGHT = 8
_POPULAR_TERMS = 2048
# Past this many blocks, the vocabulary is a cheaper way to learn which of them hold a match.
_FEW_BLOCKS = 8
_BLOCKS_READ_AHEAD = 512


class _Block(msgspec.Struct, array_like=True):
    """Each part is compressed alone. The first column holds steps within a term; a column of zeros is empty."""

    terms: bytes
    counts: bytes
    columns: list[bytes]


_BLOCK_DECODER = msgspec.msgpack.Decoder(_Block)


class Numbering:
    """Gives each distinct term a number."""

    def __init__(self) -> None:
        self._numbers: defaultdict[bytes, int] = defaultdict(count().__next__)

    def number(self, terms: Sequence[bytes] | set[bytes]) -> NDArray[np.int32]:
        return np.fromiter(map(self._numbers.__getitem__, terms), np.int32, len(terms))

    def terms(self) -> list[bytes]:
        return list(self._numbers)


def build_terms(key: str, terms: list[bytes], numbers: NDArray[Any], columns: Sequence[NDArray[Any]]) -> list[Blob]:
    """Row i of `columns` is a posting of `terms[numbers[i]]`. The first column ascends, and none is negative.

    Terms are distinct, hold no newline, and each has a posting.
    """
    order = sorted(range(len(terms)), key=terms.__getitem__)
    terms = [terms[number] for number in order]
    ranks = np.empty(len(terms), np.int64)
    ranks[order] = np.arange(len(terms))
    counts = np.bincount(numbers, minlength=len(terms))[order]
    bounds = np.concatenate(([0], counts.cumsum()))

    # Sorting packed keys is several times quicker than a stable argsort.
    rows = (ranks << 32)[numbers]
    rows |= np.arange(len(rows), dtype=np.int32)
    rows.sort()
    rows &= 0xFFFFFFFF
    ascending, *others = (column[rows] for column in columns)
    steps = ascending.copy()
    steps[1:] -= ascending[:-1]
    steps[bounds[:-1]] = ascending[bounds[:-1]]

    cuts = _block_cuts(counts)
    blobs = []
    for number, (first, end) in enumerate(pairwise(cuts)):
        parts = (column[bounds[first] : bounds[end]] for column in (steps, *others))
        block = _Block(
            compress(frame(terms[first:end])),
            compress(to_planes(counts[first:end])),
            [compress(to_planes(part)) if part.any() else b"" for part in parts],
        )
        blobs.append(Blob(f"{key}/{number}", msgspec.msgpack.encode(block), terms[first:end]))

    lowest, highest = frame(terms[cut] for cut in cuts[:-1]), frame(terms[cut - 1] for cut in cuts[1:])
    popular = np.sort(np.argsort(-counts, kind="stable")[:_POPULAR_TERMS])
    return [
        *blobs,
        Blob(f"{key}/directory", pack((lowest, highest, to_steps(np.array(cuts)), len(columns)))),
        Blob(f"{key}/vocabulary", compress(frame(terms))),
        Blob(f"{key}/popular", pack((frame(terms[at] for at in popular.tolist()), to_planes(counts[popular])))),
    ]


def _block_cuts(counts: Int64s) -> list[int]:
    """Where blocks start, then the end. A common term gets a block to itself, so that its neighbours stay cheap."""
    starts = firsts((counts + _TERM_WEIGHT).cumsum() // _BLOCK_POSTINGS)
    common = counts >= _BLOCK_POSTINGS // 2
    starts |= common
    starts[1:] |= common[:-1]
    return [*np.flatnonzero(starts).tolist(), len(counts)]


class Directory:
    def __init__(self, data: bytes) -> None:
        lowest, highest, cuts, self.width = msgspec.msgpack.decode(data, type=tuple[bytes, bytes, bytes, int])
        self._lowest, self._highest = lowest.split(b"\n")[1:-1], highest.split(b"\n")[1:-1]
        self.cuts = from_steps(cuts)

    def blocks_for(self, pattern: Pattern) -> range:
        """The blocks that can hold a match, judging by the pattern's prefix."""
        past = pattern.prefix + (b"\0" if pattern.is_exact else b"\xff")
        return range(bisect_left(self._highest, pattern.prefix), bisect_left(self._lowest, past))


def decode_popular(data: bytes) -> tuple[NameList, Int64s]:
    """For the cache: the most used terms in sorted order, and how many postings each has."""
    terms, counts = msgspec.msgpack.decode(data, type=tuple[bytes, bytes])
    return NameList(terms), from_planes(counts)


class Postings(NamedTuple):
    """The first `counts[0]` rows of each column belong to `terms[0]`, and so on."""

    terms: list[str]
    counts: Int64s
    columns: list[Int64s]


class TermSearch:
    """Looks the same patterns up in many term indexes, with few requests to the store."""

    def __init__(self, store: Store, cache: TableCache, keys: Sequence[str], patterns: Sequence[Pattern]) -> None:
        self._store, self._cache, self._patterns = store, cache, patterns
        self._directories = dict(zip(keys, cache.get_many([f"{k}/directory" for k in keys], Directory), strict=True))
        self._exact = [pattern.prefix for pattern in patterns] if all(p.is_exact for p in patterns) else None
        self._plans: dict[str, list[str]] = {}
        self._read_ahead: dict[str, bytes] | None = None
        if all(pattern.prefix for pattern in patterns):
            wanted = [block for key in keys for block in self.blocks(key)]
            if self._exact is not None or len(wanted) <= _BLOCKS_READ_AHEAD:
                self._read_ahead = store.get_blobs(wanted, self._exact) if wanted else {}

    def blocks(self, key: str) -> list[str]:
        """The keys of the blocks that must be read for this index."""
        if key not in self._plans:
            directory, numbers = self._directories[key], set[int]()
            for pattern in self._patterns:
                possible: Iterable[int] = (span := directory.blocks_for(pattern))
                if len(span) > _FEW_BLOCKS and not pattern.is_prefix and pattern.needle != (b"", True):
                    matching = self._cache.get(f"{key}/vocabulary", NameList).matching(pattern)
                    possible = distinct(holding(directory.cuts, matching)).tolist()
                numbers.update(possible)
            self._plans[key] = [f"{key}/{number}" for number in sorted(numbers)]
        return self._plans[key]

    def postings(self, key: str, *, counts_only: bool = False) -> Postings:
        """The matching terms of one index, in sorted order."""
        parts = [_read_postings(*found, counts_only) for found in self._matching_blocks(key)]
        if len(parts) == 1:
            return parts[0]
        if not parts:
            return Postings([], NOTHING, [] if counts_only else [NOTHING] * self._directories[key].width)
        return Postings(
            [term for part in parts for term in part.terms],
            np.concatenate([part.counts for part in parts]),
            [np.concatenate(column) for column in zip(*(part.columns for part in parts), strict=True)],
        )

    def _matching_blocks(self, key: str) -> Iterator[tuple[_Block, list[str], Int64s]]:
        wanted = self.blocks(key)
        blobs = self._read_ahead if self._read_ahead is not None else self._store.get_blobs(wanted) if wanted else {}
        for blob in filter(None, map(blobs.get, wanted)):
            block = _BLOCK_DECODER.decode(blob)
            terms, indexes = self._matching_terms(decompress(block.terms))
            if terms:
                yield block, terms, indexes

    def _matching_terms(self, framed: bytes) -> tuple[list[str], Int64s]:
        first = self._patterns[0]
        if len(self._patterns) == 1 and first.is_exact and first.accepts is None and b"\n" not in first.prefix:
            offset = framed.find(b"\n" + first.prefix + b"\n")
            return ([first.glob.prefix], np.array([framed.count(b"\n", 0, offset)])) if offset >= 0 else ([], NOTHING)
        names = NameList(framed)
        indexes = distinct(np.sort(np.concatenate([names.matching(pattern) for pattern in self._patterns])))
        return names.pick(indexes) if len(indexes) else [], indexes


def _read_postings(block: _Block, terms: list[str], indexes: Int64s, counts_only: bool) -> Postings:
    all_counts = from_planes(decompress(block.counts))
    counts = all_counts[indexes]
    if counts_only:
        return Postings(terms, counts, [])
    first, last = indexes.item(0), indexes.item(-1)
    total = counts.item(0) if first == last else int(counts.sum())
    rows: slice | Int64s
    if last - first + 1 == len(indexes):
        start = int(all_counts[:first].sum()) if first else 0
        rows = slice(start, start + total)
    else:
        rows = spread(all_counts.cumsum()[indexes] - counts, counts)
    columns = [from_planes(decompress(data), rows) if data else np.zeros(total, np.int64) for data in block.columns]
    steps = columns[0]
    if len(terms) > 1:
        # Undo the previous term's sum at each term's first row, so that one running sum serves them all.
        heads = counts.cumsum() - counts
        steps[heads[1:]] -= np.add.reduceat(steps, heads)[:-1]
    steps.cumsum(out=steps)
    return Postings(terms, counts, columns)
