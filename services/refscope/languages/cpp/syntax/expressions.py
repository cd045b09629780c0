"""The parser's rules for expressions. They also give names the roles `call` and `write`."""

from refscope.index.analysis import CALL, DEF, WRITE
from refscope.languages.cpp.syntax import lookahead, nodes
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.cursor import IN_TYPE
from refscope.languages.cpp.syntax.nodes import (
    Assignment,
    Binary,
    Block,
    Cast,
    Conditional,
    FunctionLayer,
    Group,
    Lambda,
    Layer,
    Literal,
    Member,
    Name,
    New,
    Node,
    Postfix,
    Specifiers,
    Subscript,
    TypeId,
    Unary,
    Variable,
)
from refscope.languages.cpp.syntax.types import TypeParser, define_parameters


class ExpressionParser(TypeParser):
    def expression(self) -> Node:
        """An assignment-expression: it stops at a comma. Where none begins, it reads nothing."""
        value = self._binary()
        if self.kind == t.QUESTION:
            value = self._conditional(value)
        if (self.kind == t.ASSIGN or self.kind == t.COMPOUND_ASSIGN) and self.descend():
            _mark(value, WRITE)
            value = Assignment(value, self.advance(), self.expression())
            self.ascend()
        if self.kind == t.ELLIPSIS:
            value = Unary(self.advance(), value)
        return value

    def _conditional(self, condition: Node) -> Node:
        if not self.descend():
            return condition
        conditional = Conditional([], [])
        while self.accept(t.QUESTION):
            conditional.conditions.append(condition)
            conditional.values.append(self.expression())
            self.accept(t.COLON)
            condition = self._binary()
        conditional.values.append(condition)
        self.ascend()
        return conditional

    def _binary(self) -> Node:
        first = self._unary()
        if not self._is_binary_operator():
            return first
        binary = Binary([first], [])
        while self._is_binary_operator():
            operator = self.advance()
            if operator.kind == t.GREATER and self.kind == t.GREATER:
                self.advance()
                operator.kind, operator.text = t.SHIFT, ">>"
            binary.operators.append(operator)
            binary.operands.append(self._unary())
        return binary

    def _is_binary_operator(self) -> bool:
        return t.STAR <= self.kind <= t.PASTE and not self._ends_launch()

    def _ends_launch(self) -> bool:
        at = self.at
        return self.kind == t.GREATER and self.kind_at(at + 1) == t.GREATER and self.kind_at(at + 2) == t.GREATER

    def _unary(self) -> Node:
        kind = self.kind
        if kind == t.NAME:
            return self._postfix(self.name())
        if not (_is_prefix_operator(kind) or kind == t.OPEN_PAREN) or not self.descend():
            return self._postfix(self._primary())
        value: Node
        if kind == t.OPEN_PAREN:
            value = self._cast() if self._is_cast() else self._postfix(self._primary())
        else:
            operator = self.advance()
            if kind == t.SIZEOF or kind == t.NOEXCEPT or kind == t.STATIC_ASSERT:
                self.accept(t.ELLIPSIS)
                if self.kind == t.OPEN_PAREN:
                    self.ascend()
                    return self._postfix(Unary(operator, Group(self.arguments(), False)))
            elif kind == t.DELETE and self.kind == t.OPEN_SQUARE:
                self.skip()
            value = Unary(operator, self._unary())
            if kind == t.STEP:
                _mark(value.operand, WRITE)
        self.ascend()
        return value

    def _is_cast(self) -> bool:
        """`(T)(x)`, `(T)*x` and `(T)-x` could be calls or products. They are read so, and the resolver knows better."""
        likelihood = lookahead.is_type(self, self.at + 1)
        if likelihood == lookahead.NO or self.token.holds_statements:
            return False
        following = self.tokens[self.after(self.at)]
        kind = following.kind
        begins_operand = t.NAME <= kind <= t.CHARACTER or t.CAST <= kind <= t.CONSTANT or kind in (t.TILDE, t.NOT)
        if likelihood == lookahead.MAYBE:
            is_one_name = self.after_name(self.at + 1) == self.token.partner
            return is_one_name and begins_operand and following.gap < t.BLANK_LINE
        return begins_operand or _is_prefix_operator(kind) or t.is_opener(kind) or kind in (t.SCOPE, t.BUILTIN)

    def _cast(self) -> Node:
        closer = self.enter()
        type_id = self.type_id()
        while self.at < closer:
            self.until_comma(type_id, closer)
        self.seek(closer + 1)
        return Cast(type_id, self._unary())

    def _postfix(self, head: Node) -> Node:
        kind = self.kind
        if kind not in (t.OPEN_PAREN, t.DOT, t.ARROW, t.OPEN_SQUARE, t.OPEN_BRACE, t.STEP, t.LAUNCH):
            return head
        suffixes: list[Node] = []
        last = head
        while True:
            kind = self.kind
            if kind == t.OPEN_PAREN:
                if last is head or isinstance(last, Member):
                    _mark(last, CALL)
                last = Group(self.arguments(), False)
            elif (kind == t.DOT or kind == t.ARROW) and self._begins_member(self.at + 1):
                self.advance()
                last = Member(self.name(), kind == t.ARROW)
            elif kind == t.OPEN_SQUARE and not self.is_attribute(self.at):
                last = Subscript(self.arguments())
            elif kind == t.OPEN_BRACE and isinstance(last, Name) and not self.holds_statements():
                last = Group(self.arguments(), True)
            elif kind == t.STEP and not isinstance(last, Literal):
                _mark(Postfix(head, suffixes), WRITE)
                last = Literal(self.advance())
            elif kind == t.LAUNCH and isinstance(last, Name) and self.descend():
                _mark(last, CALL)
                last = head = Group([self._launch_configuration(), last], False)
                self.ascend()
                continue
            else:
                return Postfix(head, suffixes) if suffixes else head
            suffixes.append(last)

    def _begins_member(self, index: int) -> bool:
        token = self.tokens[index]
        return token.is_word or token.kind == t.TILDE or token.kind == t.SCOPE

    def _launch_configuration(self) -> Node:
        """CUDA's `<<<grid, block>>>`"""
        self.advance()
        items = [self.expression()]
        while self.accept(t.COMMA):
            items.append(self.expression())
        if self._ends_launch():
            self.seek(self.at + 3)
        return Group(items, False)

    def holds_statements(self) -> bool:
        return self.token.holds_statements or self.kind_at(self.at + 1) >= t.IF

    def _primary(self) -> Node:
        kind = self.kind
        if kind == t.OPEN_PAREN:
            return Group(self.arguments(), False)
        if kind == t.NUMBER or kind == t.CHARACTER or kind == t.THIS or kind == t.CONSTANT:
            return Literal(self.advance())
        if kind == t.STRING:
            return self._strings()
        if kind == t.OPEN_BRACE:
            return self.embedded_block() if self.holds_statements() else Group(self.arguments(), True)
        if kind == t.OPEN_SQUARE:
            return self._lambda() if self._is_lambda() else Group(self.arguments(), False)
        if kind == t.SCOPE and self.kind_at(self.at + 1) in (t.NEW, t.DELETE):
            self.advance()
            return self._unary()
        if kind == t.SCOPE or kind == t.DECLTYPE or kind == t.OPERATOR_NAME or kind == t.OPERATOR:
            return self.name()
        if kind == t.CAST and self.kind_at(self.at + 1) == t.OPEN_ANGLE:
            self.advance()
            types = self.template_arguments(True)
            operand = Group(self.arguments() if self.kind == t.OPEN_PAREN else [], False)
            return Cast(types[0], operand) if types else operand
        if kind == t.DOT and self._begins_member(self.at + 1):
            self.advance()
            return Member(self.name(), False)
        if not (t.begins_specifiers(kind) or kind == t.NEW or kind == t.REQUIRES) or not self.descend():
            return Literal(self.token)
        value = self._new() if kind == t.NEW else self.requires_expression() if kind == t.REQUIRES else self._typed()
        self.ascend()
        return value

    def _strings(self) -> Node:
        """Macros may stand among adjacent strings, as `PRIx64` does."""
        items: list[Node] = [Literal(self.advance())]
        while self.kind == t.STRING or (self.kind == t.NAME and self.previous.kind == t.STRING):
            if self.kind == t.STRING:
                self.advance()
            elif self.token.gap < t.LINE_BREAK or self.token.is_capitals:
                items.insert(0, self._unary() if self.kind_at(self.at + 1) == t.OPEN_PAREN else self.name())
            else:
                break
        return items[0] if len(items) == 1 else Group(items, False)

    def _typed(self) -> Node:
        """`int(x)` or `typename T::U{}`; or just a type, as a macro or `sizeof` takes."""
        if lookahead.is_type(self, self.at):
            return self.type_id()
        type_id = TypeId(self.specifiers(IN_TYPE), [])
        if self.kind != t.OPEN_PAREN and self.kind != t.OPEN_BRACE:
            return type_id
        if self.kind == t.OPEN_PAREN and type_id.specifiers.name is not None:
            type_id.specifiers.name.token.role = CALL
        return Cast(type_id, Group(self.arguments(), False))

    def _new(self) -> Node:
        self.advance()
        placement = self.arguments() if self.kind == t.OPEN_PAREN else []
        type_id = TypeId(self.specifiers(IN_TYPE), self.pointer_operators())
        while self.kind == t.OPEN_SQUARE:
            type_id.layers.append(Layer(nodes.ARRAY))
            type_id.layers[-1].extras = self.arguments()
        if self.kind != t.OPEN_PAREN and self.kind != t.OPEN_BRACE:
            return New(placement, type_id, None)
        is_braced = self.kind == t.OPEN_BRACE
        if not is_braced and type_id.specifiers.name is not None and not type_id.layers:
            type_id.specifiers.name.token.role = CALL
        return New(placement, type_id, Group(self.arguments(), is_braced))

    def _is_lambda(self) -> bool:
        following = self.tokens[self.after(self.at)]
        return not self.is_attribute(self.at) and (
            following.kind in (t.OPEN_PAREN, t.OPEN_BRACE, t.OPEN_ANGLE, t.ARROW, t.SPECIFIER, t.NOEXCEPT, t.ATTRIBUTE)
        )

    def _lambda(self) -> Node:
        """[ captures ] <template parameters> ( parameters ) { body }"""
        closer = self.enter()
        captures: list[Node] = []
        while self.at < closer:
            while self.kind in (t.AMPERSAND, t.ASSIGN, t.STAR, t.ELLIPSIS):
                self.advance()
            is_new = self.kind == t.NAME and self.kind_at(self.at + 1) in (t.ASSIGN, t.OPEN_PAREN, t.OPEN_BRACE)
            captures.append(self.until_comma(self._new_capture() if is_new else self.expression(), closer))
        self.seek(closer + 1)
        template = self.template_parameters() if self.kind == t.OPEN_ANGLE else []
        signature = FunctionLayer([], False)
        self.function_qualifiers(signature)
        if self.kind == t.OPEN_PAREN:
            signature = self.function_layer()
            define_parameters(signature)
        while self.token.text == "static":
            self.advance()
            self.function_qualifiers(signature)
        return Lambda(captures, template, signature, self.embedded_block() if self.kind == t.OPEN_BRACE else Block())

    def _new_capture(self) -> Node:
        specifiers = Specifiers()
        specifiers.builtin, specifiers.has_type = "auto", True
        token = self.advance()
        token.role = DEF
        capture = Variable(Name(token, None), token, TypeId(specifiers, []))
        capture.is_assigned = self.accept(t.ASSIGN)
        capture.initializer = self.expression()
        return capture

    def arguments(self) -> list[Node]:
        """The items of the group that opens here. Since it may be a macro's, they may be types or statements too."""
        holds_statements = self.token.holds_statements
        closer = self.enter()
        items: list[Node] = []
        while self.at < closer:
            if holds_statements or (self.kind >= t.IF and self.kind_at(self.at + 1) not in (t.COMMA, t.CLOSE_PAREN)):
                items.append(self.statements_in_arguments(closer))
            elif self.kind == t.NAME and self._is_pointer_type():
                items.append(self.until_comma(self.type_id(), closer))
            else:
                items.append(self.until_comma(self.expression(), closer))
        self.seek(closer + 1)
        return items

    def _is_pointer_type(self) -> bool:
        following = self.kind_at(self.at + 1)
        if following != t.STAR and following != t.AMPERSAND and following != t.SCOPE and following != t.OPEN_ANGLE:
            return False
        end = self.after_name(self.at)
        last = self.after_pointers(end)
        return last > end and self.kind_at(last) in (t.COMMA, t.CLOSE_PAREN)


