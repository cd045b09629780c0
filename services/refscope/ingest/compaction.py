"""Chooses the segments whose surviving files are worth moving into new ones."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import accumulate

from refscope.index.manifest import SegmentInfo, StoredFile

_LEAST_LIVE_SHARE = 0.7
_SMALL_BYTES = (512 << 10, 8 << 20)
# A first ingest cuts fewer batches than this, so that none of its segments counts as small.
_SMALL_SHARE = 32
_SMALL_SEGMENTS = 4
_GROWTH = 2
_BYTES_OF_A_SAVE = 256 << 10
_MOST_SEGMENTS_PUT_OFF = 48


def files_to_move(files: Iterable[StoredFile], shared: Collection[str]) -> list[StoredFile]:
    """`files` is what the source keeps of stored segments; `shared` names the segments that other sources use."""
    groups: dict[SegmentInfo, list[StoredFile]] = {}
    for file in files:
        groups.setdefault(file.segment, []).append(file)
    live = {segment: sum(file.size for file in group) for segment, group in groups.items()}
    # Moving out of a shared segment would free nothing.
    wasteful = {
        segment
        for segment, size in live.items()
        if segment.id not in shared and size < segment.bytes * _LEAST_LIVE_SHARE
    }
    limit = min(max(sum(live.values()) // _SMALL_SHARE, _SMALL_BYTES[0]), _SMALL_BYTES[1])
    small = {segment: size for segment, size in live.items() if size < limit and segment not in wasteful}
    return [file for segment in (*wasteful, *_worth_merging(small)) for file in groups[segment]]


def share_of_a_save(moved: list[StoredFile], saved_bytes: int) -> list[StoredFile]:
    """Someone is waiting, so it moves only the smallest segments. A watcher's empty update does the rest later."""
    sizes = Counter[SegmentInfo]()
    for file in moved:
        sizes[file.segment] += file.size
    if len(sizes) >= _MOST_SEGMENTS_PUT_OFF:
        return moved
    ordered = sorted(sizes, key=sizes.__getitem__)
    totals = accumulate(map(sizes.__getitem__, ordered))
    chosen = set(ordered[: sum(saved_bytes + total <= _BYTES_OF_A_SAVE for total in totals)])
    return [file for file in moved if file.segment in chosen] if len(chosen) >= _SMALL_SEGMENTS else []


def _worth_merging(sizes: dict[SegmentInfo, int]) -> list[SegmentInfo]:
    """The smallest, up to the last that the ones before it rival in size: so a byte is moved only a few times."""
    if len(sizes) < _SMALL_SEGMENTS:
        return []
    ordered = sorted(sizes, key=sizes.__getitem__)
    count = below = 0
    for position, segment in enumerate(ordered):
        if position and sizes[segment] <= _GROWTH * below:
            count = position + 1
        below += sizes[segment]
    return ordered[:count]
