"""Which files several snapshots have in common, as parts that can each be matched once for all of them.

Two snapshots that list one file of a segment may still resolve its names differently, as they include other headers.
So a segment is cut into parts, within each of which a file has one layer of symbols. Each file of each snapshot goes to
the first part of its segment that lacks the file or has it with the same layer. Most segments are thus one part, and a
further part has only the files whose symbols differ. A file's helpers' opcodes count as a part of its layer.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from refscope.cost import need
from refscope.index.arrays import Bools, compact, firsts, where
from refscope.index.codec import Int64s
from refscope.index.helper_opcodes import HelperOpcodes
from refscope.index.manifest import SegmentInfo
from refscope.index.reader import Snapshot
from refscope.index.resolution_tables import FileLayers

# The memory that a run takes, and that a part takes for each file apart from who holds it.
_RUN_BYTES, _FILE_BYTES = 150, 17


class Part(NamedTuple):
    """Some files of a segment. `holds[i]` marks those that `members[i]` has, and `copies` counts each file's holders.

    `live` marks the files that any member has, and is None if that is all of them.
    """

    info: SegmentInfo
    table: FileLayers | None
    live: Bools | None
    members: list[int]
    holds: Bools
    copies: Int64s

    def holders(self, files: int | Int64s | Bools) -> list[int]:
        """The members that have any of these files."""
        held = self.holds[:, files].reshape(len(self.members), -1).sum(axis=1) > 0
        return [self.members[row] for row in where(held).tolist()]


class PartRun(NamedTuple):
    """The files of a manifest's run `number` that lie in one part. `is_last` if the member has no more there."""

    number: int
    part: int
    first: int
    end: int
    is_last: bool


class _Version(NamedTuple):
    """How a source has linked a file. One with helpers' opcodes is that file's alone."""

    layer: str
    file: int = -1
    opcodes: bytes = b""


class _Draft:
    def __init__(self, info: SegmentInfo, number: int, layers: Int64s) -> None:
        self.info, self.number, self._layers = info, number, layers
        self._live = np.zeros(info.files, np.bool_)
        self._holds: dict[int, Bools] = {}

    def admit(self, member: int, files: Bools, layers: Int64s) -> Bools:
        """Takes those of the member's files that fit here, and gives them."""
        fitting: Bools = files & (~self._live | (self._layers == layers))
        if fitting.any():
            self._holds[member], self._layers = fitting, np.where(fitting, layers, self._layers)
            self._live |= fitting
        return fitting

    def finish(self, versions: list[_Version]) -> Part:
        used = compact(self._layers[self._live & (self._layers >= 0)])[0].tolist()
        owners: dict[str, int] = {}
        renumbered = np.full(len(versions) + 1, -1)
        renumbered[used] = [owners.setdefault(versions[code].layer, len(owners)) for code in used]
        helped = {versions[code].file: versions[code].opcodes for code in used if versions[code].opcodes}
        table = FileLayers(list(owners), renumbered[self._layers], HelperOpcodes(helped)) if used else None
        holds = np.array(list(self._holds.values()))
        live = None if self._live.all() else self._live
        return Part(self.info, table, live, list(self._holds), holds, holds.sum(axis=0))


