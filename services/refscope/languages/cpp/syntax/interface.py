"""A file's interface: the tokens that can matter to another file which includes it.

The resolver reads nothing else of an included file. So while the digest of these tokens stays the same, the files that
include it need not be resolved again.
"""

from hashlib import sha256
from typing import Final

from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.tokens import Token

_GAPS: Final = ["", " ", "\n", "\n\n"]
_DIGEST_BYTES: Final = 8


def interface_of(tokens: list[Token]) -> list[Token]:
    """Empties the bodies of functions, unless one holds a directive or gives its function a type."""
    kept: list[Token] = []
    needs_body = False
    previous = Token(t.END, "", 0, 0)
    index = 0
    while index < len(tokens):
        token = tokens[index]
        kind = token.kind
        if kind == t.DIRECTIVE:
            kept += tokens[index : index + token.partner]
            index += token.partner
            continue
        kept.append(token)
        index += 1
        if kind == t.OPEN_BRACE and not needs_body and ends_signature(previous):
            index = _end_of_body(tokens, index)
        if kind == t.SEMICOLON or kind == t.OPEN_BRACE or kind == t.CLOSE_BRACE:
            needs_body = False
        elif kind == t.CLASS or kind == t.ENUM or kind == t.NAMESPACE:
            needs_body = needs_body or previous.kind not in (t.LESS, t.COMMA, t.OPEN_PAREN)
        elif kind == t.BUILTIN and token.text == "auto":
            needs_body = True
        previous = token
    return kept


def ends_signature(token: Token) -> bool:
    kind = token.kind
    return kind == t.CLOSE_PAREN or kind == t.QUALIFIER or kind == t.NOEXCEPT or token.text == "override"


def _end_of_body(tokens: list[Token], start: int) -> int:
    """The index of the closing brace, or `start` if the body has directives or does not close where it should."""
    depth = 1
    for index in range(start, len(tokens)):
        token = tokens[index]
        if token.kind == t.DIRECTIVE or (token.indent == 0 and token.gap == t.BLANK_LINE and token.is_word):
            break
        if token.kind == t.OPEN_BRACE:
            depth += 1
            if depth > 30:
                break
        elif token.kind == t.CLOSE_BRACE:
            depth -= 1
            if depth == 0:
                return index
    return start


def digest_of(interface: list[Token]) -> bytes:
    """The layout counts as far as the parser looks at it."""
    parts: list[str] = []
    for token in interface:
        parts.append(_GAPS[token.gap])
        parts.append(token.text or ('"' if token.kind == t.STRING else "'"))
        if token.gap >= t.LINE_BREAK or token.kind == t.OPEN_BRACE:
            parts.append(str(token.indent))
    return sha256("".join(parts).encode()).digest()[:_DIGEST_BYTES]
