"""Finds the matches of a text or regex term in chunks of stored text."""

import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np
from propcache import cached_property

from refscope.cost import need
from refscope.errors import QueryError
from refscope.index.arrays import COLUMN_BITS, NOTHING, among, distinct, firsts, line_starts
from refscope.index.codec import Int64s
from refscope.index.globs import Glob, Wild
from refscope.index.line_bits import rows_and_columns
from refscope.index.segment import Segment
from refscope.index.substrings import find_all
from refscope.index.tables import ROLE_BITS
from refscope.matching.budget import Budget
from refscope.matching.conditions import HasText
from refscope.matching.literals import AllOf, AnyOf, Need, may_ignore_case, required_text
from refscope.matching.occurrences import NO_OCCURRENCES, Occurrences, joined, unbound

# These see the ends of the whole text, not of a line, so such an expression must be given one line at a time.
_SEES_TEXT_ENDS = re.compile(r"\\[AzC]|\(\?[a-zA-Z]*-[a-zA-Z]*m")
# About 10 ms of work, so that a server soon sees that a request is heavy.
_MATCHES_BETWEEN_CHECKS = 4000
# A window with fewer is finished even if time is up, so that the page can end short and is not refused.
_MATCHES_ALWAYS_FOUND = 100_000
# The memory that a match takes until it has its position.
_MATCH_BYTES = 64
# Only long lines make a window longer than this. Its matches are then counted before they are listed.
_LONG_TEXT = 8 << 20


class Window:
    """Some chunks of a segment, joined."""

    def __init__(self, segment: Segment, chunks: Int64s, text: bytes) -> None:
        self.text = text
        self._firsts, self._ends = segment.layout.chunk_lines[chunks], segment.layout.chunk_lines[chunks + 1]

    def positions(self, offsets: Int64s) -> Int64s:
        """The offsets ascend, and there is at least one."""
        rows, columns = rows_and_columns(self.text, offsets)
        passed = (self._ends - self._firsts).cumsum()
        lines: Int64s = rows + (self._ends - passed)[passed.searchsorted(rows, "right")]
        return lines << COLUMN_BITS | columns


class TextFinder:
    def __init__(self, condition: HasText, budget: Budget) -> None:
        values, ignore_case, is_regex = condition.values, condition.ignore_case, condition.is_regex
        self._values = [_Value(value, is_regex, ignore_case, budget) for value in values]
        self.need = AnyOf([value.need for value in self._values])
        self.may_ignore_case = ignore_case or (is_regex and any(may_ignore_case(value.prefix) for value in values))

    def find(self, window: Window) -> Occurrences:
        return joined([value.find(window) for value in self._values])


class _Value:
    def __init__(self, value: Glob, is_regex: bool, ignore_case: bool, budget: Budget) -> None:
        self._glob, self._is_regex, self._ignore_case, self._budget = value, is_regex, ignore_case, budget
        self.need: Need = (
            required_text(value.prefix) if is_regex else AllOf([p for p in value.pieces if isinstance(p, str)])
        )

    def find(self, window: Window) -> Occurrences:
        need()
        literal = None if self._is_regex else self._glob.literal
        if literal and "\n" in literal:
            return NO_OCCURRENCES
        if literal and (not self._ignore_case or (literal.isascii() and window.text.isascii())):
            starts, lengths = self._find_literal(window.text, literal.encode())
        else:
            starts, lengths = self._find_regex(window)
        if not len(starts):
            return NO_OCCURRENCES
        need(len(starts) * _MATCH_BYTES)
        found = unbound(window.positions(starts), lengths << ROLE_BITS, [None])
        if lengths.all():
            return found
        # An empty match makes its line a hit, but is worth showing only where there is no other.
        lines = found.lines
        return found.take((lengths > 0) | (firsts(lines) & ~among(lines, distinct(lines[lengths > 0]))))

    def _find_literal(self, text: bytes, needle: bytes) -> tuple[Int64s, Int64s]:
        if self._ignore_case:
            text, needle = text.lower(), needle.lower()
        if len(text) > _LONG_TEXT:
            need(text.count(needle) * _MATCH_BYTES)
        if any(needle.startswith(needle[at:]) for at in range(1, len(needle))):
            # It can overlap itself, and matches must not.
            starts = np.fromiter((match.start() for match in re.finditer(re.escape(needle), text)), np.int64)
        else:
            starts = find_all(text, needle)
        return starts, np.full(len(starts), len(needle))

    def _find_regex(self, window: Window) -> tuple[Int64s, Int64s]:
        spans, parts, found = self._spans(window), [NOTHING], 0
        while len(part := np.fromiter(chain.from_iterable(islice(spans, _MATCHES_BETWEEN_CHECKS)), np.int64)):
            found += len(part) // 2
            need(found * _MATCH_BYTES)
            if found >= _MATCHES_ALWAYS_FOUND:
                self._budget.check_time()
            parts.append(part)
        starts, ends = np.concatenate(parts).reshape(-1, 2).T
        on_a_line = starts < len(window.text)
        return starts[on_a_line], (ends - starts)[on_a_line]

    def _spans(self, window: Window) -> Iterator[tuple[int, int]]:
        if not (self._is_regex and _SEES_TEXT_ENDS.search(self._glob.prefix)):
            return (match.span() for match in self._regex.finditer(window.text))
        return self._spans_by_line(window)

    def _spans_by_line(self, window: Window) -> Iterator[tuple[int, int]]:
        for start, end in pairwise(map(int, line_starts(window.text))):
            need()
            for match in self._regex.finditer(window.text[start : end - 1]):
                yield start + match.start(), start + match.end()

    @cached_property
    def _regex(self) -> Any:
        import re2

        wild = {Wild.ANY: ".*?", Wild.ONE: "."}
        source = self._glob.prefix
        if not self._is_regex:
            source = "".join(re2.escape(p) if isinstance(p, str) else wild[p] for p in self._glob.pieces)
        options = re2.Options()
        options.never_nl, options.never_capture, options.log_errors = True, True, False
        options.case_sensitive = not self._ignore_case
        try:
            return re2.compile(b"(?m)" + source.encode(), options)
        except re2.error as error:
            raise QueryError(f"RE2 refuses the expression: {error}") from None
