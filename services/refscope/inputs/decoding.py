"""Turns a file's bytes into the text that is stored. chardet names the encoding, one for the whole file."""

import codecs
import re
from typing import NamedTuple

from refscope.inputs.binary import is_binary, without_stray_controls

# Left to choose among all that it knows, chardet takes short Western files for other code pages.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "cp1252"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_RETURNS_AT_LINE_END = re.compile(rb"(?<!\r)\r++(?=\n|\Z)")


class Decoded(NamedTuple):
    """`text` is valid UTF-8 with LF line ends, no byte-order mark and no NUL. `read_as` is None for sound UTF-8."""

    text: bytes
    read_as: str | None


def decode_file(raw: bytes) -> Decoded | None:
    """None for a binary file."""
    import chardet  # slow to load, and no query needs it

    # With one stray byte after it, the mark would be read as three letters of cp1252.
    raw = raw.removeprefix(codecs.BOM_UTF8)
    # The default `max_bytes` would miss a first accent late in a large file.
    evidence = without_stray_controls(raw)
    found = chardet.detect(evidence, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS, compat_names=False)
    # chardet names no encoding for what it takes to be binary. `binary.py` says why it does not have the last word.
    encoding = found["encoding"] or ("utf-16" if raw.startswith(_UTF16_MARKS) else "utf-8")
    text = raw.decode(encoding, "replace").lstrip("\ufeff").encode()
    if is_binary(raw, text):
        return None
    if raw.endswith(text):
        read_as = None
    else:
        read_as = "utf-8, with its invalid bytes replaced" if encoding.startswith("utf-8") else encoding
    if b"\r" in text:
        text = _RETURNS_AT_LINE_END.sub(b"", text.replace(b"\r\n", b"\n"))
    # Compilers read a NUL as white space too.
    return Decoded(text.replace(b"\0", b" "), read_as)


def decode(raw: bytes) -> bytes | None:
    """The text alone."""
    decoded = decode_file(raw)
    return decoded.text if decoded else None


def encoding_warnings(path: str, read_as: str | None) -> list[str]:
    return [f"{path} is not UTF-8, and was read as {read_as}"] if read_as else []
