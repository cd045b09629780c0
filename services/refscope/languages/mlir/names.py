"""The names of several words: `arith.addi`, `convert-scf-to-cf`, and `func.return` where `return` is written."""

import numpy as np

from refscope.index.analysis import USE, Analysis, References
from refscope.index.written import Written
from refscope.languages.dotted import runs_of_words
from refscope.languages.lit.pieces import Bools, Bytes, Offsets, Pieces
from refscope.languages.lit.symbols import IGNORED
from refscope.languages.references import Spans, concatenate, spans_of


def compounds(pieces: Pieces, roles: Bytes, known: Spans) -> list[Spans]:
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
        parts.append(Spans(starts[is_new], ends[is_new], roles[heads[is_new]]))
    return parts[1:]


def _is_among(starts: Offsets, ends: Offsets, known: Spans) -> Bools:
    if not len(known.starts):
        return np.zeros(len(starts), np.bool_)
    rows = np.minimum(known.starts.searchsorted(starts), len(known.starts) - 1)
    is_same: Bools = (known.starts[rows] == starts) & (known.ends[rows] == ends)
    return is_same


def add_implied_names(analyses: list[Analysis], pieces: Pieces, implied: list[tuple[int, int, bytes]]) -> None:
    starts, ends = np.array([span for *span, _ in implied], np.intp).reshape(-1, 2).T
    for analysis, text, base, rows in zip(analyses, pieces.files, pieces.bases, pieces.by_file(starts), strict=False):
        if names := [name for *_, name in implied[rows]]:
            written = spans_of(analysis.references)
            more = Spans(starts[rows] - base, ends[rows] - base, np.full(len(names), USE, np.uint8))
            all_names = Written(text, written.starts, written.ends, names)
            analysis.references = References(all_names, *concatenate([written, more]))
            if analysis.bindings is not None:
                analysis.bindings = np.append(analysis.bindings, [-1] * len(names))
