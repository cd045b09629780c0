"""A term index: sorted terms, each with rows of integers (its postings), cut into blocks of a few kilobytes.

Under its key it has `directory` (each block's range of terms), `vocabulary` (all terms, for wildcards),
`presence` (a filter of them), `popular` (the most used terms, for completion) and the numbered blocks.

To build one, the terms are sorted, and the postings are sorted by their term's rank. That keeps each term's postings
in the order of the first column, which is then stored as steps. Blocks are cut between terms.
"""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from itertools import pairwise

import msgspec
import numpy as np
from propcache import cached_property

from refscope.index.arrays import firsts, newlines
from refscope.index.codec import Array, Int64s, compress, from_planes, from_steps, pack, to_planes, to_steps
from refscope.index.names import NameList, Pattern, frame
from refscope.index.presence import build_presence
from refscope.store.protocol import Blob

_BLOCK_POSTINGS = 4096
# A term's text takes about the room of this many postings.
_TERM_WEIGHT = 8
_POPULAR_TERMS = 2048
# What an index has unless it asks for other parts.
ALL_PARTS = ("vocabulary", "presence", "popular")


class Block(msgspec.Struct, array_like=True):
    """Each part is compressed alone. The first column holds steps within a term; a column of zeros is empty."""

    terms: bytes
    counts: bytes
    columns: list[bytes]


BLOCK_DECODER = msgspec.msgpack.Decoder(Block)


def build_terms(
    key: str, terms: list[bytes], numbers: Array, columns: Sequence[Array], parts: Collection[str] = ALL_PARTS
) -> list[Blob]:
    """Row i of `columns` is a posting of `terms[numbers[i]]`. The first column ascends, and none is negative.

    Terms are distinct, and hold no newline. Those with no posting are left out.
    """
    numbers = numbers.astype(np.int64, copy=False)
    counts = np.bincount(numbers, minlength=len(terms))
    if not counts.all():
        terms = list(map(terms.__getitem__, np.flatnonzero(counts).tolist()))
    order = np.array(sorted(range(len(terms)), key=terms.__getitem__), np.int64)
    in_order, ranks = np.flatnonzero(counts)[order], np.empty(len(counts), np.int64)
    ranks[in_order] = np.arange(len(terms))
    counts = counts[in_order]
    bounds = np.concatenate(([0], counts.cumsum()))

    # Sorting packed keys is several times quicker than a stable argsort.
    rows = (ranks << 32).take(numbers)
    del numbers
    rows |= np.arange(len(rows), dtype=np.int32)
    rows.sort()
    rows &= 0xFFFFFFFF
    ascending, *others = (column.take(rows) for column in columns)
    del rows
    steps = ascending.copy()
    steps[1:] -= ascending[:-1]
    steps[bounds[:-1]] = ascending[bounds[:-1]]

    def framed(chosen: Int64s) -> bytes:
        return frame(map(terms.__getitem__, order[chosen].tolist()))

    vocabulary, cuts = framed(np.arange(len(terms))), _block_cuts(counts)
    edges = zip(cuts.tolist(), bounds[cuts].tolist(), newlines(vocabulary)[cuts].tolist(), strict=True)
    blobs = []
    for number, ((first, first_row, first_byte), (end, end_row, last_byte)) in enumerate(pairwise(edges)):
        pieces = (column[first_row:end_row] for column in (steps, *others))
        block = Block(
            compress(vocabulary[first_byte : last_byte + 1]),
            compress(to_planes(counts[first:end])),
            [compress(to_planes(piece)) if piece.any() else b"" for piece in pieces],
        )
        blobs.append(Blob(f"{key}/{number}", msgspec.msgpack.encode(block)))

    def popular() -> bytes:
        chosen = np.sort(np.argsort(-counts, kind="stable")[:_POPULAR_TERMS])
        return pack((framed(chosen), to_planes(counts[chosen])))

    blobs.append(Blob(f"{key}/directory", pack((framed(cuts[:-1]), framed(cuts[1:] - 1), to_steps(cuts)))))
    makers = {
        "vocabulary": lambda: compress(vocabulary),
        "presence": lambda: compress(build_presence(terms)),
        "popular": popular,
    }
    return blobs + [Blob(f"{key}/{part}", makers[part]()) for part in parts]


def _block_cuts(counts: Int64s) -> Int64s:
    """Where blocks start, then the end. A common term gets a block to itself, so that its neighbours stay cheap."""
    starts = firsts((counts + _TERM_WEIGHT).cumsum() // _BLOCK_POSTINGS)
    common = counts >= _BLOCK_POSTINGS // 2
    starts |= common
    starts[1:] |= common[:-1]
    return np.append(np.flatnonzero(starts), len(counts))


class Directory:
    def __init__(self, data: bytes) -> None:
        lowest, highest, self._cuts = msgspec.msgpack.decode(data, type=tuple[bytes, bytes, bytes])
        self._lowest, self._highest = lowest.split(b"\n")[1:-1], highest.split(b"\n")[1:-1]

    @cached_property
    def cuts(self) -> Int64s:
        """The number of each block's first term, then of all terms."""
        return from_steps(self._cuts)

    def blocks_for(self, pattern: Pattern) -> range:
        """The blocks that can hold a match, judging by the pattern's prefix."""
        return self.blocks_between(pattern.prefix, pattern.prefix + (b"\0" if pattern.is_exact else b"\xff"))

    def blocks_between(self, first: bytes, past: bytes) -> range:
        return range(bisect_left(self._highest, first), bisect_left(self._lowest, past))


def decode_popular(data: bytes) -> tuple[NameList, Int64s]:
    """For the cache: the most used terms in sorted order, and how many postings each has."""
    terms, counts = msgspec.msgpack.decode(data, type=tuple[bytes, bytes])
    return NameList(terms), from_planes(counts)
