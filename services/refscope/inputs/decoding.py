"""Reads text in whatever way it was saved."""

import codecs
import re

# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\v\f\r\x1b"))
_PLAIN_ASCII = bytes(range(32, 127)) + b"\t\n\f\r"
_FEW_CONTROLS = 16
_SAMPLE_BYTES = 4096
# From the code point that `surrogateescape` gives a byte. The five that Windows-1252 lacks are read as Latin-1.
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)}
_LEADING_MARKS = re.compile(rb"(?:\xef\xbb\xbf)*")
_RETURNS_AT_LINE_END = re.compile(rb"(?<!\r)\r++(?=\n|\Z)")


def decode(raw: bytes) -> bytes | None:
    """Valid UTF-8 with LF line ends, no byte-order mark and no NUL, or None for a binary file."""
    encoding = next((name for mark, name in _WIDE_MARKS if raw.startswith(mark)), None)
    if not encoding and b"\0" in raw and not raw.startswith(codecs.BOM_UTF8) and not _has_only_stray_controls(raw):
        encoding = _unmarked_wide_encoding(raw)
        if not encoding:
            return None
    text = raw.decode(encoding, "replace").encode() if encoding else _as_utf8(raw)
    if text.startswith(codecs.BOM_UTF8):
        text = _LEADING_MARKS.sub(b"", text, count=1)
    if b"\r" in text:
        text = _RETURNS_AT_LINE_END.sub(b"", text.replace(b"\r\n", b"\n"))
    # Compilers read a NUL as white space too.
    return text.replace(b"\0", b" ") if b"\0" in text else text


def _has_only_stray_controls(raw: bytes) -> bool:
    # Other controls count as well, since only one byte in 256 of compressed data is a NUL.
    controls = len(raw) - len(raw.translate(None, _CONTROLS))
    return controls <= max(len(raw) // 100, min(_FEW_CONTROLS, len(raw) // 10), 1) < len(raw)


def _unmarked_wide_encoding(raw: bytes) -> str | None:
    """UTF-16 or UTF-32 with no mark, where it is unmistakable: lines that are nearly all ASCII."""
    for _, encoding in _WIDE_MARKS:
        sample = raw[:_SAMPLE_BYTES].decode(encoding, "replace")
        plain = sample.encode("ascii", "ignore")
        if "\n" in sample and len(plain) >= 0.9 * len(sample) and not plain.translate(None, _PLAIN_ASCII):
            return encoding if _has_only_stray_controls(raw.decode(encoding, "replace").encode()) else None
    return None


def _as_utf8(raw: bytes) -> bytes:
    """Keeps what is UTF-8 and reads every other byte as Windows-1252, so a file may mix the two."""
    if not raw.isascii():
        try:
            raw.decode()
        except UnicodeDecodeError:
            return raw.decode(errors="surrogateescape").translate(_WINDOWS_1252).encode()
    return raw
