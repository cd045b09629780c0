"""What the matcher finds: matches in one source, and matches with all the sources that share them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from refscope.index.arrays import compact, firsts, where
from refscope.index.codec import Int64s
from refscope.index.helper_opcodes import HelperOpcodes
from refscope.index.segment import Segment
from refscope.index.sharing import Part
from refscope.matching.meanings import Meanings
from refscope.matching.occurrences import Occurrences


class Found(NamedTuple):
    """Sorted matches on whole lines of one segment, which has this index in the snapshot that `meanings` reads."""

    source: str
    segment: Segment
    occurrences: Occurrences
    segment_index: int
    meanings: Meanings

    @property
    def helper_opcodes(self) -> HelperOpcodes:
        return self.meanings.helper_opcodes(self.segment_index)


class Shared(NamedTuple):
    """Each match is a hit in every source that holds its file. `sources` names the members of the part's union."""

    found: Found
    part: Part
    sources: Sequence[str]

    def line_positions(self) -> Int64s:
        """Of the first match on each line."""
        occurrences = self.found.occurrences
        return occurrences.positions[firsts(occurrences.lines)]

    def count(self, positions: Int64s) -> int:
        """These ascending positions, each as often as there are sources that have it."""
        if len(self.part.members) == 1:
            return len(positions)
        return int(self._by_file(positions) @ self.part.copies)

    def lines_by_source(self) -> Iterator[tuple[str, int]]:
        by_file = self._by_file(self.line_positions())
        files = where(by_file > 0)
        counts = zip(self.part.members, (self.part.holds[:, files] @ by_file[files]).tolist(), strict=True)
        return ((self.sources[member], lines) for member, lines in counts if lines)

    def by_copies(self) -> Iterator[tuple[Found, int]]:
        """The matches, parted by the number of sources that have them, with that number."""
        if len(self.part.members) == 1:
            yield self.found, 1
            return
        occurrences = self.found.occurrences
        copies = self.part.copies.repeat(self._by_file(occurrences.positions))
        for times in compact(copies)[0].tolist():
            yield self.found._replace(occurrences=occurrences.take(copies == times)), times

    def _by_file(self, positions: Int64s) -> Int64s:
        return np.diff(positions.searchsorted(self.found.segment.layout.file_starts))
