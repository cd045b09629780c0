"""Lays the tokens out so that whatever stands directly inside one pair of brackets is contiguous.

A group begins with its opening bracket, and its closing bracket stands for all of it in the group around.
So `f(a, g(b));` becomes `#i);`, `(i,i)` and `(i`. With nesting out of the way, flat patterns can read declarations,
and neighbours in the grammar are neighbours in the array.

The outermost groups are sections, which begin with `#`: first the file's code, then each macro body and condition.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from refscope.index.analysis import DEF, Ints
from refscope.languages.cpp import brackets
from refscope.languages.cpp.blanking import Directive
from refscope.languages.cpp.kinds import UNMARK, Bytes, KindSet
from refscope.languages.cpp.tokens import DROPPED, Tokens, tokenise

_CODE, _SECTION_START, _IGNORED, _MACRO_HEAD, _SECTION = range(5)
_ZONES = bytes([_CODE, _SECTION_START, _IGNORED, _MACRO_HEAD, _SECTION])
_is_opener = KindSet(b"#([{<")
_is_closer = KindSet(b")]}>")
# Lets a pattern or a shifted array look past the last token.
_PADDING = b"#;;"


def _led_by(first: int, values: NDArray[Any], chosen: Ints) -> NDArray[Any]:
    """The chosen values, after one for the `#` that opens the file's code."""
    column = np.empty(len(chosen) + 1, values.dtype)
    column[0] = first
    values.take(chosen, out=column[1:], mode="clip")
    return column


