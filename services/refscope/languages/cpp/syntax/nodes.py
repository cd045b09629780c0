"""The syntax tree.

Whatever can be long in real code is a list and not a nest: chains of calls, of operators and of `else if`. So the depth
of a tree is bounded, and those who walk it may recurse.
"""

from typing import Final

from refscope.languages.cpp.syntax.tokens import DECLTYPE, Token


class Node:
    def children(self) -> "list[Node]":
        """The expressions and statements directly inside it, in order. Types and classes are left out."""
        return []


# Most lists of these kinds stay empty, so they share one, which is replaced and never added to.
NO_NODES: Final[list[Node]] = []
NO_LAYERS: Final["list[Layer]"] = []
_NO_INITIALIZERS: Final["list[Postfix]"] = []


class Name(Node):
    """`qualifier::token<arguments>`. For `decltype(x)`, the token is the keyword and `x` the one argument."""

    def __init__(self, token: Token, qualifier: "Name | None") -> None:
        self.token = token
        self.text = token.text
        self.qualifier = qualifier
        self.arguments: list[Node] | None = None
        self.is_global = False
        self.is_destructor = False
        # The `T` of `operator T`.
        self.conversion: TypeId | None = None

    def parts(self) -> "list[Name]":
        """Outermost first."""
        parts: list[Name] = []
        part: Name | None = self
        while part is not None:
            parts.append(part)
            part = part.qualifier
        parts.reverse()
        return parts


# Types


class Specifiers:
    """What a declaration says before its declarators. `builtin` is the words of a built-in type, in their order."""

    def __init__(self) -> None:
        self.name: Name | None = None
        self.builtin = ""
        # A class or an enum that is defined here.
        self.definition: Node | None = None
        # Written `struct X`, which may be the first mention of X.
        self.is_elaborated = False
        self.has_type = False
        self.is_const = False
        self.is_mutable = False
        self.is_static = False
        self.is_extern = False
        self.is_friend = False
        self.is_typedef = False
        self.is_virtual = False
        self.is_explicit = False


POINTER: Final = 0
REFERENCE: Final = 1
RVALUE_REFERENCE: Final = 2
ARRAY: Final = 3
FUNCTION: Final = 4


class Layer:
    """One step by which a declarator derives a type: a pointer to it, an array of it, a function that returns it."""

    def __init__(self, kind: int) -> None:
        self.kind = kind
        self.is_const = False
        # An array's bound, a member pointer's class, or what a function's `noexcept` and `requires` say.
        self.extras = NO_NODES

    def add_extras(self, extras: list[Node]) -> None:
        if self.extras:
            self.extras += extras
        else:
            self.extras = extras


class FunctionLayer(Layer):
    def __init__(self, parameters: "list[Variable]", is_variadic: bool) -> None:
        super().__init__(FUNCTION)
        self.parameters = parameters
        self.is_variadic = is_variadic
        self.is_rvalue_only = False
        # The `override` or the `final` after it.
        self.override: Token | None = None
        self.returns: TypeId | None = None

    @property
    def is_override(self) -> bool:
        return self.override is not None


class TypeId(Node):
    """`layers` apply to the specifiers' type in order, so `int *a[3]` has a pointer and then an array."""

    def __init__(self, specifiers: Specifiers, layers: list[Layer]) -> None:
        self.specifiers = specifiers
        self.layers = layers
        self.is_pack = False


def is_auto(written: TypeId) -> bool:
    """`auto` or `decltype(auto)`"""
    name = written.specifiers.name
    if name is None:
        return written.specifiers.builtin == "auto"
    operand = name.arguments[0] if name.token.kind == DECLTYPE and name.arguments else None
    return isinstance(operand, TypeId) and operand.specifiers.builtin == "auto"


# Expressions


class Literal(Node):
    """Also `this`, and any token that stands where an expression is missing."""

    def __init__(self, token: Token) -> None:
        self.token = token


class Group(Node):
    """Expressions in parentheses or braces, or whatever stood where one expression was expected."""

    def __init__(self, items: list[Node], is_braced: bool) -> None:
        self.items = items
        self.is_braced = is_braced

    def children(self) -> list[Node]:
        return self.items


