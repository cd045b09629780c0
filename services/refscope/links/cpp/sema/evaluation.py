"""Evaluates what is written as a name, a type or a template's argument."""

from typing import Final

from refscope.languages.cpp.syntax import nodes
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.nodes import (
    Alias,
    Class,
    Declared,
    Enum,
    FunctionLayer,
    Layer,
    Name,
    Node,
    Specifiers,
    TypeId,
    Unary,
)
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.lookup import NOTHING, targets_of
from refscope.links.cpp.sema.templates import Templates, parameters_of
from refscope.links.cpp.sema.types import LVALUE, RVALUE, Binding, Scope, Type
from refscope.links.cpp.sema.unit import TranslationUnit

_IMPLIED_WORDS: Final = ("int", "signed")
_MOST_LAYERS: Final = 32


class Evaluation(Templates):
    def __init__(self, unit: TranslationUnit) -> None:
        super().__init__(unit)
        self._builtins: dict[str, Type] = {}
        # While a pack is expanded: which of its items is meant, and how many it was seen to have.
        self._pack_index = -1
        self._pack_size = -1
        # Set by `find` when a qualifier is a class whose members are all known.
        self._is_surely_absent = False

    def builtin(self, written: str) -> Type:
        type = self._builtins.get(written)
        if type is None:
            words = written.split()
            kept = [word for word in words if word not in _IMPLIED_WORDS or "char" in words]
            name = " ".join(sorted(kept, reverse=True)) or "int"
            type = self._builtins.get(name)
            if type is None:
                type = self._builtins[name] = Type(types.BUILTIN)
                type.name = name
            self._builtins[written] = type
        return type

    def note(self, name: Name, binding: Binding, marks: int) -> None:
        if self.is_recording and binding.kind != e.USING:
            self.recorder.note(name.token, binding, marks)

    def find(self, name: Name, scope: Scope, is_type: bool) -> list[Binding]:
        """What a name may mean. Its qualifier is recorded, and neither it nor its template arguments."""
        key = e.DESTRUCTOR if name.is_destructor else name.text
        if name.qualifier is None and not name.is_global:
            found = self.lookup(name.token, key, scope, is_type)
            self._is_surely_absent = False
            return found
        owner = self.qualifier_scope(name, scope)
        found = NOTHING if owner is None else targets_of(self.member(owner, key), is_type)
        is_class = owner is not None and owner.kind == types.CLASS_SCOPE
        self._is_surely_absent = not found and owner is not None and is_class and self.is_fully_known(owner)
        return found

    def qualifier_scope(self, name: Name, scope: Scope) -> Scope | None:
        qualifier = name.qualifier
        if qualifier is None:
            return self.global_scope
        if qualifier.token.kind == t.DECLTYPE:
            return self.scope_of(self.named_type(qualifier, scope))
        binding = self.single(self.find(qualifier, scope, True))
        if binding is not None and binding.kind <= e.NAMESPACE_ALIAS:
            self.note(qualifier, binding, 0)
            return self.namespace_of(binding)
        return self.scope_of(self.type_named_by(qualifier, binding, scope))

    def single(self, found: list[Binding]) -> Binding | None:
        """The one thing that all of these are, as a class and a typedef of it may be."""
        if len(found) < 2:
            return found[0] if found else None
        first = found[0]
        self.steps -= len(found)
        for other in found:
            if other is not first and (
                other.kind > e.ALIAS or self.type_of(other).bare is not self.type_of(first).bare
            ):
                if other.kind != e.NAMESPACE or self.namespace_of(other) is not self.namespace_of(first):
                    return None
        return next((binding for binding in found if binding.kind == e.ALIAS), first)

    def named_type(self, name: Name, scope: Scope) -> Type:
        if name.token.kind == t.DECLTYPE:
            return self._decltype(name, scope)
        binding = self.single(self.find(name, scope, True))
        is_absent = self._is_surely_absent
        type = self.type_named_by(name, binding, scope)
        return self.invalid if is_absent else type

    def _decltype(self, name: Name, scope: Scope) -> Type:
        type = self.unknown
        for operand in name.arguments or []:
            type = self.expression(operand, scope)
            # Of a plain name it gives the declared type.
            type = type.as_value() if isinstance(operand, Name) else type
        return type

    def arguments_of(self, name: Name, scope: Scope) -> list[Type] | None:
        if name.arguments is None:
            return None
        arguments: list[Type] = []
        for argument in name.arguments:
            self.expand(argument, scope, arguments)
        return arguments

    def type_named_by(self, name: Name, binding: Binding | None, scope: Scope) -> Type:
        arguments = self.arguments_of(name, scope)
        if binding is None:
            return self.unknown
        self.note(name, binding, 0)
        type = self.type_of(binding)
        if type.kind == types.PACK and self._pack_index >= 0:
            self._pack_size = len(type.arguments)
            type = type.arguments[self._pack_index] if self._pack_index < self._pack_size else self.unknown
        if arguments is None:
            return type
        template = type.bare.binding
        if template is None or template.entity is None:
            return self.unknown
        return self.instance(template, arguments) if template.kind == e.CLASS else self._alias(template, arguments)

    def type_of(self, binding: Binding) -> Type:
        """The type that a class, an enum, an alias or a template's parameter is."""
        if binding.type is not None:
            return binding.type
        entity = binding.entity
        if entity is None or not e.CLASS <= binding.kind <= e.ALIAS:
            return self.unknown
        if binding.kind == e.ALIAS and not parameters_of(entity):
            binding.type = self.unknown
            declarations = [each for each in binding.declarations or [] if each.file.rank > 0] or [entity]
            binding.type = self.agreed([self._aliased(each.node, binding.scope) for each in declarations])
            return binding.type
        kind = types.TEMPLATE if parameters_of(entity) else types.CLASS if binding.kind == e.CLASS else types.ENUM
        type = binding.type = Type(kind)
        type.binding = binding
        return type

    def agreed(self, rivals: list[Type]) -> Type:
        """The type that all of these are, such as those that several `#if` arms give one name."""
        first = rivals[0]
        for other in rivals:
            if other.decayed() is not first.decayed():
                return self.unknown
        return first

    def _alias(self, template: Binding, given: list[Type]) -> Type:
        assert template.entity is not None
        if template.instances is None:
            template.instances = {}
        key = tuple(given)
        if key not in template.instances:
            if not self.descend():
                return self.unknown
            template.instances[key] = self.unknown
            scope = self.template_scope(parameters_of(template.entity), self.completed(template, given), template.scope)
            template.instances[key] = self._aliased(template.entity.node, scope)
            self.ascend()
        return template.instances[key]

    def _aliased(self, node: Node, scope: Scope) -> Type:
        return self.evaluate_quietly(node.type, scope) if isinstance(node, Alias) else self.unknown

    def evaluate_quietly(self, type_id: TypeId, scope: Scope) -> Type:
        """For a declaration that is evaluated because something uses it."""
        if not self.descend():
            return self.unknown
        was_recording, pack_index = self.pause_recording(), self._pack_index
        self._pack_index = -1
        type = self.evaluate(type_id, scope)
        self.is_recording, self._pack_index = was_recording, pack_index
        self.ascend()
        return type

    def evaluate(self, type_id: TypeId, scope: Scope) -> Type:
        type = self.specified(type_id.specifiers, scope)
        return self.layered(type, type_id.layers, scope) if type_id.layers else type

    def specified(self, specifiers: Specifiers, scope: Scope) -> Type:
        name, definition = specifiers.name, specifiers.definition
        if name is not None:
            if specifiers.is_elaborated:
                found = [each for each in self.find(name, scope, True) if each.kind != e.ALIAS]
                type = self.type_named_by(name, self.single(found), scope)
            else:
                type = self.named_type(name, scope)
        elif isinstance(definition, (Class, Enum)):
            type = self._defined(definition, scope)
        elif specifiers.builtin and specifiers.builtin != "auto":
            type = self.builtin(specifiers.builtin)
        else:
            return self.unknown
        return type.qualified(True, 0) if specifiers.is_const and not type.reference else type

    def _defined(self, definition: Declared, scope: Scope) -> Type:
        found = self.lookup(definition.last, e.key_of(definition), scope, True)
        tags = [binding for binding in found if binding.kind != e.ALIAS]
        return self.type_of(tags[0]) if tags else self.unknown

    def layered(self, type: Type, layers: list[Layer], scope: Scope) -> Type:
        for layer in layers if len(layers) <= _MOST_LAYERS else layers[:_MOST_LAYERS]:
            kind = layer.kind
            if self.is_recording:
                for extra in layer.extras:
                    self.expression(extra, scope)
            if kind == nodes.POINTER:
                type = type.pointer().qualified(layer.is_const, 0)
            elif kind == nodes.REFERENCE:
                type = type.as_lvalue()
            elif kind == nodes.RVALUE_REFERENCE:
                type = type if type.reference == LVALUE else type.qualified(type.is_const, RVALUE)
            elif isinstance(layer, FunctionLayer):
                parameters = self._parameter_types(layer, scope)
                type = self.function_type(
                    type if layer.returns is None else self.evaluate(layer.returns, scope), parameters
                )
            else:
                type = type.array()
        return type

    def _parameter_types(self, layer: FunctionLayer, scope: Scope) -> list[Type]:
        found: list[Type] = []
        for parameter in layer.parameters:
            self.expand(parameter.type, scope, found)
            if parameter.name is not None:
                self.note(parameter.name, Binding(e.LOCAL, None, scope, 0), 0)
        return found

    def expand(self, node: Node, scope: Scope, into: list[Type]) -> None:
        """Evaluates a template's argument or a base. `Ts...` gives one for each item of the packs in it."""
        is_expansion = isinstance(node, Unary) and node.operator.kind == t.ELLIPSIS
        if not (is_expansion or (isinstance(node, TypeId) and node.is_pack)):
            into.append(self._argument(node, scope))
            return
        pattern = node.operand if isinstance(node, Unary) else node
        outer_index, outer_size = self._pack_index, self._pack_size
        self._pack_index, self._pack_size = 0, -1
        first = self._argument(pattern, scope)
        size = self._pack_size
        if size:
            into.append(first)
        for index in range(1, size):
            self._pack_index = index
            into.append(self._argument(pattern, scope))
        self._pack_index, self._pack_size = outer_index, outer_size

    def _argument(self, node: Node, scope: Scope) -> Type:
        if not isinstance(node, TypeId):
            return self.constant(node, scope)
        name = node.specifiers.name
        if name is None or node.layers or node.specifiers.is_const or name.token.kind == t.DECLTYPE:
            return self.evaluate(node, scope)
        # The parser takes any bare name for a type's.
        found = self.find(name, scope, False)
        if not found or found[0].kind <= e.TEMPLATE_PARAMETER:
            is_absent = self._is_surely_absent
            type = self.type_named_by(name, self.single(found), scope)
            return self.invalid if is_absent else type
        self.note(name, found[0], 0)
        return self.value_of(found[0], self.arguments_of(name, scope))
