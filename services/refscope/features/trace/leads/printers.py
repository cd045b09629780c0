"""Finds the code whose string literals make up a message.

Nothing tells which of the message's words were arguments. So each word is looked up in the index of words, and chunks
are taken in the order of how many they hold, rare ones counting for more. A chunk is read only if the words that it
holds could explain about as much as the best fit so far. It is parsed only if the pairs of neighbouring words that it
holds could too. Most messages are found in the first batch, which then rules out nearly all the other chunks.

A message that is nowhere, such as one of GCC's, rules out nothing and takes about a second. So the messages of a paste
share an allowance of work, after which each gets only the first two batches. It is counted in chunks and not in
seconds, so that the answer is the same on a busy machine.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from refscope.cost import need
from refscope.features.trace.leads.alignment import Fit, fits, prose_length
from refscope.features.trace.leads.chunks import CodeChunks, Excerpt
from refscope.links.tablegen.facts import Place

LONGEST_MESSAGE = 1000
_MOST_WORDS = 40
_FIRST_BATCH, _LARGEST_BATCH = 16, 256
_MOST_READ, _MOST_PARSED, _PARSED_A_BATCH = 3000, 100, 4
_HURRIED_READ, _HURRIED_PARSED = 80, 8
# In chunks read. Parsing one takes as long as reading fifteen.
ALLOWANCE, _PARSING_COST = 20_000, 15
# A fit that scores this share of the best one is its rival.
_RIVAL_SHARE = 0.9
# Literals may part in the middle of a pair, so a chunk can fit better than its pairs promise.
_PAIR_SHARE = 0.6
_WORD = re.compile(r"\w+", re.ASCII)
_REPORTS = re.compile(rb"rror|[dD]iag|[rR]eport|[wW]arn|Check|assert|unreachable|emit|[fF]ail|errs\(|[rR]emark|Note")
_ONLY_LOGS = re.compile(rb"DEBUG|dbgs\(|DBGS|MatchFailure|cl::desc|EXPECT_|ASSERT_")
_PURPOSE_POINTS = _START_POINTS = 3
# A long phrase is credible by itself. A short one must open the message, and be most of its statement's text or
# all that stands before the message's first colon.
_LONG_PHRASE, _SHORT_PHRASE, _PRINTED_SHARE = 24, 12, 0.8


class Printer(NamedTuple):
    """`place` is that of the first literal that fits."""

    score: float
    place: Place
    fit: Fit


@dataclass
class Effort:
    """What one paste has `spent` of the allowance, and how many of its searches were `hurried` for lack of it."""

    spent: int = 0
    hurried: int = 0


def find_printers(chunks: CodeChunks, message: str, effort: Effort) -> list[Printer]:
    """The best fit and its rivals, best first."""
    search, is_hurried = _Search(chunks, message[:LONGEST_MESSAGE]), effort.spent >= ALLOWANCE
    is_whole = search.run(_HURRIED_READ, _HURRIED_PARSED) if is_hurried else search.run(_MOST_READ, _MOST_PARSED)
    effort.spent += search.read + search.parsed * _PARSING_COST
    effort.hurried += is_hurried and not is_whole
    return search.rivals()


def find_literals(chunks: CodeChunks, text: str) -> Iterator[tuple[Place, bytes]]:
    """Each literal that is just this text, with its statement's code before it. Those in tests come last."""
    words = _WORD.findall(text)[:_MOST_WORDS]
    weights = chunks.weights * np.logical_and.reduce([*map(chunks.with_word, words)]) * bool(words)
    numbers = np.argsort(-weights, kind="stable")[: min(np.count_nonzero(weights), _MOST_READ)].tolist()
    # A long one may be split in its middle.
    start, end = b'"' + text[:_SHORT_PHRASE].encode(), text[-_SHORT_PHRASE:].encode() + b'"'
    batches = (numbers[at : at + _LARGEST_BATCH] for at in range(0, len(numbers), _LARGEST_BATCH))
    texts = (each for batch in batches for each in zip(batch, chunks.texts(batch), strict=True))
    for number in islice((number for number, code in texts if start in code and end in code), _MOST_PARSED):
        for excerpt in chunks.excerpts(number):
            for piece in excerpt.pieces:
                if piece.text == text:
                    yield excerpt.place(piece), excerpt.code[piece.statement : piece.start]