class Tree:
    """A position is an index into `shape`. The memoryviews are for loops, which read them faster than arrays."""

    def __init__(self, text: bytes, code: bytearray, directives: Sequence[Directive], row_starts: Ints | None = None):
        self.text, self.code, self.directives = text, code, directives
        tokens = tokenise(code)
        self.names, self.operators, self.token_starts = tokens.names, tokens.operators, tokens.starts
        self.name_starts, self.name_ends = tokens.starts.take(tokens.words), tokens.name_ends
        # One spare entry takes what is written to tokens that are not words.
        self.name_roles = np.zeros(len(self.names) + 1, np.uint8)
        words = np.full(len(tokens.kinds), -1, np.int32)
        words[tokens.words] = np.arange(len(self.names))

        chosen = self._choose(tokens, words)
        kinds = _led_by(brackets.SECTION, tokens.kinds, chosen)
        starts, words = _led_by(0, tokens.starts, chosen), _led_by(-1, words, chosen)
        if row_starts is not None:
            code_end = (kinds.tobytes() + b"#").index(b"#", 1)
            cuts = starts[1:code_end].searchsorted(row_starts) + 1
            kinds, starts = np.insert(kinds, cuts, brackets.SECTION), np.insert(starts, cuts, row_starts)
            words = np.insert(words, cuts, -1)
        elif directives:
            code_end = (kinds.tobytes() + b"#").index(b"#", 1)
            brackets.reconcile_arms(kinds[1:code_end], starts[1:code_end], directives, code)
        if not brackets.is_balanced(kinds.tobytes()):
            missing = brackets.repair(kinds, starts, code)
            cuts = np.array(missing.positions, np.intp)
            kinds, starts = np.insert(kinds, cuts, missing.kinds), np.insert(starts, cuts, starts[cuts - 1])
            words = np.insert(words, cuts, -1)
        brackets.resolve_angles(kinds, starts, code)
        self._lay_out(kinds, starts, words)

    def _choose(self, tokens: Tokens, words: Ints) -> Ints:
        """The tokens that take part in the grammar: the code, then the directives that hold expressions."""
        if not self.directives:
            return np.flatnonzero(tokens.kinds != DROPPED)
        edges = [0]
        for _, start, head, body, end in self.directives:
            edges += start, start + (body < end), head, body, end
        edges.append(len(self.code))
        cuts = tokens.starts.searchsorted(edges)
        zones = np.frombuffer(_ZONES * len(self.directives) + _ZONES[:1], np.uint8).repeat(cuts[1:] - cuts[:-1])
        self.name_roles[words[zones == _MACRO_HEAD]] = DEF
        is_start = zones == _SECTION_START
        tokens.kinds[is_start] = brackets.SECTION
        kept = tokens.kinds != DROPPED
        return np.concatenate(
            ((kept & (zones == _CODE)).nonzero()[0], (kept & (zones == _SECTION) | is_start).nonzero()[0])
        )

    def _lay_out(self, kinds: Bytes, starts: Ints, words: Ints) -> None:
        depth = brackets.steps(kinds.tobytes(), angles=True).cumsum(dtype=np.int32)
        # A stable sort of single bytes is one pass of a radix sort.
        order = (depth.astype(np.uint8) if depth.max() < 256 else depth).argsort(kind="stable")
        self.size = len(order)
        # The shape with the names still marked that later passes look for.
        self.marked = kinds.take(order).tobytes() + _PADDING
        self.shape = bytearray(self.marked.translate(UNMARK))
        self.kinds = np.frombuffer(self.shape, np.uint8)
        self.starts, self.words = starts.take(order), words.take(order)
        self.roles = np.zeros(len(self.shape), np.uint8)

        edges = _is_opener(self.shape).nonzero()[0]
        self.openers, self.closers = edges[:-1], _is_closer(self.shape).nonzero()[0]
        self.sections = len(self.openers) - len(self.closers)
        # Groups come in the same order as the closers that stand for them.
        self.partners = np.zeros(len(self.shape), np.intp)
        self.partners[self.closers] = self.openers[self.sections :]
        self.partners[self.openers[self.sections :]] = self.closers
        # The opener of the group that each token is in, and where the group of each opener stops.
        self.groups = self.openers.repeat(edges[1:] - edges[:-1])
        stops = np.empty(len(self.shape), np.intp)
        stops[self.openers] = edges[1:]
        self.offset, self.partner, self.group = self.starts.data, self.partners.data, self.groups.data
        self.stop, self.word, self.role = stops.data, self.words.data, self.roles.data

    @cached_property
    def macros(self) -> dict[bytes, int]:
        """The section that holds each macro's body, by its name. The last definition wins."""
        return dict(self.macro_bodies())

    def macro_bodies(self) -> Iterator[tuple[bytes, int]]:
        defines = {directive.start: directive for directive in self.directives if directive.name == b"define"}
        for section in self.openers[1 : self.sections].tolist():
            if define := defines.get(self.offset[section]):
                yield bytes(self.code[define.head : define.body].partition(b"(")[0]), section

    def name(self, position: int) -> bytes:
        """The word at a position, or nothing for another token."""
        word = self.word[position] if position < self.size else -1
        return self.names[word] if word >= 0 else b""

    def inside(self, closer: int) -> tuple[int, int]:
        """The positions between a pair of brackets."""
        opener = self.partner[closer]
        return opener + 1, self.stop[opener]

    def arguments(self, closer: int) -> Iterator[tuple[int, int]]:
        start, stop = self.inside(closer)
        while start < stop:
            end = self.shape.find(b",", start, stop)
            end = stop if end < 0 else end
            yield start, end
            start = end + 1

    def find_all(self, kind: int | str) -> list[int]:
        """Where a kind or a mark stood before any context was known."""
        wanted = kind if isinstance(kind, int) else ord(kind)
        if wanted not in self.marked:
            return []
        found: list[int] = (np.frombuffer(self.marked, np.uint8) == wanted).nonzero()[0].tolist()
        return found

    def newlines_before(self, position: int) -> int:
        """How many lines a token stands below the one before it in its group, comments and directives included."""
        first = self.partner[position] if self.marked[position] in b")]}>" else position
        return self.text.count(b"\n", self.offset[position - 1], self.offset[first])
