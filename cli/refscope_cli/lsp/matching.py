"""Pairs the equal items of two sequences, as a diff does.

It is the patience diff. Equal ends pair off first. Of the items that occur once on each side, the longest run that is
in the same order on both then cuts the rest into pieces, and each piece is treated in the same way. A piece with no
such item goes to difflib, whose time is quadratic, if it is small. Otherwise it stays unpaired.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

_MOST_COMPARISONS = 250_000


def pair_up(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """From indexes of `old` to those of `new`. The pairs are in the same order on both sides."""
    pairs: dict[int, int] = {}
    pieces = [(0, len(old), 0, len(new))]
    while pieces:
        low, high, new_low, new_high = pieces.pop()
        while low < high and new_low < new_high and old[low] == new[new_low]:
            pairs[low] = new_low
            low, new_low = low + 1, new_low + 1
        while low < high and new_low < new_high and old[high - 1] == new[new_high - 1]:
            high, new_high = high - 1, new_high - 1
            pairs[high] = new_high
        left, right = old[low:high], new[new_low:new_high]
        if not (left and right):
            continue
        if anchors := [(low + one, new_low + other) for one, other in _longest_in_order(unique_pairs(left, right))]:
            pairs.update(anchors)
            bounds = pairwise([(low - 1, new_low - 1), *anchors, (high, new_high)])
            pieces += [(a + 1, b, c + 1, d) for (a, c), (b, d) in bounds if b > a + 1 and d > c + 1]
        elif len(left) * len(right) <= _MOST_COMPARISONS:
            for one, other, size in SequenceMatcher(None, left, right, autojunk=False).get_matching_blocks():
                pairs.update((low + one + step, new_low + other + step) for step in range(size))
    return pairs


def unique_pairs(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    old_counts, new_counts = Counter(old), Counter(new)
    places = {item: index for index, item in enumerate(new) if new_counts[item] == old_counts[item] == 1}
    return [(index, places[item]) for index, item in enumerate(old) if item in places]


def _longest_in_order(unique: list[tuple[int, int]]) -> list[tuple[int, int]]:
    # `ends[n]` is the lowest end of an ascending run of n + 1 pairs, and `lasts[n]` is that run's last pair.
    ends, lasts, earlier = list[int](), list[int](), list[int]()
    for number, (_, place) in enumerate(unique):
        length = bisect_left(ends, place)
        earlier.append(lasts[length - 1] if length else -1)
        ends[length : length + 1], lasts[length : length + 1] = [place], [number]
    run, number = [], lasts[-1] if lasts else -1
    while number >= 0:
        run.append(unique[number])
        number = earlier[number]
    return run[::-1]
