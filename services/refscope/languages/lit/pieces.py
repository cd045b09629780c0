"""Splits tests into lines and words ("pieces"), and finds the chains of words that `.` or `-` joins into one symbol.

Most tests are so small that numpy's cost for a call outweighs its work, so several are read at once, as one text.
"""

import re
from collections.abc import Sequence
from copy import copy
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from refscope.index.analysis import Ints
from refscope.index.arrays import cover
from refscope.index.text_words import word_spans
from refscope.languages.words import IS_WORD, blank_wide_punctuation

Offsets = NDArray[np.intp]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]

NOWHERE: Offsets = np.empty(0, np.intp)

_NEWLINE, _DASH = b"\n-"
# Looking a few bytes past either end of the text finds newlines: a negative index wraps round to these.
_PADDING = b"\n" * 4
_HEX_ESCAPE = re.compile(rb"\\[0-9][0-9A-Fa-f]|\\[A-F][0-9A-F]")


def byte_set(members: bytes) -> Bools:
    """A table to index with bytes."""
    table = np.zeros(256, np.bool_)
    table[list(members)] = True
    return table


def where(mask: NDArray[Any]) -> Offsets:
    return mask.nonzero()[0]


class Pieces:
    """Parallel columns with a row for each run of letters, digits and `_`.

    `before` and `after` are the bytes beside a piece. `joined` says that it continues the piece before it, as `rcp`
    does in `llvm.amdgcn.rcp`; it has one more row, which is false. A chain runs from piece `heads[i]` to `tails[i]`.
    Offsets are into `text`, the files joined by newlines. `bases` has where each file starts, then the end.
    """

    def __init__(self, files: Sequence[bytes], *, hex_escapes: bool = False) -> None:
        self.files = files
        self.text = text = b"\n".join(files)
        self.bases = [0, *accumulate(len(file) + 1 for file in files)]
        self._bases = np.array(self.bases)
        self.codes: Bytes = np.frombuffer(text + _PADDING, np.uint8)
        self.line_ends = where(self.codes[: len(text) + 1] == _NEWLINE)
        self.line_starts = np.empty_like(self.line_ends)
        self.line_starts[0], self.line_starts[1:] = 0, self.line_ends[:-1] + 1

        readable = blank_wide_punctuation(text)
        if hex_escapes and b"\\" in readable:
            readable = _HEX_ESCAPE.sub(b"   ", readable)
        self.starts, self.ends = word_spans(readable, IS_WORD)
        self.before: Bytes = self.codes[self.starts - 1]
        self.first: Bytes = self.codes[self.starts]
        self.after: Bytes = self.codes[self.ends]
        self.is_number: Bools = self.first - np.uint8(ord("0")) < 10

        # One `.` or `-` joins two words, and so do two of a kind (`amdgcn--amdhsa`); `end-.Lstart` is a subtraction.
        self.joined: Bools = np.zeros(len(self.starts) + 1, np.bool_)
        signs = self.after[:-1]
        self.joined[1:-1] = (
            (signs - np.uint8(_DASH) < 2) & (signs == self.before[1:]) & (self.starts[1:] - self.ends[:-1] <= 2)
        )
        self.heads, self.tails = where(~self.joined[:-1]), where(~self.joined[1:])

    def cut_into(self, parts: Sequence[tuple[int, int]]) -> "Pieces":
        """The same pieces, with these stretches as their files. One byte lies between each and the next."""
        cut = copy(self)
        cut.files = [self.text[start:end] for start, end in parts]
        cut.bases = [*(start for start, _ in parts), self.bases[-1]]
        cut._bases = np.array(cut.bases)
        return cut

    def __len__(self) -> int:
        return len(self.starts)

    def lines_of(self, offsets: Offsets) -> Offsets:
        return self.line_ends.searchsorted(offsets)

    def files_of(self, offsets: Offsets) -> Offsets:
        return self._bases.searchsorted(offsets, "right") - 1

    def by_file(self, offsets: Ints) -> list[slice]:
        """Each file's rows among offsets that are in the order of their files."""
        return [slice(*bounds) for bounds in pairwise(offsets.searchsorted(self._bases).tolist())]

    def local(self, offsets: Ints) -> Offsets:
        """Offsets that are in the order of their files, each counted from its file's start."""
        bounds = offsets.searchsorted(self._bases)
        local: Offsets = offsets - self._bases[:-1].repeat(bounds[1:] - bounds[:-1])
        return local

    def spans(self, by_file: Sequence[Sequence[tuple[int, int]]]) -> tuple[Offsets, Offsets]:
        """The starts and ends in `text` of stretches that are given for each file."""
        edges = [
            base + edge for base, spans in zip(self.bases, by_file, strict=False) for span in spans for edge in span
        ]
        both = np.array(edges, np.intp)
        return both[0::2], both[1::2]

    def within(self, starts: Offsets, ends: Offsets) -> Bools:
        """Which pieces start in these ascending, disjoint stretches of the text."""
        return cover(len(self.starts), self.starts.searchsorted(starts), self.starts.searchsorted(ends))
