import codecs
import gzip
import random

import chardet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refscope.errors import InputError
from refscope.inputs.decoding import checked_encoding, decode, decode_file
from refscope.inputs.documents import excerpt_document, load_document, merge_excerpts
from refscope.model import Excerpt, Row, Skipped
from tests.inputs.helpers import read, write_tree

TEXT = "// café — “quoted”\nint grow(int by) { return by + 1; }\n\f\nint shrink();\n"
OFFER = "if that is wrong, name its encoding (--encoding)"
SYMBOLS = b"\x01\x02_grow\0\x03\x04_shrink\0\x05\x06_fill\0\x07\x08_drain\0\x01"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r\r\n", "\r"])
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
        ("é".encode() + b" \xe9 \x81", "Ã© é \ufffd"),
        (codecs.BOM_UTF8 + b"#define A // Andr\xe9", "#define A // André"),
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


@pytest.mark.parametrize(
    "text",
    [
        "int a;\n" * 100_000 + "// café\n",
        "\x1b[31mred\x1b[0m\n" * 3,
        "int a;\n" * 50 + "\x1a",
        "# coding: cp1252\nname = 'café'\n",
        "%PDF- is how a PDF begins, café or not\n",
    ],
    ids=len,
)
def test_valid_utf8_is_read_as_it_is_with_no_warning(text):
    assert decode_file(text.encode()) == (text.encode(), None)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_stored_text_reads_back_unchanged(text):
    """Importing a backup depends on this."""
    assert decode_file(text.encode()) == (text.encode(), None)


def test_chardet_alone_would_skip_a_source_and_index_an_object_file():
    source = b"char bell = '\a', escape = '\x01';\n"
    assert chardet.detect(source)["encoding"] is None
    assert decode(source) == source
    assert chardet.detect(SYMBOLS)["encoding"].startswith("utf-16")
    assert decode(SYMBOLS) is None


def test_chardet_alone_would_read_a_source_with_a_stray_nul_as_utf16():
    source = b"int grow(int by) {\0 return by + 1; } // \x01 is a control\n "
    assert chardet.detect(source)["encoding"].startswith("utf-16")
    assert decode(source) == source.replace(b"\0", b" ")


@pytest.mark.parametrize(
    ("encoding", "named"), [("utf-8", None), ("utf-8-sig", None), ("cp1252", "cp1252"), ("utf-16", "utf-16")]
)
def test_a_file_or_listing_that_is_not_utf8_is_named(tmp_path, encoding, named):
    expected = [f"a.txt is not UTF-8, and was read as {named}; {OFFER}"] if named else []
    assert list(load_document("a.txt", TEXT.encode(encoding)).caveats) == expected
    write_tree(tmp_path, {"a.txt": "7 grow(1); // café  in main()\n".encode(encoding)})
    assert read(tmp_path / "a.txt").warnings == expected


@pytest.mark.parametrize("encoding", ["shift_jis", "gbk", "euc_kr", "iso2022_jp", "utf-16-be", "utf-8"])
def test_text_and_listings_are_read_in_the_named_encoding(tmp_path, encoding):
    assert decode_file("表示\r\n".encode(encoding), encoding) == ("表示\n".encode(), None)
    assert decode_file(bytes(100), encoding) is None
    write_tree(tmp_path, {"all/a.txt": '7 grow("表");  in main()\n'.encode(encoding)})
    for location in ("all", "all/a.txt"):
        for kind in (None, "listing"):
            found = read(tmp_path / location, encoding=encoding, kind=kind)
            assert (found.excerpts["a.txt"].rows, found.warnings) == ((Row(7, 'grow("表");', "main"),), [])


def test_bytes_that_are_invalid_in_the_named_encoding_are_reported():
    document = load_document("a.c", b"int a; // \xff\n", "gbk")
    assert document.content == "int a; // \ufffd\n".encode()
    assert document.caveats == (f"a.c is not valid gbk, and its invalid bytes were replaced; {OFFER}",)


@pytest.mark.parametrize(
    ("raw", "text", "warns"),
    [(b"a\rb\r", b"a\nb\n", False), (b"a\r\nb\r\n", b"a\nb\n", False), (b"a\rb\n", b"a\rb\n", True)],
)
def test_a_lone_cr_ends_a_line_or_is_remarked_on(raw, text, warns):
    document = load_document("a.c", raw)
    assert (document.content, ["lone CRs" in each for each in document.caveats]) == (text, [True] * warns)


def test_an_encoding_has_one_name_and_must_be_one_for_text():
    assert checked_encoding("SJIS") == checked_encoding("Shift-JIS") == "shift_jis"
    for name in ("", "klingon", "base64", "rot13", "punycode", "a\0", "\udc80"):
        with pytest.raises(InputError, match="is not a text encoding"):
            checked_encoding(name)


def test_newer_rows_win_and_equal_rows_keep_their_function():
    old = Excerpt((Row(1, "a", "f"), Row(2, "b", "f"), Row(9, "z")), ("a",))
    new = Excerpt((Row(1, " a"), Row(2, "c"), Row(5, "e", "g")), ("c",))
    merged = merge_excerpts(old, new)
    assert merged == Excerpt((Row(1, " a", "f"), Row(2, "c"), Row(5, "e", "g"), Row(9, "z")), ("a", "c"))
    assert excerpt_document("p", merged).digest != excerpt_document("p", old).digest
