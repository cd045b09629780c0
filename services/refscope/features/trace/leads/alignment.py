"""Fits the pieces of text in some code to a printed message.

A fit is a chain of pieces that stand in the message in the order in which they stand in the code. What lies between
them was an argument. A chain may run over neighbouring statements, as when a message is streamed bit by bit. Its score
is the characters that it explains, less some for each change of statement, and for the other text in its statements,
which ought to have been printed too.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from refscope.features.trace.leads.literals import Piece

_FARTHEST_LINES = 25
_NEAREST_LINKS = 40
_MOST_OCCURRENCES = 4
# A shorter piece must be whole words of the message, and cannot stand for a statement.
_TELLING = 8
_CHANGE_COST = 4
_UNPRINTED_SHARE = 0.3
_VALUE = re.compile(r"'[^']*+'|\"[^\"]*+\"|`[^`]*+`|(?<!\S)[^\s\d%@/]*+[\d%@/]\S*+")


class Fit(NamedTuple):
    """It explains so many characters between the offsets `start` and `end` of the message."""

    score: float
    explained: int
    longest: str
    first: Piece
    start: int
    end: int


class _Link(NamedTuple):
    score: int
    number: int
    start: int
    end: int
    before: "_Link | None"


def prose_length(message: str) -> int:
    """Without what is likely to be an argument."""
    return len(_VALUE.sub("", message))


def fits(pieces: Sequence[Piece], message: str) -> Iterator[Fit]:
    """The best chain that ends in each place. A message may also be the mere beginning or middle of one piece."""
    links: list[_Link] = []
    for number, piece in enumerate(pieces):
        if len(message) >= 2 * _TELLING and message in piece.text and message != piece.text.strip():
            left_out = min(len(piece.text) - len(message), len(message)) * _UNPRINTED_SHARE
            yield Fit(len(message) - left_out, len(message), message, piece, 0, len(message))
        links += [_linked(pieces, number, start, end, links) for start, end in _occurrences(piece.text, message)]
    if not (ends := [link for link in links if link.score >= min(_TELLING, len(message))]):
        return
    lengths: Counter[int] = Counter()
    for piece in pieces:
        lengths[piece.statement] += len(piece.text.strip())
    for last in ends:
        chain = [last]
        while before := chain[-1].before:
            chain.append(before)
        used = [pieces[link.number] for link in chain]
        texts = [piece.text.strip() for piece in used]
        unprinted = sum(lengths[statement] for statement in {piece.statement for piece in used}) - sum(map(len, texts))
        score = last.score - min(unprinted, last.score) * _UNPRINTED_SHARE
        explained = sum(link.end - link.start for link in chain)
        yield Fit(score, explained, max(texts, key=len), used[-1], chain[-1].start, last.end)


def _occurrences(text: str, message: str) -> Iterator[tuple[int, int]]:
    """Spaces at the ends of a piece may be missing at the ends of the message."""
    core, at = text.strip(), -1
    if not core or core not in message:
        return
    padded = f" {message} "
    lead, trail = text[0] == " ", text[-1] == " "
    wanted = " " * lead + core + " " * trail
    for _ in range(_MOST_OCCURRENCES if len(core) >= _TELLING else 4 * _MOST_OCCURRENCES):
        if (at := padded.find(wanted, at + 1)) < 0:
            return
        end = at + len(wanted)
        is_cut = padded[max(at - 1, 0) : at + 1].isalnum() or padded[end - 1 : end + 1].isalnum()
        if len(core) >= _TELLING or not is_cut:
            yield max(at - 1, 0), min(end - 1, len(message))


def _linked(pieces: Sequence[Piece], number: int, start: int, end: int, earlier: list[_Link]) -> _Link:
    piece, best = pieces[number], _Link(end - start, number, start, end, None)
    for link in earlier[-_NEAREST_LINKS:]:
        other = pieces[link.number]
        is_apart = other.statement != piece.statement
        # Two pieces may each have the space between them.
        if link.end > start + 1 or (is_apart and (piece.line - other.line > _FARTHEST_LINES or link.score < _TELLING)):
            continue
        if (score := link.score + end - max(start, link.end) - _CHANGE_COST * is_apart) > best.score:
            best = _Link(score, number, max(start, link.end), end, link)
    return best
