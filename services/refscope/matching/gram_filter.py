"""Narrows a text or regex search to the chunks whose grams could make up its literals."""

from collections.abc import Collection

import numpy as np
from propcache import cached_property

from refscope.cost import need
from refscope.index.arrays import Bools
from refscope.index.codec import Array
from refscope.index.grams import FEW_CHUNKS, Pages, decode_densities, slots_of
from refscope.index.unpacking import read_unpacked
from refscope.matching.conditions import Target
from refscope.matching.literals import AllOf, AnyOf, Need

# One request reads this many rows of every segment that still has chunks to lose.
_SLOTS_A_ROUND = 2
_MOST_SLOTS = 20
# A segment is left once a row for every so many of its chunks has ruled out none: the rest mostly do hold the text.
_CHUNKS_AN_IDLE_ROW = 4

# By segment, a bit for each chunk. A segment with none may be left out.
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
        for index, layout in self._snapshot.layouts(at for at in self._indexes if segments[at].has_grams).items():
            if (count := layout.chunk_count) > FEW_CHUNKS:
                self._pages[index], every[index] = Pages(segments[index].info.id, count), (1 << count) - 1
        return dict.fromkeys(every, 0) | self._holding(self._needed, every)

    def _holding(self, needed: Need, chunks: _Chunks) -> _Chunks:
        if isinstance(needed, AnyOf):
            found: _Chunks = {}
            for part in needed.needs:
                found |= {index: found.get(index, 0) | bits for index, bits in self._holding(part, chunks).items()}
            return found
        parts = needed.needs if isinstance(needed, AllOf) else [needed]
        slots = [slot for part in parts if isinstance(part, str) for slot in slots_of(part, self._ignore_case)]
        chunks = self._with_slots(np.array(list(dict.fromkeys(slots))), chunks) if slots else chunks
        for part in parts:
            chunks = chunks if isinstance(part, str) else self._holding(part, chunks)
        return chunks

    def _with_slots(self, slots: Array, chunks: _Chunks) -> _Chunks:
        """Each segment's sparsest rows come first, as they rule out the most."""
        chunks, unread, idle = dict(chunks), dict[int, list[int]](), dict.fromkeys(chunks, 0)
        tables = self._snapshot.reader.cache.get_many(
            [self._pages[at].densities_key for at in chunks], decode_densities
        )
        for index, densities in zip(chunks, tables, strict=True):
            unread[index] = slots[densities[slots].argsort(kind="stable")[:_MOST_SLOTS]].tolist()
        # Stopping early only leaves more chunks to scan.
        while unread and not self._budget.overdue:
            need()
            keys = {self._pages[index].key(slot) for index, some in unread.items() for slot in some[:_SLOTS_A_ROUND]}
            read, tried, unread = read_unpacked(self._snapshot.reader.store, sorted(keys)), unread, {}
            for index, some in tried.items():
                pages, before = self._pages[index], chunks[index]
                for slot in some[:_SLOTS_A_ROUND]:
                    chunks[index] &= pages.row(read[pages.key(slot)], slot)
                idle[index] = idle[index] + _SLOTS_A_ROUND if chunks[index] == before else 0
                if len(some) > _SLOTS_A_ROUND and idle[index] * _CHUNKS_AN_IDLE_ROW < chunks[index].bit_count():
                    unread[index] = some[_SLOTS_A_ROUND:]
        return {index: bits for index, bits in chunks.items() if bits}
