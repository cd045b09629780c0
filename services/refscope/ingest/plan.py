"""What a job has to do, in the form in which it is stored."""

import math
from collections.abc import Iterable, Sequence
from typing import TypeVar

import msgspec

from refscope.index.codec import pack, unpack
from refscope.index.manifest import SegmentInfo, StoredFile
from refscope.index.reader import IndexReader
from refscope.ingest.stamps import Stamps
from refscope.inputs.opening import InputFile
from refscope.model import Excerpt, Origin, Skipped
from refscope.store.protocol import Blob, Store

T = TypeVar("T")

# Queries slow with the number of segments, so even many cores get few of them from a small job.
_FEWEST_BATCHES, _MOST_SMALL_BATCHES = 8, 16
_SMALLEST_BATCH_BYTES = 2 << 20
_BYTES_PER_FILE = 256


class Staged(msgspec.Struct, frozen=True, array_like=True, tag="staged"):
    path: str
    size: int
    offset: int
    stamp: bytes | None
    encoding: str | None = None


class Rebuilt(msgspec.Struct, frozen=True, array_like=True, tag="rebuilt"):
    """A stored file to analyse again. It replaces the original only where that is still wanted at publishing."""

    path: str
    size: int
    segment: SegmentInfo
    number: int


# An InputFile makes sense only on the submitter's machine, and is never stored.
Entry = InputFile | Staged | Rebuilt
Selection = list[tuple[SegmentInfo, list[int]]]


class Plan(msgspec.Struct, kw_only=True):
    """All but the batches. `kept` are the input's files that are stored already; `rebuilt` names Rebuilt entries."""

    kept: Selection = []
    rebuilt: list[str] = []
    borrowed: Selection = []  # files that another source has had rebuilt already
    excerpts: list[tuple[str, Excerpt]] = []
    removed: list[str] = []
    skipped: list[Skipped] = []
    warnings: list[str] = []
    stamps: Stamps = msgspec.field(default_factory=Stamps)
    origin: Origin = Origin()


class Report(msgspec.Struct, kw_only=True):
    """What a batch has to tell besides its segment."""

    skipped: list[Skipped] = []
    warnings: list[str] = []
    stamps: Stamps = msgspec.field(default_factory=Stamps)


def select(files: Iterable[StoredFile]) -> Selection:
    numbers: dict[SegmentInfo, list[int]] = {}
    for file in files:
        numbers.setdefault(file.segment, []).append(file.number)
    return list(numbers.items())


def selected(reader: IndexReader, selection: Selection) -> list[StoredFile]:
    files: list[StoredFile] = []
    for segment, numbers in selection:
        stored = reader.segment_files([segment])
        files += [stored[number] for number in numbers]
    return files


def cut_batches(entries: Sequence[Entry], batch_bytes: int, processes: int) -> list[list[Entry]]:
    """Runs of files in path order, of about equal weight and as many as keep the processes busy to the end."""
    remaining = sum(entry.size + _BYTES_PER_FILE for entry in entries)
    wanted = min(max(_FEWEST_BATCHES, processes), _MOST_SMALL_BATCHES, remaining // _SMALLEST_BATCH_BYTES)
    count = max(1, math.ceil(remaining / batch_bytes), wanted)
    if count > processes:
        count += -count % processes
    batches: list[list[Entry]] = []
    room = 0.0
    for entry in sorted(entries, key=lambda entry: entry.path):
        weight = entry.size + _BYTES_PER_FILE
        if not batches or weight / 2 > room:
            room = remaining / max(1, count - len(batches))
            batches.append([])
        batches[-1].append(entry)
        room -= weight
        remaining -= weight
    return batches


def save_plan(store: Store, owner: str, plan: Plan, batches: Sequence[Sequence[Entry]]) -> None:
    blobs = [Blob(f"{owner}/batch/{number}", pack(batch)) for number, batch in enumerate(batches)]
    store.put_blobs([Blob(f"{owner}/plan", pack(plan)), *blobs])


def load_plan(store: Store, owner: str) -> Plan:
    return _load(store, f"{owner}/plan", Plan)


def load_batch(store: Store, owner: str, number: int) -> Sequence[Entry]:
    return _load(store, f"{owner}/batch/{number}", list[Staged | Rebuilt])


def _load(store: Store, key: str, shape: type[T]) -> T:
    return unpack(store.get_blobs([key])[key], shape)
