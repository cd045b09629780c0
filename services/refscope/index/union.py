"""Several snapshots read as one, so that what they share is read once.

A union's "segments" are the parts of `sharing.py`. Whatever depends on one file alone, such as a name's postings, is
right for each member that holds the file. A fact that spans files, such as a class's bases, is right only if every
member has it. So each read of such facts checks that, and otherwise raises MembersDifferError with the groups that do
agree; the caller starts again with a union for each group. A read that has no such check, because it goes to the
manifest, parts all the members.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np
from propcache import cached_property

from refscope.cost import need
from refscope.index import tables, views
from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK, Bools, compact, distinct, firsts, where
from refscope.index.manifest import Manifest
from refscope.index.reader import IndexReader, Snapshot
from refscope.index.resolution import Facts
from refscope.index.resolution_tables import FileLayers, read_tables, table_owners
from refscope.index.segment import Segment
from refscope.index.sharing import Sharing, related

T = TypeVar("T")

_MEMBER_BYTES = 100


class MembersDifferError(Exception):
    """`groups` hold the members' numbers."""

    def __init__(self, groups: list[list[int]]) -> None:
        self.groups = groups


class Union(Snapshot):
    def __init__(self, reader: IndexReader, snapshot_ids: Sequence[str]) -> None:
        self.reader, self._ids = reader, snapshot_ids
        sharing = reader.cache.computed(f"sharing of {' '.join(snapshot_ids)}", self._share)
        self.parts, self.runs = sharing.parts, sharing.runs

    def _share(self) -> tuple[Sharing, int]:
        # One request brings them all into the cache.
        known = (table_owners(member.manifest.derived) for member in self._members)
        read_tables(self.reader.cache, list({owners[0] for each in known for owners in each.values()}))
        sharing = Sharing(self._members)
        return sharing, sharing.size

    @cached_property
    def _members(self) -> list[Snapshot]:
        return self.reader.snapshots(self._ids)

    @property
    def manifest(self) -> Manifest:
        if len(self._ids) > 1:
            raise MembersDifferError([[member] for member in range(len(self._ids))])
        return self._members[0].manifest

    @cached_property
    def segments(self) -> list[Segment]:
        return [self.reader.segment(part.info) for part in self.parts]

    def live_files(self, index: int) -> Bools | None:
        return self.parts[index].live

    def resolution_tables(self) -> dict[int, FileLayers]:
        return {index: part.table for index, part in enumerate(self.parts) if part.table}

    def places(self, path: str) -> list[tuple[int, int]]:
        all_paths = self.reader.cache.get_many([segment.key(tables.PATHS) for segment in self.segments], views.Paths)
        nearest = ((index, paths, bisect_left(paths, path)) for index, paths in enumerate(all_paths))
        return [
            (index, number)
            for index, paths, number in nearest
            if number < len(paths) and paths[number] == path and self.parts[index].copies[number]
        ]

    def derived_owners(self, prefix: str, choose: Callable[[list[str]], list[str]]) -> list[str]:
        holders: defaultdict[str, int] = defaultdict(int)
        for number, member in enumerate(self._members):
            for owner in member.derived_owners(prefix, list):
                holders[owner] |= 1 << number
        chosen = choose(list(holders))
        self._require_all_in(holders[owner] for owner in chosen)
        return chosen

    def require_same(self, facts: Iterable[Facts]) -> None:
        if len(self._ids) > 1:
            holders: defaultdict[Hashable, int] = defaultdict(int)
            for each in facts:
                for number, members in self._holders_of(each):
                    holders[each.values[number]] |= members
            self._require_all_in(holders.values())

    def _holders_of(self, facts: Facts) -> Iterator[tuple[int, int]]:
        """The number of each value that has a row, and a bit for each member that holds such a row."""
        part = self.parts[facts.segment]
        bits = [1 << member for member in part.members]
        if len(bits) == 1:
            yield from ((number, bits[0]) for number in compact(facts.numbers)[0].tolist())
            return
        files = self.segments[facts.segment].layout.files_at(facts.positions)
        pairs = distinct(np.sort(facts.numbers << COLUMN_BITS | files))
        need(2 * len(pairs) * len(bits))
        heads, everyone = where(firsts(pairs >> COLUMN_BITS)), sum(bits)
        held = np.logical_or.reduceat(part.holds[:, pairs & COLUMN_MASK], heads, axis=1).T
        for number, row, by_all in zip((pairs[heads] >> COLUMN_BITS).tolist(), held, held.min(axis=1), strict=True):
            yield number, everyone if by_all else sum(bits[at] for at in where(row).tolist())

    def _require_all_in(self, sets: Iterable[int]) -> None:
        """Each set has a bit for each member in it."""
        if uneven := set(sets) - {(1 << len(self._ids)) - 1}:
            groups: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
            for member in range(len(self._ids)):
                groups[tuple(members >> member & 1 for members in uneven)].append(member)
            raise MembersDifferError(list(groups.values()))


class Unions:
    """Deals snapshots, known by their numbers, into the fewest unions that some work allows."""

    def __init__(self, reader: IndexReader, snapshot_ids: Sequence[str]) -> None:
        self._reader, self._ids = reader, snapshot_ids

    @cached_property
    def _groups(self) -> dict[int, list[int]]:
        def find() -> tuple[list[list[int]], int]:
            return related(self._reader.snapshots(self._ids)), len(self._ids) * _MEMBER_BYTES

        groups = self._reader.cache.computed(f"groups of {' '.join(self._ids)}", find)
        return {number: group for group in groups for number in group}

    def group(self, number: int) -> list[int]:
        """The snapshots that go with this one, as far as is known, in order."""
        return self._groups[number]

    def open(self, number: int, work: Callable[[Union, list[int]], T]) -> T:
        """Does the work on this snapshot's union, which is given with the numbers of its members."""
        while True:
            group = self._groups[number]
            try:
                return work(Union(self._reader, [self._ids[each] for each in group]), group)
            except MembersDifferError as error:
                for members in error.groups:
                    smaller = [group[member] for member in members]
                    self._groups.update(dict.fromkeys(smaller, smaller))
