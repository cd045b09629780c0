"""The parser's rules for statements."""

from refscope.index.analysis import CASE, DEF
from refscope.languages.cpp.syntax import lookahead
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.cursor import IN_BLOCK, IN_CONDITION, IN_NAMESPACE
from refscope.languages.cpp.syntax.expressions import ExpressionParser
from refscope.languages.cpp.syntax.nodes import Block, Clause, Control, Group, Jump, Label, Node, Variable


class StatementParser(ExpressionParser):
    def block(self) -> Block:
        """{ statements }"""
        was_in_arguments, self.is_in_arguments = self.is_in_arguments, False
        closer = self.enter()
        block = self.statements(closer)
        self.seek(closer + 1)
        self.is_in_arguments = was_in_arguments
        return block

    def embedded_block(self) -> Block:
        """A block inside an expression, after which the statement around it goes on."""
        opening = self.token.start
        block = self.block()
        self.resumptions.append((self.previous.start, opening))
        return block

    def statements_in_arguments(self, closer: int) -> Block:
        """As in `DEBUG(a; b)`. For `with:` they are part of the statement that calls the macro."""
        was_in_arguments, self.is_in_arguments = self.is_in_arguments, True
        block = self.statements(closer)
        self.is_in_arguments = was_in_arguments
        return block

    def statements(self, end: int) -> Block:
        block = Block()
        has_cases = False
        skips_bodies, self.skips_bodies = self.skips_bodies, False
        while self.at < end:
            start = self.at
            has_cases = self.add_statement(block) or has_cases
            if self.at == start:
                self.seek(self.after(start))
        self.skips_bodies = skips_bodies
        if has_cases:
            self.switch_blocks.append(block)
        return block

    def add_statement(self, block: Block) -> bool:
        """Says whether it was a case label."""
        if self.kind == t.SEMICOLON or self.kind == t.COMMA:
            self.advance()
            return False
        self.start_statement()
        label = self._label()
        if label is None:
            self.statement(block.statements)
        else:
            block.statements.append(label)
        is_case = label is not None and label.is_case
        while (is_case or block.ends) and len(block.ends) < len(block.statements):
            block.ends.append(self.previous.end)
        return is_case

    def _label(self) -> Label | None:
        start, kind = self.at, self.kind
        if kind != t.CASE and kind != t.NAME and kind != t.DEFAULT:
            return None
        values: list[Node] = []
        if kind == t.CASE:
            self.advance()
            values.append(self.expression())
            if self.kind == t.NAME or self.kind == t.NUMBER or self.kind == t.CHARACTER:
                values.append(self.expression())
        elif self.kind_at(start + 1) == t.COLON:
            self.advance()
            if kind == t.NAME:
                self.advance()
                self.tokens[start].role = DEF
                return Label([self.tokens[start]], values, False)
        elif kind == t.NAME and self.kind_at(start + 1) == t.OPEN_PAREN and self._is_label_macro():
            values.append(self.name())
            values += self.arguments()
        else:
            return None
        tokens = self.tokens[start : self.at]
        for token in tokens:
            if token.kind == t.NAME:
                token.role = CASE
        self.accept(t.COLON)
        return Label(tokens, values, True)

    def _is_label_macro(self) -> bool:
        if self.kind_at(self.after(self.at + 1)) == t.COLON:
            return "CASE" in self.token.text.upper()
        return len(self.label_macros) > 0 and self.token.text in self.label_macros

    def statement(self, into: list[Node]) -> None:
        while self.is_attribute(self.at) and not self.token.text.strip("_").startswith("asm"):
            self.annotation()
        kind = self.kind
        if kind == t.JUMP:
            keyword = self.advance()
            into.append(Jump(keyword, None if self.kind == t.SEMICOLON else self._expressions()))
        elif kind >= t.IF and kind != t.DEFAULT:
            into.append(self._control())
            return
        elif kind == t.OPEN_BRACE and (not self.is_fragment or self.holds_statements()):
            into.append(self.block())
            return
        elif t.TEMPLATE <= kind <= t.ACCESS or (self.is_fragment and self._is_constructor_head()):
            self.declaration(IN_BLOCK if kind == t.USING else IN_NAMESPACE, into)
            return
        elif kind == t.ATTRIBUTE:
            self._assembly(into)
        elif lookahead.is_declaration(self, IN_BLOCK):
            self.declaration(IN_BLOCK, into)
            return
        else:
            into.append(self._expressions())
        self.accept(t.SEMICOLON)

    def _assembly(self, into: list[Node]) -> None:
        self.advance()
        while self.token.is_word:
            self.advance()
        if self.kind == t.OPEN_PAREN:
            into.append(Group(self.arguments(), False))

    def _is_constructor_head(self) -> bool:
        """`A::A(` or `A::~A(`"""
        if self.kind != t.NAME:
            return False
        end = self.after_name(self.at)
        if self.kind_at(end) == t.SCOPE:
            return self.kind_at(end + 1) == t.TILDE
        is_qualified = end >= self.at + 3 and self.kind_at(end) == t.OPEN_PAREN
        return is_qualified and self.tokens[end - 1].text == self.tokens[end - 3].text

    def _expressions(self) -> Node:
        """With the comma operator."""
        first = self.expression()
        if self.kind != t.COMMA:
            return first
        items = [first]
        while self.accept(t.COMMA):
            items.append(self.expression())
        return Group(items, False)

    def _control(self) -> Node:
        kind = self.kind
        control = Control([self._clause()])
        if kind == t.IF:
            while self.kind == t.ELSE and control.clauses[-1].keyword.kind == t.IF:
                self.start_statement()
                if self.kind_at(self.at + 1) == t.IF:
                    self.advance()
                    self.start_statement()
                control.clauses.append(self._clause())
        elif kind == t.DO and self.kind == t.WHILE:
            self.start_statement()
            self.advance()
            control.clauses[0].head = self._head()
            self.accept(t.SEMICOLON)
        elif kind == t.TRY:
            self.handlers(control)
        return control

    def handlers(self, control: Control) -> None:
        while self.kind == t.CATCH:
            self.start_statement()
            control.clauses.append(self._clause())

    def _clause(self) -> Clause:
        keyword = self.advance()
        if keyword.kind == t.IF:
            self.accept(t.NOT)
        if keyword.kind in (t.IF, t.FOR) and self.kind in (t.SPECIFIER, t.DELETE, t.NAME):
            # `if constexpr`, `for co_await`, or a macro that stands for such a word or for the whole head.
            if self.token.is_capitals and self.kind_at(self.at + 1) == t.OPEN_PAREN:
                return Clause(keyword, [self.name(), *self._head()], self._substatement())
            self.advance()
        head: list[Node] = []
        if keyword.text == "catch" and self.kind == t.OPEN_PAREN:
            closer = self.enter()
            head.append(self.parameter(DEF))
            self.seek(closer + 1)
        elif keyword.kind not in (t.ELSE, t.DO, t.TRY):
            head = self._head()
        return Clause(keyword, head, self._substatement())

    def _head(self) -> list[Node]:
        """What stands in the parentheses of an `if`, a loop or a `switch`."""
        head: list[Node] = []
        if self.kind != t.OPEN_PAREN:
            return head
        closer = self.enter()
        while self.at < closer:
            start = self.at
            if self.kind == t.USING or lookahead.is_declaration(self, IN_CONDITION):
                self.declaration(IN_CONDITION, head)
                declared = head[-1] if head else None
                if isinstance(declared, Variable) and self.accept(t.COLON):
                    declared.initializer, declared.is_element = self.expression(), True
            elif not self.accept(t.SEMICOLON):
                head.append(self._expressions())
            if self.at == start:
                self.seek(self.after(start))
        self.seek(closer + 1)
        return head

    def _substatement(self) -> Node:
        while self.kind == t.OPEN_SQUARE and self.is_attribute(self.at):
            self.annotation()
        if self.kind == t.OPEN_BRACE:
            return self.block()
        block = Block()
        if not t.is_closer(self.kind) and self.descend():
            has_cases = False
            while self.add_statement(block):
                has_cases = True
            if has_cases:
                self.switch_blocks.append(block)
            self.ascend()
        return block
