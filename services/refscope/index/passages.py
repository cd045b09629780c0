"""Cuts a segment's files into passages: each function, and each stretch between functions.

Regions are cut again where files start, which gives spans that each lie in one file and belong to one function or to
none. A function's passage is all its spans, so it leaves out the functions nested in it, as a hit's `function` does.
Any other span is a passage alone, unless it is blank. Functions keep their numbers, and the stretches come after them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK, Bools, distinct, holding, line_starts, where
from refscope.index.codec import Int64s
from refscope.index.segment import Segment
from refscope.model import LANGUAGES

# Listings have passages too, in any language. IR and the rest are most of LLVM's bytes, and are rarely asked about.
_LANGUAGES = [LANGUAGES.index(name) for name in ("cpp", "tablegen")]
_COMMENT_MARKS = (b"//", b"/*", b"* ", b"*/")


class Passage(NamedTuple):
    """Lines are the segment's. `comment` stands just above a function, and so is in the stretch before it too."""

    number: int
    file: int
    first_line: int
    last_line: int
    text: bytes
    comment: bytes


def covered_files(segment: Segment) -> Bools:
    covered: Bools = np.isin(segment.layout.languages, _LANGUAGES) | segment.layout.partial
    return covered


class Passages:
    def __init__(self, segment: Segment, files: Bools) -> None:
        """Of the marked files, of which there is at least one."""
        layout = segment.layout
        self._segment, self._marked = segment, files
        first_line, end_line = layout.file_lines[where(files)[[0, -1]] + (0, 1)].tolist()
        edges = distinct(np.sort(np.concatenate((layout.region_starts, layout.file_starts))))
        self._edges = edges[(edges >= first_line << COLUMN_BITS) & (edges <= end_line << COLUMN_BITS)]
        self._text = segment.text(first_line, end_line)
        self._offsets = line_starts(self._text)[(self._edges >> COLUMN_BITS) - first_line] + (self._edges & COLUMN_MASK)
        self._files = layout.files_at(self._edges[:-1])
        functions = layout.functions_at(self._edges[:-1])
        numbers = np.where(functions < 0, layout.function_count + np.arange(len(functions)), functions)
        self._numbers = np.where(files[self._files], numbers, -1)
        self.end_number = layout.function_count + len(functions)

    def numbers_at(self, positions: Int64s) -> Int64s:
        """-1 outside the marked files."""
        return np.append(self._numbers, -1)[holding(self._edges, positions)]

    def __iter__(self) -> Iterator[Passage]:
        """In the order of the text, but for the functions that own none of it."""
        layout, text = self._segment.layout, self._text
        spans: dict[int, list[int]] = {}
        for span, number in enumerate(self._numbers.tolist()):
            spans.setdefault(number, []).append(span)
        spans.pop(-1, None)
        offsets, files = self._offsets.tolist(), self._files.tolist()
        first_lines, last_lines = (self._edges >> COLUMN_BITS).tolist(), (self._edges[1:] - 1 >> COLUMN_BITS).tolist()
        for number, own in spans.items():
            first, body = own[0], b"".join([text[offsets[span] : offsets[span + 1]] for span in own])
            comment = b""
            if number >= layout.function_count:
                if body.isspace() or not body:
                    continue
            elif first and files[first - 1] == files[first] and self._numbers.item(first - 1) >= layout.function_count:
                comment = _closing_comment(text, offsets[first - 1], offsets[first])
            yield Passage(number, files[first], first_lines[first], last_lines[own[-1]], body, comment)

        function_files = np.arange(len(self._marked)).repeat(np.diff(layout.file_functions))
        hidden = where(self._marked[function_files] & ~np.isin(np.arange(len(function_files)), self._numbers))
        firsts, _, lasts = self._segment.functions.lines(hidden)
        for row in np.column_stack((hidden, function_files[hidden], firsts, lasts)).tolist():
            yield Passage._make((*row, b"", b""))


def _closing_comment(text: bytes, start: int, end: int) -> bytes:
    """The comment lines with which this span ends."""
    top = end
    while top > start:
        above = max(start, text.rfind(b"\n", start, top - 1) + 1)
        if not text[above:top].lstrip().startswith(_COMMENT_MARKS):
            break
        top = above
    return text[top:end]
