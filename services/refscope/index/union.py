"""Several snapshots read as one, so that what they share is read once.

A union's "segments" are the parts of `sharing.py`. Whatever depends on one file alone, such as a name's postings, is
right for each member that holds the file. A fact that spans files, such as a class's bases, is right only if every
member has it. So each read of such facts checks that, and otherwise raises MembersDifferError with the groups that do
agree; `Unions.open` starts its work again with a union for each group. Nothing can start again once that work is over,
so a later read of such facts is a bug. It fails even with one member, so that the first test of it does.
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
from refscope.index.helper_opcodes import helper_opcode_owners, read_helper_opcodes
from refscope.index.reader import IndexReader, Snapshot
from refscope.index.resolution import Facts
from refscope.index.resolution_tables import FileLayers, read_tables, table_owners
from refscope.index.searchable import Searchable
from refscope.index.sharing import Sharing, related

T = TypeVar("T")

_MEMBER_BYTES = 100


class MembersDifferError(Exception):
    """`groups` hold the members' numbers."""

    def __init__(self, groups: list[list[int]]) -> None:
        self.groups = groups


class Union(Searchable):
    def __init__(self, reader: IndexReader, snapshot_ids: Sequence[str]) -> None:
        sharing = reader.cache.computed(f"sharing of {' '.join(snapshot_ids)}", lambda: _share(reader, snapshot_ids))
        super().__init__(reader, f"the union of {' '.join(snapshot_ids)}", [part.info for part in sharing.parts])
        self.parts, self.runs, self._ids = sharing.parts, sharing.runs, snapshot_ids
        self.may_part = True

    @cached_property
    def members(self) -> list[Snapshot]:
        return self.reader.snapshots(self._ids)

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
        self._require_may_part()
        holders: defaultdict[str, int] = defaultdict(int)
        for number, member in enumerate(self.members):
            for owner in member.derived_owners(prefix, list):
                holders[owner] |= 1 << number
        chosen = choose(list(holders))
        self._require_all_in(holders[owner] for owner in chosen)
        return chosen

    def require_same(self, facts: Iterable[Facts]) -> None:
        self._require_may_part()
        if len(self._ids) > 1:
            holders: defaultdict[Hashable, int] = defaultdict(int)
            for each in facts:
                for number, members in self._holders_of(each):
                    holders[each.values[number]] |= members
            self._require_all_in(holders.values())

    def _require_may_part(self) -> None:
        if not self.may_part:
            raise AssertionError("a fact that spans files must be read when a term's finder or test is made, not later")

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


def _share(reader: IndexReader, snapshot_ids: Sequence[str]) -> tuple[Sharing, int]:
    members = reader.snapshots(snapshot_ids)
    # A request each brings them all into the cache.
    known = (table_owners(member.manifest.derived) for member in members)
    read_tables(reader.cache, list({owners[0] for each in known for owners in each.values()}))
    helped = (helper_opcode_owners(member.manifest.derived) for member in members)
    read_helper_opcodes(reader.cache, list({owner for each in helped for owner in each.values()}))
    sharing = Sharing(members)
    return sharing, sharing.size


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
            union = Union(self._reader, [self._ids[each] for each in group])
            try:
                return work(union, group)
            except MembersDifferError as error:
                for members in error.groups:
                    smaller = [group[member] for member in members]
                    self._groups.update(dict.fromkeys(smaller, smaller))
            finally:
                union.may_part = False
