"""Tells the code of IR and MIR from their comments and strings."""

from refscope.index.arrays import firsts
from refscope.languages.lit.pieces import Bools, Offsets, Pieces, byte_set, where

_IS_SPACE = byte_set(b" \t\n")
_IS_DIGIT = byte_set(b"0123456789")


class Code:
    """`ends` has, for each line, where its code ends. A string never runs past its line.

    `line_openers` has the first piece of each line, unless that is in a comment.
    """

    def __init__(self, pieces: Pieces, *, hash_comments: bool) -> None:
        self.pieces = pieces
        codes = pieces.codes
        self._quotes = where(codes == ord('"'))
        marks = where((codes == ord(";")) | (codes == ord("#")) if hash_comments else codes == ord(";"))
        if hash_comments:
            marks = marks[(codes[marks] == ord(";")) | self._opens_yaml_comment(marks)]
        lines = pieces.lines_of(marks)
        if len(self._quotes):
            outside = self._outside_strings(marks, lines)
            marks, lines = marks[outside], lines[outside]
        first = firsts(lines)
        marks, lines = marks[first], lines[first]
        self.ends = pieces.line_ends.copy()
        self.ends[lines] = marks
        self.in_comment = pieces.within(marks, pieces.line_ends[lines])
        openers = pieces.starts.searchsorted(pieces.line_starts)
        openers = openers[firsts(openers) & (openers < len(pieces))]
        self.line_openers: Offsets = openers[~self.in_comment[openers]]

    def find(self, mask: Bools) -> tuple[Offsets, Offsets]:
        """The offsets and lines of the marked bytes that are in no comment and no string."""
        offsets = where(mask)
        lines = self.pieces.lines_of(offsets)
        kept = offsets < self.ends[lines]
        if len(self._quotes):
            kept &= self._outside_strings(offsets, lines)
        return offsets[kept], lines[kept]

    def _outside_strings(self, offsets: Offsets, lines: Offsets) -> Bools:
        earlier = self._quotes.searchsorted(offsets) - self._quotes.searchsorted(self.pieces.line_starts[lines])
        outside: Bools = earlier & 1 == 0
        return outside

    def _opens_yaml_comment(self, marks: Offsets) -> Bools:
        """Embedded IR has `#0` and `#dbg_value`, which are code."""
        codes = self.pieces.codes
        is_record = (codes[marks + 1] == ord("d")) & (codes[marks + 2] == ord("b")) & (codes[marks + 3] == ord("g"))
        return _IS_SPACE[codes[marks - 1]] & ~_IS_DIGIT[codes[marks + 1]] & ~is_record  # type: ignore[no-any-return]
