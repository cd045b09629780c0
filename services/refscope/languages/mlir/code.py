"""Tells MLIR's code from its comments and strings, and cuts it into the parts that are parsed apart."""

import re
from itertools import chain, pairwise

import numpy as np

from refscope.index.arrays import cover
from refscope.languages.lit.pieces import Bytes, Offsets, Pieces, where

_COMMENTS_OR_STRING = re.compile(rb'//[^\n]*+(?>\s++//[^\n]*+)*+|"(?>[^"\\\n]++|\\.)*+"?')
_SPLIT = re.compile(rb"// -----(?!-).*+")
_NEWLINE, _SPACE, _QUOTE = b'\n "'
_END_OF_PART = ord(";")


class Code:
    """`text` is that of the pieces with comments blanked, and strings too but for their quotes.

    `parts` has the start and end of each file or, between `// -----` lines, of each of its parts. With `by_row`, every
    line is a part. A `;` stands at each one's end, so that nothing is read on into the next.
    """

    def __init__(self, pieces: Pieces, *, by_row: bool) -> None:
        self.pieces = pieces
        spans = chain.from_iterable(found.span() for found in _COMMENTS_OR_STRING.finditer(pieces.text))
        starts, ends = np.fromiter(spans, np.intp).reshape(-1, 2).T
        is_string = pieces.codes[starts] == _QUOTE

        hidden = cover(len(pieces.codes), starts, ends) | (pieces.codes == 0)
        self.codes: Bytes = np.where(hidden, np.uint8(_SPACE), pieces.codes)
        self.codes[pieces.line_ends] = _NEWLINE
        self.codes[starts[is_string]] = self.codes[ends[is_string] - 1] = _QUOTE

        splits = (found.end() for found in _SPLIT.finditer(pieces.text))
        cuts = pieces.line_ends.tolist() if by_row else sorted({*splits, *(base - 1 for base in pieces.bases[1:])})
        self.codes[cuts] = _END_OF_PART
        self.parts = [(start + 1, end) for start, end in pairwise([-1, *cuts])]
        self.text = self.codes.tobytes()
        self._visible = where(self.codes > _SPACE)

    def next_visible(self, offsets: Offsets) -> Offsets:
        """Where the code goes on, at or after each offset."""
        return self._visible[np.minimum(self._visible.searchsorted(offsets), len(self._visible) - 1)]
