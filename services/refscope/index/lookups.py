"""Looks terms up in term indexes, and decodes their postings.

A lookup first plans which blocks to read. A pattern with a prefix bisects the directory. One that would span many
blocks is matched against the vocabulary instead, which also tells where in each block its terms lie. The first time
that an index's postings are wanted, the planned blocks of the indexes after it come in the same request.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

import numpy as np

from refscope.cost import hold, need
from refscope.index.arrays import NOTHING, among, distinct, firsts, holding, spread, where
from refscope.index.cache import TableCache
from refscope.index.codec import Array, Int64s, decompress, from_planes
from refscope.index.names import NameList, Pattern
from refscope.index.presence import may_hold, probes_for
from refscope.index.terms import ALL_PARTS, BLOCK_DECODER, Block, Directory
from refscope.store.protocol import Store

# Past this many blocks, the vocabulary is a cheaper way to learn which of them hold a match.
_FEW_BLOCKS = 8
_BLOCKS_A_REQUEST = 512
# An index that needs more than this is read only once it is asked for.
_MOST_BLOCKS_AHEAD = 32
# The memory that a term takes, and that a row takes while its position is decoded.
_TERM_BYTES, _ROW_BYTES = 100, 32


class Postings(NamedTuple):
    """`column(n)` decodes a column. Its first `counts[0]` rows belong to `terms[0]`, and so on."""

    terms: list[str]
    counts: Int64s
    column: Callable[[int], Int64s]

    def term_numbers(self) -> Int64s:
        """For each row, the index of its term."""
        return np.arange(len(self.terms)).repeat(self.counts)


_NO_POSTINGS = Postings([], NOTHING, lambda number: NOTHING)


class _Known(NamedTuple):
    """A block's matching terms, as the vocabulary gave them."""

    vocabulary: NameList
    overall: Int64s
    in_block: Int64s


# The blocks to read, in order, by their keys. Each has its matching terms, or the patterns that can match in it.
_Plan = dict[str, _Known | list[Pattern]]


class TermSearch:
    """Looks the same patterns up in many term indexes, with few requests to the store.

    `filtered` loads every index's Bloom filter, which pays only in a process that goes on searching.
    `parts` are those that the indexes were built with.
    """

    def __init__(
        self,
        store: Store,
        cache: TableCache,
        keys: Sequence[str],
        patterns: Sequence[Pattern],
        filtered: bool,
        parts: Collection[str] = ALL_PARTS,
    ) -> None:
        self._store, self._cache, self._patterns = store, cache, patterns
        self._has_vocabulary = "vocabulary" in parts
        if filtered and "presence" in parts and all(pattern.is_exact for pattern in patterns):
            keys = passing_filter(cache, keys, "presence", [pattern.prefix for pattern in patterns])
        elif filtered and "topics" in parts and all(pattern.topic for pattern in patterns):
            keys = passing_filter(cache, keys, "topics", [pattern.topic.encode() for pattern in patterns])
        self._directories = dict(zip(keys, cache.get_many([f"{k}/directory" for k in keys], Directory), strict=True))
        self._unread = dict.fromkeys(keys)
        self._plans: dict[str, _Plan] = {}
        self._read: dict[str, dict[str, bytes]] = {}

    def may_match(self, key: str) -> bool:
        """It costs no read."""
        return key in self._directories

    def may_match_any(self) -> bool:
        return bool(self._directories)

    def expect_only(self, keys: Iterable[str]) -> None:
        """Other indexes are not read ahead."""
        self._unread = {key: None for key in keys if key in self._unread}

    def blocks(self, key: str) -> Collection[str]:
        """The keys of the blocks that must be read for this index."""
        return self._plan(key).keys()

    def _plan(self, key: str) -> _Plan:
        if key not in self._plans:
            directory = self._directories.get(key)
            self._plans[key] = self._make_plan(key, directory) if directory else {}
        return self._plans[key]

    def _make_plan(self, key: str, directory: Directory) -> _Plan:
        spans = [directory.blocks_for(pattern) for pattern in self._patterns]
        is_vague = (not pattern.is_prefix and pattern.needle != (b"", True) for pattern in self._patterns)
        is_wide = any(len(span) > _FEW_BLOCKS and vague for span, vague in zip(spans, is_vague, strict=True))
        if not (is_wide and self._has_vocabulary):
            reaching: dict[int, list[Pattern]] = {}
            for pattern, span in zip(self._patterns, spans, strict=True):
                for number in span:
                    reaching.setdefault(number, []).append(pattern)
            return {f"{key}/{number}": reaching[number] for number in sorted(reaching)}
        vocabulary = self._cache.get(f"{key}/vocabulary", NameList)
        if not len(found := _matching(vocabulary, self._patterns)):
            return {}
        numbers = holding(directory.cuts, found)
        heads, within = where(firsts(numbers)).tolist(), found - directory.cuts[numbers]
        return {
            f"{key}/{numbers.item(first)}": _Known(vocabulary, found[first:end], within[first:end])
            for first, end in pairwise([*heads, len(found)])
        }

    def postings(self, key: str) -> Postings:
        """The matching terms of one index, in sorted order."""
        return _joined(_postings_in(*found) for found in self._matching_blocks(key))

    def _blobs(self, key: str) -> dict[str, bytes]:
        if key in self._read:
            return self._read[key]
        self._unread.pop(key, None)
        if len(wanted := self.blocks(key)) > _MOST_BLOCKS_AHEAD:
            return self._store.get_blobs(wanted)
        group, wanted = [key], list(wanted)
        for other in list(islice(self._unread, _BLOCKS_A_REQUEST)):
            if len(wanted) >= _BLOCKS_A_REQUEST:
                break
            del self._unread[other]
            if len(more := self.blocks(other)) <= _MOST_BLOCKS_AHEAD:
                group.append(other)
                wanted += more
        self._read |= dict.fromkeys(group, self._store.get_blobs(wanted))
        return self._read[key]

    def _matching_blocks(self, key: str) -> Iterator[tuple[Block, list[str], Int64s]]:
        plan = self._plan(key)
        blobs = self._blobs(key) if plan else {}
        for block_key, planned in plan.items():
            block = BLOCK_DECODER.decode(blobs[block_key])
            if isinstance(planned, _Known):
                yield block, planned.vocabulary.pick(planned.overall), planned.in_block
            elif (found := _matching_terms(decompress(block.terms), planned))[0]:
                yield block, *found


