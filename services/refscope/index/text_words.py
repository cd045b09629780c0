"""The words by which text and regex searches narrow. No analyser has a say in them, so none can hide a match."""

_KEPT = b"abcdefghijklmnopqrstuvwxyz0123456789_"
_FOLD = bytes(byte if byte in _KEPT else ord(" ") for byte in bytes(range(256)).lower())
# The only letters outside ASCII that match an ASCII letter when case is ignored.
_KELVIN_SIGN, _LONG_S = "\u212a".encode(), "\u017f".encode()


def fold_words(text: bytes) -> bytes:
    """Lower-case ASCII words, with spaces for all else."""
    if not text.isascii():
        text = text.replace(_KELVIN_SIGN, b"k").replace(_LONG_S, b"s")
    return text.translate(_FOLD)
