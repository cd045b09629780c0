"""Finds the fixed pieces of text that C++ or TableGen code can print.

Adjacent literals are joined as the compiler joins them. The result is cut at each line break and at each place for an
argument, in the formats of printf, formatv, Clang's diagnostics and TableGen's generators.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

# One that is left open ends with its line, so that no quote within it is tried again.
_STRING = rb'"(?>[^"\\\n]++|\\.)*+"?'
_TOKEN = re.compile(
    rb"[;{}]|//[^\n]*+|/\*.*?(?:\*/|\Z)|'(?:[^'\\\n]|\\.)'|(?P<first>%b)(?>(?>\s++|\\\n|//[^\n]*+)*+%b)*+"
    % (_STRING, _STRING),
    re.DOTALL,
)
_PART = re.compile(rb"//[^\n]*+|(%b)" % _STRING, re.DOTALL)
_BREAK = re.compile(
    r"\\[nt]|%(?:select|plural|diff)\{[^{}]*+\}[\d,]*+|%(?:s|q|ordinal)?\d(?![\d.]*+[a-z])"
    r"|%[-+#\d.*]*+(?:hh?|ll?|z|j)?[sdiuxXfgcp]|%[\d.]*+$|\{\d*+(?:[,:][^{}]*+)?\}"
)
_ESCAPE = re.compile(r"\\(.)|(%)%|(\{)\{", re.DOTALL)
_SEVERITY = re.compile(r"^(?:\S*: )?(?:LLVM ERROR|error|warning|note): ")


class Piece(NamedTuple):
    """`start` and `end` are the offsets of the first literal that it was joined from. Equal `statement`s are one."""

    text: str
    statement: int
    line: int
    start: int
    end: int


def literal_text(source: str) -> str:
    """What the literals in some code come to, joined, with their escapes as they are written."""
    return b"".join(part[1:].removesuffix(b'"') for part in _PART.findall(source.encode())).decode()


def pieces(code: bytes) -> Iterator[Piece]:
    """`code` may start anywhere in a file. Lines count from 0, and a statement is known by its offset."""
    statement = line = counted_to = 0
    for token in _TOKEN.finditer(code):
        if not token["first"]:
            statement = token.end() if len(token[0]) == 1 else statement
            continue
        line, counted_to = line + code.count(b"\n", counted_to, token.start()), token.start()
        for part in _BREAK.split(literal_text(token[0].decode())):
            if text := _SEVERITY.sub("", _ESCAPE.sub(r"\1\2\3", part)):
                yield Piece(text, statement, line, *token.span("first"))
