"""Which files of a snapshot or a union are C or C++, and which of those have no symbols."""

from typing import NamedTuple

from refscope.index.arrays import Bools
from refscope.index.searchable import Searchable


class CppFiles(NamedTuple):
    """For each segment that has any: the C and C++ files that are not empty, and those with no symbols."""

    every: dict[int, Bools]
    unlinked: dict[int, Bools]


def cpp_files(snapshot: Searchable) -> CppFiles:
    assert snapshot.id, "unpublished snapshots would share one entry"
    return snapshot.reader.cache.computed(f"C++ files of {snapshot.id}", lambda: _choose(snapshot))


def _choose(snapshot: Searchable) -> tuple[CppFiles, int]:
    chosen = CppFiles({}, {})
    for index, layout in snapshot.layouts(range(len(snapshot.segments))).items():
        live = snapshot.live_files(index)
        if (files := layout.cpp_files if live is None else layout.cpp_files & live).any():
            chosen.every[index] = files
            if (unlinked := files & ~snapshot.resolution.linked_files(index)).any():
                chosen.unlinked[index] = unlinked
    return chosen, sum(files.nbytes for masks in chosen for files in masks.values())
