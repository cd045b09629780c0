"""The parser's rules for classes and enums."""

from typing import Final

from refscope.index.analysis import DECL, DEF
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.cursor import FURTHEST, IN_CLASS, IN_TYPE
from refscope.languages.cpp.syntax.nodes import Class, Declared, Enum, Enumerator, Name, Node, Specifiers, TypeId
from refscope.languages.cpp.syntax.statements import StatementParser
from refscope.languages.cpp.syntax.tokens import Token

_CLASS_SUFFIXES: Final = ("final", "sealed", "abstract", "__final")


class ClassParser(StatementParser):
    def members(self, context: int, end: int, access: str = "public") -> list[Node]:
        members: list[Node] = []
        while self.at < end:
            start, count = self.at, len(members)
            if self.kind == t.ACCESS:
                access = self.token.text
            if self.kind != t.SEMICOLON:
                self.start_statement()
                self.declaration(context, members)
            for index in range(count, len(members)):
                member = members[index]
                if isinstance(member, Declared):
                    member.access = access
            if self.at == start:
                self.seek(self.after(start))
        return members

    def tagged_type(self, specifiers: Specifiers) -> None:
        """What starts with `class`, `struct`, `union` or `enum`: a definition, a forward declaration or a mention."""
        key = self.advance()
        is_scoped = key.kind == t.ENUM and self.accept(t.CLASS)
        starts, end = self._head_names()
        body = self._body_after(end)
        specifiers.has_type, specifiers.name = True, None
        is_opaque_enum = key.kind == t.ENUM and len(starts) == 1 and self.kind_at(end) == t.COLON
        if (body and self._is_definition(starts, end, body)) or is_opaque_enum:
            name = self._head_name(starts[-1] if starts else end, end)
            specifiers.definition = self._enum(name, key, is_scoped) if key.kind == t.ENUM else self._class(name, key)
            return
        if not starts:
            return
        # In `class API X;` the type is X, and in `struct X x;` it is not x.
        is_second = len(starts) > 1 and self.tokens[starts[0]].is_capitals and self.kind_at(end) == t.SEMICOLON
        is_second = is_second and ("_" in self.tokens[starts[0]].text or key.text == "class")
        start = starts[1 if is_second else 0]
        specifiers.name, specifiers.is_elaborated = self._head_name(start, self.after_name(start)), True
        if self.kind == t.SEMICOLON and not specifiers.is_friend and specifiers.name is not None:
            specifiers.name.token.role = DEF if self.token.text == "{" else DECL
            forward = Enum(specifiers.name, key, is_scoped) if key.kind == t.ENUM else Class(specifiers.name, key)
            forward.last = self.previous
            specifiers.definition, specifiers.name = forward, None

    def _head_names(self) -> tuple[list[int], int]:
        """Where each name starts that could be the class's, and where names, macros and attributes end."""
        starts: list[int] = []
        index = self.at
        for _ in range(16):
            index = self.after_attributes(index)
            token = self.tokens[index]
            if not self.begins_name(index):
                break
            if self.kind_at(index + 1) == t.OPEN_PAREN and token.is_like_attribute:
                # `struct Point MAKE(void) {` is a function.
                if (
                    starts
                    and not self.tokens[starts[0]].is_capitals
                    and self.kind_at(self.after_call(index)) != t.COLON
                ):
                    break
                index = self.after_call(index)
                continue
            is_macro = token.is_capitals and "_" in token.text and starts and not self.tokens[starts[-1]].is_capitals
            if not (starts and token.text in _CLASS_SUFFIXES) and not is_macro:
                starts.append(index)
            index = self.after_name(index)
        return starts, index

    def _body_after(self, index: int) -> int:
        """The index of the brace that stands here or after a list of bases, or 0."""
        if self.kind_at(index) == t.COLON:
            for _ in range(FURTHEST):
                kind = self.kind_at(index)
                if kind in (t.OPEN_BRACE, t.SEMICOLON, t.END, t.ASSIGN) or t.is_closer(kind):
                    break
                index = self.after(index)
        return index if self.kind_at(index) == t.OPEN_BRACE else 0

    def _is_definition(self, starts: list[int], end: int, body: int) -> bool:
        """`struct Point origin{1, 2}` is a variable."""
        if len(starts) < 2 or end != body or self.tokens[starts[0]].is_like_attribute:
            return True
        return self.tokens[body].holds_statements or self.kind_at(self.tokens[body].partner - 1) == t.CLOSE_BRACE

    def _head_name(self, start: int, end: int) -> Name | None:
        """Reads up to `end`, where all but the name at `start` is annotations."""
        name: Name | None = None
        while self.at < end:
            if self.at == start:
                name = self.name()
            elif self.kind == t.OPEN_ANGLE:
                self.skip()
            else:
                self.annotation()
        return name

    def _class(self, name: Name | None, key: Token) -> Class:
        definition = Class(name, key)
        while self.kind != t.OPEN_BRACE and self.kind != t.END and not t.is_closer(self.kind):
            if self.begins_name(self.at):
                base = TypeId(self.specifiers(IN_TYPE), [])
                base.is_pack = self.accept(t.ELLIPSIS)
                definition.bases.append(base)
                if base.specifiers.name is None:
                    self.skip()
            elif self.kind == t.OPEN_PAREN:
                self.arguments()
            else:
                self.skip()
        definition.last = self.previous
        if self.kind != t.OPEN_BRACE:
            return definition
        if name is not None:
            name.token.role = DEF
        outer, self.class_name = self.class_name, "" if name is None else name.text
        closer = self.enter()
        definition.members = self.members(IN_CLASS, closer, "private" if key.text == "class" else "public")
        self.seek(closer + 1)
        self.class_name = outer
        definition.is_anonymous = name is None and self.kind == t.SEMICOLON
        return definition

    def _enum(self, name: Name | None, key: Token, is_scoped: bool) -> Enum:
        definition = Enum(name, key, is_scoped)
        while self.accept(t.COLON):
            definition.base = TypeId(self.specifiers(IN_TYPE), [])
        definition.last = self.previous
        if name is not None:
            name.token.role = DEF if self.kind == t.OPEN_BRACE else DECL
        if self.kind == t.OPEN_BRACE:
            definition.members = self.enumerators()
        return definition

    def enumerators(self) -> list[Node]:
        """{ name = value, ... }, among which macros may stand with no comma."""
        closer = self.enter()
        members: list[Node] = []
        while self.at < closer:
            start = self.at
            if self.kind == t.NAME and self.kind_at(start + 1) not in (t.OPEN_PAREN, t.SCOPE, t.PASTE):
                name = Name(self.advance(), None)
                name.token.role = DEF
                if self.token.gap < t.LINE_BREAK or self.kind != t.NAME:
                    self.annotations()
                enumerator = Enumerator(name, self.expression() if self.accept(t.ASSIGN) else None)
                enumerator.last = self.previous
                members.append(enumerator)
            elif not self.accept(t.COMMA):
                members.append(self.expression())
            if self.at == start:
                self.seek(self.after(start))
        self.seek(closer + 1)
        return members
