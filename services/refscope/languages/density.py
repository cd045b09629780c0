"""Bounds the memory that one C++ or TableGen file takes to parse and link, which is up to 800 bytes a token."""

import re

import numpy as np

from refscope.languages.words import WORD_TABLE

MOST_TOKENS = 4_000_000
TOO_DENSE = f"it has more than {MOST_TOKENS:,} tokens"

_SLICE_BYTES = 1 << 22
_COMMENT_OR_LITERAL = re.compile(rb"""//[^\n]*+|/\*.*?(?:\*/|\Z)|"(?>[^"\\\n]++|\\.)*+"?|'\\?.'""", re.DOTALL)


class TooDenseError(Exception):
    pass


def is_too_dense(text: bytes) -> bool:
    return len(text) > MOST_TOKENS and _tokens(_COMMENT_OR_LITERAL.sub(b" ", text)) > MOST_TOKENS


def check_density(text: bytes) -> None:
    if is_too_dense(text):
        raise TooDenseError(TOO_DENSE)


def _tokens(code: bytes) -> int:
    """Words, and each character of punctuation."""
    count = 0
    for start in range(0, len(code), _SLICE_BYTES):
        part = code[start : start + _SLICE_BYTES]
        in_word = np.frombuffer(b" " + part.translate(WORD_TABLE), np.uint8) != ord(" ")
        is_visible = np.frombuffer(part, np.uint8) > ord(" ")
        count += int(np.count_nonzero(is_visible & ~(in_word[1:] & in_word[:-1])))
    return count