class Sharing:
    """The snapshots are its members, known by their numbers. `runs` lists each member's files in path order."""

    def __init__(self, snapshots: Sequence[Snapshot]) -> None:
        self._drafts: list[_Draft] = []
        self._by_segment: dict[str, list[_Draft]] = {}
        # By segment, a code for each version that some member has there.
        self._codes: dict[str, dict[_Version, int]] = {}
        self.size = sum(info.files for each in snapshots for info in each.manifest.segments)
        self.size += sum(len(each.manifest.runs) for each in snapshots) * _RUN_BYTES
        need(self.size)
        if len(snapshots) == 1 and _has_whole_segments(snapshots[0]):
            # The usual case, for which a new process would otherwise spend a tenth of its query here.
            self.parts = list(_whole_parts(snapshots[0]))
            self.runs = [_part_runs(snapshots[0], range(len(self.parts)))]
        else:
            self.runs = [self._place_member(*each) for each in enumerate(snapshots)]
            self.parts = [draft.finish(list(self._codes[draft.info.id])) for draft in self._drafts]
        self.size += sum(part.info.files for part in self.parts) * _FILE_BYTES
        del self._drafts, self._by_segment, self._codes

    def _place_member(self, member: int, snapshot: Snapshot) -> list[PartRun]:
        need()
        indexes = range(len(snapshot.manifest.segments))
        return _part_runs(snapshot, [self._place_files(member, snapshot, index) for index in indexes])

    def _place_files(self, member: int, snapshot: Snapshot, index: int) -> int | Int64s:
        """The part of each of the member's files in one segment, or the one part of them all."""
        info, table = snapshot.manifest.segments[index], snapshot.resolution.tables.get(index)
        codes, drafts = self._codes.setdefault(info.id, {}), self._by_segment.setdefault(info.id, [])
        layers = np.full(info.files, -1)
        if table:
            plain = [codes.setdefault(_Version(owner), len(codes)) for owner in table.layers]
            layers = np.array([*plain, -1])[table.file_layers]
            for file, opcodes in table.helper_opcodes.files.items():
                version = _Version(table.layers[table.file_layers.item(file)], file, opcodes)
                layers[file] = codes.setdefault(version, len(codes))
        live = snapshot.live_files(index)
        left = np.ones(info.files, np.bool_) if live is None else live
        parts, used, at = np.zeros(info.files, np.int64), [], 0
        while left.any():
            if at == len(drafts):
                drafts.append(_Draft(info, len(self._drafts), layers))
                self._drafts.append(drafts[at])
            if (taken := drafts[at].admit(member, left, layers)).any():
                parts[taken], left = drafts[at].number, left & ~taken
                used.append(drafts[at].number)
            at += 1
        return used[0] if len(used) == 1 else parts


def _has_whole_segments(snapshot: Snapshot) -> bool:
    return all(snapshot.live_files(index) is None for index in range(len(snapshot.manifest.segments)))


def _whole_parts(snapshot: Snapshot) -> Iterator[Part]:
    for index, info in enumerate(snapshot.manifest.segments):
        table, copies = snapshot.resolution.tables.get(index), np.ones(info.files, np.int64)
        yield Part(info, table if table and table.layers else None, None, [0], copies[np.newaxis] > 0, copies)


def _part_runs(snapshot: Snapshot, placed: Sequence[int | Int64s]) -> list[PartRun]:
    runs = [
        (number, *piece)
        for number, (index, first, end) in enumerate(snapshot.manifest.runs)
        for piece in _cut(placed[index], first, end)
    ]
    last = {run[1]: at for at, run in enumerate(runs)}
    return [PartRun(*run, last[run[1]] == at) for at, run in enumerate(runs)]


def _cut(parts: int | Int64s, first: int, end: int) -> Iterator[tuple[int, int, int]]:
    if isinstance(parts, int):
        yield parts, first, end
    else:
        edges = [*(where(firsts(parts[first:end])) + first).tolist(), end]
        yield from ((parts.item(start), start, stop) for start, stop in pairwise(edges))


def related(snapshots: Sequence[Snapshot]) -> list[list[int]]:
    """The snapshots' numbers, in groups between which no segment is shared."""
    groups: list[tuple[set[str], list[int]]] = []
    for number, snapshot in enumerate(snapshots):
        segments, members = {info.id for info in snapshot.manifest.segments}, [number]
        for group in [group for group in groups if not segments.isdisjoint(group[0])]:
            groups.remove(group)
            segments, members = segments | group[0], members + group[1]
        groups.append((segments, members))
    return sorted(sorted(members) for _, members in groups)
