"""The parser's rules for declarations, and the parser as a whole."""

import re
from typing import Final

from refscope.index.analysis import CALL, DECL, DEF, USE
from refscope.languages.cpp.syntax import lookahead
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.cursor import IN_BLOCK, IN_CLASS, IN_CONDITION, IN_NAMESPACE, IN_TYPE
from refscope.languages.cpp.syntax.functions import FunctionParser
from refscope.languages.cpp.syntax.nodes import (
    NO_LAYERS,
    Alias,
    Block,
    Class,
    Declared,
    Enum,
    Function,
    FunctionLayer,
    Group,
    Name,
    Namespace,
    Node,
    Postfix,
    Specifiers,
    TemplateParameter,
    TypeId,
    Using,
    Variable,
)
from refscope.languages.cpp.syntax.tokens import Token

_BRACKETING_MACRO: Final = re.compile(r"(?:^|_)(?:BEGIN|END|PUSH|POP|DIAGNOSTIC|PRAGMA)(?:_|$)|^Q_OBJECT$")


class Parser(FunctionParser):
    def translation_unit(self) -> list[Node]:
        return self.members(IN_NAMESPACE, self._end())

    def fragment(self) -> Block:
        """A macro's body, a listing's row, or a part that was nested too deeply."""
        self.is_fragment = True
        return self.statements(self._end())

    def _end(self) -> int:
        end = len(self.tokens)
        while end and self.kind_at(end - 1) == t.END:
            end -= 1
        return end

    def declaration(self, context: int, into: list[Node]) -> None:
        first = self.token
        if self.kind == t.NAME and context <= IN_BLOCK and self._macro_statement(context, into):
            return
        if first.text == "export" or (first.text == "extern" and self.kind_at(self.at + 1) == t.TEMPLATE):
            self.advance()
        kind = self.kind
        if kind == t.ACCESS:
            self.advance()
            self.accept(t.NAME)
            self.accept(t.COLON)
        elif kind == t.NAMESPACE or (first.text == "inline" and self.kind_at(self.at + 1) == t.NAMESPACE):
            into.append(self._namespace())
        elif kind == t.TEMPLATE:
            self._template(context, into, first)
        elif kind == t.USING:
            self._using(into)
        elif kind == t.CONCEPT:
            self._concept(into)
        elif kind == t.OPEN_BRACE or (first.text == "extern" and self.kind_at(self.at + 2) == t.OPEN_BRACE):
            self._braced_declarations(context, into)
        elif kind == t.STRAY and first.text == "@" and self.tokens[self.at + 1].is_word:
            self._objective_c()
        elif self._begins_simple_declaration():
            self._simple_declaration(context, into, first)
        elif context != IN_CONDITION:
            # A file that is included into a function holds statements.
            block = Block()
            if self.add_statement(block):
                self._cases(block)
            into.append(block)

    def _begins_simple_declaration(self) -> bool:
        kind = self.kind
        return kind in (t.NAME, t.SCOPE, t.TILDE) or t.BUILTIN <= kind <= t.OPERATOR_NAME or self.is_attribute(self.at)

    def _cases(self, block: Block) -> None:
        """Case labels outside any function, and all that follows them."""
        while self.kind != t.END and not t.is_closer(self.kind):
            start = self.at
            self.add_statement(block)
            if self.at == start:
                self.skip()
        self.switch_blocks.append(block)

    def _objective_c(self) -> None:
        """Its classes are not understood, so that only the plain functions among them are found."""
        self.advance()
        role = DECL if self.advance().kind == t.CLASS else USE
        while self.token.gap < t.LINE_BREAK and self.kind != t.END and not t.is_closer(self.kind):
            self.token.role = role
            self.skip()

    def _macro_statement(self, context: int, into: list[Node]) -> bool:
        """Reads a macro that is a whole declaration, with or without a semicolon, if there is one here."""
        token, after = self.token, self.after_call(self.at)
        following = self.tokens[after]
        begins_other = t.TEMPLATE <= following.kind <= t.ACCESS or following.kind >= t.IF
        is_last = following.kind == t.END or following.kind == t.CLOSE_BRACE
        if after == self.at + 1:
            is_alone = begins_other or is_last or following.gap == t.BLANK_LINE
            if token.is_capitals and following.gap == t.LINE_BREAK and not is_alone:
                is_alone = _BRACKETING_MACRO.search(token.text) is not None
            if not (is_alone and token.is_like_attribute and (following.is_word or is_last)):
                return False
        elif token.text == self.class_name or context == IN_BLOCK:
            return False
        elif not (following.kind == t.SEMICOLON or is_last or following.kind == t.COMMA):
            if following.kind == t.TRY or not (begins_other or self._ends_macro_line(after)):
                return False
        name = self.name()
        if self.at < after:
            name.token.role = CALL
            into.append(Postfix(name, [Group(self.arguments(), False)]))
        return True

    def _ends_macro_line(self, after: int) -> bool:
        following = self.tokens[after]
        if not lookahead.is_macro_call(self, IN_NAMESPACE, False):
            return following.gap >= t.LINE_BREAK and self.token.is_capitals and following.kind == t.OPEN_SQUARE
        if following.kind != t.NAME or self.kind_at(after + 1) != t.OPEN_PAREN or following.text == self.class_name:
            return following.gap >= t.LINE_BREAK
        # In `API(int)` above `open(...) {`, the macro is the return type.
        has_body = self.kind_at(self.after_call(after)) == t.OPEN_BRACE
        return following.is_capitals or following.gap == t.BLANK_LINE or (following.gap > t.SPACE and not has_body)

    def _namespace(self) -> Node:
        first = self.token
        is_inline = self.accept(t.SPECIFIER)
        self.advance()
        names: list[Name] = []
        while self.kind == t.NAME or self.kind == t.SCOPE or self.kind == t.SPECIFIER or self.is_attribute(self.at):
            if self.kind == t.NAME and self.kind_at(self.at + 1) != t.OPEN_PAREN and len(names) < 32:
                is_part = not names or self.previous.kind == t.SCOPE or self.previous.kind == t.SPECIFIER
                if is_part:
                    names.append(Name(self.token, names[-1] if names else None))
                elif names[-1].token.is_capitals and not self.token.is_capitals:
                    names[-1] = Name(self.token, names[-1].qualifier)
            self.annotation()
        for name in names:
            name.token.role = DEF
        namespace = Namespace(names[-1] if names else None, first, is_inline)
        namespace.last = self.previous
        if self.kind == t.OPEN_BRACE:
            closer = self.enter()
            namespace.members = self.members(IN_NAMESPACE, closer)
            self.seek(closer + 1)
        elif self.accept(t.ASSIGN) and self.begins_name(self.at):
            namespace.target = self.name()
            namespace.last = self.previous
        return namespace

    def _braced_declarations(self, context: int, into: list[Node]) -> None:
        """`extern "C" { ... }`, or braces that a macro has left."""
        if self.kind != t.OPEN_BRACE:
            self.seek(self.at + 2)
        closer = self.enter()
        into += self.members(IN_CLASS if context == IN_CLASS else IN_NAMESPACE, closer)
        self.seek(closer + 1)

    def _template(self, context: int, into: list[Node], first: Token) -> None:
        templates: list[list[TemplateParameter]] = []
        constraints: list[Node] = []
        while self.accept(t.TEMPLATE):
            if self.kind == t.OPEN_ANGLE:
                templates.append(self.template_parameters())
            if self.kind == t.REQUIRES:
                constraints += self.constraint()
        count = len(into)
        if self.kind == t.USING:
            self._using(into)
        elif self.kind == t.CONCEPT:
            self._concept(into)
        elif self._begins_simple_declaration():
            self._simple_declaration(IN_NAMESPACE if context > IN_CLASS else context, into, first)
        for declared in into[count:]:
            if isinstance(declared, Declared) and declared.templates is None:
                declared.first, declared.templates, declared.constraints = first, templates, constraints
                if not templates and declared.name is not None:
                    # An explicit instantiation.
                    declared.name.token.role = DECL if isinstance(declared, Function) else USE

    def _using(self, into: list[Node]) -> None:
        first = self.advance()
        is_directive = self.accept(t.NAMESPACE) or self.accept(t.ENUM)
        if self.kind == t.NAME and self.kind_at(self.after_annotations(self.at + 1)) == t.ASSIGN:
            name = Name(self.advance(), None)
            name.token.role = DEF
            self.annotations()
            self.accept(t.ASSIGN)
            alias = Alias(name, first, self.type_id())
            alias.last = self.previous
            self._add_definition(alias.type.specifiers, IN_TYPE, into)
            into.append(alias)
            return
        while True:
            self.accept(t.TYPENAME)
            if self.begins_name(self.at) or self.kind == t.SCOPE:
                into.append(Using(self.name(), is_directive))
            self.accept(t.ELLIPSIS)
            if not self.accept(t.COMMA):
                return

    def _concept(self, into: list[Node]) -> None:
        first = self.advance()
        if self.kind == t.NAME:
            concept = Variable(Name(self.advance(), None), first, TypeId(Specifiers(), []))
            self.previous.role = DEF
            self.annotations()
            self._initializer(concept, IN_NAMESPACE)
            into.append(concept)

    def _add_definition(self, specifiers: Specifiers, context: int, into: list[Node]) -> None:
        definition = specifiers.definition
        if definition is not None:
            into.append(definition)
            if context >= IN_BLOCK and isinstance(definition, Class):
                self.local_classes.append(definition)

    def _simple_declaration(self, context: int, into: list[Node], first: Token) -> None:
        """specifiers declarator initializer, declarator initializer ... ;"""
        start = self.at
        specifiers = self.specifiers(context)
        self._add_definition(specifiers, context, into)
        if specifiers.definition is not None and not self._follows_definition():
            return
        if self._is_macro_head(specifiers):
            into.append(self._headed_by_macro(first, specifiers))
            return
        if not specifiers.has_type and self.at == start and not self._is_untyped_function(context):
            into.append(self.expression())
            return
        if self.kind == t.SEMICOLON and specifiers.name is not None:
            into.append(TypeId(specifiers, []))
        while self.kind != t.SEMICOLON:
            if self._init_declarator(context, into, first, specifiers) or not self.accept(t.COMMA):
                break
        if context != IN_CONDITION:
            self.accept(t.SEMICOLON)

    def _follows_definition(self) -> bool:
        """Whether a declarator follows a class's body, and not the next declaration after a forgotten semicolon."""
        return self.token.gap != t.BLANK_LINE or self.kind == t.SEMICOLON

    def _is_untyped_function(self, context: int) -> bool:
        if not self.begins_name(self.at):
            return True
        return self.kind_at(self.after_name(self.at)) in (t.OPEN_PAREN, t.SCOPE)

    def _is_macro_head(self, specifiers: Specifiers) -> bool:
        name = self.after_pointers(self.at)
        if self.kind_at(name) != t.NAME or self.kind_at(name + 1) != t.OPEN_PAREN:
            return False
        after = self.after_call(name)
        if self.kind_at(after) == t.OPEN_PAREN:
            return self.kind_at(self.after_annotations(self.after(after))) in (t.OPEN_BRACE, t.QUALIFIER)
        is_untyped = specifiers.name.token.is_capitals if specifiers.name is not None else not specifiers.has_type
        if not self.token.is_capitals or not is_untyped or self.token.text == self.class_name:
            return False
        if lookahead.has_named_parameter(self, self.at + 1):
            return False
        return self.kind_at(self.after_annotations(after)) == t.OPEN_BRACE

    def _headed_by_macro(self, first: Token, specifiers: Specifiers) -> Node:
        body = self.tokens[self.after_call(self.at)]
        if "ENUM" not in self.token.text or body.kind != t.OPEN_BRACE or body.holds_statements:
            return self.macro_definition(first, specifiers)
        self.annotation()
        enum = Enum(None, first, False)
        enum.members = self.enumerators()
        return enum

    def _init_declarator(self, context: int, into: list[Node], first: Token, specifiers: Specifiers) -> bool:
        """Says whether it ended the declaration, as a function's body does."""
        name_index = self.after_pointers(self.at)
        if self.kind_at(name_index) == t.OPEN_SQUARE and specifiers.builtin == "auto":
            into.append(self._structured_binding(context, first, specifiers))
            return False
        if context == IN_NAMESPACE and self.kind_at(name_index) == t.NAME:
            if self.kind_at(name_index + 1) == t.OPEN_PAREN and lookahead.old_style_body(self, name_index + 1):
                returns = TypeId(specifiers, self.pointer_operators())
                into.append(self.old_style_definition(self.name(), first, returns))
                return True
        declarator = self.declarator(context, specifiers)
        name, layers = declarator.name, declarator.layers
        outermost = layers[-1] if layers else None
        if name is not None and specifiers.is_typedef:
            name.token.role = DEF
            self.annotations()
            alias = Alias(name, first, TypeId(specifiers, layers))
            alias.last = self.previous
            into.append(alias)
        elif name is not None and isinstance(outermost, FunctionLayer):
            function = Function(name, first, TypeId(specifiers, layers[:-1] or NO_LAYERS), outermost)
            into.append(function)
            has_body = self.function_rest(function, context, into)
            if has_body and context >= IN_BLOCK:
                self.local_classes.append(function)
            return has_body
        else:
            variable = Variable(name, first, TypeId(specifiers, layers))
            if self.kind == t.NAME or self.kind == t.ATTRIBUTE:
                self._variable_annotations()
            self._initializer(variable, context)
            if name is not None:
                lives_elsewhere = specifiers.is_extern or (specifiers.is_static and context == IN_CLASS)
                name.token.role = DECL if lives_elsewhere and variable.initializer is None else DEF
            into.append(variable)
        return False

    def _variable_annotations(self) -> None:
        end = self.after_annotations(self.at)
        if self.token.gap < t.LINE_BREAK or self.kind_at(end) in (t.SEMICOLON, t.ASSIGN, t.COMMA):
            self.annotations()

    def _structured_binding(self, context: int, first: Token, specifiers: Specifiers) -> Variable:
        variable = Variable(None, first, TypeId(specifiers, self.pointer_operators()))
        closer = self.enter() if self.kind == t.OPEN_SQUARE else self.at - 1
        variable.bindings = [token for token in self.tokens[self.at : closer] if token.kind == t.NAME]
        for token in variable.bindings:
            token.role = DEF
        self.seek(closer + 1)
        self._initializer(variable, context)
        return variable

    def _initializer(self, variable: Variable, context: int) -> None:
        if self.kind == t.COLON and context != IN_CONDITION:
            # A bit-field's width.
            self.advance()
            width = self.expression()
            variable.initializer = Group([width, Group([], True)], False)
            variable.is_assigned = True
        if self.accept(t.ASSIGN):
            variable.initializer, variable.is_assigned = self.expression(), True
        elif self.kind == t.OPEN_BRACE and self.token.holds_statements:
            variable.initializer = self.embedded_block()
        elif self.kind == t.OPEN_PAREN or self.kind == t.OPEN_BRACE:
            is_braced = self.kind == t.OPEN_BRACE
            variable.initializer = Group(self.arguments(), is_braced)
        variable.last = self.previous
