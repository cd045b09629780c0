"""Tells in which region each of many positions lies, in under half the time of a binary search for each.

Nearly all regions start with a line. So each line has a bit that says whether one has started since the line before,
and each word of 64 bits has the last region before it. Adding the word's bits up to a position's line gives its region,
or an earlier one if some start within a line. The next region's start shows where that is so, and only those positions
are searched for.
"""

import numpy as np

from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK, holding, where
from refscope.index.codec import Int64s

_WORD_SHIFT, _LAST_BIT = 6, 63


class RegionRanks:
    """`starts` ascend from 0, in a segment of so many lines."""

    def __init__(self, starts: Int64s, line_count: int) -> None:
        self._starts, lines = starts, (starts + COLUMN_MASK) >> COLUMN_BITS
        bits = np.zeros((max(line_count, lines.item(-1)) | _LAST_BIT) + 1, np.bool_)
        bits[lines] = True
        self._words = np.packbits(bits, bitorder="little").view("<u8")
        self._last_before = lines.searchsorted(np.arange(len(self._words)) << _WORD_SHIFT) - 1

    def holding(self, positions: Int64s) -> Int64s:
        """As `arrays.holding`. The positions may be in any order, and past the last line."""
        lines = positions >> COLUMN_BITS
        words = lines >> _WORD_SHIFT
        found = self._last_before.take(words, mode="clip")
        found += np.bitwise_count(self._words.take(words, mode="clip") << (~lines & _LAST_BIT).view(np.uint64))
        doubtful = where(self._starts.take(found + 1, mode="clip") <= positions)
        found[doubtful] = holding(self._starts, positions[doubtful])
        return found
