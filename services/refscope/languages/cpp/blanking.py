"""Blanks out comments and literals and finds the directives, keeping every offset."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from refscope.languages.words import blank_wide_punctuation

# Every branch starts with a plain character, which lets `re` skip quickly to the next one.
_OPAQUE = re.compile(
    rb"""(
      //[^\n]*+ (?: \n[ \t]*+//[^\n]*+ | (?:(?<=\\)|(?<=\\[ ]))\n[^\n]*+ )*
    | /\*[^*]*+ (?:\*(?!/)[^*]*+)* (?:\*/)?
    | "(?<=R") (?:(?<!\wR")|(?<=\b[uUL]R")|(?<=\bu8R")) ([^\s()\\"]{0,16})\( (?s:.*?) (?:\)\2"|\Z)
    | "[^"\\\n]*+ (?:\\(?:[ ]\n|(?s:.))[^"\\\n]*+)* "?
    | '(?: (?<![0-9a-fA-F]') | (?![0-9a-fA-F]) | (?<=\bu8') | (?<=\bcase') )  # else it separates digits
       (?: [^'\\\n]*+ (?:\\(?s:.)[^'\\\n]*+){0,16} ' )?
    )""",
    re.VERBOSE,
)
_PREFIX = re.compile(rb'"(?<=[LuUR8]")')
_PREFIX_BEFORE = re.compile(rb"(?<!\w)(?:u8|[uUL])?R?\Z")
_GAP = rb"(?:[ \t\0]|\\[ ]?\n)*"
_DIRECTIVE = re.compile(
    rb"\#" + _GAP + rb"(\w*+)" + _GAP
    + rb"((?<!\w)[\w$\x80-\xff]++(?:\((?:[\w \t\0,.]|\\[ ]?\n)*\))?)?"
    + rb"[^\n]*+(?:(?:(?<=\\)|(?<=\\[ ]))\n[^\n]*+)*"
)  # fmt: skip
_INCLUDES = frozenset([b"include", b"include_next", b"import", b"embed"])
_HEADER_NAME = re.compile(rb"<[^<>\n]*+>?")
_HAS_INCLUDE = re.compile(rb"__has_include(?:_next)?\s*\(\s*(<[^<>\n]*+>)")
_CUT = re.compile(rb"\s*(?:\.\.\.|\xe2\x80\xa6)")
_COMMENT_TAIL = re.compile(rb'(?:(?!/\*|//)[^"])*?\*/|\s*\*+(?:\s[^;(){}=]*)?\Z')
_UNESCAPED_QUOTE = re.compile(rb"""\\.|'\\?"'|(")|//.*""")
_SLASH, _NEWLINE = b"/\n"


class Directive(NamedTuple):
    """`start` is at the `#`. A macro's name and parameters run from `head` to `body`; other directives have none."""

    name: bytes
    start: int
    head: int
    body: int
    end: int


def blank(text: bytes) -> bytearray:
    """The text with NULs for comments and literals, newlines included. A literal leaves one `"` at its start."""
    if b"\r" in text:
        text = text.replace(b"\r\n", b" \n").replace(b"\r", b"\n")
    pieces = _OPAQUE.split(text)
    del pieces[2::3]
    pieces[1::2] = [
        bytes(len(piece)) if piece[0] == _SLASH else b'"'.ljust(len(piece), b"\0") for piece in pieces[1::2]
    ]
    joined = b"".join(pieces)
    with suppress(UnicodeDecodeError):
        joined = blank_wide_punctuation(joined)
    code = bytearray(joined)
    for quote in _PREFIX.finditer(joined):
        if prefix := _PREFIX_BEFORE.search(joined, max(quote.start() - 3, 0), quote.start()):
            _erase(code, *prefix.span())
    return code


def blank_rows(rows: Sequence[bytes]) -> bytearray:
    """The same for unrelated lines, joined by newlines. Each may begin inside a comment or a string."""
    return bytearray(b"\n").join(map(_blank_row, rows))


def _blank_row(row: bytes) -> bytearray:
    skipped = 0
    if tail := _COMMENT_TAIL.match(row):
        skipped = tail.end()
    elif cut := _CUT.match(row):
        skipped = cut.end()
        quotes = [found.end() for found in _UNESCAPED_QUOTE.finditer(row, skipped) if found[1]]
        # An odd quote closes a string that was cut open, unless it reads as the start of one.
        if len(quotes) % 2 and row[quotes[0] :].lstrip()[:1] in b",);<":
            skipped = quotes[0]
    return bytearray(skipped) + blank(row[skipped:]).replace(b"\\", b" ").replace(b"\n", b" ")


def find_directives(code: bytearray) -> list[Directive]:
    """The directives of blanked code. Blanks their header names too."""
    directives = []
    for found in _DIRECTIVE.finditer(code):
        start, end = found.span()
        if start and code[start - 1] != _NEWLINE and code[code.rfind(b"\n", 0, start) + 1 : start].strip(b" \t\0\f\v"):
            continue
        name, head, body = bytes(found[1]), end, end
        if name in _INCLUDES:
            if header := _HEADER_NAME.search(code, start, end):
                _erase(code, *header.span())
        elif name == b"define" and found[2]:
            head, body = found.span(2)
        elif name in (b"if", b"elif"):
            head = body = found.end(1)
        if body < end:
            for header in _HAS_INCLUDE.finditer(code, body, end):
                _erase(code, *header.span(1))
        directives.append(Directive(name, start, head, body, end))
    return directives


def _erase(code: bytearray, start: int, end: int) -> None:
    code[start:end] = bytes(end - start)
