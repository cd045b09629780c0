"""The words of a text, comments and strings too, whatever its language."""

_KEPT = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_BLANKING = bytes(byte if byte in _KEPT else ord(" ") for byte in range(256))
_KELVIN_SIGN, _LONG_S = "\u212a".encode(), "\u017f".encode()


def with_ascii_twins(text: bytes) -> bytes:
    """Replaces the only two letters outside ASCII that match an ASCII letter when case is ignored."""
    return text if text.isascii() else text.replace(_KELVIN_SIGN, b"K").replace(_LONG_S, b"s")


def keep_words(text: bytes) -> bytes:
    """ASCII words, with spaces for all else."""
    return with_ascii_twins(text).translate(_BLANKING)
