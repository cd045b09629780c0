"""The names of several words: `arith.addi`, `convert-scf-to-cf`, and `func.return` where `return` is written."""

import numpy as np

from refscope.index.analysis import USE, References
from refscope.languages.dotted import runs_of_words
from refscope.languages.lit.pieces import Bools, Bytes, Offsets, Pieces
from refscope.languages.lit.symbols import IGNORED


def compounds(pieces: Pieces, roles: Bytes, known: References) -> list[References]:
    """The words that `.` and `-` join, and within those the ones that single dots join, unless they are `known`."""
    is_word = roles != IGNORED
    joined = pieces.joined.copy()
    joined[1:-1] &= is_word[:-1] & is_word[1:]
    dotted = joined.copy()
    dotted[1:-1] &= (pieces.after[:-1] == ord(".")) & (pieces.starts[1:] - pieces.ends[:-1] == 1)
    parts = [known]
    for links in joined, dotted:
        heads, tails = runs_of_words(links, pieces.is_number)
        starts, ends = pieces.starts[heads], pieces.ends[tails]
        is_new = np.logical_and.reduce([~_is_among(starts, ends, part) for part in parts])
        starts, ends = starts[is_new], ends[is_new]
        parts.append(References(pieces.names(starts, ends), starts, ends, roles[heads[is_new]]))
    return parts[1:]


def _is_among(starts: Offsets, ends: Offsets, known: References) -> Bools:
    if not known.names:
        return np.zeros(len(starts), np.bool_)
    rows = np.minimum(known.starts.searchsorted(starts), len(known.names) - 1)
    is_same: Bools = (known.starts[rows] == starts) & (known.ends[rows] == ends)
    return is_same


def implied_names(implied: list[tuple[int, int, bytes]]) -> References:
    starts, ends = np.array([span for *span, _ in implied], np.intp).reshape(-1, 2).T
    return References([name for *_, name in implied], starts, ends, np.full(len(implied), USE, np.uint8))
