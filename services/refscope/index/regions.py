"""Flattens nested functions into regions, so that finding the function around a position is one look-up.

The functions are swept in the order of their starts, with a stack of those that are still open. Opening one starts a
region that it owns, and closing one starts a region that belongs to the function below it on the stack, or to none.
An edge that is alone on its side of a line is then moved out to the line's end, so that a function owns whole lines.
"""

import numpy as np

from refscope.index.arrays import COLUMN_BITS
from refscope.index.codec import Int64s

NO_FUNCTION = -1


def flatten(starts: Int64s, ends: Int64s, functions: Int64s) -> tuple[Int64s, Int64s]:
    """The position at which each region starts, and its innermost function.

    A function takes the whole of its first and last lines, unless another starts or ends there too.
    """
    order = np.lexsort((-ends, starts))
    edges: list[tuple[int, int, bool]] = []
    around: list[tuple[int, int]] = []

    def close_until(position: float) -> None:
        while around and around[-1][0] <= position:
            end = around.pop()[0]
            edges.append((end, around[-1][1] if around else NO_FUNCTION, False))

    for start, end, function in zip(
        starts[order].tolist(), ends[order].tolist(), functions[order].tolist(), strict=True
    ):
        close_until(start)
        around.append((min(end, around[-1][0]) if around else end, function))
        edges.append((start, function, True))
    close_until(float("inf"))

    positions, owners, opens = np.array(edges, np.int64).reshape(-1, 3).T
    lines = positions >> COLUMN_BITS
    first_on_line = np.diff(lines, prepend=-1) != 0
    last_on_line = np.diff(lines, append=-1) != 0
    positions = np.where((opens == 1) & first_on_line, lines << COLUMN_BITS, positions)
    positions = np.where((opens == 0) & last_on_line, (lines + 1) << COLUMN_BITS, positions)

    positions, owners = np.concatenate(([0], positions)), np.concatenate(([NO_FUNCTION], owners))
    has_room = np.diff(positions, append=-1) != 0
    return positions[has_room], owners[has_room]