class Member(Node):
    """The suffix `.name` or `->name`. With no object before it, it is a designator."""

    def __init__(self, name: Name, is_arrow: bool) -> None:
        self.name = name
        self.is_arrow = is_arrow


class Subscript(Node):
    def __init__(self, indexes: list[Node]) -> None:
        self.indexes = indexes

    def children(self) -> list[Node]:
        return self.indexes


class Postfix(Node):
    """A suffix is a Member, a Subscript, a Group of arguments, or the Literal of a `++` or `--`."""

    def __init__(self, head: Node, suffixes: list[Node]) -> None:
        self.head = head
        self.suffixes = suffixes

    def children(self) -> list[Node]:
        return [self.head, *self.suffixes]


class Unary(Node):
    """Also `sizeof`, `throw` and `delete`, and a pack's expansion, whose operator is the `...` after it."""

    def __init__(self, operator: Token, operand: Node) -> None:
        self.operator = operator
        self.operand = operand

    def children(self) -> list[Node]:
        return [self.operand]


class Binary(Node):
    """Operands with an operator between each two, in the order written and whatever their precedence."""

    def __init__(self, operands: list[Node], operators: list[Token]) -> None:
        self.operands = operands
        self.operators = operators

    def children(self) -> list[Node]:
        return self.operands


class Conditional(Node):
    """`a ? x : b ? y : z` has the conditions a and b, and the values x, y and z."""

    def __init__(self, conditions: list[Node], values: list[Node]) -> None:
        self.conditions = conditions
        self.values = values

    def children(self) -> list[Node]:
        return self.conditions + self.values


class Assignment(Node):
    def __init__(self, target: Node, operator: Token, value: Node) -> None:
        self.target = target
        self.operator = operator
        self.value = value

    def children(self) -> list[Node]:
        return [self.target, self.value]


class Cast(Node):
    """Of any style. `int(x)` is one too."""

    def __init__(self, type: Node, operand: Node) -> None:
        self.type = type
        self.operand = operand

    def children(self) -> list[Node]:
        return [self.operand]


class New(Node):
    def __init__(self, placement: list[Node], type: TypeId, initializer: Group | None) -> None:
        self.placement = placement
        self.type = type
        self.initializer = initializer

    def children(self) -> list[Node]:
        return self.placement if self.initializer is None else [*self.placement, self.initializer]


class Lambda(Node):
    """A capture with an initializer is a Variable. A requires-expression is a Lambda too, with no captures."""

    def __init__(
        self, captures: list[Node], template: "list[TemplateParameter]", signature: FunctionLayer, body: "Block"
    ) -> None:
        self.captures = captures
        self.template = template
        self.signature = signature
        self.body = body

    def children(self) -> list[Node]:
        return [*self.captures, *self.signature.parameters, self.body]


# Statements. An expression or a declaration stands for itself.


class Block(Node):
    """If it has a case label, `ends` has the offset at which each statement from there on ends."""

    def __init__(self) -> None:
        self.statements: list[Node] = []
        self.ends: list[int] = []

    def children(self) -> list[Node]:
        return self.statements


class SkippedBody(Node):
    """A function's body that the parser has yet to read. `opener` is the index of its brace."""

    def __init__(self, opener: int) -> None:
        self.opener = opener
        self.is_read = False


class Label(Node):
    """A target of `goto`, or else a `case`, a `default`, or the call of a macro that stands for cases."""

    def __init__(self, tokens: list[Token], values: list[Node], is_case: bool) -> None:
        self.tokens = tokens
        self.values = values
        self.is_case = is_case


class Jump(Node):
    def __init__(self, keyword: Token, value: Node | None) -> None:
        self.keyword = keyword
        self.value = value

    def children(self) -> list[Node]:
        return [] if self.value is None else [self.value]


class Clause(Node):
    """A keyword, what stands in the parentheses after it, and the statement that it governs."""

    def __init__(self, keyword: Token, head: list[Node], body: Node) -> None:
        self.keyword = keyword
        self.head = head
        self.body = body

    def children(self) -> list[Node]:
        return [*self.head, self.body]


