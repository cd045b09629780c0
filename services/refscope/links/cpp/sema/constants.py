"""Works out the conditions by which templates choose: truth values, small numbers and a few traits of types."""

from typing import Final

from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.nodes import (
    Binary,
    Class,
    Conditional,
    Function,
    Group,
    Literal,
    Name,
    Node,
    Postfix,
    TypeId,
    Unary,
    Variable,
)
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.entities import Entity
from refscope.links.cpp.sema.evaluation import Evaluation
from refscope.links.cpp.sema.templates import parameters_of
from refscope.links.cpp.sema.types import Binding, Scope, Type
from refscope.links.cpp.sema.unit import TranslationUnit

_KIND_TRAITS: Final = {"__is_class": types.CLASS, "__is_enum": types.ENUM, "__is_pointer": types.POINTER}
_TRAITS: Final = frozenset(
    [
        *_KIND_TRAITS,
        "__is_base_of",
        "__is_const",
        "__is_copyable",
        "__is_integral",
        "__is_reference",
        "__is_same",
        "__is_trivially_copyable",
    ]
)
_NOT_INTEGRAL: Final = ("void", "float", "double", "long double", "nullptr_t")


class Constants(Evaluation):
    def __init__(self, unit: TranslationUnit) -> None:
        super().__init__(unit)
        self._values: dict[int, Type] = {}
        self._enumerators: dict[Entity, Type] = {}
        self._trivial: dict[Type, Type] = {}

    def value(self, number: int) -> Type:
        if number not in self._values:
            self._values[number] = Type(types.VALUE)
            self._values[number].number = number
        return self._values[number]

    def truth(self, holds: bool) -> Type:
        return self.value(1 if holds else 0)

    def constant(self, node: Node, scope: Scope) -> Type:
        if self.is_recording:
            self.expression(node, scope)
        if not self.descend():
            return self.unknown
        was_recording = self.pause_recording()
        value = self._fold(node, scope)
        self.is_recording = was_recording
        self.ascend()
        return value

    def _fold(self, node: Node, scope: Scope) -> Type:
        if isinstance(node, Literal):
            text = node.token.text
            if text == "true" or text == "false":
                return self.truth(text == "true")
            return self.value(int(text)) if text.isascii() and text.isdigit() and len(text) < 10 else self.unknown
        if isinstance(node, Name):
            found = self.find(node, scope, False)
            if found and found[0].kind == e.TEMPLATE_PARAMETER:
                return self.type_named_by(node, found[0], scope)
            return self.value_of(found[0], self.arguments_of(node, scope)) if found else self.unknown
        if isinstance(node, Group) and len(node.items) == 1:
            return self.constant(node.items[0], scope)
        if isinstance(node, Unary) and node.operator.kind == t.NOT:
            operand = self.constant(node.operand, scope)
            return self.truth(operand.number == 0) if _is_number(operand) else self.unknown
        if isinstance(node, Binary):
            return self._fold_binary(node, 0, len(node.operands), scope)
        if isinstance(node, Conditional) and len(node.conditions) == 1:
            condition = self.constant(node.conditions[0], scope)
            if _is_number(condition):
                return self.constant(node.values[0 if condition.number else 1], scope)
        if isinstance(node, Postfix) and isinstance(node.head, Name) and node.head.text in _TRAITS:
            operands = [self._type_operand(each, scope) for each in node.suffixes[0].children()]
            if operands and all(operand.is_known and not operand.has_placeholder for operand in operands):
                return self._trait(node.head.text, operands[0], operands[-1])
        return self.unknown

    def _type_operand(self, node: Node, scope: Scope) -> Type:
        if isinstance(node, Name):
            return self.named_type(node, scope)
        return self.evaluate(node, scope) if isinstance(node, TypeId) else self.unknown

    def _fold_binary(self, binary: Binary, first: int, end: int, scope: Scope) -> Type:
        """Of these operands. It splits at `||`, then at `&&`, and knows the comparisons of what is left."""
        if end - first == 1:
            return self.constant(binary.operands[first], scope)
        for kind in (t.OR, t.AND):
            cuts = [index + 1 for index in range(first, end - 1) if binary.operators[index].kind == kind]
            if cuts:
                result = self.truth(kind == t.AND)
                for index in range(len(cuts) + 1):
                    start, stop = cuts[index - 1] if index else first, cuts[index] if index < len(cuts) else end
                    part = self._fold_binary(binary, start, stop, scope)
                    if not _is_number(part):
                        result = self.unknown
                    elif (part.number != 0) == (kind == t.OR):
                        return self.truth(kind == t.OR)
                return result
        sign = binary.operators[first].text
        if end - first > 2 or sign not in ("==", "!=", "<", ">", "<=", ">="):
            return self.unknown
        left, right = self.constant(binary.operands[first], scope), self.constant(binary.operands[first + 1], scope)
        if sign != "==" and sign != "!=":
            holds = "=" in sign if left is right else (left.number < right.number) == sign.startswith("<")
            return self.truth(holds) if _is_number(left) and _is_number(right) else self.unknown
        are_alike = left.kind == right.kind == types.VALUE and (left.name == "") == (right.name == "")
        return self.truth((left is right) == (sign == "==")) if are_alike else self.unknown

    def value_of(self, binding: Binding, arguments: list[Type] | None) -> Type:
        """An enumerator is a value that equals only itself, and whose number is not known."""
        entity = binding.entity
        if entity is None:
            return self.unknown
        if binding.kind == e.ENUMERATOR:
            if entity not in self._enumerators:
                value = self._enumerators[entity] = Type(types.VALUE)
                value.name = entity.key
            return self._enumerators[entity]
        if not isinstance(entity.node, Variable) or entity.node.initializer is None:
            return self.unknown
        scope = binding.scope
        if arguments is not None:
            scope = self.template_scope(parameters_of(entity), self.completed(binding, arguments), scope)
        was_recording = self.pause_recording()
        value = self.constant(entity.node.initializer, scope)
        self.is_recording = was_recording
        return value

    def _trait(self, trait: str, first: Type, last: Type) -> Type:
        if trait in _KIND_TRAITS:
            return self.truth(first.kind == _KIND_TRAITS[trait] and not first.reference)
        if trait == "__is_const" or trait == "__is_reference":
            return self.truth(
                first.reference != 0 if trait == "__is_reference" else first.is_const and not first.reference
            )
        if trait == "__is_same":
            return self.truth(first is last)
        first, last = first.bare, last.bare
        if trait == "__is_integral":
            return self.truth(first.kind == types.BUILTIN and first.name not in _NOT_INTEGRAL)
        if trait == "__is_trivially_copyable":
            return self.is_trivially_copyable(first)
        if trait == "__is_copyable":
            return self._is_copyable(first)
        if first.kind != types.CLASS or last.kind != types.CLASS or first is last:
            return self.truth(first is last and first.kind == types.CLASS)
        scope = self.scope_of(last)
        if scope is not None and any(ancestor.type is first for ancestor, _ in self.ancestors(scope)):
            return self.truth(True)
        return self.truth(False) if scope is not None and self.is_fully_known(scope) else self.unknown

    def _is_copyable(self, type: Type) -> Type:
        """A union's defaulted copy is deleted unless it is trivial. Libraries use that to ask if a member's is."""
        trivial = self.is_trivially_copyable(type)
        if trivial is not self.truth(False):
            return trivial
        scope = self.scope_of(type)
        node = None if scope is None or scope.definition is None else scope.definition.node
        is_union = isinstance(node, Class) and node.is_union
        return trivial if scope is not None and is_union and not self._has_own_copy(scope) else self.unknown

    def is_trivially_copyable(self, type: Type) -> Type:
        if type.kind == types.ARRAY:
            type = type.bare.inner
        if type.kind != types.CLASS or type.reference:
            return self.truth(True) if type.is_known else self.unknown
        if type.bare not in self._trivial:
            self._trivial[type.bare] = self.unknown
            scope = self.scope_of(type)
            if scope is not None and scope.table is not None and self.descend():
                self._trivial[type.bare] = self._has_trivial_copy(scope, scope.table.fields)
                self.ascend()
        return self._trivial[type.bare]

    def _has_own_copy(self, scope: Scope) -> bool:
        """It has a destructor, or a constructor from its own class, that is not defaulted."""
        for binding in self.own(scope, e.DESTRUCTOR) + self.own(scope, e.CONSTRUCTORS):
            function = None if binding.entity is None else binding.entity.node
            if isinstance(function, Function) and function.name is not None and function.last.text != "default":
                parameters = function.signature.parameters
                copied = parameters[0].type.specifiers.name if len(parameters) == 1 else None
                is_copy = copied is not None and copied.text == function.name.text and copied.arguments is None
                if function.name.is_destructor or is_copy:
                    return True
        return False

    def _has_trivial_copy(self, scope: Scope, fields: list[Entity]) -> Type:
        if self._has_own_copy(scope):
            return self.truth(False)
        parts = [base.type for base in self.bases(scope) if base.type is not None]
        parts += [self.evaluate_quietly(each.node.type, scope) for each in fields if isinstance(each.node, Variable)]
        answers = [self.is_trivially_copyable(part) for part in parts]
        if self.truth(False) in answers:
            return self.truth(False)
        return self.unknown if scope.has_unknown_base or self.unknown in answers else self.truth(True)


def _is_number(value: Type) -> bool:
    return value.kind == types.VALUE and not value.name
