"""The types of expressions, which are what say whose member a name after `.` or `->` is."""

from typing import Final

from refscope.index.symbols import ON_OBJECT
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.nodes import (
    Assignment,
    Binary,
    Cast,
    Conditional,
    Group,
    Literal,
    Member,
    Name,
    New,
    Node,
    Postfix,
    Subscript,
    TypeId,
    Unary,
    Variable,
    is_auto,
)
from refscope.languages.cpp.syntax.tokens import Token
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.conversions import MISMATCH
from refscope.links.cpp.sema.lookup import NOTHING, targets_of
from refscope.links.cpp.sema.models import Models
from refscope.links.cpp.sema.overloads import Call, deduced
from refscope.links.cpp.sema.templates import parameters_of
from refscope.links.cpp.sema.types import LVALUE, Binding, Scope, Type, compound
from refscope.links.cpp.sema.unit import TranslationUnit

_NUMERIC: Final = (types.BUILTIN, types.ENUM)
_BY_WIDTH: Final = ["int", "unsigned", "long", "unsigned long", "long long", "unsigned long long", "float", "double"]


class Expressions(Models):
    def __init__(self, unit: TranslationUnit) -> None:
        super().__init__(unit)
        # A literal 0 is an int that converts to a pointer too.
        self._zero = Type(types.BUILTIN)
        self._zero.name, self._zero.number = "int", 1

    def expression(self, node: Node, scope: Scope) -> Type:
        if isinstance(node, Name):
            return self._value(node, self.find(node, scope, False), scope, None, 0)
        if isinstance(node, Postfix):
            return self._postfix(node, scope)
        if isinstance(node, Literal):
            return self._literal(node.token, scope)
        if isinstance(node, Binary):
            return self._binary(node, scope)
        if isinstance(node, Unary):
            return self._unary(node.operator, self.expression(node.operand, scope))
        if isinstance(node, Group):
            items = [self.expression(item, scope) for item in node.items]
            return compound(types.LIST, items) if node.is_braced else items[-1] if items else self.unknown
        if isinstance(node, Assignment):
            target = self.expression(node.target, scope)
            self.initialize(node.value, target, scope)
            return target
        if isinstance(node, Conditional):
            return self._conditional(node, scope)
        if isinstance(node, Cast):
            self.expression(node.operand, scope)
            return self.evaluate(node.type, scope) if isinstance(node.type, TypeId) else self.unknown
        if isinstance(node, TypeId):
            return self.evaluate(node, scope)
        if isinstance(node, New):
            type = self.evaluate(node.type, scope)
            for child in node.children():
                self.initialize(child, type, scope)
            return type.decayed() if type.kind == types.ARRAY else type.pointer()
        return self.unknown if isinstance(node, Member) else self.statement(node, scope)

    def initialize(self, value: Node, target: Type, scope: Scope) -> Type:
        """Evaluates what a thing of this type is made from. Designators name its members."""
        if not isinstance(value, Group) or not value.is_braced:
            return self.expression(value, scope)
        items: list[Type] = []
        for item in value.items:
            if isinstance(item, Assignment) and isinstance(item.target, Member):
                name = item.target.name
                field = self._value(name, self._members(target, name, scope), scope, target, 0)
                items.append(self.initialize(item.value, field, scope))
            else:
                items.append(
                    self.initialize(item, target.bare.inner if target.kind == types.ARRAY else self.unknown, scope)
                )
        return compound(types.LIST, items)

    def _literal(self, token: Token, scope: Scope) -> Type:
        kind = token.kind
        if kind == t.NUMBER:
            return self._zero if token.text == "0" else self.builtin(_number_type(token.text.lower()))
        if kind == t.STRING:
            return self.builtin("char").qualified(True, 0).array().as_lvalue()
        if kind == t.THIS:
            return self.unknown if scope.this is None else scope.this.pointer()
        if kind == t.CONSTANT:
            return self.builtin("nullptr_t" if token.text == "nullptr" else "bool")
        return self.builtin("char") if kind == t.CHARACTER else self.unknown

    def _value(self, name: Name, found: list[Binding], scope: Scope, receiver: Type | None, marks: int) -> Type:
        """The type of a name that is not called. A type's name gives that type."""
        if name.token.kind == t.DECLTYPE:
            return self.named_type(name, scope)
        if found and found[0].kind == e.FUNCTION:
            self.arguments_of(name, scope)
            self.steps -= len(found)
            if self.steps < 0:
                return self.unknown
            if all(self.is_same_function(found[0], other) for other in found):
                self.note(name, found[0], marks)
            elif self.is_recording:
                self.recorder.note_overloads(name.token, found, marks)
            return self.function_type(self.unknown, [])
        binding = self.single(found)
        if binding is None or binding.kind <= e.TEMPLATE_PARAMETER:
            type = self.type_named_by(name, binding, scope)
            return self.builtin("int") if type.kind == types.VALUE else type
        self.note(name, binding, marks)
        if name.arguments is not None:
            self.arguments_of(name, scope)
        type = self.declared_type(binding)
        if binding.kind == e.ENUMERATOR:
            return type
        if binding.kind == e.VARIABLE and binding.scope.kind == types.CLASS_SCOPE and not type.reference:
            owner = scope.this if receiver is None else receiver
            if owner is not None and owner.is_const and _is_plain_field(binding):
                return type.qualified(True, LVALUE)
        return type.as_lvalue()

    def declared_type(self, binding: Binding) -> Type:
        """Of a variable or an enumerator."""
        if binding.type is not None:
            return binding.type
        binding.type, entity = self.unknown, binding.entity
        if entity is not None and entity.enum is not None:
            if binding.scope.kind == types.ENUM_SCOPE and binding.scope.type is not None:
                binding.type = binding.scope.type
            for enum in self.own(binding.scope, entity.enum.key):
                if enum.kind == e.ENUM:
                    binding.type = self.type_of(enum)
        elif entity is not None and isinstance(entity.node, Variable):
            variable, scope = entity.node, self.template_scope(parameters_of(entity), [], binding.scope)
            if not is_auto(variable.type):
                rivals = [each.node for each in binding.declarations or [entity] if isinstance(each.node, Variable)]
                binding.type = self.agreed([self.evaluate_quietly(each.type, scope) for each in rivals])
            elif variable.initializer is not None and self.descend():
                was_recording = self.pause_recording()
                binding.type = deduced(variable.type, self.expression(variable.initializer, scope))
                self.is_recording = was_recording
                self.ascend()
        return binding.type

    def _members(self, receiver: Type, name: Name, scope: Scope) -> list[Binding]:
        """What `receiver.name` may mean."""
        owner = self.scope_of(receiver)
        if name.qualifier is not None or name.is_global:
            # In `x.Base::f()`, Base is looked for in x's class first.
            is_inside = owner is not None and len(self.member(owner, name.parts()[0].text)) > 0
            return self.find(name, owner if is_inside and owner is not None else scope, False)
        if owner is None:
            return NOTHING
        return targets_of(self.member(owner, e.DESTRUCTOR if name.is_destructor else name.text), False)

    def _postfix(self, chain: Postfix, scope: Scope) -> Type:
        suffixes, head = chain.suffixes, chain.head
        first = suffixes[0]
        while isinstance(head, Group) and len(head.items) == 1 and isinstance(head.items[0], Name):
            head = head.items[0]
        index = 0
        if isinstance(head, Name) and isinstance(first, Group):
            type, index = self._named_call(head, self.find(head, scope, False), first, scope, None, 0), 1
        else:
            type = self.expression(head, scope)
        is_this = isinstance(head, Literal) and head.token.kind == t.THIS
        while index < len(suffixes):
            suffix = suffixes[index]
            index += 1
            if isinstance(suffix, Member):
                receiver, name = self.receiver_of(type, suffix), suffix.name
                found = self._members(receiver, name, scope)
                marks = 0 if is_this and index == 1 else ON_OBJECT
                following = suffixes[index] if index < len(suffixes) else None
                if isinstance(following, Group):
                    type, index = self._named_call(name, found, following, scope, receiver, marks), index + 1
                else:
                    type = self._value(name, found, scope, receiver, marks)
            elif isinstance(suffix, Subscript):
                indexes = [self.expression(each, scope) for each in suffix.indexes]
                is_class = type.kind == types.CLASS or type.kind == types.TEMPLATE
                type = self.method_call(type, "operator[]", indexes) if is_class else self.dereferenced(type)
            elif isinstance(suffix, Group):
                type = self._call_value(type, [self.expression(each, scope) for each in suffix.items])
            else:
                type = type.bare
        return type

    def receiver_of(self, type: Type, member: Member) -> Type:
        # Valid code has no `.` after a pointer. A cast of something unknown was taken to give one.
        return self.through_arrow(type) if member.is_arrow or type.kind == types.POINTER else type

    def _named_call(
        self, name: Name, found: list[Binding], group: Group, scope: Scope, receiver: Type | None, marks: int
    ) -> Type:
        if found and found[0].kind != e.FUNCTION:
            type = self._value(name, found, scope, receiver, marks)
            if found[0].kind <= e.TEMPLATE_PARAMETER:
                return self.constructed(type, group, scope)
            return self._call_value(type, [self.expression(each, scope) for each in group.items])
        if name.token.kind == t.DECLTYPE:
            return self.constructed(self.named_type(name, scope), group, scope)
        explicit = self.arguments_of(name, scope)
        call = Call(receiver, explicit, [self.expression(each, scope) for each in group.items])
        last = group.items[-1] if group.items else None
        call.is_open_ended = isinstance(last, Unary) and last.operator.kind == t.ELLIPSIS
        if receiver is None:
            if found and found[0].scope.kind == types.CLASS_SCOPE:
                call.receiver = None if scope.this is None else scope.this.as_lvalue()
            elif name.qualifier is None and not name.is_global:
                found = self.with_associated(found, name.text, call.arguments)
        return self.call_result(name.text, self.call(name, found, call, marks), call)

    def constructed(self, type: Type, arguments: Node, scope: Scope) -> Type:
        """The type of `T(arguments)`, where T may be a template whose arguments follow from them."""
        if not isinstance(arguments, Group):
            values = [self.expression(arguments, scope)]
        elif arguments.is_braced:
            values = self.initialize(arguments, type, scope).arguments
        else:
            values = [self.expression(each, scope) for each in arguments.items]
        template = type.bare.binding
        if type.kind != types.TEMPLATE or template is None or not values:
            return type
        if len(values) == 1 and values[0].bare.binding is template:
            return values[0].bare
        return self.deduced_instance(type, template, values)

    def _call_value(self, callee: Type, arguments: list[Type]) -> Type:
        function = callee.bare.inner.bare if callee.kind == types.POINTER else callee.bare
        return function.inner if function.kind == types.FUNCTION else self.method_call(callee, "operator()", arguments)

    def _unary(self, operator: Token, operand: Type) -> Type:
        kind = operator.kind
        if kind == t.STAR:
            return self.dereferenced(operand)
        if kind == t.AMPERSAND:
            return operand.pointer() if operand.is_known else operand
        if kind == t.NOT or kind == t.NOEXCEPT:
            return self.builtin("bool")
        if kind == t.SIZEOF:
            return self.unknown if operator.text == "typeid" else self.builtin("unsigned long")
        if kind == t.SIGN or kind == t.TILDE:
            if operand.kind == types.CLASS:
                return self.operator_call("operator" + operator.text, [operand])
            if operand.kind == types.ENUM and self.operator_call("operator" + operator.text, [operand]).is_known:
                return operand.bare
            return self._arithmetic(operand, operand)
        return operand if kind == t.STEP or kind == t.ELLIPSIS else self.unknown

    def _binary(self, binary: Binary, scope: Scope) -> Type:
        operands = [self.expression(each, scope) for each in binary.operands]
        operators, type = binary.operators, operands[0]
        first = binary.operands[0]
        if isinstance(first, Group) and len(first.items) == 1 and isinstance(first.items[0], Name):
            if t.STAR <= operators[0].kind <= t.SIGN and self._names_type(first.items[0], scope):
                # `(T)*p`
                return type
        if any(each.kind in (t.AND, t.OR, t.COMPARISON, t.LESS, t.GREATER) for each in operators):
            return self.builtin("bool")
        if operators[0].kind == t.SHIFT and type.kind == types.CLASS:
            stream = self.shifted(type)
            if stream.is_known:
                return stream
        if len({each.kind for each in operators}) > 1 and any(each.kind == types.CLASS for each in operands):
            # Which overloads are called depends on precedence, which the tree does not have.
            return self.unknown
        for index in range(len(operators)):
            operator, right = operators[index], operands[index + 1]
            if operator.text == ".*" or operator.text == "->*":
                type = right.bare.inner
            elif type.kind == types.CLASS or right.kind == types.CLASS:
                type = self.operator_call("operator" + operator.text, [type, right]) if type.is_known else type
            elif type.kind == types.POINTER or type.kind == types.ARRAY:
                type = self.builtin("long") if right.kind == types.POINTER else type.decayed()
            elif type.kind == types.ENUM and type.bare is right.bare:
                is_overloaded = self.operator_call("operator" + operator.text, [type, right]).is_known
                type = type.bare if is_overloaded else self._arithmetic(type, right)
            else:
                type = self._arithmetic(type, type if operator.kind == t.SHIFT else right)
        return type

    def _names_type(self, name: Name, scope: Scope) -> bool:
        was_recording = self.pause_recording()
        found = self.find(name, scope, False)
        self.is_recording = was_recording
        return len(found) > 0 and found[0].kind <= e.ALIAS

    def _arithmetic(self, left: Type, right: Type) -> Type:
        if right.kind == types.POINTER:
            return right.bare
        if not left.is_known or not right.is_known:
            return self.unknown
        widths = [_BY_WIDTH.index(each.bare.name) for each in (left, right) if each.bare.name in _BY_WIDTH]
        return self.builtin(_BY_WIDTH[max(widths) if widths else 0])

    def _conditional(self, conditional: Conditional, scope: Scope) -> Type:
        for condition in conditional.conditions:
            self.expression(condition, scope)
        values = [self.expression(each, scope) for each in conditional.values]
        type = values[0]
        for value in values[1:]:
            type = self._common_type(type, value)
        return type

    def _common_type(self, one: Type, other: Type) -> Type:
        """That of the two to which the other converts."""
        if not one.is_known or not other.is_known:
            return self.unknown
        if one.bare is other.bare:
            return one.qualified(one.is_const or other.is_const, min(one.reference, other.reference))
        if one.kind in _NUMERIC and other.kind in _NUMERIC:
            return self._arithmetic(one, other)
        one, other = one.decayed(), other.decayed()
        forward, backward = self.cost(one, other, True), self.cost(other, one, True)
        return self.unknown if min(forward, backward) >= MISMATCH else other if forward < backward else one


def _is_plain_field(binding: Binding) -> bool:
    node = None if binding.entity is None else binding.entity.node
    return isinstance(node, Variable) and not node.type.specifiers.is_static and not node.type.specifiers.is_mutable


def _number_type(literal: str) -> str:
    if "." in literal or ("e" in literal and not literal.startswith("0x")):
        return "float" if literal.endswith("f") else "double"
    suffix = literal[len(literal.rstrip("ul")) :]
    return ("unsigned " if "u" in suffix else "") + "long " * suffix.count("l") + "int"
