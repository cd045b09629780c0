"""Which of a source's files a walk can find functions and calls in."""

from typing import NamedTuple

from refscope.features.source_view import SourceView
from refscope.index import tables, views
from refscope.index.arrays import Bools
from refscope.index.reader import Snapshot


class CppFiles(NamedTuple):
    """For each segment that has any: the source's C and C++ files that are not empty, and those with no symbols."""

    every: dict[int, Bools]
    unlinked: dict[int, Bools]


def cpp_files(source: SourceView) -> CppFiles:
    return source.reader.cache.computed(f"C++ files of {source.snapshot.id}", lambda: _choose(source.snapshot))


def _choose(snapshot: Snapshot) -> tuple[CppFiles, int]:
    chosen, keys = CppFiles({}, {}), [segment.key(tables.LAYOUT) for segment in snapshot.segments]
    for index, layout in enumerate(snapshot.reader.cache.get_many(keys, views.Layout)):
        live = snapshot.live_files(index)
        if (files := layout.cpp_files if live is None else layout.cpp_files & live).any():
            chosen.every[index] = files
            if (unlinked := files & ~snapshot.resolution.linked_files(index)).any():
                chosen.unlinked[index] = unlinked
    return chosen, sum(files.nbytes for masks in chosen for files in masks.values())
