"""The parser's place in a stream of tokens, and the ways in which it looks ahead.

The parser is one class, built up in layers: this, then types, expressions, statements and the kinds of declaration.
The grammar is recursive, so the few rules that a layer needs from a later one are declared here.

It never fails. A rule that meets something unexpected returns what it has, the loop around it moves on by at least
one token, and every group is left through its closing bracket.
"""

from abc import ABC, abstractmethod
from typing import Final

from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.nodes import Block, Node, SkippedBody, Specifiers
from refscope.languages.cpp.syntax.tokens import Token

# Where a declaration stands.
IN_NAMESPACE: Final = 0
IN_CLASS: Final = 1
IN_BLOCK: Final = 2
IN_CONDITION: Final = 3
IN_PARAMETERS: Final = 4
# A type with no name declared, as in a cast.
IN_TYPE: Final = 5

# Brackets bound most nesting. This bounds the rest: `if (a) if (b) ...`, `!!!x`, `a = b = ...`.
_DEEPEST: Final = 48
# No look ahead goes further, so that even nonsense is read in linear time.
FURTHEST: Final = 400


class Cursor(ABC):
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.at = 0
        self.token = tokens[0]
        self.kind = self.token.kind
        self._depth = 0
        # Whether this is a stray piece of code, such as a macro's body, in which anything may stand.
        self.is_fragment = False
        # Whether these statements stand directly in a macro's arguments.
        self.is_in_arguments = False
        # Whether the bodies of functions are left for later.
        self.skips_bodies = False
        self.skipped: list[SkippedBody] = []
        # The name of the class whose members are being read.
        self.class_name = ""
        # The macros that are known to stand for case labels, colon included.
        self.label_macros: set[str] = set()
        # What is noted on the way, to spare others a walk: the offsets at which statements start; each offset at which
        # one resumes after a lambda's body, with an offset before the body; blocks that have case labels; and the
        # classes and functions that are defined in the present body.
        self.statement_starts: list[int] = []
        self.resumptions: list[tuple[int, int]] = []
        self.switch_blocks: list[Block] = []
        self.local_classes: list[Node] = []

    @abstractmethod
    def expression(self) -> Node: ...

    @abstractmethod
    def arguments(self) -> list[Node]: ...

    @abstractmethod
    def embedded_block(self) -> Block: ...

    @abstractmethod
    def statements_in_arguments(self, closer: int) -> Block: ...

    @abstractmethod
    def declaration(self, context: int, into: list[Node]) -> None: ...

    @abstractmethod
    def tagged_type(self, specifiers: Specifiers) -> None: ...

    def advance(self) -> Token:
        token = self.token
        if self.kind != t.END:
            self.seek(self.at + 1)
        return token

    def seek(self, index: int) -> None:
        self.at = index
        self.token = self.tokens[index]
        self.kind = self.token.kind

    def accept(self, kind: int) -> bool:
        if self.kind != kind:
            return False
        self.seek(self.at + 1)
        return True

    def enter(self) -> int:
        """Steps into the group that opens here, and gives the index of its closer."""
        return self.advance().partner

    def skip(self) -> None:
        """Moves past one token or one whole group, but never out of a group."""
        if not t.is_closer(self.kind) and self.kind != t.END:
            self.seek(self.after(self.at))

    @property
    def previous(self) -> Token:
        return self.tokens[self.at - 1 if self.at else 0]

    def descend(self) -> bool:
        """False if the nesting is too deep. Otherwise `ascend` must follow."""
        if self._depth >= _DEEPEST:
            return False
        self._depth += 1
        return True

    def ascend(self) -> None:
        self._depth -= 1

    def start_statement(self) -> None:
        if not self.is_in_arguments:
            self.statement_starts.append(self.token.start)

    def kind_at(self, index: int) -> int:
        return self.tokens[index].kind

    def after(self, index: int) -> int:
        """The index after this token, or after the group that it opens."""
        token = self.tokens[index]
        return (int(token.partner) if t.is_opener(token.kind) else index) + 1

    def after_name(self, index: int) -> int:
        """The index after a name with its qualifiers and arguments. It stops at the `::` of `A::~A` or `A::*`."""
        tokens = self.tokens
        limit = index + FURTHEST
        if tokens[index].kind == t.SCOPE:
            if tokens[index + 1].kind != t.NAME:
                return index
            index += 1
        while True:
            while tokens[index + 1].kind == t.PASTE and tokens[index + 2].is_word and index < limit:
                index += 2
            kind, following = tokens[index].kind, tokens[index + 1]
            has_group = following.kind == (t.OPEN_PAREN if kind == t.DECLTYPE else t.OPEN_ANGLE)
            if has_group:
                limit += following.partner - index
                index = following.partner
            index += 1
            if tokens[index].kind != t.SCOPE or index > limit:
                return index
            if tokens[index + 1].kind == t.NAME:
                index += 1
            elif tokens[index + 1].kind == t.TEMPLATE and tokens[index + 2].kind == t.NAME:
                index += 2
            else:
                return index

    def begins_name(self, index: int) -> bool:
        kind = self.tokens[index].kind
        return kind == t.NAME or kind == t.DECLTYPE or (kind == t.SCOPE and self.tokens[index + 1].kind == t.NAME)

    def is_attribute(self, index: int) -> bool:
        token = self.tokens[index]
        if token.kind != t.OPEN_SQUARE:
            return token.kind == t.ATTRIBUTE
        inner = self.tokens[index + 1]
        return inner.kind == t.OPEN_SQUARE and inner.partner + 1 == token.partner

    def after_attributes(self, index: int) -> int:
        limit = FURTHEST
        while limit and self.is_attribute(index):
            index = self.after_call(index) if self.kind_at(index) == t.ATTRIBUTE else self.after(index)
            limit -= 1
        return index

    def after_call(self, index: int) -> int:
        """The index after a word, and after its arguments if it has any."""
        following = self.tokens[index + 1]
        return (int(following.partner) if following.kind == t.OPEN_PAREN else index) + 1

    def after_annotations(self, index: int) -> int:
        """The index after attributes, and after macros that look like them."""
        for _ in range(16):
            index = self.after_attributes(index)
            if not self.tokens[index].is_like_attribute or self.kind_at(index + 1) in (t.SCOPE, t.OPEN_ANGLE):
                break
            index = self.after_call(index)
        return index

    def after_pointers(self, index: int) -> int:
        limit = index + FURTHEST
        while index < limit and (t.is_pointer_operator(self.kind_at(index)) or self.kind_at(index) == t.QUALIFIER):
            index += 1
        return index
