"""Directives, and what `#if` arms do to the code around them."""

from typing import Final

from refscope.index.analysis import DEF
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.tokens import Token

# A brace outweighs a parenthesis, so that an arm which ends in `) {` does not come out even.
_BRACE_WEIGHT: Final = 64


class Directive:
    """It takes the tokens from `start` to before `stop`. `operands` are those after its name."""

    def __init__(self, tokens: list[Token], index: int) -> None:
        self.mark = tokens[index]
        self.start = index
        self.stop = index + int(self.mark.partner)
        self.name = tokens[index + 1].text if index + 1 < self.stop else ""
        self.operands = tokens[index + 2 : self.stop]

    @property
    def header(self) -> str:
        """What an `#include` names, with its delimiters."""
        is_named = self.name != "embed" and len(self.operands) > 0 and self.operands[0].kind == t.HEADER_NAME
        return self.operands[0].text if is_named else ""

    @property
    def is_never(self) -> bool:
        """`#if 0`"""
        values = [token.text for token in self.operands if token.kind != t.OPEN_PAREN and token.kind != t.CLOSE_PAREN]
        return self.name == "if" and (values == ["0"] or values == ["false"])


class Macro:
    """`parameters` is None for a macro that takes no parentheses. A variadic one's last parameter takes the rest."""

    def __init__(self, operands: list[Token]) -> None:
        self.name = operands[0]
        self.name.role = DEF
        self.parameters: list[str] | None = None
        self.is_variadic = False
        at = 1
        if len(operands) > 1 and operands[1].kind == t.OPEN_PAREN and operands[1].gap == 0:
            parameters: list[str] = []
            while at < len(operands) and operands[at].kind != t.CLOSE_PAREN:
                token = operands[at]
                if token.is_word:
                    token.role = DEF
                    parameters.append(token.text)
                elif token.kind == t.ELLIPSIS:
                    self.is_variadic = True
                    if not operands[at - 1].is_word:
                        parameters.append("__VA_ARGS__")
                at += 1
            self.parameters = parameters
            at += 1
        self.body = operands[at:]


def macro_of(directive: Directive) -> Macro | None:
    is_definition = directive.name == "define" and len(directive.operands) > 0 and directive.operands[0].is_word
    return Macro(directive.operands) if is_definition else None


class _Conditional:
    def __init__(self, start: int, balance: int, is_never: bool) -> None:
        self.start = start
        self.balance = balance
        self.is_never = is_never
        self.has_uneven_arm = False


class Code:
    """Gathers a file's code from every arm of every `#if`.

    Arms often open or close the same bracket, each in its own way. So the brackets of each arm are weighed. The first
    arm that comes out uneven keeps its brackets, and in the later ones, and under `#if 0`, those that pair with
    nothing are cancelled. All other tokens stay, so every arm is read in its context.
    """

    def __init__(self) -> None:
        self.tokens: list[Token] = []
        self._open: list[_Conditional] = []
        self._balance = 0
        self._follows_else = False
        self._follows_endif = False
        # How many tokens cancelling has gone over. Nested arms would otherwise make that quadratic.
        self._work = 0

    def add(self, token: Token) -> None:
        kind = token.kind
        if t.OPEN_PAREN <= kind <= t.CLOSE_BRACE:
            weight = _BRACE_WEIGHT if kind == t.OPEN_BRACE or kind == t.CLOSE_BRACE else 1
            self._balance += weight if kind < t.CLOSE_PAREN else -weight
        if self._follows_else or self._follows_endif:
            token.follows_else, token.follows_endif = self._follows_else, self._follows_endif
            self._follows_else = self._follows_endif = False
        self.tokens.append(token)

    def add_directive(self, directive: Directive) -> None:
        name = directive.name
        if name.startswith("if"):
            self._open.append(_Conditional(len(self.tokens), self._balance, directive.is_never))
        elif (name.startswith("el") or name == "endif") and len(self._open) > 0:
            conditional = self._open[-1]
            self._end_arm(conditional)
            conditional.start, conditional.balance, conditional.is_never = len(self.tokens), self._balance, False
            if name == "endif":
                self._open.pop()
                self._follows_endif = True
            else:
                self._follows_else = True

    def _end_arm(self, conditional: _Conditional) -> None:
        if self._balance == conditional.balance:
            return
        if conditional.has_uneven_arm or conditional.is_never:
            self._work += len(self.tokens) - conditional.start
            if self._work <= 8 * len(self.tokens):
                _cancel_unpaired(self.tokens[conditional.start :])
                self._balance = conditional.balance
        if not conditional.is_never:
            conditional.has_uneven_arm = True


def _cancel_unpaired(arm: list[Token]) -> None:
    opened: list[Token] = []
    for token in arm:
        if t.is_opener(token.kind):
            opened.append(token)
        elif t.is_closer(token.kind):
            if opened:
                opened.pop()
            else:
                cancel(token)
    for token in opened:
        cancel(token)


def cancel(bracket: Token) -> None:
    """A cancelled brace still ends a statement. It keeps its text, by which the parser knows a definition's head."""
    is_brace = bracket.kind == t.OPEN_BRACE or bracket.kind == t.CLOSE_BRACE
    bracket.kind = t.SEMICOLON if is_brace else t.STRAY
