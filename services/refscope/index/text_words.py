"""The words of a text, comments and strings too, whatever its language."""

import numpy as np

from refscope.index.codec import Int64s

_KEPT = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_BLANKING = bytes(byte if byte in _KEPT else ord(" ") for byte in range(256))
_IS_KEPT = bytes(byte in _KEPT for byte in range(256))
_KELVIN_SIGN, _LONG_S = "\u212a".encode(), "\u017f".encode()


def with_ascii_twins(text: bytes) -> bytes:
    """Replaces the only two letters outside ASCII that match an ASCII letter when case is ignored."""
    return text if text.isascii() else text.replace(_KELVIN_SIGN, b"K").replace(_LONG_S, b"s")


def keep_words(text: bytes) -> bytes:
    """ASCII words, with spaces for all else."""
    return with_ascii_twins(text).translate(_BLANKING)


def word_spans(text: bytes, is_in_word: bytes = _IS_KEPT) -> tuple[Int64s, Int64s]:
    """Where each word starts and ends. The table has a 1 or a 0 for each byte. By default, words are ASCII."""
    inside = np.frombuffer(b"\0%b\0" % text.translate(is_in_word), np.bool_)
    edges = (inside[1:] != inside[:-1]).nonzero()[0]
    return edges[0::2].copy(), edges[1::2].copy()
