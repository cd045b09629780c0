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


def word_spans(text: bytes) -> tuple[Int64s, Int64s]:
    """Where each ASCII word starts, and where it ends."""
    inside = np.frombuffer(b"\0%b\0" % text.translate(_IS_KEPT), np.bool_)
    edges = (inside[1:] != inside[:-1]).nonzero()[0]
    return edges[0::2].copy(), edges[1::2].copy()