def _matching(names: NameList, patterns: Sequence[Pattern]) -> Int64s:
    found = [names.matching(pattern) for pattern in patterns]
    return found[0] if len(found) == 1 else distinct(np.sort(np.concatenate(found)))


def _matching_terms(framed: bytes, patterns: Sequence[Pattern]) -> tuple[list[str], Int64s]:
    first = patterns[0]
    if len(patterns) == 1 and first.is_exact and first.accepts is None and not first.has_newline:
        offset = framed.find(b"\n" + first.prefix + b"\n")
        return ([first.glob.prefix], np.array([framed.count(b"\n", 0, offset)])) if offset >= 0 else ([], NOTHING)
    if all(each.is_prefix and each.accepts is None and not each.has_newline for each in patterns):
        return _terms_starting(framed, sorted(each.prefix for each in patterns))
    if all(each.infix for each in patterns):
        return _terms_holding(framed, patterns)
    patterns = [each for each in patterns if _may_be_in(framed, each)]
    if not patterns:
        return [], NOTHING
    names = NameList(framed)
    indexes = _matching(names, patterns)
    return names.pick(indexes) if len(indexes) else [], indexes


def _may_be_in(framed: bytes, pattern: Pattern) -> bool:
    if pattern.ignore_case:
        return not framed.isascii() or pattern.needle[0] in framed.lower()
    return pattern.needle[0] in framed


def _terms_starting(framed: bytes, starts: Sequence[bytes]) -> tuple[list[str], Int64s]:
    """Of sorted terms, those that have one of these sorted starts, and their indexes. No others are decoded."""
    terms, indexes, end, passed = list[str](), list[int](), 0, 0
    for start in starts:
        if (first := framed.find(b"\n" + start, end, -1)) >= 0:
            passed += framed.count(b"\n", end, first)
            end = framed.index(b"\n", framed.rindex(b"\n" + start, first, -1) + 1)
            some = framed[first + 1 : end].decode().split("\n")
            terms += some
            indexes += range(passed, passed + len(some))
            passed += len(some)
    return terms, np.array(indexes, np.int64)


def _terms_holding(framed: bytes, patterns: Sequence[Pattern]) -> tuple[list[str], Int64s]:
    """Of sorted terms, those that match patterns with an infix, and their indexes. No others are decoded."""
    starts = set()
    for pattern in patterns:
        head = b"\n" + pattern.prefix
        if (at := framed.find(head)) >= 0:
            end = framed.index(b"\n", framed.rindex(head) + 1)
            while (at := framed.find(pattern.infix, at + len(head), end)) >= 0:
                start = framed.rindex(b"\n", 0, at)
                if at >= start + len(head):
                    starts.add(start)
                    start = framed.index(b"\n", at)
                at = start
    if not starts:
        return [], NOTHING
    edges = [0, *sorted(starts)]
    terms = [framed[start + 1 : framed.index(b"\n", start + 1)].decode() for start in edges[1:]]
    return terms, np.array(list(accumulate(framed.count(b"\n", *edge) for edge in pairwise(edges))))


