"""Words that dots join are one more name, as `arith.addi` and `vadd.vv` are, beside each word of it."""

import numpy as np
from numpy.typing import NDArray

from refscope.index.analysis import USE, Ints
from refscope.languages.references import Spans

_DOT, _ZERO = b".0"


def dotted_names(text: bytes, starts: Ints, ends: Ints) -> Spans:
    """Among the words at these ascending offsets, the runs that single dots join. Each has the role `use`."""
    codes = np.frombuffer(text, np.uint8)
    joined = np.zeros(len(starts) + 1, np.bool_)
    joined[1:-1] = (codes[ends[:-1]] == _DOT) & (starts[1:] - ends[:-1] == 1)
    heads, tails = runs_of_words(joined, codes[starts] - np.uint8(_ZERO) < 10)
    return Spans(starts[heads], ends[tails], np.full(len(heads), USE, np.uint8))


def runs_of_words(joined: NDArray[np.bool_], is_number: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first and last words of each run of several. A run starts with no number, so `1.5` is none.

    `joined` marks the words that continue the one before, and has one more row, which is false.
    """
    heads, tails = np.flatnonzero(~joined[:-1] & joined[1:]), np.flatnonzero(joined[:-1] & ~joined[1:])
    words = np.append(np.flatnonzero(~is_number), len(is_number))
    heads = words[words.searchsorted(heads)]
    return heads[heads < tails], tails[heads < tails]
