"""Checks that a value converts to what it initializes, and that operators apply to their operands."""

from typing import Final

from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.nodes import (
    Assignment,
    Binary,
    Enum,
    Function,
    Group,
    Jump,
    Member,
    New,
    Node,
    Postfix,
    Unary,
    Variable,
    is_auto,
)
from refscope.languages.cpp.syntax.tokens import Token
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import findings as f
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.call_checks import CallChecks
from refscope.links.cpp.sema.lookup import targets_of
from refscope.links.cpp.sema.name_checks import token_of
from refscope.links.cpp.sema.overloads import Call
from refscope.links.cpp.sema.types import Scope, Type

_UNCHECKED_OPERATORS: Final = ("&&", "||", ".*", "->*", "<<", ",")


class OperandChecks(CallChecks):
    def expression(self, node: Node, scope: Scope) -> Type:
        type = super().expression(node, scope)
        if not self.is_recording:
            return type
        self.types[node] = type
        if isinstance(node, New):
            made, token = self.type_at(node.type), token_of(node.type)
            if token is not None:
                self.check_construction(token, made, node.initializer)
                self.check_object(token, made)
        elif isinstance(node, Assignment):
            self._check_assignment(node, scope)
        elif isinstance(node, Binary):
            self._check_binary(node, scope)
        elif isinstance(node, Unary) and node.operator.kind == t.STAR:
            operand = self.type_at(node.operand)
            self._note_operands(node.operator, not self._has_operator(operand, "operator*"), [node.operand])
        return type

    def receiver_of(self, type: Type, member: Member) -> Type:
        if self.is_checked(member.name.token) and type.is_known and not member.name.is_destructor:
            is_fault = not self._has_operator(type, "operator->") if member.is_arrow else type.kind != types.CLASS
            finding = self.finding(member.name.token, f.OPERATOR, is_fault and type.kind != types.TEMPLATE)
            if finding is not None:
                finding.subject = "->" if member.is_arrow else "."
                self.add_value(finding, type, None)
        return super().receiver_of(type, member)

    def _postfix(self, chain: Postfix, scope: Scope) -> Type:
        """Only here is it known what a member's object came from."""
        type = super()._postfix(chain, scope)
        before: Node = chain.head
        for suffix in chain.suffixes if self.is_recording else []:
            if isinstance(suffix, Member):
                for check in (f.OPERATOR, f.LOOKUP):
                    finding = self.findings.checks.get((suffix.name.token.start, check))
                    if finding is not None and self.is_checked(suffix.name.token):
                        finding.origins = [self.origin_of(before)]
                before = suffix.name
        return type

    def _has_operator(self, type: Type, key: str) -> bool:
        """Of `*` and `->`."""
        if type.kind != types.CLASS:
            return type.kind != types.BUILTIN and type.kind != types.ENUM
        scope = self.scope_of(type)
        if scope is None or not self.is_fully_known(scope):
            return True
        return len(self.member(scope, key)) > 0 or (key == "operator*" and len(self.member(scope, e.CONVERSIONS)) > 0)

    def _check_assignment(self, assignment: Assignment, scope: Scope) -> None:
        target, operator = self.type_at(assignment.target), assignment.operator
        if operator.kind != t.ASSIGN:
            self._check_operator(operator, [assignment.target, assignment.value], scope)
            return
        value, owner = self.type_at(assignment.value), self.scope_of(target) if target.kind == types.CLASS else None
        is_overloaded = owner is not None and self._is_overloaded("operator=", [target, value], scope)
        is_fault = not is_overloaded and self.refuses(value, target.bare)
        self._note_operands(operator, is_fault, [assignment.target, assignment.value])

    def _check_binary(self, binary: Binary, scope: Scope) -> None:
        """The tree has no precedence, so only an operator that stands alone between `&&` and `||` is checked."""
        is_logical = [True, *[each.kind == t.AND or each.kind == t.OR for each in binary.operators], True]
        for index in range(len(binary.operators)):
            if is_logical[index] and is_logical[index + 2]:
                self._check_operator(binary.operators[index], binary.operands[index : index + 2], scope)

    def _check_operator(self, operator: Token, operands: list[Node], scope: Scope) -> None:
        if operator.text in _UNCHECKED_OPERATORS or not self.is_checked(operator):
            return
        left, right = self.type_at(operands[0]), self.type_at(operands[1])
        is_compared = operator.kind in (t.COMPARISON, t.LESS, t.GREATER)
        is_built_in = (self._is_scalar(left) and self._is_scalar(right)) or not (left.is_known and right.is_known)
        is_built_in = is_built_in or (is_compared and left.kind == types.ENUM and left.bare is right.bare)
        is_fault = not is_built_in and not self._is_overloaded("operator" + operator.text, [left, right], scope)
        self._note_operands(operator, is_fault, operands)

    def _is_scalar(self, type: Type) -> bool:
        """Or it may convert to a scalar. The standard library's operators are not described, so its classes count."""
        binding = type.bare.binding
        if type.kind == types.ENUM and binding is not None and binding.entity is not None:
            return not (isinstance(binding.entity.node, Enum) and binding.entity.node.is_scoped)
        scope = self.scope_of(type) if type.kind == types.CLASS else None
        if scope is None or scope.prefix.startswith("std::") or not self.is_fully_known(scope):
            return True
        for conversion in [each for owner in self.with_ancestors(scope) for each in self.own(owner, e.CONVERSIONS)]:
            node = None if conversion.entity is None else conversion.entity.node
            if not isinstance(node, Function) or not node.returns.specifiers.is_explicit:
                return True
        return False

    def _is_overloaded(self, key: str, operands: list[Type], scope: Scope) -> bool:
        owner = self.scope_of(operands[0]) if operands[0].kind == types.CLASS else None
        methods = [] if owner is None else targets_of(self.member(owner, key), False)
        if self.is_accepted(methods, Call(None, None, operands[1:])):
            return True
        around = self._lookup(key, types.namespace_around(scope), False, 1 << 30)
        return self.is_accepted(self.with_associated(around, key, operands), Call(None, None, operands))

    def _note_operands(self, operator: Token, is_fault: bool, operands: list[Node]) -> None:
        finding = self.finding(operator, f.OPERATOR, is_fault)
        if finding is not None:
            finding.subject = operator.text
            for operand in operands:
                self.add_value(finding, self.type_at(operand), operand)

    def _jump(self, jump: Jump, scope: Scope) -> None:
        super()._jump(jump, scope)
        if jump.value is not None and jump.keyword.text == "return":
            # A local is moved from, and a reference to one is only warned of.
            self._check_conversion(jump.keyword, jump.value, self.result_type.bare, None)

    def local(self, variable: Variable, scope: Scope) -> None:
        super().local(variable, scope)
        self._check_variable(variable, True)
        binding = None if variable.name is None else self.meanings.get(variable.name.token)
        if binding is not None and variable.initializer is not None and is_auto(variable.type):
            self.local_origins[binding] = self.origin_of(variable.initializer)

    def _variable(self, variable: Variable, scope: Scope) -> None:
        super()._variable(variable, scope)
        self._check_variable(variable, scope.kind != types.CLASS_SCOPE)

    def _check_variable(self, variable: Variable, is_constructed_here: bool) -> None:
        name, written, initializer = variable.name, variable.type, variable.initializer
        if name is None or is_auto(written) or variable.is_element or not self.is_checked(name.token):
            return
        type = self.type_at(written)
        is_object = not type.reference and not written.specifiers.is_extern
        if is_object and (is_constructed_here or not written.specifiers.is_static):
            self.check_object(name.token, type)
        if isinstance(initializer, Group) and not variable.is_assigned:
            if type.kind == types.CLASS and is_object:
                self.check_construction(name.token, type, initializer)
            elif len(initializer.items) == 1:
                self._check_conversion(name.token, initializer.items[0], type, written)
        elif initializer is not None:
            self._check_conversion(name.token, initializer, type, written)
        elif is_object and is_constructed_here:
            self.check_construction(name.token, type, None)

    def _check_conversion(self, token: Token, value: Node, target: Type, written: Node | None) -> None:
        type = self.type_at(value)
        if not self.is_checked(token) or type.kind == types.LIST or target.kind == types.ARRAY:
            return
        finding = self.finding(token, f.CONVERSION, self.refuses(type, target))
        if finding is not None:
            self.add_value(finding, type, value)
            self.add_value(finding, target, written)