def passing_filter(cache: TableCache, keys: Sequence[str], part: str, wanted: Iterable[bytes]) -> list[str]:
    """The indexes whose Bloom filter of this name may hold any of these."""
    filters = list(zip(keys, cache.get_many([f"{key}/{part}" for key in keys], bytes), strict=True))
    passing: set[str] = set()
    for probes in map(probes_for, wanted):
        passing.update([key for key, bits in filters if key not in passing and may_hold(bits, probes)])
    return [key for key in keys if key in passing]


def postings_by_name(
    store: Store,
    cache: TableCache,
    wanted: Mapping[str, Collection[str] | None],
    lines: Mapping[str, Int64s] | None = None,
) -> dict[str, Postings]:
    """For each index, the terms that start with one of its names and a tab, or with None all terms, in one request.

    A TermSearch would try every name on every block. Where an index has ascending `lines`, terms with no row on
    those may be left out. That pays for a name such as `main`, which has a term for each file and fills many blocks.
    """
    directories = cache.get_many([f"{key}/directory" for key in wanted], Directory)
    # For each index, the blocks to read, with the starts of the terms that are wanted from each.
    plans: dict[str, dict[str, list[bytes]]] = {}
    filled: set[str] = set()  # the blocks that hold one name alone
    for (key, names), directory in zip(wanted.items(), directories, strict=True):
        plan = plans[key] = {}
        if names is None:
            plan.update((f"{key}/{number}", []) for number in range(len(directory.cuts) - 1))
        for start in sorted(name.encode() + b"\t" for name in names or ()):
            blocks = [f"{key}/{number}" for number in directory.blocks_between(start, start[:-1] + b"\n")]
            filled.update(blocks[1:-1])
            for block in blocks:
                plan.setdefault(block, []).append(start)
    keys = [block for plan in plans.values() for block in plan]
    blobs = store.get_blobs(keys) if keys else {}
    for key, some in (lines or {}).items():
        for block in filled.intersection(plans[key]):
            if not _has_row_on(blobs[block], some):
                del plans[key][block]
    return {key: _joined(_starting_in(blobs[block], plan[block]) for block in plan) for key, plan in plans.items()}


def _has_row_on(data: bytes, lines: Int64s) -> bool:
    block = BLOCK_DECODER.decode(data)
    counts = from_planes(decompress(block.counts))
    steps = from_planes(decompress(block.columns[0])) if block.columns[0] else np.zeros(counts.sum(), np.int64)
    return bool(np.count_nonzero(among(_summed(steps, counts), lines)))


def _starting_in(data: bytes, starts: list[bytes]) -> Postings:
    """The block's terms that have one of these sorted starts, or with none all its terms."""
    block = BLOCK_DECODER.decode(data)
    terms, indexes = _terms_starting(decompress(block.terms), starts or [b""])
    return _postings_in(block, terms, indexes) if terms else _NO_POSTINGS


def _joined(blocks: Iterable[Postings]) -> Postings:
    parts, size = [], 0
    for part in blocks:
        parts.append(part)
        need(size := size + len(part.terms) * _TERM_BYTES + sum(part.counts.tolist()) * _ROW_BYTES)
    if len(parts) < 2:
        return parts[0] if parts else _NO_POSTINGS
    counts = np.concatenate([part.counts for part in parts])
    hold(counts, len(counts) * _TERM_BYTES)
    return Postings(
        [term for part in parts for term in part.terms],
        counts,
        lambda number: np.concatenate([part.column(number) for part in parts]),
    )


def _postings_in(block: Block, terms: list[str], indexes: Int64s) -> Postings:
    all_counts = from_planes(decompress(block.counts))
    bounds = all_counts.cumsum()
    first, last = indexes.item(0), indexes.item(-1)
    counts, start = all_counts[indexes], bounds.item(first - 1) if first else 0
    rows: slice | Array = slice(start, bounds.item(last))
    total = bounds.item(last) - start
    if last - first >= len(indexes):
        rows = spread(bounds[indexes] - counts, counts).astype(np.int32)
        total = len(rows)

    def column(number: int) -> Int64s:
        data = block.columns[number]
        values = from_planes(decompress(data), rows) if data else np.zeros(total, np.int64)
        return values if number else _summed(values, counts)

    return Postings(terms, counts, column)


def _summed(steps: Int64s, counts: Int64s) -> Int64s:
    """Turns each term's steps into its values, in place."""
    if len(counts) > 1:
        # Undo the previous term's sum at each term's first row, so that one running sum serves them all.
        heads = counts.cumsum() - counts
        steps[heads[1:]] -= np.add.reduceat(steps, heads)[:-1]
    return steps.cumsum(out=steps)