class _Search:
    """Sizes are in characters of the message's words: a chunk's `reach` by its words, and its promise by its pairs."""

    def __init__(self, chunks: CodeChunks, message: str) -> None:
        self._chunks, self._message = chunks, message
        self._words = list(_WORD.finditer(message))[:_MOST_WORDS]
        self._found: dict[Place, Printer] = {}
        self._best_score = self._best_reach = 0.0
        self._unparsed: list[tuple[float, int]] = []
        self.read = self.parsed = 0

    def run(self, most_read: int, most_parsed: int) -> bool:
        """Whether it got to every chunk that could hold a rival."""
        weights = self._chunks.weights
        rarity, reach = np.zeros(len(weights)), np.zeros(len(weights))
        for word in self._words:
            holders = self._chunks.with_word(word[0]) & (weights > 0)
            rarity[holders] += np.log((2 + len(holders)) / (1 + np.count_nonzero(holders)))
            reach[holders] += len(word[0]) * weights[holders]
        waiting = np.argsort(-rarity * weights, kind="stable")[: np.count_nonzero(reach)]
        size = _FIRST_BATCH
        while len(waiting) and self.read < most_read:
            need()
            batch = waiting[:size].tolist()
            promises = np.array([_promise(self._message, self._words, text) for text in self._chunks.texts(batch)])
            self._unparsed += zip(promises * weights[batch], batch, strict=True)
            self._parse(self.parsed + _PARSED_A_BATCH)
            waiting = waiting[size:][reach[waiting[size:]] >= self._best_reach * _RIVAL_SHARE]
            self.read, size = self.read + len(batch), min(4 * size, _LARGEST_BATCH)
        self._parse(most_parsed)
        return not len(waiting) and not self._has_promise()

    def rivals(self) -> list[Printer]:
        rivals = (each for each in self._found.values() if each.score >= self._best_score * _RIVAL_SHARE)
        return sorted(rivals, key=lambda each: (-each.score, each.place))

    def _has_promise(self) -> bool:
        return bool(self._unparsed) and self._unparsed[-1][0] > self._best_reach * _PAIR_SHARE

    def _parse(self, most: int) -> None:
        """The most promising chunks that have been read, until so many have been parsed in all."""
        self._unparsed.sort()
        while self._has_promise() and self.parsed < most:
            self.parsed += 1
            for excerpt in self._chunks.excerpts(self._unparsed.pop()[1]):
                for printer in _printers(excerpt, self._message):
                    self._found[printer.place] = max(printer, self._found.get(printer.place, printer))
                    if printer.score > self._best_score:
                        self._best_score = printer.score
                        self._best_reach = _reach(printer.fit, self._words) * excerpt.weight


def _reach(fit: Fit, words: list[re.Match[str]]) -> float:
    """About how many characters of the words that were looked up it explains."""
    within = sum(len(word[0]) for word in words if fit.start <= word.start() < fit.end)
    return within * fit.explained / max(fit.end - fit.start, 1)


def _promise(message: str, words: list[re.Match[str]], text: bytes) -> int:
    """The characters of the words that the text has beside their neighbours, or at the start of a literal."""
    if message.encode() in text:
        return len(message)
    held = {words[0]} if b'"' + words[0][0].encode() in text else set()
    for left, right in pairwise(words):
        if left.string[left.start() : right.end()].replace('"', '\\"').encode() in text:
            held |= {left, right}
    return sum(len(word[0]) for word in held)


def _printers(excerpt: Excerpt, message: str) -> Iterator[Printer]:
    for fit in fits(excerpt.pieces, message):
        if _is_credible(fit, message):
            head = excerpt.code[fit.first.statement : fit.first.start]
            purpose = -1 if _ONLY_LOGS.search(head) else bool(_REPORTS.search(head))
            score = fit.score + purpose * _PURPOSE_POINTS + (fit.start == 0) * _START_POINTS
            yield Printer(score * excerpt.weight, excerpt.place(fit.first), fit)


def _is_credible(fit: Fit, message: str) -> bool:
    if fit.longest == message:
        return True
    if " " not in fit.longest and len(fit.longest) >= fit.explained - 2:
        return False
    is_opening = fit.start == 0 and (
        fit.score >= fit.explained * _PRINTED_SHARE or message.startswith(f"{fit.longest}: ")
    )
    is_phrase = len(fit.longest) >= (_SHORT_PHRASE if is_opening else _LONG_PHRASE) and " " in fit.longest
    return is_phrase or (fit.explained >= _SHORT_PHRASE and 2 * fit.score >= prose_length(message))
