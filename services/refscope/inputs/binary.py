"""Decides which files are binary, and so are left out.

chardet has a verdict of its own, but it is wrong both ways. It calls a text binary once 1% of it is control
characters, as in a test of coloured output or a listing copied from a terminal. It takes small object files, and short
texts with a stray NUL, for UTF-16. `tests/inputs/test_decoding.py` has a case of each.
"""

import codecs

# UTF-32's little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_ESCAPE = b"\x1b"
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\v\f\r" + _ESCAPE))
_CONTROLS_TO_SPACES = bytes.maketrans(_CONTROLS + _ESCAPE, b" " * (len(_CONTROLS) + 1))
_FEW_CONTROLS = 16


def is_binary(raw: bytes, text: bytes) -> bool:
    """`text` is what `raw` was decoded to, as UTF-8."""
    if _is_plain_text(raw) or raw.startswith(_BYTE_ORDER_MARKS):
        return False
    # UTF-16 and UTF-32 are full of NULs too, but they decode to lines that are nearly all ASCII.
    characters = text.decode()
    is_mostly_ascii = len(characters.encode("ascii", "ignore")) >= 0.9 * len(characters)
    return not (b"\n" in text and is_mostly_ascii and _has_only_stray_controls(text))


def without_stray_controls(raw: bytes) -> bytes:
    """A plain text with spaces for its control characters, so that they cannot mislead chardet. Others as they are."""
    return raw.translate(_CONTROLS_TO_SPACES) if _is_plain_text(raw) else raw


def _is_plain_text(raw: bytes) -> bool:
    return b"\0" not in raw or _has_only_stray_controls(raw)


def _has_only_stray_controls(data: bytes) -> bool:
    # Other controls count as well, since only one byte in 256 of compressed data is a NUL.
    controls = len(data) - len(data.translate(None, _CONTROLS))
    return controls <= max(len(data) // 100, min(_FEW_CONTROLS, len(data) // 10), 1) < len(data)
