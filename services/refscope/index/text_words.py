"""The words by which text and regex searches narrow. No analyser has a say in them, so none can hide a match."""

_KEPT = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_BLANKING = bytes(byte if byte in _KEPT else ord(" ") for byte in range(256))
# The only letters outside ASCII that match an ASCII letter when case is ignored.
_KELVIN_SIGN, _LONG_S = "\u212a".encode(), "\u017f".encode()


def keep_words(text: bytes) -> bytes:
    """ASCII words, with spaces for all else."""
    if not text.isascii():
        text = text.replace(_KELVIN_SIGN, b"K").replace(_LONG_S, b"s")
    return text.translate(_BLANKING)
