import codecs
import gzip
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscope.inputs.decoding import decode
from refscope.inputs.documents import excerpt_document, load_document, merge_excerpts
from refscope.model import Excerpt, Row, Skipped

TEXT = "// café — “quoted”\nint grow(int by) { return by + 1; }\n\f\nint shrink();\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (b"", "cp1252"),
        (b"", "utf-16-le"),
        (b"", "utf-16-be"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF8 * 2, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
        (codecs.BOM_UTF32_BE, "utf-32-be"),
    ],
)
def test_every_way_of_saving_gives_the_same_text(mark, encoding, line_end):
    assert decode(mark + TEXT.replace("\n", line_end).encode(encoding)) == TEXT.encode()


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (b"", ""),
        ("é".encode() + b" \xe9 \x81", "é é \x81"),
        (b"a\rb\n", "a\rb\n"),
        (b"int a;\0int b;\n", "int a; int b;\n"),
        (b"\x01\x02 no NUL, so text", "\x01\x02 no NUL, so text"),
        (codecs.BOM_UTF16_LE + b"a\0\x00\xd8b\0c", "a\ufffdb\ufffd"),
    ],
)
def test_odd_text(raw, text):
    assert decode(raw) == text.encode()


@pytest.mark.parametrize(
    "raw", [b"\0", bytes(100), b"\x7fELF\2\1\1\0\0\0 grow", gzip.compress(random.Random(1).randbytes(50_000))], ids=len
)
def test_binary_is_skipped(raw):
    assert load_document("a.o", raw) == Skipped("a.o", "binary")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE]), st.binary(max_size=60))
def test_any_text_is_clean_utf8(mark, raw):
    if (text := decode(mark + raw)) is not None:
        assert not text.decode().startswith("\ufeff")
        assert b"\r\n" not in text
        assert b"\0" not in text


def test_newer_rows_win_and_equal_rows_keep_their_function():
    old = Excerpt((Row(1, "a", "f"), Row(2, "b", "f"), Row(9, "z")), ("a",))
    new = Excerpt((Row(1, " a"), Row(2, "c"), Row(5, "e", "g")), ("c",))
    merged = merge_excerpts(old, new)
    assert merged == Excerpt((Row(1, " a", "f"), Row(2, "c"), Row(5, "e", "g"), Row(9, "z")), ("a", "c"))
    assert excerpt_document("p", merged).digest != excerpt_document("p", old).digest
