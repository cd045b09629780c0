"""Makes brackets pair up, whatever macros or mistakes have done to them.

The parser relies on it: it can look past any group in one step, and whatever goes wrong inside a group, it goes on
after the closer. Where braces do not come out even, indentation says which one is stray or where one is missing, but
it is trusted only until they do. What is nested too deeply to recurse into becomes a stream of its own.
"""

from typing import Final

from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.angles import pair_angles
from refscope.languages.cpp.syntax.directives import cancel
from refscope.languages.cpp.syntax.tokens import Token

_DEEPEST: Final = 40
# The parser looks this far past the last token.
_PADDING: Final = 4


def make_streams(tokens: list[Token]) -> list[list[Token]]:
    """The tokens ready for the parser, and then each part that was too deep."""
    if _pair(tokens):
        streams = [tokens]
    else:
        streams = _detach_deep_groups(_Repair(tokens).tokens)
        for stream in streams:
            _pair(stream)
    for stream in streams:
        offset = stream[-1].end if stream else 0
        stream.extend([Token(t.END, "", offset, offset)] * _PADDING)
        pair_angles(stream)
    return streams


def _pair(tokens: list[Token]) -> bool:
    """False if they do not pair, or nest too deeply."""
    opened: list[int] = []
    for index in range(len(tokens)):
        token = tokens[index]
        kind = token.kind
        if kind < t.OPEN_PAREN or kind > t.SEMICOLON:
            continue
        if kind == t.SEMICOLON:
            if opened:
                tokens[opened[-1]].holds_statements = True
        elif kind < t.CLOSE_PAREN:
            if len(opened) == _DEEPEST:
                return False
            token.holds_statements = False
            opened.append(index)
        elif not opened or tokens[opened[-1]].kind + t.TO_CLOSER != kind:
            return False
        else:
            token.partner = opened.pop()
            tokens[token.partner].partner = index
    return not opened


def _detach_deep_groups(tokens: list[Token]) -> list[list[Token]]:
    """Cuts at braces where it can, since what they hold makes sense alone."""
    streams: list[list[Token]] = [[]]
    current, depth = streams[0], 0
    # For each open bracket: the stream that it is in, and the depth there.
    around: list[tuple[list[Token], int]] = []
    for token in tokens:
        if t.is_closer(token.kind):
            current, depth = around.pop()
        current.append(token)
        if t.is_opener(token.kind):
            around.append((current, depth))
            depth += 1
            if depth >= (_DEEPEST - 4 if token.kind == t.OPEN_BRACE else _DEEPEST):
                current, depth = [], 0
                streams.append(current)
    return streams


class _Repair:
    def __init__(self, damaged: list[Token]) -> None:
        self.tokens: list[Token] = []
        self._opened: list[Token] = []
        self._braces: list[Token] = []
        self._surplus = self._parentheses_surplus = 0
        for token in damaged:
            self._surplus += (1 if token.kind == t.OPEN_BRACE else 0) - (1 if token.kind == t.CLOSE_BRACE else 0)
            self._parentheses_surplus += int(token.kind == t.OPEN_PAREN) - int(token.kind == t.CLOSE_PAREN)
        for token in damaged:
            if t.is_opener(token.kind):
                self._opened.append(token)
                if token.kind == t.OPEN_BRACE:
                    self._braces.append(token)
            elif token.kind == t.CLOSE_BRACE:
                self._close_brace(token)
            elif t.is_closer(token.kind):
                self._close_other(token)
            elif token.gap == t.BLANK_LINE and token.indent == 0:
                self._close_parentheses()
                if self._surplus > 0:
                    self._close_before_declaration(token)
            self.tokens.append(token)
        while self._opened:
            self._supply_closer()

    def _supply_closer(self) -> None:
        opener, last = self._opened.pop(), self.tokens[-1]
        if opener.kind == t.OPEN_BRACE:
            self._braces.pop()
            self._surplus -= 1
        elif opener.kind == t.OPEN_PAREN:
            self._parentheses_surplus -= 1
        closer = Token(opener.kind + t.TO_CLOSER, "", last.end, last.end)
        closer.file = last.file
        self.tokens.append(closer)

    def _close_other(self, closer: Token) -> None:
        opened, wanted = self._opened, closer.kind - t.TO_CLOSER
        if len(opened) > 1 and opened[-2].kind == wanted and opened[-1].kind not in (wanted, t.OPEN_BRACE):
            self._supply_closer()
        if opened and opened[-1].kind == wanted:
            opened.pop()
        else:
            cancel(closer)

    def _close_brace(self, closer: Token) -> None:
        braces, leads_line = self._braces, closer.gap >= t.LINE_BREAK
        if not braces or (leads_line and self._surplus < 0 and closer.indent > braces[-1].indent):
            cancel(closer)
            self._surplus += 1
            return
        while self._opened[-1].kind != t.OPEN_BRACE or (
            leads_line
            and self._surplus > 0
            and len(braces) > 1
            and braces[-1].indent >= braces[-2].indent >= closer.indent
            and braces[-1].indent > closer.indent
        ):
            self._supply_closer()
        self._opened.pop()
        braces.pop()

    def _close_parentheses(self) -> None:
        """A finished declaration, a blank line, and text at the margin: no parenthesis is meant to be open."""
        if self.tokens and (self.tokens[-1].kind == t.CLOSE_BRACE or self.tokens[-1].kind == t.SEMICOLON):
            last = self.tokens.pop() if self.tokens[-1].kind == t.SEMICOLON else None
            is_mended = False
            while self._parentheses_surplus > 0 and self._opened and self._opened[-1].kind == t.OPEN_PAREN:
                self._supply_closer()
                is_mended = True
            if last is not None:
                self.tokens.append(last)
            elif is_mended:
                self.tokens.append(Token(t.SEMICOLON, "", self.tokens[-1].end, self.tokens[-1].end))

    def _close_before_declaration(self, token: Token) -> None:
        """Indented statements, a blank line, and a type at the margin: the function above lacks its last brace."""
        last = self.tokens[-1] if self.tokens else token
        if last.indent > 0 and self._braces and (token.kind == t.BUILTIN or token.kind == t.SPECIFIER):
            margin = len(self._braces) - 1
            while margin > 0 and self._braces[margin].indent > 0 and len(self._braces) - margin < self._surplus:
                margin -= 1
            while len(self._braces) > margin:
                self._supply_closer()
