"""Finds a needle in bytes, and in long bytes that are searched often, skips the parts that cannot hold it.

`find_all` compares the needle's two rarest bytes against the whole haystack at once, and checks its other bytes only
at the offsets that survive.

A `Sketch` cuts the haystack into 32 parts. It hashes every run of four bytes into a table, where each slot has one bit
for each part that holds such a run. ANDing the slots of a needle's runs leaves the parts that may hold the needle, and
only those are searched. Collisions can add parts, but never lose one.
"""

import numpy as np

from refscope.index.arrays import NOTHING
from refscope.index.codec import Int64s

# Most frequent first, in names and in source text. Searching starts from a needle's rarest bytes.
_COMMON_BYTES = b" \netrisnao_lcdp0mu1fgv2,h.3b4SI6xRTCAE"
_RARITY = bytes(_COMMON_BYTES.find(code) % 256 for code in range(256))
_SHORT_NEEDLE = 48
_SMALL_HAYSTACK = 8192
_FEW_OFFSETS = 32

_GRAM = 4
_PARTS = 32
_BYTES_A_SLOT = 16
_NEEDLE_BYTES_USED = 64
_LOWER_CASE = 0x20202020
_MULTIPLIER = 0x9E3779B1


def find_all(haystack: bytes, needle: bytes) -> Int64s:
    """The offset of every occurrence of a non-empty needle, overlapping ones too."""
    room = len(haystack) - len(needle) + 1
    if room <= _SMALL_HAYSTACK or len(needle) > _SHORT_NEEDLE:
        offsets = [haystack.find(needle)]
        while offsets[-1] >= 0:
            offsets.append(haystack.find(needle, offsets[-1] + 1))
        return np.array(offsets[:-1], np.int64)
    codes = np.frombuffer(haystack, np.uint8)
    rarest = sorted(range(len(needle)), key=needle.translate(_RARITY).__getitem__, reverse=True)
    fits = codes[rarest[0] :][:room] == needle[rarest[0]]
    for at in rarest[1:2]:
        fits &= codes[at:][:room] == needle[at]
    found: Int64s = fits.nonzero()[0]
    for at in rarest[2:]:
        if len(found) <= _FEW_OFFSETS:
            return np.array([start for start in found.tolist() if haystack.startswith(needle, start)], np.int64)
        found = found[codes[at:][found] == needle[at]]
    return found


def gram_hashes(needle: bytes) -> list[int]:
    """What a Sketch needs to know of a needle."""
    ends = range(_GRAM, min(len(needle), _NEEDLE_BYTES_USED) + 1)
    return [(int.from_bytes(needle[e - _GRAM : e], "little") | _LOWER_CASE) * _MULTIPLIER & 0xFFFFFFFF for e in ends]


class Sketch:
    """For the hash of any four bytes, whatever their case: the parts of a haystack in which they may stand."""

    def __init__(self, haystack: bytes) -> None:
        self._haystack, self._part_bytes = haystack, len(haystack) // _PARTS + 1
        slot_bits = max(10, (len(haystack) // _BYTES_A_SLOT).bit_length())
        self._shift = 32 - slot_bits
        grams = np.ndarray(len(haystack) - _GRAM + 1, "<u4", haystack, 0, (1,))
        slots = np.zeros(1 << slot_bits, np.uint32)
        for part in range(_PARTS):
            # A match belongs to the part in which it starts.
            within = grams[part * self._part_bytes :][: self._part_bytes + _NEEDLE_BYTES_USED]
            seen = np.zeros(len(slots), np.bool_)
            seen[(within | _LOWER_CASE) * _MULTIPLIER >> self._shift] = True
            slots |= seen.astype(np.uint32) << part
        self._slots = slots.data

    def parts_with(self, hashes: list[int]) -> int:
        """One bit for each part."""
        parts = (1 << _PARTS) - 1
        for value in hashes:
            if not (parts := parts & self._slots[value >> self._shift]):
                break
        return parts

    def find_all(self, needle: bytes, hashes: list[int], lower: bool) -> Int64s:
        """With `lower`, it searches the haystack in lower case."""
        found, parts = [NOTHING], self.parts_with(hashes)
        while parts:
            lowest = parts & -parts
            past = parts + lowest
            start, end = ((edge.bit_length() - 1) * self._part_bytes for edge in (lowest, past & -past))
            stretch = self._haystack[start : end + len(needle) - 1]
            found.append(find_all(stretch.lower() if lower else stretch, needle) + start)
            parts &= past
        return np.concatenate(found) if len(found) > 2 else found[-1]
