"""Finds the lines of a few places in a long text, without listing all of its lines.

Listing costs far more for each line than comparing does for each byte. So each byte gets a bit that says whether a line
starts there, the bits are packed into words with the first as the highest, and the set bits are summed word by word. A
place's line is then that sum, less the bits after it in its word. The line starts at the lowest bit that is left, in
the first word whose sum reaches the line.
"""

import numpy as np

from refscope.index.codec import Array, Int64s

_WORD_BITS = 64
_LAST_BIT = _WORD_BITS - 1


def rows_and_columns(text: bytes, offsets: Int64s) -> tuple[Int64s, Int64s]:
    """Both count from 0. The offsets ascend, and there is at least one."""
    size = offsets.item(-1)
    starts = np.empty((size | _LAST_BIT) + 1, np.bool_)
    starts[0], starts[size + 1 :] = True, False
    np.equal(np.frombuffer(text, np.uint8, size), ord("\n"), out=starts[1 : size + 1])
    words = np.packbits(starts).view(">u8")
    sums = np.bitwise_count(words.view(np.uint64)).cumsum(dtype=np.int64)

    own = offsets // _WORD_BITS
    lines = sums[own] - np.bitwise_count(words[own]) + np.bitwise_count(_up_to(words, offsets))
    ends = np.minimum(offsets, sums.searchsorted(lines) * _WORD_BITS + _LAST_BIT)
    bits = _up_to(words, ends)
    trailing_zeros = np.bitwise_count(~bits & (bits - 1))
    return lines - 1, offsets - ends + trailing_zeros


def _up_to(words: Array, offsets: Int64s) -> Array:
    """The word of each offset, shifted so that the offset's bit is its lowest."""
    shifted: Array = words[offsets // _WORD_BITS] >> (~offsets & _LAST_BIT).view(np.uint64)
    return shifted
