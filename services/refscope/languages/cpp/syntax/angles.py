"""Tells the `<` and `>` of template arguments from comparisons, with no knowledge of what the names are.

A `<` after a name is a candidate, and waits on a stack for a `>` inside the same brackets. A `;` or a statement's
keyword drops the candidates. People write `a < b` with spaces and `f<T>` without, so a spaced candidate pairs only if
what it encloses could be types, and any candidate that encloses `&&`, `||` or `?` pairs only if what follows the `>`
could follow a template's name.
"""

from typing import Final

from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.tokens import Token

_DEEPEST: Final = 24


class _Candidate:
    def __init__(self, index: int, depth: int, is_spaced: bool, is_certain: bool) -> None:
        self.index = index
        self.depth = depth
        self.is_spaced = is_spaced
        self.is_certain = is_certain
        self.holds_logic = False
        self.holds_arithmetic = False
        self.holds_comma = False


def pair_angles(tokens: list[Token]) -> None:
    """The other brackets must be paired, and the stream padded."""
    stack: list[_Candidate] = []
    depth = 0
    for index in range(1, len(tokens)):
        kind = tokens[index].kind
        if kind == t.LESS:
            if len(stack) < _DEEPEST and _may_open(tokens, index):
                before = tokens[index - 1].kind
                is_spaced = tokens[index].gap > 0 and tokens[index + 1].gap > 0
                stack.append(_Candidate(index, depth, is_spaced, before == t.TEMPLATE or before == t.CAST))
        elif not stack:
            continue
        elif t.OPEN_PAREN <= kind <= t.OPEN_BRACE:
            depth += 1
        elif t.CLOSE_PAREN <= kind <= t.CLOSE_BRACE:
            depth -= 1
            _drop(stack, depth + 1)
        elif stack[-1].depth != depth:
            continue
        elif kind == t.GREATER:
            _close(tokens, index, stack)
        elif kind == t.SEMICOLON or kind >= t.IF:
            _drop(stack, depth)
        elif kind == t.COMMA:
            stack[-1].holds_comma = True
        elif kind == t.OR or kind == t.QUESTION or kind == t.COMPARISON:
            stack[-1].holds_logic = True
        elif kind == t.AND and tokens[index + 1].kind not in (t.GREATER, t.COMMA, t.ELLIPSIS):
            stack[-1].holds_logic = True
        elif kind in (t.DOT, t.ARROW, t.ASSIGN, t.SIGN, t.ARITHMETIC, t.SHIFT, t.COMPOUND_ASSIGN):
            stack[-1].holds_arithmetic = True


def _drop(stack: list[_Candidate], depth: int) -> None:
    while stack and stack[-1].depth >= depth:
        stack.pop()


def _may_open(tokens: list[Token], index: int) -> bool:
    before, after = tokens[index - 1].kind, tokens[index + 1].kind
    if before == t.CLOSE_SQUARE:
        # A lambda's template parameters.
        return after in (t.TYPENAME, t.CLASS, t.TEMPLATE) or (
            after in (t.NAME, t.BUILTIN) and tokens[index + 2].kind in (t.NAME, t.ELLIPSIS)
        )
    return before in (t.NAME, t.TEMPLATE, t.CAST, t.OPERATOR_NAME)


def _close(tokens: list[Token], index: int, stack: list[_Candidate]) -> None:
    candidate = stack.pop()
    is_nested = len(stack) > 0 and stack[-1].depth == candidate.depth
    if not _encloses_arguments(tokens, index, candidate, is_nested):
        if is_nested and candidate.is_spaced:
            _close(tokens, index, stack)
        return
    opener, closer = tokens[candidate.index], tokens[index]
    opener.kind, opener.partner = t.OPEN_ANGLE, index
    closer.kind, closer.partner = t.CLOSE_ANGLE, candidate.index


def _encloses_arguments(tokens: list[Token], index: int, candidate: _Candidate, is_nested: bool) -> bool:
    closer, after = tokens[index], tokens[index + 1]
    if candidate.is_certain:
        return True
    if candidate.is_spaced:
        # In `Flag<N < 4>`, the `>` is spaced like the first `<`.
        if candidate.holds_logic or candidate.holds_arithmetic or (is_nested and closer.gap == 0):
            return is_nested and closer.gap == 0 and after.kind == t.GREATER and after.gap == 0
        if after.kind == t.NAME and candidate.holds_comma:
            return tokens[index + 2].kind in (t.SEMICOLON, t.ASSIGN, t.OPEN_PAREN, t.SCOPE)
        return _may_follow_arguments(after.kind, is_nested) or (after.kind == t.NAME and not is_nested)
    if is_nested:
        return True
    if not candidate.holds_logic:
        return after.kind != t.NUMBER and not (after.kind == t.GREATER and candidate.holds_arithmetic)
    if after.kind == t.NAME or after.kind == t.OPEN_PAREN:
        return closer.gap == 0 and (after.gap > 0 or after.kind == t.OPEN_PAREN)
    return _may_follow_arguments(after.kind, False) and (closer.gap == 0 or not t.is_pointer_operator(after.kind))


def _may_follow_arguments(kind: int, is_nested: bool) -> bool:
    return (
        kind in (t.SCOPE, t.OPEN_BRACE, t.CLOSE_PAREN, t.SEMICOLON, t.COMMA, t.ASSIGN, t.COLON, t.ELLIPSIS, t.END)
        or kind in (t.STAR, t.AMPERSAND, t.AND, t.OR, t.OPERATOR, t.OPERATOR_NAME, t.QUALIFIER, t.SPECIFIER, t.CLASS)
        or (kind == t.GREATER and is_nested)
    )
