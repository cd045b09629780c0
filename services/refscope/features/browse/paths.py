"""Finds files by part of their name, as an editor's quick-open does."""

from collections import defaultdict

import numpy as np
from msgspec import Struct

from refscope.cost import keep
from refscope.errors import NotFoundError
from refscope.features.browse.fitting import Typed, ranks
from refscope.features.browse.marking import matched_characters
from refscope.features.browse.path_names import fold, path_names
from refscope.index import tables, views
from refscope.index.arrays import NOTHING, Bools, firsts
from refscope.index.catalog import read_catalog
from refscope.index.codec import Int64s
from refscope.index.manifest import SegmentInfo
from refscope.index.reader import IndexReader, Snapshot, again_if_gone, unknown_source
from refscope.index.segment import Segment

# A match's hash is kept, joined with the others and sorted.
_MATCH_BYTES = 24


class FoundPath(Struct, frozen=True):
    """`sources` are those that have the path. `marks` are the indexes of its code points that fit what was typed."""

    path: str
    sources: list[str]
    marks: list[int]


class FoundPaths(Struct, frozen=True):
    """The best first. `total` counts a path once, however many sources have it. `line` is that of a `name:line`."""

    total: int
    paths: list[FoundPath]
    line: int | None
    warnings: list[str]


# Paths, each with the sources that have it.
_Held = dict[str, list[str]]


def find_paths(
    reader: IndexReader, text: str, source: str | None = None, folder: str = "", limit: int = 50, near: str = ""
) -> FoundPaths:
    """`folder` keeps to the files below it. Of paths that fit equally well, those closest to `near` come first."""
    prefix = f"{folder.strip('/')}/".lstrip("/")

    def found() -> FoundPaths:
        snapshots, typed, warnings = _snapshots(reader, source), Typed.parse(text), []
        total, best = _best(reader, snapshots, typed, prefix, limit, near)
        if not total and (best := _stored_ending(snapshots, typed.text, prefix)):
            (ending,) = best
            total, typed = 1, typed._replace(words=fold(ending).split())
            warnings.append(f"No path has all of that, but it ends with {ending}.")
        rows = [FoundPath(path, sorted(names), matched_characters(path, typed.words)) for path, names in best.items()]
        return FoundPaths(total, rows[:limit], typed.line, warnings)

    return again_if_gone(found)


def _snapshots(reader: IndexReader, source: str | None) -> dict[str, Snapshot]:
    catalog = read_catalog(reader.store)
    if source is not None and source not in catalog.sources:
        raise NotFoundError(unknown_source(source, catalog))
    names = sorted(catalog.sources) if source is None else [source]
    return dict(zip(names, reader.snapshots([catalog.sources[name].snapshot for name in names]), strict=True))


def _best(
    reader: IndexReader, snapshots: dict[str, Snapshot], typed: Typed, prefix: str, limit: int, near: str
) -> tuple[int, _Held]:
    """The total, and the first paths.

    A segment is matched once, however many sources share it. A path ranks the same in every segment, so one that is
    among the first of all is among the first of each segment that has it, and none of its sources is missed.
    """
    holders = _holders(snapshots)
    reader.cache.get_many([reader.segment(info).key(tables.PATHS) for info in holders], views.Paths)
    hashes, candidates = [NOTHING], defaultdict[tuple[int, str], list[tuple[SegmentInfo, int]]](list)
    for info, by_source in holders.items():
        segment = reader.segment(info)
        first, end = segment.paths.span_below(prefix, 0, info.files)
        if first == end:
            continue
        live = np.logical_or.reduce(list(by_source.values()))
        live[:first] = live[end:] = False
        names = path_names(segment)
        numbers, rank = ranks(names, typed, live, _distances(segment, near))
        keep(len(numbers) * _MATCH_BYTES)
        hashes.append(names.hashes[numbers])
        # Numbers are in path order, which a stable sort keeps among equals.
        top = rank.argsort(kind="stable")[:limit]
        for each, number in zip(rank[top].tolist(), numbers[top].tolist(), strict=True):
            candidates[each, segment.paths[number]].append((info, number))
    best = {
        path: [name for info, number in candidates[each, path] for name, live in holders[info].items() if live[number]]
        for each, path in sorted(candidates)[:limit]
    }
    return int(firsts(np.sort(np.concatenate(hashes))).sum()), best


def _distances(segment: Segment, near: str) -> Int64s:
    """For each file, how many folders one must go up from `near` to have it below."""
    parts = near.strip("/").split("/")
    distances = np.full(segment.info.files, len(parts))
    prefix, first, end = "", 0, segment.info.files
    for part in parts:
        prefix += f"{part}/"
        first, end = segment.paths.span_below(prefix, first, end)
        if first == end:
            break
        distances[first:end] -= 1
    return distances


def _holders(snapshots: dict[str, Snapshot]) -> dict[SegmentInfo, dict[str, Bools]]:
    """For each segment, the files of it that each source has."""
    holders = defaultdict[SegmentInfo, dict[str, Bools]](dict)
    for name, snapshot in snapshots.items():
        for index, info in enumerate(snapshot.manifest.segments):
            live = snapshot.live_files(index)
            holders[info][name] = np.ones(info.files, np.bool_) if live is None else live
    return holders


def _stored_ending(snapshots: dict[str, Snapshot], text: str, prefix: str) -> _Held:
    """For a path from a compiler's message or a diff, which starts outside the source."""
    parts = text.replace("\\", "/").split("/")
    for ending in ("/".join(parts[first:]) for first in range(1, len(parts))):
        if ending.startswith(prefix) and (names := [name for name, each in snapshots.items() if each.place(ending)]):
            return {ending: names}
    return {}