class Control(Node):
    """A loop or a `switch`; an `if` with each `else if` and the `else`; or a `try` with its handlers."""

    def __init__(self, clauses: list[Clause]) -> None:
        self.clauses = clauses

    def children(self) -> list[Node]:
        return list(self.clauses)


# Declarations


class TemplateParameter(Node):
    """One with a `type` stands for a value."""

    def __init__(self, name: Token | None, type: TypeId | None, is_pack: bool, default: Node | None) -> None:
        self.name = name
        self.type = type
        self.is_pack = is_pack
        self.default = default


class Declared(Node):
    """Something that has a name of its own. It spans the tokens from `first` to `last`, a body left out."""

    def __init__(self, name: Name | None, first: Token) -> None:
        self.name = name
        self.first = first
        self.last = first
        # The parameters of each `template <...>` before it, outermost first, and its `requires` clauses.
        self.templates: list[list[TemplateParameter]] | None = None
        self.constraints: list[Node] | None = None
        # For a member of a class, the section that it stands in.
        self.access = "public"


class Variable(Declared):
    """Also a field or a parameter. A Group as `initializer` holds a constructor's arguments, unless `is_assigned`."""

    def __init__(self, name: Name | None, first: Token, type: TypeId) -> None:
        super().__init__(name, first)
        self.type = type
        self.initializer: Node | None = None
        self.is_assigned = False
        # The initializer is the range of a `for`.
        self.is_element = False
        # The names in `auto [a, b]`.
        self.bindings: list[Token] | None = None

    def children(self) -> list[Node]:
        return [] if self.initializer is None else [self.initializer]


class Function(Declared):
    """`returns` has no type for a constructor. `body` is a Block, a SkippedBody or the Control of a `try`."""

    def __init__(self, name: Name, first: Token, returns: TypeId, signature: FunctionLayer) -> None:
        super().__init__(name, first)
        self.returns = returns
        self.signature = signature
        self.initializers = _NO_INITIALIZERS
        self.body: Node | None = None
        self.opening: Token | None = None
        self.closing: Token | None = None
        # The arguments of the macro that stands for its head, as in `TEST(Suite, Name) {`.
        self.macro_arguments: list[Node] | None = None
        # The classes that are defined anywhere in its body.
        self.local_classes = NO_NODES

    @property
    def result(self) -> TypeId:
        """What it is written to return."""
        conversion = None if self.name is None else self.name.conversion
        return conversion or self.signature.returns or self.returns

    def children(self) -> list[Node]:
        inside: list[Node] = [*self.signature.parameters, *self.initializers]
        return inside if self.body is None else [*inside, self.body]


class Alias(Declared):
    """A `typedef`, or `using name = type`."""

    def __init__(self, name: Name, first: Token, type: TypeId) -> None:
        super().__init__(name, first)
        self.type = type


class Class(Declared):
    """With no `members` it is a forward declaration."""

    def __init__(self, name: Name | None, first: Token) -> None:
        super().__init__(name, first)
        self.is_union = first.text == "union"
        self.bases: list[TypeId] = []
        self.members: list[Node] | None = None
        # Nothing is declared with this nameless class, so its members belong to the scope around it.
        self.is_anonymous = False


class Enum(Declared):
    def __init__(self, name: Name | None, first: Token, is_scoped: bool) -> None:
        super().__init__(name, first)
        self.is_scoped = is_scoped
        self.base: TypeId | None = None
        # Each is an Enumerator, or the call of a macro.
        self.members: list[Node] | None = None


class Enumerator(Declared):
    def __init__(self, name: Name, value: Node | None) -> None:
        super().__init__(name, name.token)
        self.value = value


class Namespace(Declared):
    """With a `target` it is an alias."""

    def __init__(self, name: Name | None, first: Token, is_inline: bool) -> None:
        super().__init__(name, first)
        self.is_inline = is_inline
        self.members: list[Node] = []
        self.target: Name | None = None


class Using(Node):
    """`using a::b;`, or with `is_directive`, `using namespace a;` or `using enum E;`."""

    def __init__(self, name: Name, is_directive: bool) -> None:
        self.name = name
        self.is_directive = is_directive
