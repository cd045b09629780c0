"""Shows a C++ declaration as it is written, and reads from that text what it says of its own replacement."""

import re
from bisect import bisect_left
from functools import cache, lru_cache
from typing import NamedTuple

from refscope.features.breaks.fork import Fork
from refscope.features.breaks.tree import Tree
from refscope.features.breaks.types import Cause, ChangeKind, Place, Severity
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.lexer import lex
from refscope.languages.cpp.syntax.tokens import Token
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema.files import STANDARD
from refscope.links.cpp.sema.findings import Declaration

MACRO = -1
_MOST_TOKENS = 200
_LONGEST = 600
_FILES_CACHED = 24
_BOUNDS = (t.SEMICOLON, t.OPEN_BRACE, t.CLOSE_BRACE)
_MENTIONS_DEPRECATION = re.compile(rb"deprecated", re.IGNORECASE)
_DEPRECATION = re.compile(r"(?:\[\[|__attribute__ ?\(\() ?(?:gnu::)?deprecated\b|\b[A-Z_]*_DEPRECATED[A-Z_]*\b")
_FIX = re.compile(r'_DEPRECATED\( ?(?:"[^"]*" ?)+, ?"([^"]+)"|"[^"]*?\b[Uu]se `?([\w:]*\w)(?:\(\))?`? instead')
_FORWARDING = re.compile(rb"\{\s*(?:return\s+)?(\w+)\([\w\s,]*\);\s*\}")
_ALIASING = re.compile(r"\busing \w+ .*?= ([\w:]+)")


class Quote(NamedTuple):
    """`successor` is the name that its deprecation advises, or that it only stands for."""

    text: str
    place: Place | None
    is_deprecated: bool = False
    successor: str | None = None


def cause_of(
    change: ChangeKind,
    symbol: str,
    message: str,
    was: Quote | None,
    now: Quote | None,
    replacement: str | None = None,
    severity: Severity = "error",
) -> Cause:
    texts = was.text if was else None, now.text if now else None
    places = was.place if was else None, now.place if now else None
    return Cause(severity, change, symbol, message, *texts, replacement, *places)


class Quotes:
    def __init__(self, fork: Fork, tree: Tree) -> None:
        self._fork, self._tree = fork, tree
        self._tokens = lru_cache(_FILES_CACHED)(lambda path: lex(tree.text(path).content).tokens)
        self._mentions = cache(
            lambda path: [at.start() for at in _MENTIONS_DEPRECATION.finditer(tree.text(path).content)]
        )
        self.of = cache(self._quote)

    def is_deprecated(self, declaration: Declaration) -> bool:
        if declaration.path == STANDARD:
            return False
        mentions = self._mentions(declaration.path)
        nearest = bisect_left(mentions, declaration.offset - _LONGEST)
        is_near = nearest < len(mentions) and mentions[nearest] < declaration.offset + _LONGEST
        return is_near and self.of(declaration).is_deprecated

    def _quote(self, declaration: Declaration) -> Quote:
        path, offset = declaration.path, declaration.offset
        if path == STANDARD:
            return Quote(declaration.qualified_name, None)
        text, place = self._tree.text(path), self._fork.place(self._tree, path, offset)
        line = " ".join(text.line(text.line_of(offset)).decode(errors="replace").split())[:_LONGEST]
        if declaration.kind == MACRO or path.endswith(".def") or line.startswith(("#", "GET_")):
            return Quote(line, place)
        tokens = self._tokens(path)
        name = min(bisect_left(tokens, offset, key=lambda token: token.start), len(tokens) - 1)
        first = name if declaration.kind == e.ENUMERATOR else _first(tokens, name)
        end = _end(tokens, first, name, declaration.kind)
        written = (b" " * bool(each.gap) + text.content[each.start : each.end] for each in tokens[first:end])
        quoted = b"".join(written).decode(errors="replace").strip().replace("( ", "(")
        forwards = _FORWARDING.match(text.content, tokens[end].start) if end < len(tokens) else None
        named = _FIX.search(quoted) or _ALIASING.search(quoted)
        successor = named[named.lastindex or 0] if named else forwards[1].decode() if forwards else None
        return Quote(quoted[:_LONGEST], place, _DEPRECATION.search(quoted) is not None, successor)


def _first(tokens: list[Token], name: int) -> int:
    first = name
    while first > max(name - _MOST_TOKENS, 0) and tokens[first - 1].kind not in _BOUNDS:
        first -= 1
    start = first
    for index in range(first, name):
        if tokens[index].kind == t.DIRECTIVE:
            start = index + tokens[index].partner
        elif tokens[index].kind == t.ACCESS:
            start = index + 2
    return min(start, name)


def _end(tokens: list[Token], first: int, name: int, kind: int) -> int:
    """Before a body, a constructor's initializers or the semicolon."""
    stops = (*_BOUNDS, t.COMMA) if kind == e.ENUMERATOR else (*_BOUNDS, t.COLON) if kind == e.FUNCTION else _BOUNDS
    depth = 0
    for index in range(first, end := min(name + _MOST_TOKENS, len(tokens))):
        token = tokens[index]
        depth += (token.kind == t.OPEN_PAREN) - (token.kind == t.CLOSE_PAREN)
        if index > name and (token.kind == t.DIRECTIVE or (depth <= 0 and token.kind in stops)):
            return index
    return end
