"""Splits text into identifiers with no Python loop over them. This is also the analyser of plain text."""

import re
from itertools import compress

import numpy as np

from refscope.index.analysis import Analysis, Ints, References
from refscope.index.text_words import word_spans
from refscope.index.written import as_written
from refscope.languages.references import Spans

_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_" + bytes(range(128, 256))
_SPACE = ord(" ")
# With a `+`, the search for its first byte would be twice as slow.
_WIDE_RUN = re.compile(rb"[\x80-\xff][\x80-\xff]*")


def word_table(extra: bytes = b"") -> bytes:
    """A `bytes.translate` table that keeps letters, digits, `_` and `extra`, and blanks the rest."""
    kept = _WORD_BYTES + extra
    return bytes(byte if byte in kept else _SPACE for byte in range(256))


WORD_TABLE = word_table()
IS_WORD = bytes(byte in _WORD_BYTES for byte in range(256))
_IS_NOT_SPACE = bytes(byte != _SPACE for byte in range(256))


def blank_wide_punctuation(text: bytes) -> bytes:
    """Blanks the non-ASCII characters that are no part of a word (quotes, dashes, spaces), keeping offsets."""
    return text if text.isascii() else _WIDE_RUN.sub(_blank_non_letters, text)


def _blank_non_letters(run: re.Match[bytes]) -> bytes:
    characters = run[0].decode(errors="surrogateescape")
    if ("_" + characters).isidentifier():
        return run[0]
    return b"".join(
        c.encode() if ("_" + c).isidentifier() else b" " * len(c.encode(errors="surrogateescape")) for c in characters
    )


def find_words(blanked: bytes) -> Spans:
    """The runs between spaces, in order and each with the role `use`."""
    return _uses(*word_spans(blanked, _IS_NOT_SPACE))


def _uses(starts: Ints, ends: Ints) -> Spans:
    return Spans(starts, ends, np.zeros(len(starts), np.uint8))


def split_words(blanked: bytes, *, numbers: bool = False) -> References:
    """The same with their names; those led by a digit only if `numbers`."""
    names, (starts, ends, roles) = blanked.split(), find_words(blanked)
    if not numbers:
        is_name = np.frombuffer(blanked, np.uint8)[starts] - np.uint8(ord("0")) > 9
        return References(list(compress(names, is_name.tolist())), starts[is_name], ends[is_name], roles[is_name])
    return References(names, starts, ends, roles)


def analyse(text: bytes) -> Analysis:
    return Analysis(as_written(text, *_uses(*word_spans(blank_wide_punctuation(text), IS_WORD))))
