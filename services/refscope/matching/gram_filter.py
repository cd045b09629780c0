"""Narrows a text or regex search to the chunks whose grams could make up its literals."""

from collections.abc import Collection
from itertools import islice

import numpy as np
from propcache import cached_property

from refscope.cost import need
from refscope.index import tables, views
from refscope.index.arrays import Bools
from refscope.index.codec import decompress
from refscope.index.grams import FEW_CHUNKS, Pages, slots_of
from refscope.matching.conditions import Target
from refscope.matching.literals import AllOf, AnyOf, Need
from refscope.store.batches import by_count

# One request reads this many rows of every segment that still has chunks to lose.
_SLOTS_A_ROUND = 2
_MOST_ROUNDS = 10
# Beside scanning so many, another round costs little.
_MANY_CHUNKS = 16

# By segment, a bit for each chunk.
_Chunks = dict[int, int]


class GramFilter:
    """It narrows all these segments at once, when it is first asked, as the store may be a search server."""

    def __init__(self, target: Target, indexes: Collection[int], needed: Need, ignore_case: bool) -> None:
        self._snapshot, self._budget = target.snapshot, target.budget
        self._indexes, self._needed, self._ignore_case = indexes, needed, ignore_case
        self._pages: dict[int, Pages] = {}

    def narrow(self, index: int, chunks: Bools) -> Bools:
        """Of these chunks of a segment that has grams, the ones that may hold what is needed."""
        if np.count_nonzero(chunks) <= FEW_CHUNKS:
            return chunks
        bits = np.frombuffer(self._candidates[index].to_bytes(len(chunks) // 8 + 1, "little"), np.uint8)
        narrowed: Bools = chunks & np.unpackbits(bits, count=len(chunks), bitorder="little").view(np.bool_)
        return narrowed

    @cached_property
    def _candidates(self) -> _Chunks:
        segments, every = self._snapshot.segments, {}
        indexes = [at for at in self._indexes if segments[at].has_grams]
        layouts = self._snapshot.reader.cache.get_many(
            [segments[at].key(tables.LAYOUT) for at in indexes], views.Layout
        )
        for index, layout in zip(indexes, layouts, strict=True):
            count = len(layout.chunk_lines) - 1
            self._pages[index], every[index] = Pages(segments[index].info.id, count), (1 << count) - 1
        return self._holding(self._needed, every)

    def _holding(self, needed: Need, chunks: _Chunks) -> _Chunks:
        if isinstance(needed, str):
            return self._with_literal(needed, chunks)
        if isinstance(needed, AllOf):
            # The longest literal is likely the rarest, and leaves the least to read for the others.
            for part in sorted(needed.needs, key=lambda part: -len(part) if isinstance(part, str) else 0):
                chunks = self._holding(part, chunks)
            return chunks
        assert isinstance(needed, AnyOf)
        found = dict.fromkeys(chunks, 0)
        for part in needed.needs:
            found = {index: found[index] | bits for index, bits in self._holding(part, chunks).items()}
        return found

    def _with_literal(self, literal: str, chunks: _Chunks) -> _Chunks:
        chunks = dict(chunks)
        worthwhile = [index for index, bits in chunks.items() if bits.bit_count() > FEW_CHUNKS]
        for slots in islice(by_count(slots_of(literal, self._ignore_case), _SLOTS_A_ROUND), _MOST_ROUNDS):
            # Stopping early only leaves more chunks to scan.
            if not worthwhile or self._budget.overdue:
                break
            need()
            keys = {self._pages[index].key(slot) for index in worthwhile for slot in slots}
            blobs, tried, worthwhile = self._snapshot.reader.store.get_blobs(keys), worthwhile, []
            for index in tried:
                pages, before = self._pages[index], chunks[index].bit_count()
                for slot in slots:
                    if chunks[index]:
                        chunks[index] &= pages.row(decompress(blobs[pages.key(slot)]), slot)
                left = chunks[index].bit_count()
                # Once a round rules out next to nothing, the chunks that are left mostly do hold the literal.
                if left > _MANY_CHUNKS or min(left, before - left) > FEW_CHUNKS:
                    worthwhile.append(index)
        return chunks
