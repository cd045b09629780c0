"""Small operations on sorted integer arrays, and the positions that they mostly hold.

A position is a line of a segment (from 0, across its files) and a byte column, packed so that it sorts as text does.
"""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from refscope.index.codec import Array, Int64s, from_planes, from_steps, to_planes, to_steps

Bools = np.ndarray[tuple[Any, ...], np.dtype[np.bool_]]

COLUMN_BITS = 32
COLUMN_MASK = (1 << COLUMN_BITS) - 1
NOTHING: Int64s = np.empty(0, np.int64)

PackedPositions = tuple[bytes, bytes]


def pack_positions(ascending: Int64s) -> PackedPositions:
    return to_steps(ascending >> COLUMN_BITS), to_planes(ascending & COLUMN_MASK)


def unpack_positions(packed: PackedPositions) -> Int64s:
    return from_steps(packed[0]) << COLUMN_BITS | from_planes(packed[1])


def array_of(values: Sequence[int]) -> Int64s:
    """As `np.array`, which takes three times as long. It is read-only."""
    return np.frombuffer(struct.pack(f"{len(values)}q", *values), np.int64)


def where(marks: Bools) -> Int64s:
    """As `np.flatnonzero`, without its overhead."""
    return marks.nonzero()[0]


def firsts(values: Array) -> Bools:
    """Marks the first of each run of equal values."""
    marks = np.empty(len(values), np.bool_)
    marks[:1] = True
    np.not_equal(values[1:], values[:-1], out=marks[1:])
    return marks


def ascends(values: Int64s) -> bool:
    return not np.count_nonzero(values[1:] < values[:-1])


def distinct(ascending: Int64s) -> Int64s:
    return ascending[firsts(ascending)]


def compact(numbers: Array) -> tuple[Int64s, Int64s]:
    """The distinct values of these small numbers, and each number's index among them."""
    used = np.bincount(numbers) > 0
    return where(used), (used.cumsum() - 1)[numbers]


def among(values: Int64s, ascending: Int64s) -> Bools:
    if not len(ascending):
        return np.zeros(len(values), np.bool_)
    found: Bools = ascending.take(ascending.searchsorted(values), mode="clip") == values
    return found


def holding(starts: Int64s, values: Int64s) -> Int64s:
    """For each value, the index of the last start at or before it, or -1."""
    return starts.searchsorted(values, "right") - 1


def in_chosen(starts: Int64s, chosen: Bools, values: Int64s) -> Bools:
    """As `chosen[holding(starts, values)]`, where no value is before the first start, but quicker for many values.

    Like neighbours become one stretch, and if those are the fewer, they are searched for among the values.
    """
    changes = where(firsts(chosen))
    chosen, starts = chosen[changes], starts[changes]
    if len(starts) < len(values) and ascends(values):
        cuts = np.concatenate((values.searchsorted(starts), [len(values)]))
        return chosen.repeat(cuts[1:] - cuts[:-1])
    found: Bools = chosen[holding(starts, values)]
    return found


def occupied(starts: Int64s, positions: Int64s) -> Int64s:
    """The stretches that hold a position, perhaps with repeats. It searches for the shorter array in the longer."""
    if len(positions) <= len(starts):
        return holding(starts, positions)
    passed = np.concatenate((positions.searchsorted(starts), [len(positions)]))
    return where(passed[1:] > passed[:-1])


def spread(starts: Int64s, counts: Int64s) -> Int64s:
    """The ranges `start .. start + count`, one after another."""
    before = counts.cumsum() - counts
    values: Int64s = np.arange(int(counts.sum())) + (starts - before).repeat(counts)
    return values


def cover(size: int, starts: Array, ends: Array) -> Bools:
    """A mask that is set in these ascending, disjoint ranges."""
    bounds = np.empty(2 * len(starts) + 2, np.intp)
    bounds[0], bounds[1:-1:2], bounds[2:-1:2], bounds[-1] = 0, starts, ends, size
    alternating = np.zeros(len(bounds) - 1, np.bool_)
    alternating[1::2] = True
    return alternating.repeat(bounds[1:] - bounds[:-1])


def newlines(text: bytes) -> Int64s:
    return where(np.frombuffer(text, np.uint8) == ord("\n"))


def line_starts(text: bytes) -> Int64s:
    """Where each line of this newline-ended text starts, and then its length."""
    return np.concatenate(([0], newlines(text) + 1))
