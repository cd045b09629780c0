"""Decides the `#if`s of a fragment, which its includer steers by defining macros."""

from collections.abc import Mapping

from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.directives import Directive
from refscope.languages.cpp.syntax.tokens import Token


def decide(directive: Directive, defined: Mapping[str, object]) -> bool | None:
    """None where it depends on more than which macros are defined."""
    operands = directive.operands
    if directive.name == "else":
        return True
    if directive.name.endswith("def"):
        return (operands[0].text in defined) != directive.name.endswith("ndef") if operands else None
    return _Condition(operands[:200], defined).either()


class _Condition:
    def __init__(self, tokens: list[Token], defined: Mapping[str, object]) -> None:
        self._pending = tokens[::-1]
        self._defined = defined

    def _accept(self, kind: int) -> bool:
        if not self._pending or self._pending[-1].kind != kind:
            return False
        self._pending.pop()
        return True

    def either(self) -> bool | None:
        values = [self._both()]
        while self._accept(t.OR):
            values.append(self._both())
        return True if True in values else None if None in values else False

    def _both(self) -> bool | None:
        values = [self._operand()]
        while self._accept(t.AND):
            values.append(self._operand())
        return False if False in values else None if None in values else True

    def _operand(self) -> bool | None:
        if self._accept(t.NOT):
            value = self._operand()
            return None if value is None else not value
        if self._accept(t.OPEN_PAREN):
            value = self.either()
            self._accept(t.CLOSE_PAREN)
            return value
        words: list[str] = []
        depth = 0
        while self._pending and (depth or self._pending[-1].kind not in (t.AND, t.OR, t.CLOSE_PAREN)):
            token = self._pending.pop()
            if token.kind == t.OPEN_PAREN or token.kind == t.CLOSE_PAREN:
                depth += 1 if token.kind == t.OPEN_PAREN else -1
            else:
                words.append(token.text)
        if len(words) == 2 and words[0] == "defined":
            return words[1] in self._defined
        return words[0] != "0" if len(words) == 1 and words[0].isdigit() else None
