"""Hides what is not TableGen syntax, keeping every offset, so that plain patterns can read the rest.

`mask` goes through the file once, from one comment, string or code block to the next. It turns a comment into spaces,
and a string or a `[{ }]` block into two quotes around spaces. A `;` or a brace that is left is therefore real syntax,
and the offsets of a match in the masked text also give its original text.

`statement_syntax` then blanks the directives and any switched-off `#ifdef` arms, and deals with the two meanings of a
brace. A pair with no `;` or brace inside is a value, such as `Inst{7-0}` or `{1, 0}`, and becomes two control
characters; an empty pair is one only before `>`, `,`, `)` or `]`. Repeating that reaches nested values. Every brace
that remains opens or closes a body.
"""

import re
from typing import NamedTuple

# Stand-ins for the braces of `Inst{7-0}` and `{1, 0}`, which leaves `{` and `}` to bodies alone.
OPEN_BITS, CLOSE_BITS = "\x01", "\x02"

_HIDDEN = re.compile(rb'//[^\n]*|/\*|"(?>[^"\\\n]++|\\.)*+"?|\[\{')
_COMMENT_MARK = re.compile(rb"/\*|\*/")
# Matches the braces of a value. Those of a body hold a semicolon, another body, or nothing at all.
_VALUE_BRACES = re.compile(rb"\{(\s*+[^{};]++)\}|\{(\s*+)\}(?=\s*+[>,)\]])")
_VALUE_BRACE_DEPTH = 4
_DIRECTIVE = re.compile(
    rb'#(?P<directive>ifdef|ifndef|define|else|endif)\b[ \t]*(?P<macro>\w*)|include\s*+(?P<file>" *+")'
)
_PREPROCESSOR_WORD = re.compile(rb"#(?:if|define|else|endif)")
_QUOTE, _SLASH, _STAR = b'"/*'


class Masked(NamedTuple):
    """`syntax` has comments blanked, and each string or code block turned into quotes around blanks.

    `code` gives the inside of each `[{ }]`.
    """

    syntax: bytes
    code: list[tuple[int, int]]


class PreprocessorDirective(NamedTuple):
    """An `include` with its file, or a preprocessor line with its macro."""

    kind: str
    argument: str
    start: int
    end: int


def mask(text: bytes) -> Masked:
    """A comment or code block that never ends hides nothing."""
    syntax = bytearray(text)
    code = []
    # Once a search for an end has failed, no other is made: each would read the rest of the file again.
    comments_end = blocks_end = True
    position = 0
    while found := _HIDDEN.search(text, position):
        start, position = found.span()
        first = text[start]
        if first == _SLASH:
            if text[start + 1] == _STAR and comments_end:
                end = _comment_end(text, position)
                comments_end = end >= 0
                position = max(position, end)
            syntax[start:position] = b" " * (position - start)
        elif first == _QUOTE:
            if position - start > 1:
                syntax[start + 1 : position] = b" " * (position - start - 2) + b'"'
        elif blocks_end:
            end = text.find(b"}]", position)
            if blocks_end := end >= 0:
                code.append((position, end))
                position = end + 2
                syntax[start:position] = b'"' + b" " * (position - start - 2) + b'"'
    return Masked(bytes(syntax), code)


def _comment_end(text: bytes, position: int) -> int:
    depth = 1
    for mark in _COMMENT_MARK.finditer(text, position):
        depth += 1 if mark[0] == b"/*" else -1
        if depth == 0:
            return mark.end()
    return -1


def find_directives(text: bytes, syntax: bytes) -> list[PreprocessorDirective]:
    directives = []
    for found in _DIRECTIVE.finditer(syntax):
        start, end = found.span()
        if found["file"]:
            if not syntax[start - 1 : start].replace(b"_", b"a").isalnum():
                name = text[found.start("file") + 1 : end - 1]
                directives.append(PreprocessorDirective("include", name.decode(errors="replace"), start, end))
        elif _starts_line(syntax, start):
            directives.append(PreprocessorDirective(found["directive"].decode(), found["macro"].decode(), start, end))
    return directives


def read_directives(text: bytes) -> list[PreprocessorDirective]:
    """Skips the masking when no directive's keyword occurs, as in the largest files."""
    may_hold_any = b"include" in text or _PREPROCESSOR_WORD.search(text)
    return find_directives(text, mask(text).syntax) if may_hold_any else []


def _starts_line(syntax: bytes, position: int) -> bool:
    while position and syntax[position - 1] in b" \t":
        position -= 1
    return position == 0 or syntax[position - 1] in b"\r\n"


def statement_syntax(syntax: bytes, hidden: list[tuple[int, int]]) -> bytes:
    """Blanks the `hidden` stretches, which must cover the directives, and replaces the braces of values."""
    shown = bytearray(syntax)
    for start, end in hidden:
        shown[start:end] = b" " * (min(end, len(syntax)) - start)
    result = bytes(shown)
    for _ in range(_VALUE_BRACE_DEPTH):
        result, replaced = _VALUE_BRACES.subn(_replace_braces, result)
        if not replaced:
            break
    return result


def _replace_braces(found: re.Match[bytes]) -> bytes:
    return b"\x01" + found[0][1:-1] + b"\x02"
