"""Counts lines, functions and files exactly, from matches that arrive a window at a time."""

from typing import NamedTuple

import numpy as np

from refscope.index.arrays import Bools, holding, occupied, where
from refscope.index.codec import Int64s
from refscope.index.sharing import Part
from refscope.matching.found import Shared
from refscope.model import Total


class _Seen(NamedTuple):
    """The functions and the files of a part that have a hit. It does not keep the segment's whole layout alive."""

    part: Part
    file_functions: Int64s
    functions: Bools
    files: Bools


class Tally:
    def __init__(self) -> None:
        self._lines = 0
        # By a union's first source and a part's index.
        self._seen: dict[tuple[str, int], _Seen] = {}

    def add(self, shared: Shared) -> None:
        part, layout = shared.part, shared.found.segment.layout
        key = shared.sources[0], shared.found.segment_index
        if key not in self._seen:
            marks = np.zeros(layout.function_count + 1, np.bool_), np.zeros(len(layout.languages), np.bool_)
            self._seen[key] = _Seen(part, layout.file_functions, *marks)
        _, _, functions, files = self._seen[key]
        heads = shared.line_positions()
        self._lines += shared.count(heads)
        functions[layout.functions_at(heads)] = True
        files[occupied(layout.file_starts, heads)] = True

    def total(self, *, exact: bool) -> Total:
        function_count = file_count = 0
        for part, file_functions, functions, files in self._seen.values():
            if len(part.members) == 1:
                function_count += int(np.count_nonzero(functions[:-1]))
                file_count += int(np.count_nonzero(files))
            else:
                function_count += int(part.copies[holding(file_functions, where(functions[:-1]))].sum())
                file_count += int(part.copies[files].sum())
        return Total(self._lines, function_count, file_count, exact)
