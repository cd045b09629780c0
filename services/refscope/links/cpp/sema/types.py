"""Types, scopes, and entities as they are seen from one translation unit."""

from typing import Final

from refscope.languages.cpp.syntax.nodes import TypeId
from refscope.links.cpp.sema.entities import Entity, Table

# Not worked out, or a template's parameter inside the template.
UNKNOWN: Final = 0
# A member that a fully known class does not have, which is how `enable_if` rules a candidate out.
INVALID: Final = 1
# A placeholder that deduction fills in.
PARAMETER: Final = 2
BUILTIN: Final = 3
POINTER: Final = 4
ARRAY: Final = 5
FUNCTION: Final = 6
CLASS: Final = 7
ENUM: Final = 8
# What a template's argument may be besides a type.
VALUE: Final = 9
PACK: Final = 10
TEMPLATE: Final = 11
# The type of a list in braces.
LIST: Final = 12

LVALUE: Final = 1
RVALUE: Final = 2


class Type:
    """There is one object for each type, so that `is` compares them.

    An expression's type is a reference if the expression is an lvalue. All else is on the `bare` type, which is neither
    const nor a reference.
    """

    def __init__(self, kind: int) -> None:
        self.kind = kind
        self.bare = self
        self.is_const = False
        self.reference = 0
        # A built-in type's or an enumerator's name. A value, a placeholder's index, or 1 for the literal 0.
        self.name = ""
        self.number = 0
        # What is pointed to, an array's element, or a function's result.
        self.inner = self
        # A template's arguments, a function's parameters, or the items of a pack or a list.
        self.arguments: list[Type] = _NONE
        # The class, enum or template, and the scope of its members once that is wanted.
        self.binding: Binding | None = None
        self.scope: Scope | None = None
        self.has_placeholder = False
        self.is_pack = False
        self._variants: list[Type | None] | None = None
        self._pointer: Type | None = None
        self._array: Type | None = None

    def qualified(self, is_const: bool, reference: int) -> "Type":
        bare = self.bare
        if (not is_const and not reference) or bare.kind <= INVALID:
            return bare
        if bare._variants is None:
            bare._variants = [None] * 6
        index = reference * 2 + (1 if is_const else 0)
        variant = bare._variants[index]
        if variant is None:
            variant = bare._variants[index] = Type(bare.kind)
            variant.bare, variant.is_const, variant.reference = bare, is_const, reference
            variant.has_placeholder = bare.has_placeholder
        return variant

    def as_lvalue(self) -> "Type":
        return self if self.reference == LVALUE else self.qualified(self.is_const, LVALUE)

    def as_value(self) -> "Type":
        return self.qualified(self.is_const, 0) if self.reference else self

    def pointer(self) -> "Type":
        pointee = self.as_value()
        if pointee._pointer is None:
            pointee._pointer = _derived(POINTER, pointee)
        return pointee._pointer

    def array(self) -> "Type":
        if self._array is None:
            self._array = _derived(ARRAY, self)
        return self._array

    def decayed(self) -> "Type":
        """As `auto` takes it."""
        if self.kind != ARRAY:
            return self.bare
        element = self.bare.inner
        return element.qualified(element.is_const or self.is_const, 0).pointer()

    @property
    def class_name(self) -> str:
        binding = self.bare.binding
        return "" if binding is None or binding.entity is None else binding.entity.key

    @property
    def is_known(self) -> bool:
        return self.kind > PARAMETER


_NONE: Final[list[Type]] = []


def _derived(kind: int, inner: Type) -> Type:
    derived = Type(kind)
    derived.inner, derived.has_placeholder = inner, inner.has_placeholder
    return derived


def compound(kind: int, arguments: list[Type]) -> Type:
    type = Type(kind)
    type.arguments = arguments
    for argument in arguments:
        type.has_placeholder = type.has_placeholder or argument.has_placeholder
    return type


NAMESPACE_SCOPE: Final = 0
CLASS_SCOPE: Final = 1
ENUM_SCOPE: Final = 2
# A function, a block, or a template's parameters with their arguments.
BLOCK_SCOPE: Final = 3
_LONGEST_PREFIX: Final = 2000


class Scope:
    """A class template has a scope for each instance, below one that binds its parameters.

    So nothing is ever substituted: a member's declaration is evaluated in the scope where the member was found.
    """

    def __init__(self, kind: int, parent: "Scope | None") -> None:
        self.kind = kind
        self.parent = parent
        self.table: Table | None = None
        # The qualifier of what it declares, with its `::`.
        self.prefix: str = "" if parent is None else parent.prefix
        # How many namespaces are around it, and the class that `this` points to in it.
        self.depth: int = 0 if parent is None else parent.depth
        self.this: Type | None = None if parent is None else parent.this
        # By name: what it declares itself, and for a class, that or what it inherits.
        self.own: dict[str, list[Binding]] | None = None
        self.members: dict[str, list[Binding]] | None = None
        self.directives: list[Nomination] | None = None
        # For a class or an enum.
        self.type: Type | None = None
        self.definition: Entity | None = None
        self.bases: list[Scope] | None = None
        self.has_unknown_base = False
        # The bases that have no scope, each as it is written and as far as it could be evaluated.
        self.open_bases: list[tuple[TypeId, Type]] | None = None
        # It may declare names that cannot be seen: a base of it is missing, or the class that a method belongs to.
        self.is_incomplete = False
        # The heads of an `if` and its `else if`s share a scope, in which a name may be declared anew.
        self.may_redeclare = False
        self.binds_template = False

    def declare(self, name: str, bindings: "list[Binding]") -> None:
        if self.own is None:
            self.own = {}
        self.own[name] = bindings

    def prefix_of(self, name: str) -> str:
        """For the scope of what it declares under this name. Only the end is kept, so absurd nesting stays linear."""
        return f"{self.prefix}{name}::"[-_LONGEST_PREFIX:]


def namespace_around(scope: Scope) -> Scope:
    while scope.kind != NAMESPACE_SCOPE and scope.parent is not None:
        scope = scope.parent
    return scope


class Binding:
    """An entity in the scope where it was found, or a local."""

    def __init__(self, kind: int, entity: Entity | None, scope: Scope, position: int) -> None:
        self.kind = kind
        self.entity = entity
        self.scope = scope
        # From where in the translation unit it is in sight.
        self.position = position
        # What a using-declaration stands for.
        self.used: Binding | None = None
        # Worked out on demand: the type that it is, has or returns, and a function's parameters.
        self.type: Type | None = None
        self.parameters: list[Type] | None = None
        # All declarations of a class, and a template's instances by their arguments.
        self.declarations: list[Entity] | None = None
        self.instances: dict[tuple[Type, ...], Type] | None = None
        self.overridden: list[tuple[Binding, int]] | None = None
        # The number of its symbol in the file's answer, and where a local is declared.
        self.symbol = -1
        self.offset = -1

    @property
    def target(self) -> "Binding":
        return self.used or self


class Nomination:
    """A using-directive. Its names count as declared in the innermost namespace that is around both ends."""

    def __init__(self, namespace: Scope, depth: int, position: int) -> None:
        self.namespace = namespace
        self.depth = depth
        self.position = position
