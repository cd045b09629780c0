"""Counts lines, functions and files exactly, from matches that arrive a window at a time."""

import numpy as np

from refscope.index.arrays import Bools, firsts, where
from refscope.index.codec import Int64s
from refscope.matching.matcher import Found
from refscope.model import Total


class Tally:
    def __init__(self) -> None:
        self._lines = 0
        self._seen: dict[tuple[str, str], tuple[Bools, Bools]] = {}

    def add(self, found: Found) -> None:
        layout, key = found.segment.layout, (found.source, found.segment.info.id)
        if key not in self._seen:
            self._seen[key] = np.zeros(layout.function_count + 1, np.bool_), np.zeros(len(layout.languages), np.bool_)
        functions, files = self._seen[key]
        heads = found.occurrences.positions[firsts(found.occurrences.lines)]
        self._lines += len(heads)
        functions[layout.region_functions[_occupied(layout.region_starts, heads)]] = True
        files[_occupied(layout.file_starts, heads)] = True

    def total(self, *, exact: bool) -> Total:
        seen = self._seen.values()
        return Total(
            lines=self._lines,
            functions=sum(int(np.count_nonzero(functions[:-1])) for functions, _ in seen),
            files=sum(int(np.count_nonzero(files)) for _, files in seen),
            exact=exact,
        )


def _occupied(starts: Int64s, positions: Int64s) -> Int64s:
    """The stretches that hold a position, perhaps with repeats. It searches for the shorter array in the longer."""
    if len(positions) <= len(starts):
        return starts.searchsorted(positions, "right") - 1
    passed = np.concatenate((positions.searchsorted(starts), [len(positions)]))
    return where(passed[1:] > passed[:-1])
