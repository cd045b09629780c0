"""The parser's rules for what follows a function's declarator, and for the macros that stand for a function's head."""

from refscope.index.analysis import CALL, DECL, DEF, WRITE
from refscope.languages.cpp.syntax import lookahead
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.classes import ClassParser
from refscope.languages.cpp.syntax.cursor import IN_BLOCK
from refscope.languages.cpp.syntax.nodes import (
    NO_NODES,
    Clause,
    Control,
    Function,
    FunctionLayer,
    Group,
    Name,
    Node,
    Postfix,
    SkippedBody,
    Specifiers,
    TypeId,
    Variable,
    is_auto,
)
from refscope.languages.cpp.syntax.tokens import Token
from refscope.languages.cpp.syntax.types import define_parameters


class FunctionParser(ClassParser):
    def function_rest(self, function: Function, context: int, into: list[Node]) -> bool:
        """Reads a body or `= default`, if there is one. Says whether the declaration has ended."""
        function.last = self.previous
        # A listing's row may end before the body. A qualified name is not declared but to be defined.
        is_cut_off = self.kind == t.END and function.name is not None and function.name.qualifier is not None
        is_defined = self.token.text == "{" or is_cut_off
        if self.accept(t.ASSIGN):
            is_defined = self.kind == t.DEFAULT
            self.skip()
            if self.kind == t.OPEN_PAREN:
                self.arguments()
            function.last = self.previous
        elif self.kind in (t.OPEN_BRACE, t.TRY) or (self.kind == t.COLON and self._begins_initializer(self.at + 1)):
            self._body(function)
            is_defined = True
        elif self.token.follows_else and self.kind != t.SEMICOLON and self.descend():
            is_defined = self._alternative_head(function, context, into)
            self.ascend()
        if function.name is not None:
            function.name.token.role = DEF if is_defined else DECL
        if is_defined:
            define_parameters(function.signature)
        return function.body is not None

    def _alternative_head(self, function: Function, context: int, into: list[Node]) -> bool:
        """Where two `#if` arms each give a head and one body follows, the body is the first one's."""
        count = len(into)
        self.declaration(context, into)
        other = into[count] if len(into) > count else None
        if not isinstance(other, Function) or other.opening is None or not other.opening.follows_endif:
            return False
        function.body, function.opening, function.closing = other.body, other.opening, other.closing
        function.initializers, function.local_classes = other.initializers, other.local_classes
        other.body, other.initializers = None, []
        return True

    def _body(self, function: Function) -> None:
        outer_classes, self.local_classes = self.local_classes, []
        outer_name, self.class_name = self.class_name, ""
        was_fragment, self.is_fragment = self.is_fragment, False
        function.opening = self.token
        keyword = self.advance() if self.kind == t.TRY else None
        if self.kind == t.COLON:
            self._initializers(function)
        if self.kind == t.OPEN_BRACE and keyword is None and self._may_skip_body(function):
            function.body = skipped = SkippedBody(self.at)
            self.skipped.append(skipped)
            self.skip()
            function.closing = self.previous
        elif self.kind == t.OPEN_BRACE:
            function.body = self.block()
            if keyword is not None:
                function.body = control = Control([Clause(keyword, [], function.body)])
                self.handlers(control)
            function.closing = self.previous
        function.local_classes = self.local_classes or NO_NODES
        self.local_classes, self.class_name, self.is_fragment = outer_classes, outer_name, was_fragment

    def _may_skip_body(self, function: Function) -> bool:
        """One that gives its function a type may be wanted many times, and in any place.

        So may a nested one, such as that after a second `#if` head, which becomes the first head's.
        """
        return self.skips_bodies and self._depth == 0 and not is_auto(function.result)

    def read_body(self, body: Node) -> Node:
        """A skipped body is not kept, so mostly one is in memory at a time, and it stays in the processor's cache."""
        if not isinstance(body, SkippedBody):
            return body
        body.is_read = True
        self.seek(body.opener)
        return self.block()

    def read_skipped_bodies(self) -> None:
        for body in self.skipped:
            if not body.is_read:
                self.read_body(body)

    def _begins_initializer(self, index: int) -> bool:
        return self.begins_name(index) or self.kind_at(index) in (t.OPEN_BRACE, t.COMMA, t.END)

    def _initializers(self, function: Function) -> None:
        """: member(arguments), Base{arguments}. Which of them are bases is settled once the class is known."""
        function.initializers = []
        while True:
            if self.begins_name(self.at):
                name = self.name()
                if self.kind == t.OPEN_PAREN or (self.kind == t.OPEN_BRACE and self._is_braced_initializer()):
                    is_braced = self.kind == t.OPEN_BRACE
                    function.initializers.append(Postfix(name, [Group(self.arguments(), is_braced)]))
                    name.token.role = WRITE if name.qualifier is None and name.arguments is None else CALL
            elif self.kind == t.COLON or self.kind == t.COMMA or self.kind == t.ELLIPSIS:
                self.advance()
            else:
                return

    def _is_braced_initializer(self) -> bool:
        """After a bare macro, the braces are the body."""
        following = self.tokens[self.after(self.at)]
        return following.kind in (t.COMMA, t.OPEN_BRACE, t.ELLIPSIS, t.END) or following.follows_else

    def old_style_definition(self, name: Name, first: Token, returns: TypeId) -> Function:
        """f(a, b) int a; char *b; { ... }"""
        body = lookahead.old_style_body(self, self.at)
        closer = self.enter()
        for index in range(self.at, closer, 2):
            self.tokens[index].role = DEF
        self.seek(closer + 1)
        declared = self.members(IN_BLOCK, body)
        parameters = [each for each in declared if isinstance(each, Variable)]
        function = Function(name, first, returns, FunctionLayer(parameters, False))
        self.function_rest(function, IN_BLOCK, [])
        return function

    def macro_definition(self, first: Token, specifiers: Specifiers) -> Function:
        """`TEST(Suite, Name) { ... }`, or `void JOIN(prefix, name)(int x) { ... }`."""
        returns = TypeId(specifiers, self.pointer_operators())
        name = self.name()
        arguments = self.arguments()
        signature = self.function_layer() if self.kind == t.OPEN_PAREN else FunctionLayer([], False)
        function = Function(name, first, returns, signature)
        function.macro_arguments = arguments
        self.function_qualifiers(signature)
        self.function_rest(function, IN_BLOCK, [])
        name.token.role = CALL
        return function
