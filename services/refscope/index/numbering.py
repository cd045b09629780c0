"""Gives each distinct term a number: from a list, or straight from the text in which it stands.

Cutting a word out of a text and looking it up is slow, and most words repeat one close by. So `number_spans` reads
the first 32 bytes of every stretch as four integers, and hashes those into a table in which one stretch wins each slot.
A stretch whose bytes all equal the winner's takes its number. Only the winners, the stretches that collide with one and
the long ones are cut out, so the hash decides the speed but never a number.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import count

import numpy as np

from refscope.index.arrays import NOTHING, distinct, where
from refscope.index.codec import Array, Int64s
from refscope.index.text_words import word_spans
from refscope.index.written import cut_out

_KEY_BYTES = 32
# Row n keeps the first n bytes of a key.
_MASKS = (np.tri(_KEY_BYTES + 1, _KEY_BYTES, -1, np.uint8) * np.uint8(255)).view(np.uint64)
_MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0x27D4EB2F165667C5], np.uint64)
_SLOT_BITS = 18
# Each takes over a hundred bytes meanwhile.
_SPANS_AT_ONCE = 1 << 18
# More text at once would have more repeats, but its arrays would not stay in the processor's cache.
_BLOCK_BYTES = 1 << 20
_REST_OF_WORD = re.compile(rb"\w*")


class Numbering:
    def __init__(self) -> None:
        self._numbers: defaultdict[bytes, int] = defaultdict(count().__next__)

    def number(self, terms: Collection[bytes]) -> Array:
        return np.fromiter(map(self._numbers.__getitem__, terms), np.int32, len(terms))

    def number_of(self, term: bytes) -> int:
        return self._numbers[term]

    def terms(self) -> list[bytes]:
        return list(self._numbers)

    def number_spans(self, text: bytes, starts: Int64s, ends: Int64s) -> Array:
        """As `number`, for these stretches of the text."""
        padded, numbers = text + bytes(_KEY_BYTES), np.empty(len(starts), np.int32)
        for first in range(0, len(starts), _SPANS_AT_ONCE):
            rows = slice(first, first + _SPANS_AT_ONCE)
            numbers[rows] = self._number_some(padded, starts[rows], ends[rows])
        return numbers

    def _number_some(self, padded: bytes, starts: Int64s, ends: Int64s) -> Array:
        lengths, rows = ends - starts, np.arange(len(starts))
        windows = np.ndarray(len(padded) - _KEY_BYTES + 1, f"V{_KEY_BYTES}", padded, 0, (1,))
        keys = windows[starts].view(np.uint64).reshape(-1, len(_MULTIPLIERS))
        keys &= _MASKS.take(lengths, axis=0, mode="clip")
        slots = (keys @ _MULTIPLIERS >> (64 - _SLOT_BITS)).view(np.int64)
        table = np.empty(1 << _SLOT_BITS, np.int64)
        table[slots] = rows
        models = table.take(slots)
        # A row's four truth values are tested as one integer, as `any` is slow along short rows.
        differs = (keys.take(models, axis=0) != keys).view(np.uint32).ravel() != 0
        own = where(differs | (lengths.take(models) != lengths) | (models == rows) | (lengths >= _KEY_BYTES))
        models[own] = own
        numbers = np.empty(len(rows), np.int32)
        numbers[own] = self.number(cut_out(padded, starts[own], ends[own]))
        every: Array = numbers.take(models)
        return every


class NumberedText:
    """A text with a number for each of its ASCII words, which every index that is made from the text can share."""

    def __init__(self, text: bytes, numbering: Numbering) -> None:
        self._text, self.numbering = text, numbering
        self._bounds = [0]
        # For each block, the starts and ends of the words in it, and their numbers.
        self._words: list[Array] = []
        while (start := self._bounds[-1]) < len(text):
            rest = _REST_OF_WORD.match(text, min(start + _BLOCK_BYTES, len(text)))
            assert rest
            self._bounds.append(rest.end())
            block = text[start : rest.end()]
            spans = word_spans(block)
            self._words.append(np.array((*spans, numbering.number_spans(block, *spans)), np.int32))

    def number_spans(self, starts: Array, lengths: Array) -> Array:
        """As `Numbering.number_spans`, and quicker for those that are words. The starts ascend."""
        numbers = np.empty(len(starts), np.int32)
        cuts = starts.searchsorted(np.array(self._bounds, starts.dtype)).tolist()
        for base, words, first, end in zip(self._bounds, self._words, cuts, cuts[1:], strict=False):
            if first < end:
                own = starts[first:end].astype(np.int64) - base
                numbers[first:end] = self._number_in_block(base, words, own, own + lengths[first:end])
        return numbers

    def _number_in_block(self, base: int, words: Array, starts: Int64s, ends: Int64s) -> Array:
        word_starts, word_ends, word_numbers = words
        block = self._text[base : base + ends.max()]
        if not len(word_starts):
            return self.numbering.number_spans(block, starts, ends)
        word_at = np.zeros(max(word_starts[-1], starts[-1]) + 1, np.int32)
        word_at[word_starts] = np.arange(len(word_starts), dtype=np.int32)
        rows = word_at.take(starts).astype(np.int64)
        numbers: Array = word_numbers.take(rows)
        others = where((word_starts.take(rows) != starts) | (word_ends.take(rows) != ends))
        numbers[others] = self.numbering.number_spans(block, starts[others], ends[others])
        return numbers

    def distinct_words(self, cuts: Int64s) -> tuple[Int64s, Int64s]:
        """The distinct words between each cut and the next, as columns of stretches and of numbers."""
        parts = [NOTHING]
        for base, (starts, _, numbers) in zip(self._bounds, self._words, strict=False):
            if len(starts):
                first, end = cuts.searchsorted([base + starts.item(0), base + starts.item(-1)], "right")
                counts = np.diff(starts.searchsorted(cuts[first:end] - base), prepend=0, append=len(starts))
                parts.append(distinct(np.sort((np.arange(first - 1, end) << 32).repeat(counts) | numbers)))
        # A stretch may lie in several blocks.
        pairs = distinct(np.sort(np.concatenate(parts), kind="stable"))
        return pairs >> 32, pairs & 0xFFFFFFFF
