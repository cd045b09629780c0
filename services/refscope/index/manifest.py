"""A snapshot's manifest: which files of which segments make up a source."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import msgspec
import numpy as np

from refscope.index.catalog import Summary
from refscope.index.codec import pack
from refscope.store.protocol import Blob


class SegmentInfo(msgspec.Struct, frozen=True, array_like=True):
    """`id` is the owner of the segment's blobs. `unparsed` numbers the files that were indexed as plain words.

    `documents` counts its functions' and stretches' documents. It is None if it was stored without them.
    """

    id: str
    files: int
    bytes: int
    analyser_version: int
    unparsed: tuple[int, ...] = ()
    documents: int | None = None


class StoredFile(NamedTuple):
    """File `number` of a segment. `size` is that of its stored text."""

    path: str
    digest: bytes
    segment: SegmentInfo
    number: int
    language: str
    partial: bool
    size: int
    lines: int
    functions: int


class Manifest(msgspec.Struct, frozen=True):
    segments: list[SegmentInfo]
    # (index into `segments`, first file, end file), in the order of the files' paths.
    runs: list[tuple[int, int, int]]
    # Facts that span files: the link step's name for each unit -> the owner of its blobs.
    derived: dict[str, str]

    def owners(self) -> set[str]:
        """The owners whose blobs this snapshot needs, apart from its own."""
        return {segment.id for segment in self.segments} | set(self.derived.values())


def manifest_key(snapshot: str) -> str:
    return f"{snapshot}/manifest"


def manifest_of(files: Iterable[StoredFile], derived: dict[str, str]) -> Manifest:
    """The files may come in any order, and differ in path."""
    # Code points sort as their UTF-8 bytes do.
    ordered = sorted(files, key=attrgetter("path"))
    indexes: dict[SegmentInfo, int] = {}
    runs: list[tuple[int, int, int]] = []
    for segment, group in groupby(ordered, attrgetter("segment")):
        index, numbers = indexes.setdefault(segment, len(indexes)), np.array(list(map(attrgetter("number"), group)))
        cuts = [0, *(np.flatnonzero(np.diff(numbers) != 1) + 1).tolist(), len(numbers)]
        runs += [(index, numbers.item(first), numbers.item(end - 1) + 1) for first, end in pairwise(cuts)]
    return Manifest(list(indexes), runs, derived)


def build_manifest(snapshot: str, files: Iterable[StoredFile], derived: dict[str, str]) -> tuple[Blob, Summary]:
    """The blob to store for a source made of these files."""
    ordered = sorted(files, key=attrgetter("path"))
    manifest = manifest_of(ordered, derived)
    summary = Summary(
        files=len(ordered),
        partial_files=sum(map(attrgetter("partial"), ordered)),
        lines=sum(map(attrgetter("lines"), ordered)),
        bytes=sum(map(attrgetter("size"), ordered)),
        functions=sum(map(attrgetter("functions"), ordered)),
        languages=dict(Counter(map(attrgetter("language"), ordered)).most_common()),
        analyser_version=min((segment.analyser_version for segment in manifest.segments), default=0),
    )
    return Blob(manifest_key(snapshot), pack(manifest)), summary
