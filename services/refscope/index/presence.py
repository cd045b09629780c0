"""A Bloom filter of an index's terms, which tells without a read that most indexes lack a rare term."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

# About one absent term in ninety gets through.
_BITS_A_TERM = 12
_MULTIPLIERS = (0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35)
_WORD = 0xFFFFFFFF

Probes = list[int]


def build_presence(terms: Sequence[bytes]) -> bytes:
    bits = np.zeros((len(terms) * _BITS_A_TERM // 8 + 1) * 8, np.bool_)
    hashes = np.fromiter(map(crc32, terms), np.uint64, len(terms))
    for multiplier in _MULTIPLIERS:
        bits[(hashes * multiplier & _WORD) * len(bits) >> 32] = True
    return np.packbits(bits, bitorder="little").tobytes()


def probes_for(term: bytes) -> Probes:
    """The same for every filter, so it is worked out once a query."""
    return [crc32(term) * multiplier & _WORD for multiplier in _MULTIPLIERS]


def may_hold(presence: bytes, probes: Probes) -> bool:
    size = len(presence) * 8
    for probe in probes:
        bit = probe * size >> 32
        if not presence[bit >> 3] >> (bit & 7) & 1:
            return False
    return True
