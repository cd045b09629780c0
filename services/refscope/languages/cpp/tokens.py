"""Cuts blanked code into tokens, with no Python loop over them."""

import re
from itertools import compress, repeat
from typing import NamedTuple

import numpy as np

from refscope.index.analysis import Ints
from refscope.languages.cpp.kinds import IDENTIFIER, WORD_KINDS, Bytes
from refscope.languages.words import word_table

# A quote that survived blanking separates digits.
_WORDS = word_table(b"'$")
_SINGLES = {**{c: c for c in '()[]{}<>,;:?.=~*&"'}, **dict.fromkeys("+-/%|!#@", "+"), "^": "*"}
_DOUBLES = {
    "::": "Q", "->": "A", "..": "E", "++": "I", "--": "I", "&&": "&", "||": "|", "==": "|", "!=": "|",
    "<=": "|", ">=": "|", "<<": "+", "##": "+", **{f"{c}=": "M" for c in "+-*/%&|^"},
}  # fmt: skip
# Added to the kind of a token that takes two characters.
_DOUBLE = 128
_NUMBER = ord("0")
DROPPED = 0

_SHIFT_ASSIGNMENT = re.compile(rb"=(?:(?<=<<=)|(?<=>>=))")
_OPERATOR_SYMBOL = re.compile(
    rb"""operator[\s\0]*+(
        (?:new|delete)\b(?:[\s\0]*+\[\s*+\])? | co_await\b | \(\s*+\) | \[\s*+\] | "\0[\s\0]*+\w*+
        | <=> | ->\*? | <<=? | >>=? | \+\+ | -- | && | \|\| | [-+*/%^&|!=<>]=? | [~,]
    )""",
    re.VERBOSE,
)


def _pair_table() -> Bytes:
    """A token's kind by its first two bytes, read as one little-endian number."""
    table = np.zeros((256, 256), np.uint8)
    table[:, [byte for byte in range(256) if _WORDS[byte] != 32]] = IDENTIFIER
    table[:, list(b"0123456789'")] = _NUMBER
    for single, kind in _SINGLES.items():
        table[:, ord(single)] = ord(kind)
    for double, kind in _DOUBLES.items():
        table[ord(double[1]), ord(double[0])] = ord(kind) + _DOUBLE
    return table.ravel()


_PAIRS = _pair_table()
# 0 for space, 1 for a word's byte, 2 for punctuation: a token starts where a class exceeds the low bit of the last.
_CLASSES = bytes(2 if chr(byte) in _SINGLES else _WORDS[byte] != 32 for byte in range(256))


class Tokens(NamedTuple):
    """Tokens in text order. Those that are part of the one before have the kind DROPPED."""

    kinds: Bytes
    starts: Ints
    # The identifiers and keywords, which tokens they are, and where they end.
    names: list[bytes]
    words: Ints
    name_ends: Ints
    # The full name of each operator that is spelled with symbols, and its end, by the offset of `operator`.
    operators: dict[int, tuple[bytes, int]]


def tokenise(code: bytearray) -> Tokens:
    padded = b" " + code + b" "
    classes = np.frombuffer(padded.translate(_CLASSES), np.uint8)
    in_word = (classes & 1).view(np.bool_)
    starts = (classes[1:] > in_word[:-1].view(np.uint8)).nonzero()[0]
    ends = (in_word[:-1] > in_word[1:]).nonzero()[0]
    kinds = _PAIRS.take(np.ndarray(len(code), "<u2", padded, 1, (1,)).take(starts))

    names = padded.translate(_WORDS).split()
    is_word = kinds == IDENTIFIER
    words = is_word.nonzero()[0]
    if len(words) != len(names):
        words_and_numbers = (is_word | (kinds == _NUMBER)).nonzero()[0]
        if b"0.i" in kinds.tobytes():
            _join_fractions(kinds, starts, code)
            is_word = kinds == IDENTIFIER
            words = is_word.nonzero()[0]
        kept = is_word.take(words_and_numbers)
        names, ends = list(compress(names, kept.tobytes())), ends[kept]

    doubles = (kinds >= _DOUBLE).nonzero()[0]
    kinds &= _DOUBLE - 1
    kinds[doubles + 1] = DROPPED
    kinds[words] = np.frombuffer(bytes(map(WORD_KINDS.get, names, repeat(IDENTIFIER))), np.uint8)
    shape = kinds.tobytes()
    if b"+\0\0" in shape or b">|\0" in shape:
        _join_shift_assignments(kinds, starts, code)
    return Tokens(kinds, starts, names, words, ends, _join_operators(kinds, starts, code) if b"o" in shape else {})


def _join_fractions(kinds: Bytes, starts: Ints, code: bytearray) -> None:
    """What follows the point in `1.f` or `0x1.ap3` is no identifier."""
    for found in re.finditer(rb"0\.i", kinds.tobytes()):
        point = found.start() + 1
        if starts[point + 1] == starts[point] + 1 and code[starts[point] - 1] > ord(" "):
            kinds[point : point + 2] = DROPPED


def _join_shift_assignments(kinds: Bytes, starts: Ints, code: bytearray) -> None:
    for found in re.finditer(rb"\+\0\0|>\|\0", kinds.tobytes()):
        first = found.start()
        if _SHIFT_ASSIGNMENT.match(code, int(starts[first]) + 2):
            kinds[first : first + 3] = ord("M"), DROPPED, DROPPED


def _join_operators(kinds: Bytes, starts: Ints, code: bytearray) -> dict[int, tuple[bytes, int]]:
    """Makes `operator<` or `operator()` one token, so that its symbols are not taken for brackets."""
    operators = {}
    offsets, shape = starts.data, kinds.data
    for token in (kinds == ord("o")).nonzero()[0].tolist():
        if shape[token] != DROPPED and (found := _OPERATOR_SYMBOL.match(code, offsets[token])):
            symbol = bytes(found[1]).translate(None, b" \t\n\0").replace(b'"', b'""')
            operators[found.start()] = (b"operator " if symbol[:1].isalpha() else b"operator") + symbol, found.end()
            token += 1
            while token < len(offsets) and offsets[token] < found.end():
                shape[token] = DROPPED
                token += 1
    return operators
