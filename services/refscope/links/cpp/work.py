"""What the linker stores for its batches, and what they report."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import msgspec

from refscope.index.codec import pack, unpack
from refscope.index.manifest import SegmentInfo
from refscope.index.resolution_tables import FileResolution
from refscope.links.linker import Linked
from refscope.links.tablegen.headers import GeneratedHeader
from refscope.store.protocol import Blob, Store

T = TypeVar("T")


class Location(NamedTuple):
    """File `number` of a segment, which is given as an index into `FileTable.segments`."""

    segment: int
    number: int
    size: int


class FileTable(msgspec.Struct):
    """By path, the files to resolve and all that they include.

    `visible` is given if more small jobs will follow. It has each file's digest from `visible_digests`.
    """

    segments: list[SegmentInfo]
    stored: dict[str, Location]
    generated: dict[str, GeneratedHeader]
    includes: dict[str, dict[str, str]]
    visible: dict[str, bytes] | None = None


class Pending(NamedTuple):
    """A file to resolve. If its symbols turn out to be those of `earlier`, they stay in that layer."""

    path: str
    number: int
    size: int
    key: bytes
    includer: str | None
    earlier: FileResolution | None


class Batch(msgspec.Struct):
    """The files to resolve in one segment, in path order.

    `before` is what the best known table has for the source's files, and `derived` names that table.
    """

    segment: SegmentInfo
    pending: list[Pending]
    before: dict[int, FileResolution]
    derived: dict[str, str]


class Report(msgspec.Struct):
    """By file number. A file that could not be resolved has a warning instead."""

    files: dict[int, FileResolution] = {}
    warnings: list[str] = []


def unresolved(path: str, reason: str) -> str:
    return f"{path} is searchable by name only, as its names could not be resolved: {reason}"


def save_work(store: Store, owner: str, table: FileTable, batches: Sequence[Batch], settled: Linked) -> None:
    """`settled` is the result for the segments that need no batch."""
    parts = {"files": table, "settled": settled} | {f"batch/{number}": batch for number, batch in enumerate(batches)}
    store.put_blobs(Blob(f"{owner}/{name}", pack(value)) for name, value in parts.items())


def load_file_table(store: Store, owner: str) -> FileTable:
    return _load(store, [f"{owner}/files"], FileTable)[0]


def load_settled(store: Store, owner: str) -> Linked:
    return _load(store, [f"{owner}/settled"], Linked)[0]


def load_batches(store: Store, owner: str, numbers: Sequence[int]) -> list[Batch]:
    return _load(store, [f"{owner}/batch/{number}" for number in numbers], Batch)


def _load(store: Store, keys: Sequence[str], shape: type[T]) -> list[T]:
    blobs = store.get_blobs(keys)
    return [unpack(blobs[key], shape) for key in keys]
