"""Cuts text into tokens. Comments are set aside, and nothing is ever an error."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Final

from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.tokens import Token
from refscope.languages.words import blank_wide_punctuation

if TYPE_CHECKING:
    from mypy_extensions import i32, u8

_TAB: Final = 9
_NEWLINE: Final = 10
_RETURN: Final = 13
_SPACE: Final = 32
_QUOTE: Final = 34
_HASH: Final = 35
_APOSTROPHE: Final = 39
_STAR: Final = 42
_DOT: Final = 46
_SLASH: Final = 47
_LESS: Final = 60
_BACKSLASH: Final = 92

_LETTER: Final = 1
_DIGIT: Final = 2
_CLASSES: Final = bytes(
    _DIGIT if 48 <= byte <= 57 else _LETTER if byte > 127 or chr(byte).isalpha() or chr(byte) in "_$" else 0
    for byte in range(256)
)
_PUNCTUATION: Final = {
    t.OPEN_PAREN: "(", t.CLOSE_PAREN: ")", t.OPEN_SQUARE: "[", t.CLOSE_SQUARE: "]", t.OPEN_BRACE: "{",
    t.CLOSE_BRACE: "}", t.SEMICOLON: ";", t.COMMA: ",", t.COLON: ":", t.SCOPE: "::", t.DOT: ".", t.ARROW: "->",
    t.ELLIPSIS: "...", t.QUESTION: "?", t.ASSIGN: "=", t.COMPOUND_ASSIGN: "+= -= *= /= %= &= |= ^= <<= >>=",
    t.STEP: "++ --", t.TILDE: "~", t.NOT: "!", t.HASH: "#", t.LAUNCH: "<<<", t.STAR: "*", t.AMPERSAND: "&",
    t.AND: "&&", t.CARET: "^", t.SIGN: "+ -", t.ARITHMETIC: "/ % | .* ->*", t.SHIFT: "<<", t.LESS: "<",
    t.GREATER: ">", t.COMPARISON: "== != <= >= <=>", t.OR: "||", t.PASTE: "##",
}  # fmt: skip
_STRING_PREFIXES: Final = frozenset(["L", "u", "U", "u8", "R", "LR", "uR", "UR", "u8R"])
_RAW_OPENING: Final = re.compile(rb'"([^\s()\\"]{0,16})\(')
_CHARACTER: Final = re.compile(rb"'[^'\\\n]*+(?:\\(?s:.)[^'\\\n]*+){0,16}'")
_HEADER_NAME: Final = re.compile(rb'<[^<>\n]*+>?|"[^"\n]*+"?')
_OPERATOR_SYMBOL: Final = re.compile(
    rb"""\s*+( (?:new|delete)\b(?:\s*+\[\s*+\])? | co_await\b | \(\s*+\) | \[\s*+\] | ""\s*+\w*+
             | <=> | ->\*? | <<=? | >>=? | \+\+ | -- | && | \|\| | /(?![/*])=? | [-+*%^&|!=<>]=? | [~,] )""",
    re.VERBOSE,
)
INCLUDES: Final = frozenset(["include", "include_next", "import", "embed"])
_MOST_WORDS: Final = 300_000
_LATEST_WORDS: Final = 1 << 14
_MOST_SPARE_TOKENS: Final = 250_000


class Word:
    """One spelling. Each is made once, so that tokens share their strings and those strings' hashes."""

    def __init__(self, spelling: bytes, kind: int = t.NAME) -> None:
        self.spelling = spelling
        self.text = spelling.decode("utf-8", "replace")
        self.kind: u8 = t.KEYWORDS.get(self.text, kind)
        self.is_capitals = len(spelling) > 2 and spelling.isupper()
        self.is_string_prefix = self.text in _STRING_PREFIXES

    def is_at(self, text: bytes, start: i32, end: i32) -> bool:
        spelling = self.spelling
        if len(spelling) != end - start:
            return False
        at = start
        while at < end and text[at] == spelling[at - start]:
            at += 1
        return at == end


def _punctuators() -> list[list[Word]]:
    """By first byte, the longest first."""
    table: list[list[Word]] = [[] for _ in range(128)]
    for kind, spellings in _PUNCTUATION.items():
        for spelling in spellings.encode().split():
            table[spelling[0]].append(Word(spelling, kind))
    return [sorted(words, key=lambda word: -len(word.spelling)) for words in table]


_PUNCTUATORS: Final = _punctuators()
_WORDS: Final[dict[bytes, Word]] = {}
# By a hash that the lexer takes as it scans, the last word that had it. Most words are found here, with no slice made.
_LATEST: Final = [Word(b"")] * _LATEST_WORDS
# The lists of tokens that lexers have given back. Using a token again costs far less than freeing it and making
# another, and those of one file then lie together in memory, where new ones would fill holes all over the heap.
_SPARE: Final[list[list[Token]]] = []


def word_of(spelling: bytes) -> Word:
    word = _WORDS.get(spelling)
    if word is None:
        if len(_WORDS) > _MOST_WORDS:
            _WORDS.clear()
        word = _WORDS[spelling] = Word(spelling)
    return word


class Lexer:
    """`tokens` has those of directives too. `words` are the identifiers and keywords.

    With `is_brief`, it lists neither those nor the comments.
    """

    def __init__(self, text: bytes, file: int = 0, is_brief: bool = False) -> None:
        # Reading a few bytes past the end is then harmless.
        self._text = blank_wide_punctuation(text) + b"\n\n\n"
        self._file: i32 = file
        self._is_brief = is_brief
        self.tokens: list[Token] = []
        self.words: list[Token] = []
        self.comment_starts: list[int] = []
        self.comment_ends: list[int] = []
        self._gap: u8 = t.BLANK_LINE
        self._indent: i32 = 0
        self._size: i32 = len(text)
        # The index of the `#` of the directive that is being read, or -1.
        self._directive = -1
        self._spare = _take_spare()

    def recycle(self) -> None:
        """Gives its tokens to a later lexer, which will overwrite them. Nothing that is still in use may hold one."""
        self._spare += self.tokens[len(self._spare) : _MOST_SPARE_TOKENS]
        _SPARE.append(self._spare)
        self.tokens, self._spare = [], []

    def read(self, at: i32, end: i32) -> None:
        """Adds the tokens between two offsets. `end` is at the end of a line."""
        text = self._text
        self._size, self._gap = end, t.BLANK_LINE
        line_start = at
        is_line_blank = True
        while at < end:
            byte: u8 = text[at]
            if byte <= _SPACE:
                at += 1
                if byte == _NEWLINE or (byte == _RETURN and text[at] != _NEWLINE):
                    self._end_directive()
                    self._gap = t.BLANK_LINE if is_line_blank else max(self._gap, t.LINE_BREAK)
                    line_start, is_line_blank = at, True
                elif self._gap == 0:
                    self._gap = t.SPACE
                while text[at] == _SPACE:
                    at += 1
                continue
            if is_line_blank:
                is_line_blank = False
                self._indent = (at - line_start) * (8 if text[line_start] == _TAB else 1)
            if _CLASSES[byte] == _LETTER:
                at = self._word(at)
            elif _CLASSES[byte] == _DIGIT or (byte == _DOT and _CLASSES[text[at + 1]] == _DIGIT):
                at = self._number(at)
            elif byte == _SLASH and (text[at + 1] == _SLASH or text[at + 1] == _STAR):
                at = self._comment(at)
            elif (byte in (_QUOTE, _LESS)) and self._directive >= 0 and self._expects_header_name():
                at = self._header_name(at)
            elif byte == _QUOTE:
                at = self._string(at, at)
            elif byte == _APOSTROPHE:
                at = self._character(at, at)
            elif byte == _BACKSLASH:
                at = max(self._past_splice(at), at + 1)
                self._gap = max(self._gap, t.SPACE)
            else:
                at = self._punctuator(at, byte)
        self._end_directive()

    def _add(self, kind: u8, text: str, start: i32, end: i32) -> Token:
        count = len(self.tokens)
        if count < len(self._spare):
            token = self._spare[count]
            token.renew(kind, text, start, end)
        else:
            token = Token(kind, text, start, end)
        token.file = self._file
        token.gap = self._gap
        token.indent = self._indent
        self._gap = 0
        self.tokens.append(token)
        return token

    def _end_directive(self) -> None:
        if self._directive >= 0:
            self.tokens[self._directive].partner = len(self.tokens) - self._directive
            self._directive = -1

    def _past_splice(self, backslash: i32) -> i32:
        """Past the line break that this backslash joins over, or the backslash itself if it joins nothing."""
        at = backslash + 1
        if self._text[at] == _SPACE or self._text[at] == _RETURN:
            at += 1
        return at + 1 if self._text[at] == _NEWLINE and at < self._size else backslash

    def _word(self, start: i32) -> i32:
        text = self._text
        end = start
        slot: i32 = 0
        while _CLASSES[text[end]] != 0:
            slot = (slot * 37 + text[end]) & (_LATEST_WORDS - 1)
            end += 1
        word = _LATEST[slot]
        if not word.is_at(text, start, end):
            word = _LATEST[slot] = word_of(text[start:end])
        if word.is_string_prefix:
            if text[end] == _QUOTE:
                return self._raw_string(start, end) if word.text.endswith("R") else self._string(start, end)
            if text[end] == _APOSTROPHE:
                return self._character(start, end)
        token = self._add(word.kind, word.text, start, end)
        token.is_word = True
        token.is_capitals = word.is_capitals
        if not self._is_brief:
            self.words.append(token)
        return self._operator_name(token) if word.kind == t.OPERATOR else end

    def _operator_name(self, token: Token) -> i32:
        found = _OPERATOR_SYMBOL.match(self._text, token.end, self._size)
        if found is None or (self._directive >= 0 and b"\n" in found[0]):
            return token.end
        symbol = b"".join(found[1].split()).decode()
        # The word in `operator new` or `operator""_km` is a reference of its own.
        for word in () if self._is_brief else re.finditer(rb"[A-Za-z_]\w*", found[1]):
            self.words.append(Token(t.STRAY, "", found.start(1) + word.start(), found.start(1) + word.end()))
        token.kind, token.end = t.OPERATOR_NAME, found.end()
        token.text = ("operator " if symbol[0].isalpha() else "operator") + symbol
        return token.end

    def _number(self, start: i32) -> i32:
        text = self._text
        end = start + 1
        while True:
            byte = text[end]
            if _CLASSES[byte] != 0 or (byte == _DOT and text[end + 1] != _DOT):
                end += 1
            elif (byte == _APOSTROPHE and _CLASSES[text[end + 1]] != 0) or (byte in b"+-" and text[end - 1] in b"eEpP"):
                end += 1
            else:
                break
        self._add(t.NUMBER, text[start:end].decode("latin-1"), start, end)
        return end

    def _comment(self, start: i32) -> i32:
        text = self._text
        if text[start + 1] == _STAR:
            end = text.find(b"*/", start + 2, self._size) + 2
            if end < 2:
                end = self._size
        else:
            end = text.find(b"\n", start)
            while end < self._size and (
                text[end - 1] == _BACKSLASH or (text[end - 2] == _BACKSLASH and text[end - 1] <= _SPACE)
            ):
                end = text.find(b"\n", end + 1)
        if not self._is_brief:
            self.comment_starts.append(start)
            self.comment_ends.append(end)
        self._gap = max(self._gap, t.SPACE)
        return end

    def _string(self, start: i32, quote: i32) -> i32:
        """One that is never closed ends with its line."""
        text = self._text
        end = quote + 1
        while end < self._size and text[end] != _QUOTE and text[end] != _NEWLINE:
            end = max(self._past_splice(end), end + 2) if text[end] == _BACKSLASH else end + 1
        end = min(end + 1 if end < self._size and text[end] == _QUOTE else end, self._size)
        self._add(t.STRING, "", start, end)
        return end

    def _raw_string(self, start: i32, quote: i32) -> i32:
        opening = _RAW_OPENING.match(self._text, quote, self._size)
        if opening is None:
            return self._string(start, quote)
        closing = b")" + opening[1] + b'"'
        found = self._text.find(closing, opening.end(), self._size)
        end = self._size if found < 0 else found + len(closing)
        self._add(t.STRING, "", start, end)
        return end

    def _character(self, start: i32, quote: i32) -> i32:
        """An apostrophe that nothing closes is prose, as under `#if 0`."""
        found = _CHARACTER.match(self._text, quote, self._size)
        end = quote + 1 if found is None else found.end()
        self._add(t.STRAY if found is None else t.CHARACTER, "", start, end)
        return end

    def _expects_header_name(self) -> bool:
        tokens = self.tokens
        if len(tokens) == self._directive + 2:
            return tokens[-1].text in INCLUDES
        return len(tokens) > 2 and tokens[-2].text.startswith("__has_include")

    def _header_name(self, start: i32) -> i32:
        found = _HEADER_NAME.match(self._text, start, self._size)
        assert found is not None
        self._add(t.HEADER_NAME, found[0].decode(errors="replace"), start, found.end())
        return found.end()

    def _punctuator(self, start: i32, byte: u8) -> i32:
        text = self._text
        if byte == _HASH and self._gap >= t.LINE_BREAK and self._directive < 0:
            self._directive = len(self.tokens)
            self._add(t.DIRECTIVE, "#", start, start + 1)
            return start + 1
        for word in _PUNCTUATORS[byte]:
            spelling = word.spelling
            size = len(spelling)
            if size == 1 or (text[start + 1] == spelling[1] and (size == 2 or text[start + 2] == spelling[2])):
                self._add(word.kind, word.text, start, start + size)
                return start + size
        self._add(t.STRAY, chr(byte), start, start + 1)
        return start + 1


def _take_spare() -> list[Token]:
    try:
        return _SPARE.pop()
    except IndexError:
        return []


def lex(text: bytes, file: int = 0, is_brief: bool = False) -> Lexer:
    lexer = Lexer(text, file, is_brief)
    lexer.read(0, len(text))
    return lexer