def _is_prefix_operator(kind: int) -> bool:
    is_word = kind in (t.SIZEOF, t.DELETE, t.THROW, t.NOEXCEPT, t.STATIC_ASSERT)
    return is_word or t.STEP <= kind <= t.HASH or t.STAR <= kind <= t.SIGN


def _mark(node: Node, role: int) -> None:
    """Gives the role to the name that is called or written. `a[i] = x` writes a, and `*p = x` does not write p."""
    while True:
        if isinstance(node, Name):
            if node.token.kind == t.NAME or (role == CALL and node.token.kind in (t.OPERATOR, t.OPERATOR_NAME)):
                node.token.role = role
            return
        if isinstance(node, Member):
            node = node.name
        elif isinstance(node, Postfix):
            index = len(node.suffixes) - 1
            while index >= 0 and role == WRITE and isinstance(node.suffixes[index], Subscript):
                index -= 1
            if index >= 0 and isinstance(node.suffixes[index], Group):
                return
            node = node.head if index < 0 else node.suffixes[index]
        elif isinstance(node, Group) and len(node.items) == 1 and not node.is_braced:
            node = node.items[0]
            if role == CALL:
                if not isinstance(node, Unary) or node.operator.kind != t.STAR:
                    return
                node = node.operand
        else:
            return
