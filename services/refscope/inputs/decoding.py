"""Turns a file's bytes into the text that is stored. Unless the user names its encoding, chardet does."""

import codecs
import re
from contextlib import suppress
from typing import NamedTuple

from refscope.errors import InputError
from refscope.inputs.binary import is_binary, without_stray_controls

# Left to choose among all that it knows, chardet takes short Western files for other code pages.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "cp1252"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
# Python has these codecs for its own needs. No file is saved in them, and some fail or crawl on a long text.
_NOT_FOR_FILES = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_REPLACEMENT = "\ufffd".encode()
_RETURNS_AT_LINE_END = re.compile(rb"\r(?<!\r\r)\r*+(?=\n|\Z)")


class Decoded(NamedTuple):
    """`text` is valid UTF-8 with LF line ends, no byte-order mark and no NUL.

    `doubt` says why it may be misread. It is None for sound text in UTF-8, or in the encoding that was named.
    """

    text: bytes
    doubt: str | None


def checked_encoding(name: str | None) -> str | None:
    """Python's own name for it, so that `SJIS` and `shift_jis` count as one."""
    if name is None:
        return None
    with suppress(LookupError, ValueError):
        if (encoding := codecs.lookup(name).name) not in _NOT_FOR_FILES:
            "a".encode(encoding)  # raises LookupError for the likes of base64
            return encoding
    raise InputError(f"{name[:200]!r} is not a text encoding; give one such as shift_jis, gbk, euc_kr or cp1251")


def decode_file(raw: bytes, named: str | None = None) -> Decoded | None:
    """None for a binary file. `named` comes from `checked_encoding`."""
    # With one stray byte after it, the mark would be read as three letters of cp1252.
    raw = raw.removeprefix(codecs.BOM_UTF8)
    encoding = named or _detect(raw)
    text = raw.decode(encoding, "replace").lstrip("\ufeff").encode(errors="replace")
    if raw.endswith(text) or (named and _REPLACEMENT not in text):
        doubt = None
    elif named:
        doubt = f"is not valid {named}, and its invalid bytes were replaced"
    elif encoding.startswith("utf-8"):
        doubt = "is not UTF-8, and was read as utf-8, with its invalid bytes replaced"
    else:
        doubt = f"is not UTF-8, and was read as {encoding}"
    text = with_lf_line_ends(text)
    if is_binary(text if named else raw, text):
        return None
    # Compilers read a NUL as white space too.
    return Decoded(text.replace(b"\0", b" "), doubt)


def with_lf_line_ends(text: bytes) -> bytes:
    """A lone CR ends a line only in a text with no LF. In any other, lines are numbered as git and grep number them."""
    if b"\r" not in text:
        return text
    if b"\n" not in text:
        return text.replace(b"\r", b"\n")
    return _RETURNS_AT_LINE_END.sub(b"", text.replace(b"\r\n", b"\n"))


def _detect(raw: bytes) -> str:
    import chardet  # slow to load, and no query needs it

    # The default `max_bytes` would miss a first accent late in a large file.
    evidence = without_stray_controls(raw)
    found = chardet.detect(evidence, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS, compat_names=False)
    # chardet names no encoding for what it takes to be binary. `binary.py` says why it does not have the last word.
    return found["encoding"] or ("utf-16" if raw.startswith(_UTF16_MARKS) else "utf-8")


def decode(raw: bytes) -> bytes | None:
    """The text alone."""
    decoded = decode_file(raw)
    return decoded.text if decoded else None


def encoding_warnings(path: str, doubt: str | None) -> list[str]:
    return [f"{path} {doubt}; if that is wrong, name its encoding (--encoding)"] if doubt else []
