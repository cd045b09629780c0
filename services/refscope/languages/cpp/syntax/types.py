"""The parser's rules for names, specifiers and declarators."""

from typing import Final

from refscope.index.analysis import CALL, DECL, DEF
from refscope.languages.cpp.syntax import lookahead, nodes
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.cursor import IN_PARAMETERS, IN_TYPE, Cursor
from refscope.languages.cpp.syntax.nodes import (
    FunctionLayer,
    Group,
    Layer,
    Name,
    Node,
    Specifiers,
    TemplateParameter,
    TypeId,
    Variable,
)
from refscope.languages.cpp.syntax.tokens import Token

_LONGEST_QUALIFIER: Final = 32
# Their arguments are signatures, where other templates' may be calls: `function<Box(Reg)>` and `Fixed<size(Reg)>`.
_CALLABLE_WRAPPERS: Final = ("function", "function_ref")


class Declarator:
    def __init__(self) -> None:
        self.name: Name | None = None
        self.layers = nodes.NO_LAYERS
        self.is_pack = False


class TypeParser(Cursor):
    def name(self) -> Name:
        """qualifier:: ... name <arguments>"""
        is_global = self.accept(t.SCOPE)
        name = self._unqualified_name(None)
        name.is_global = is_global
        length = 1
        while self.kind == t.SCOPE and self._continues_name(self.at + 1):
            self.advance()
            length += 1
            name = self._unqualified_name(name if length % _LONGEST_QUALIFIER else None)
        return name

    def _continues_name(self, index: int) -> bool:
        kind = self.kind_at(index)
        if kind == t.TILDE or kind == t.TEMPLATE:
            kind = self.kind_at(index + 1)
        return kind == t.NAME or kind == t.OPERATOR or kind == t.OPERATOR_NAME

    def _unqualified_name(self, qualifier: Name | None) -> Name:
        self.accept(t.TEMPLATE)
        is_destructor = self.accept(t.TILDE)
        # In a macro's body, the last part of `a##b` stands for the whole.
        while self.kind_at(self.at + 1) == t.PASTE and self.tokens[self.at + 2].is_word:
            self.seek(self.at + 2)
        name = Name(self.advance() if self.token.is_word else Token(t.STRAY, "", 0, 0), qualifier)
        name.is_destructor = is_destructor
        if name.token.kind == t.DECLTYPE and self.kind == t.OPEN_PAREN:
            name.arguments = self.arguments()
        elif name.token.kind == t.OPERATOR and self.descend():
            name.conversion = TypeId(self.specifiers(IN_TYPE), self.pointer_operators())
            self.ascend()
        elif self.kind == t.OPEN_ANGLE:
            name.arguments = self.template_arguments(name.text.endswith(_CALLABLE_WRAPPERS))
        return name

    def template_arguments(self, are_types: bool) -> list[Node]:
        closer = self.enter()
        arguments: list[Node] = []
        while self.at < closer:
            argument = self.type_id() if are_types or lookahead.is_type(self, self.at) else self.expression()
            arguments.append(self.until_comma(argument, closer))
        self.seek(closer + 1)
        return arguments

    def until_comma(self, first: Node, closer: int) -> Node:
        """Ends an item of a list. Whatever is left of it is read as expressions."""
        if self.at >= closer or self.accept(t.COMMA):
            return first
        items = [first]
        while self.at < closer and not self.accept(t.COMMA):
            start = self.at
            items.append(self.expression())
            if self.at == start:
                self.seek(self.after(start))
        return Group(items, False)

    def template_parameters(self) -> list[TemplateParameter]:
        closer = self.enter()
        parameters: list[TemplateParameter] = []
        while self.at < closer:
            parameter = self._template_parameter()
            parameters.append(parameter)
            self.until_comma(parameter, closer)
        self.seek(closer + 1)
        return parameters

    def _template_parameter(self) -> TemplateParameter:
        if self.kind == t.TEMPLATE and self.kind_at(self.at + 1) == t.OPEN_ANGLE:
            self.advance()
            self.template_parameters()
        ending = self.at + (2 if self.kind_at(self.at + 1) == t.ELLIPSIS else 1)
        ending += 1 if self.kind_at(ending) == t.NAME else 0
        name: Token | None = None
        value_type: TypeId | None = None
        if self.kind in (t.TYPENAME, t.CLASS) and self.kind_at(ending) in (t.COMMA, t.ASSIGN, t.CLOSE_ANGLE):
            self.advance()
            is_pack = self.accept(t.ELLIPSIS)
            name = self.advance() if self.kind == t.NAME else None
        else:
            specifiers = self.specifiers(IN_PARAMETERS)
            declarator = self.declarator(IN_PARAMETERS, specifiers)
            value_type, is_pack = TypeId(specifiers, declarator.layers), declarator.is_pack
            name = None if declarator.name is None else declarator.name.token
        if name is not None:
            name.role = DEF
        default: Node | None = None
        if self.accept(t.ASSIGN):
            default = self.type_id() if value_type is None else self.expression()
        return TemplateParameter(name, value_type, is_pack, default)

    def type_id(self) -> TypeId:
        specifiers = self.specifiers(IN_TYPE)
        declarator = self.declarator(IN_TYPE, specifiers)
        type_id = TypeId(specifiers, declarator.layers)
        type_id.is_pack = declarator.is_pack
        return type_id

    def specifiers(self, context: int) -> Specifiers:
        specifiers = Specifiers()
        while True:
            kind = self.kind
            if kind == t.NAME or kind == t.DECLTYPE or kind == t.SCOPE:
                if not (self.begins_name(self.at) and self._specifier_name(specifiers, context)):
                    break
            elif kind == t.BUILTIN:
                word = self.advance().text
                specifiers.builtin = f"{specifiers.builtin[-40:]} {word}" if specifiers.builtin else word
                specifiers.name, specifiers.has_type = None, True
            elif kind == t.QUALIFIER or kind == t.SPECIFIER:
                self._keyword_specifier(specifiers)
            elif (kind == t.CLASS or kind == t.ENUM) and not specifiers.builtin and specifiers.definition is None:
                self.tagged_type(specifiers)
            elif kind == t.TYPENAME or (kind == t.THIS and context == IN_PARAMETERS):
                self.advance()
            elif self.is_attribute(self.at):
                specifiers.is_explicit = specifiers.is_explicit or self.token.text == "explicit"
                self.annotation()
            else:
                break
        return specifiers

    def _keyword_specifier(self, specifiers: Specifiers) -> None:
        word = self.advance().text
        if word == "const":
            specifiers.is_const = True
        elif word == "mutable":
            specifiers.is_mutable = True
        elif word == "static":
            specifiers.is_static = True
        elif word == "virtual":
            specifiers.is_virtual = True
        elif word == "typedef":
            specifiers.is_typedef = True
        elif word == "friend":
            specifiers.is_friend = True
        elif word == "extern":
            specifiers.is_extern = True
            self.accept(t.STRING)

    def _specifier_name(self, specifiers: Specifiers, context: int) -> bool:
        """Reads the name here as the type or as a macro. False if it is neither, and so begins the declarator."""
        token, end = self.token, self.after_name(self.at)
        is_plain = end == self.at + 1
        earlier = specifiers.name
        has_sure_type = specifiers.has_type and (earlier is None or not earlier.token.is_like_attribute)
        following = self.kind_at(self.after_attributes(end))
        if following == t.SCOPE and not self.begins_name(self.after_attributes(end)):
            # `A::~A`, `A::operator` or `A::*`.
            return False
        if context == IN_TYPE:
            if has_sure_type or (specifiers.has_type and token.text in ("override", "final")):
                return False
        elif self.kind_at(end) == t.OPEN_PAREN and token.kind != t.DECLTYPE:
            if is_plain and lookahead.is_macro_call(self, context, has_sure_type):
                self.annotation()
                if self.kind == t.NAME and self.kind_at(self.at + 1) in (t.COMMA, t.CLOSE_PAREN, t.SEMICOLON):
                    # The macro stood for the type.
                    specifiers.has_type = True
                return True
            is_nested = lookahead.is_nested_declarator(self, end) or lookahead.is_parenthesised_name(self, end)
            if specifiers.has_type:
                if has_sure_type or not is_nested or self.kind_at(self.after(end)) != t.OPEN_PAREN:
                    return False
            elif not is_nested and context != IN_PARAMETERS and not specifiers.is_typedef:
                return False
        elif following == t.NAME and has_sure_type and is_plain and self._is_annotated(self.after_attributes(end)):
            return False
        elif not _continues_declaration(following):
            if specifiers.has_type or (context != IN_PARAMETERS and not specifiers.is_friend and is_plain):
                return False
        if has_sure_type and (earlier is None or (is_plain and token.is_like_attribute)):
            self.name()
        else:
            specifiers.name, specifiers.has_type = self.name(), True
        return True

    def _is_annotated(self, following: int) -> bool:
        """`x UNUSED;` or `x GUARDED_BY(m) = 0`, where a type came before the `x`."""
        if self.token.is_like_attribute or not self.tokens[following].is_like_attribute:
            return False
        return not _continues_declaration(self.kind_at(self.after_annotations(following)))

    def annotation(self) -> None:
        """An attribute, or a macro with any arguments."""
        if self.kind != t.OPEN_SQUARE:
            word = self.advance()
            if self.kind != t.OPEN_PAREN:
                return
            if word.kind == t.NAME:
                word.role = CALL
        self.arguments()

    def annotations(self) -> None:
        end = self.after_annotations(self.at)
        while self.at < end:
            self.annotation()

    def pointer_operators(self) -> list[Layer]:
        layers: list[Layer] = []
        while True:
            kind = self.kind
            if kind == t.STAR or kind == t.CARET:
                layers.append(Layer(nodes.POINTER))
            elif kind == t.AMPERSAND or kind == t.AND:
                layers.append(Layer(nodes.REFERENCE if kind == t.AMPERSAND else nodes.RVALUE_REFERENCE))
            elif kind == t.QUALIFIER:
                if layers and self.token.text == "const":
                    layers[-1].is_const = True
            elif kind == t.NAME and self._is_member_pointer():
                layers.append(Layer(nodes.POINTER))
                layers[-1].extras = [self.name()]
                self.advance()
            else:
                return layers
            self.advance()

    def _is_member_pointer(self) -> bool:
        end = self.after_name(self.at)
        return self.kind_at(end) == t.SCOPE and self.kind_at(end + 1) == t.STAR

    def declarator(self, context: int, specifiers: Specifiers) -> Declarator:
        """pointer-operators (name | `(` declarator `)`) suffixes"""
        layers = self.pointer_operators()
        while self.is_attribute(self.at) or (context != IN_TYPE and self._is_macro_before_name()):
            self.annotation()
            layers += self.pointer_operators()
        is_pack = self.accept(t.ELLIPSIS)
        if self.kind == t.OPEN_PAREN and self._is_nested(context, specifiers):
            closer = self.enter()
            declarator = self.declarator(IN_TYPE if context == IN_TYPE else IN_PARAMETERS, specifiers)
            self.seek(closer + 1)
            context = IN_PARAMETERS if declarator.layers else context
        else:
            declarator = Declarator()
            if context != IN_TYPE and self._begins_declared_name(specifiers):
                declarator.name = self.name()
        declarator.is_pack = declarator.is_pack or is_pack
        if self.kind == t.OPEN_SQUARE or self.kind == t.OPEN_PAREN:
            layers += self._suffixes(context, specifiers, len(layers) > 0)
        if layers:
            declarator.layers = layers + declarator.layers if declarator.layers else layers
        return declarator

    def _suffixes(self, context: int, specifiers: Specifiers, is_pointer: bool) -> list[Layer]:
        """The last first."""
        suffixes: list[Layer] = []
        while self.kind == t.OPEN_SQUARE:
            if self.is_attribute(self.at):
                self.annotation()
            else:
                suffixes.append(Layer(nodes.ARRAY))
                suffixes[-1].extras = self.arguments()
        if self.kind == t.OPEN_PAREN and lookahead.are_parameters(self, context, specifiers, is_pointer):
            suffixes.append(self.function_layer())
        suffixes.reverse()
        return suffixes

    def _is_macro_before_name(self) -> bool:
        """As in `char *API get()`, `(CALLBACK *hook)` and `T *ALIGNED(8) p`."""
        if self.kind != t.NAME:
            return False
        following = self.tokens[self.at + 1]
        if following.kind == t.OPEN_PAREN:
            return lookahead.is_macro_call(self, IN_PARAMETERS, True)
        if following.kind == t.NAME:
            return self.token.is_like_attribute or not following.is_like_attribute
        return following.kind == t.STAR or following.kind == t.OPERATOR_NAME or following.kind == t.QUALIFIER

    def _is_nested(self, context: int, specifiers: Specifiers) -> bool:
        if lookahead.is_nested_declarator(self, self.at):
            return True
        if context == IN_TYPE:
            return False
        is_one_name = self.kind_at(self.at + 1) == t.NAME and self.token.partner == self.at + 2
        return lookahead.is_parenthesised_name(self, self.at) or (specifiers.is_typedef and is_one_name)

    def _begins_declared_name(self, specifiers: Specifiers) -> bool:
        kind = self.kind
        if kind == t.NAME or kind == t.OPERATOR_NAME or kind == t.OPERATOR:
            return True
        if kind == t.SCOPE or (kind == t.TILDE and not self.token.is_word):
            return self._continues_name(self.at + 1)
        # C may declare `new`, `class` or `not`.
        is_soft = self.token.is_word and (kind < t.BUILTIN or kind in (t.NEW, t.DELETE, t.THIS, t.CLASS, t.ACCESS))
        ends_name = self.kind_at(self.at + 1) in (t.OPEN_PAREN, t.SEMICOLON, t.ASSIGN, t.COMMA, t.CLOSE_PAREN)
        return is_soft and ends_name and specifiers.has_type

    def function_layer(self) -> FunctionLayer:
        """( parameters ), and all that may follow them in a function's type."""
        closer = self.enter()
        layer = FunctionLayer([], False)
        while self.at < closer:
            if self.kind == t.ELLIPSIS:
                self.advance()
                layer.is_variadic = True
            elif self.token.text == "void" and self.at + 1 == closer:
                self.advance()
            else:
                parameter = self.parameter(DECL)
                layer.parameters.append(parameter)
                if self.kind == t.ELLIPSIS:
                    continue
                rest = self.until_comma(parameter, closer)
                if isinstance(rest, Group):
                    layer.add_extras(rest.items[1:])
        self.seek(closer + 1)
        self.function_qualifiers(layer)
        return layer

    def parameter(self, role: int) -> Variable:
        first = self.token
        specifiers = self.specifiers(IN_PARAMETERS)
        declarator = self.declarator(IN_PARAMETERS, specifiers)
        parameter = Variable(declarator.name, first, TypeId(specifiers, declarator.layers))
        parameter.type.is_pack = declarator.is_pack
        if declarator.name is not None:
            declarator.name.token.role = role
        if self.kind != t.COMMA and self.kind != t.CLOSE_PAREN:
            self.annotations()
            if self.accept(t.ASSIGN):
                parameter.initializer, parameter.is_assigned = self.expression(), True
        return parameter

    def function_qualifiers(self, layer: FunctionLayer) -> None:
        while True:
            kind, text = self.kind, self.token.text
            if kind == t.QUALIFIER or (kind == t.SPECIFIER and text in ("mutable", "constexpr", "consteval")):
                if self.token.gap >= t.LINE_BREAK and self.begins_name(self.at + 1) and text != "mutable":
                    if self.tokens[self.at + 1].text not in ("override", "final"):
                        return
                layer.is_const = layer.is_const or text == "const"
                self.advance()
            elif (kind == t.AMPERSAND or kind == t.AND) and not self._begins_operand(self.at + 1):
                layer.is_rvalue_only = kind == t.AND
                self.advance()
            elif kind == t.NOEXCEPT or (kind == t.THROW and self.kind_at(self.at + 1) == t.OPEN_PAREN):
                self.advance()
                if self.kind == t.OPEN_PAREN:
                    layer.add_extras(self.arguments())
            elif kind == t.ARROW and self.descend():
                self.advance()
                layer.returns = self.type_id()
                self.ascend()
            elif kind == t.NAME and (text == "override" or text == "final"):
                layer.override = self.token
                self.advance()
            elif kind == t.REQUIRES:
                layer.add_extras(self.constraint())
            elif self.is_attribute(self.at) or (kind == t.NAME and self._is_trailing_macro()):
                self.annotation()
            else:
                return

    def _begins_operand(self, index: int) -> bool:
        token = self.tokens[index]
        return token.kind == t.NAME and not token.is_like_attribute and token.text not in ("override", "final")

    def _is_trailing_macro(self) -> bool:
        """On the line of the parameters a macro belongs to them. Lower down, it does if the head then ends."""
        token = self.token
        if self.kind_at(self.at + 1) in (t.SCOPE, t.OPEN_ANGLE) or token.follows_else:
            return False
        if token.is_like_attribute and token.gap < t.LINE_BREAK:
            return True
        following = self.kind_at(self.after_annotations(self.after_call(self.at)))
        if token.gap == t.BLANK_LINE or not (token.is_like_attribute or token.gap < t.LINE_BREAK):
            return False
        return following in (t.OPEN_BRACE, t.SEMICOLON, t.ASSIGN, t.COLON, t.ARROW, t.NOEXCEPT, t.REQUIRES)

    def constraint(self) -> list[Node]:
        """`requires` and its clause, which is primary expressions joined by `&&` and `||`."""
        operands: list[Node] = []
        while self.kind == t.REQUIRES or self.kind == t.AND or self.kind == t.OR:
            self.advance()
            self.accept(t.NOT)
            if self.kind == t.OPEN_PAREN:
                operands.append(Group(self.arguments(), False))
            elif self.kind == t.REQUIRES:
                operands.append(self.requires_expression())
            elif self.begins_name(self.at):
                operands.append(self.name())
            else:
                self.accept(t.CONSTANT)
        return operands

    def requires_expression(self) -> Node:
        self.advance()
        signature = self.function_layer() if self.kind == t.OPEN_PAREN else FunctionLayer([], False)
        body = self.embedded_block() if self.kind == t.OPEN_BRACE else nodes.Block()
        return nodes.Lambda([], [], signature, body)


def _continues_declaration(kind: int) -> bool:
    """Whether this may follow the name of a type, and so cannot follow the name that is declared."""
    return (
        kind == t.NAME
        or t.is_pointer_operator(kind)
        or t.BUILTIN <= kind <= t.OPERATOR_NAME
        or kind in (t.ELLIPSIS, t.TILDE, t.SCOPE, t.NOT, t.NEW)
    )


def define_parameters(signature: FunctionLayer) -> None:
    for parameter in signature.parameters:
        if parameter.name is not None:
            parameter.name.token.role = DEF
