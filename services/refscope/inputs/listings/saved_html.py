"""Reads the rows of a saved OpenGrok page, where markup says which part is which."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from refscope.inputs.listings.rows import plain_name
from refscope.model import Row

_CLASS = r"""\bclass=["']?{}\b"""
ROW_START = re.compile(
    rf"<a\s([^<>]*+)>\s*+<span\s[^<>]{{0,200}}?{_CLASS.format('l')}[^<>]*+>\s*+([0-9]{{1,9}})\s*+</span>", re.IGNORECASE
)
_ROW_END = re.compile(r"<br\b[^<>]*+>|</(?:td|tt|pre|code|div|body)>|\n", re.IGNORECASE)
_SCOPE = re.compile(rf"<a\s[^<>]{{0,2000}}?{_CLASS.format('scope')}[^<>]*+>\s*+in ([^<>]+)\(\)\s*+</a>", re.IGNORECASE)
_LINK = re.compile(r"""/xref/([^"#?]+)""")
_MARKUP = re.compile(r"<[^<>]*+>")
_BLOCK_END = re.compile(r"<br\b[^<>]*+>|</(?:p|div|tr|h\d|title|li)>|<pre\b[^<>]*+>", re.IGNORECASE)
_WHOLE_PAGE = re.compile(r"^[> \t]*+(?:<\?xml[^<>]*>)?<(?:!doctype html|html)\b", re.IGNORECASE | re.MULTILINE)
_SPACES = str.maketrans("\xa0\n", "  ")


class LinkedRow(NamedTuple):
    path: str | None
    row: Row


def is_whole_page(text: str) -> bool:
    """Only a title or a fence may stand above it; a program that holds a page in a string has more."""
    page = _WHOLE_PAGE.search(text, 0, 2000)
    return bool(page and set(text[: page.start()]).isdisjoint("\"';="))


def read_markup(text: str) -> Iterator[tuple[int, str | LinkedRow]]:
    """The page's rows, and the lines of text between them, each with the number of its line in the file."""
    starts = list(ROW_START.finditer(text))
    number, position = 1, 0
    for start, limit in zip(starts, [start.start() for start in starts[1:]] + [len(text)], strict=True):
        yield from _text_lines(text[position : start.start()], number)
        number += text.count("\n", position, start.start())
        end = _ROW_END.search(text, start.end(), limit)
        position = end.start() if end else limit
        link = _LINK.search(start[1])
        yield (
            number,
            LinkedRow(link and unquote(html.unescape(link[1])), _row(int(start[2]), text[start.end() : position])),
        )
        number += start[0].count("\n")
    yield from _text_lines(text[position:], number)


def _row(line: int, markup: str) -> Row:
    code, _, notes = markup.partition("</a>")
    function = None
    if scope := _SCOPE.search(notes):
        is_older_server = not _plain(notes[: scope.start()]).endswith("  ")
        function = None if is_older_server and scope[1] == "global" else plain_name(_plain(scope[1]))
        notes = notes[scope.end() :]
    return Row(line, _plain(code).removeprefix(" ").rstrip(), function, _plain(notes).strip() or None)


def _text_lines(markup: str, first: int) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(markup.split("\n"), first):
        for block in _BLOCK_END.split(line):
            yield number, _plain(block)


def _plain(markup: str) -> str:
    # int() refuses thousands of digits, which no real character reference has.
    return html.unescape(re.sub(r"&(?=#[0-9]{20})", "&amp;", _MARKUP.sub("", markup))).translate(_SPACES)
