"""The versions of one path, and the rows that they make together.

A version is a stored file with one set of symbols, and all the sources that hold it. Lines of two versions are the
same if their text, function, labels and matches are, symbols and chains included, wherever they lie in the file; the
nth such line of one goes with the nth of the other. The rows are the lines of the version with the first source, then
what each further version adds.
"""

from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise, repeat
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from refscope.cost import keep, need
from refscope.index.arrays import COLUMN_BITS
from refscope.matching.found import Found
from refscope.matching.render import LineNumbering
from refscope.model import Copy

# The memory that a row takes while versions are compared, that a line of a version takes, and that a Copy does.
_ROW_BYTES, _LINE_BYTES, _COPY_BYTES = 1000, 100, 64


class Version(NamedTuple):
    """`found` is the first source's. The matches on its line i are those from `bounds[i]` to `bounds[i + 1]`."""

    sources: list[str]
    found: Found
    file: int
    bounds: list[int]

    @property
    def line_count(self) -> int:
        return len(self.bounds) - 1


class Rows:
    """`looks` gives the appearances of each version in turn. It is not read if there is only one."""

    def __init__(self, versions: list[Version], looks: Iterator[Iterable[Hashable]]) -> None:
        self._versions = versions
        # For each version, the row of each of its lines.
        self._rows = _align(versions, looks) if len(versions) > 1 else [list(range(versions[0].line_count))]
        self.match_counts: list[int] = []
        for version, rows in zip(versions, self._rows, strict=True):
            known, lines = len(self.match_counts), zip(rows, pairwise(version.bounds), strict=True)
            self.match_counts += [end - first for row, (first, end) in lines if row >= known]

    def between(self, first: int, end: int) -> tuple[list[Found], list[list[Copy]]]:
        """The matches that these rows show, and for each row the other sources that have it, in order."""
        shown, copies = [], [list[Copy]() for _ in range(first, end)]
        for (sources, found, file, bounds), rows in zip(self._versions, self._rows, strict=True):
            chosen, own = [line for line, row in enumerate(rows) if first <= row < end], list[int]()
            keep(len(chosen) * len(sources) * _COPY_BYTES)
            numbering, positions = LineNumbering(found.segment, file), found.occurrences.positions
            for line in chosen:
                if not (holders := copies[rows[line] - first]):
                    own += range(bounds[line], bounds[line + 1])
                holders += map(Copy, sources, repeat(numbering.number(positions.item(bounds[line]) >> COLUMN_BITS)))
            if len(own) == found.occurrences.size:
                shown.append(found)
            elif own:
                shown.append(found._replace(occurrences=found.occurrences.take(np.array(own))))
        if len(self._versions) > 1:
            for holders in copies:
                holders.sort(key=attrgetter("source"))
        return shown, [holders[1:] for holders in copies]


def _align(versions: list[Version], looks: Iterator[Iterable[Hashable]]) -> list[list[int]]:
    rows_of: dict[Hashable, list[int]] = {}
    aligned, count, lines = [], 0, 0
    for version, own_looks in zip(versions, looks, strict=False):
        lines += version.line_count
        need((count + version.line_count) * _ROW_BYTES + lines * _LINE_BYTES)
        # By the first row of a look, how often this version has had it.
        seen, numbers = dict[int, int](), []
        for look in own_looks:
            rows = rows_of.setdefault(look, [count])
            nth = seen[rows[0]] = seen.get(rows[0], -1) + 1
            if nth == len(rows):
                rows.append(count)
            numbers.append(rows[nth])
            count += rows[nth] == count
        aligned.append(numbers)
    return aligned
