"""Walks the bodies of functions: their blocks, their locals and their lambdas."""

from refscope.languages.cpp.syntax.nodes import (
    Block,
    Control,
    FunctionLayer,
    Group,
    Jump,
    Label,
    Lambda,
    Name,
    Node,
    TemplateParameter,
    Variable,
    is_auto,
)
from refscope.languages.cpp.syntax.tokens import Token
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.expressions import Expressions
from refscope.links.cpp.sema.overloads import deduced
from refscope.links.cpp.sema.types import LVALUE, Binding, Scope, Type
from refscope.links.cpp.sema.unit import TranslationUnit


class Statements(Expressions):
    def __init__(self, unit: TranslationUnit) -> None:
        super().__init__(unit)
        # What the present function or lambda is declared to return, and the known types that it does return.
        self.result_type = self.unknown
        self._returned_types: list[Type] = []

    def returned_by(self, body: Node, scope: Scope) -> Type:
        outer, self._returned_types = self._returned_types, []
        self.statement(body, scope)
        returned, self._returned_types = self._returned_types, outer
        # They differ where `if constexpr` chooses.
        return self.agreed(returned) if returned else self.unknown

    def statement(self, node: Node, scope: Scope) -> Type:
        """Only a lambda has a type."""
        if isinstance(node, Block):
            inside = Scope(types.BLOCK_SCOPE, scope)
            for each in node.statements:
                self.expression(each, inside)
        elif isinstance(node, Variable):
            self.local(node, scope)
        elif isinstance(node, Control):
            self._control(node, scope)
        elif isinstance(node, Jump):
            self._jump(node, scope)
        elif isinstance(node, Label):
            for value in node.values:
                self.expression(value, scope)
            if not node.is_case:
                self.note_local(node.tokens[0], scope)
        elif isinstance(node, Lambda):
            return self._lambda(node, scope)
        else:
            self.local_declaration(node, scope)
        return self.unknown

    def note_local(self, token: Token, scope: Scope) -> Binding:
        binding = Binding(e.LOCAL, None, self.no_scope, 0)
        binding.offset = self.recorder.offset_of(token)
        if self.is_recording:
            self.recorder.note(token, binding, 0)
        return binding

    def _control(self, control: Control, scope: Scope) -> None:
        """What the head of an `if` declares is in sight in each `else` too."""
        inside = Scope(types.BLOCK_SCOPE, scope)
        inside.may_redeclare = True
        for clause in control.clauses:
            for part in clause.head:
                self.expression(part, inside)
            self.statement(clause.body, inside)

    def _jump(self, jump: Jump, scope: Scope) -> None:
        value = jump.value
        if jump.keyword.text == "goto" and isinstance(value, Name):
            self.note_local(value.token, scope)
        elif value is not None:
            type = self.initialize(value, self.result_type, scope)
            if type.is_known and type.bare.name != "nullptr_t":
                self._returned_types.append(type)

    def local(self, variable: Variable, scope: Scope) -> None:
        written, initializer, name = variable.type, variable.initializer, variable.name
        rivals = None if scope.own is None or name is None or scope.may_redeclare else scope.own.get(name.text)
        if is_auto(written):
            value = self.unknown if initializer is None else self.expression(initializer, scope)
            if isinstance(initializer, Group) and not variable.is_assigned and len(value.bare.arguments) == 1:
                value = value.bare.arguments[0] if value.kind == types.LIST and not variable.is_element else value
            type = deduced(written, self.element_of(value) if variable.is_element else value)
            binding = self.declare_local(variable, type, scope)
        else:
            type = self.evaluate(written, scope)
            # A range is evaluated outside the loop, where the loop's variable may hide one of its names.
            if initializer is not None and variable.is_element:
                self.expression(initializer, scope)
            binding = self.declare_local(variable, type, scope)
            if initializer is not None and not variable.is_element:
                binding.type = self.constructed(type, initializer, scope)
        if rivals and rivals[0].kind == e.LOCAL:
            # It is declared in several `#if` arms.
            binding.type = self.agreed([binding.type or self.unknown, rivals[0].type or self.unknown])
        if name is not None:
            self.note(name, binding, 0)
        if variable.bindings is not None:
            self._bind_parts(variable.bindings, type, scope)

    def _bind_parts(self, names: list[Token], whole: Type, scope: Scope) -> None:
        """`auto [a, b]`"""
        parts = self._parts_of(whole, len(names))
        for index in range(len(names)):
            binding = self.note_local(names[index], scope)
            part = parts[index] if len(parts) == len(names) else self.unknown
            binding.type = part if part.reference else part.qualified(part.is_const or whole.is_const, LVALUE)
            scope.declare(names[index].text, [binding])

    def _parts_of(self, whole: Type, count: int) -> list[Type]:
        bare = whole.bare
        if bare.kind == types.ARRAY:
            return [bare.inner] * count
        # A class that is like a tuple has its parts' types as its arguments.
        items = [item for each in bare.arguments for item in (each.arguments if each.kind == types.PACK else [each])]
        if len(items) == count and any(each.kind == types.PACK for each in bare.arguments):
            return items
        scope = self.scope_of(bare)
        for owner in self.with_ancestors(scope):
            if owner.table is not None and owner.table.fields:
                return [self.declared_type(self.own(owner, field.key)[0]) for field in owner.table.fields[: count + 1]]
        return []

    def _lambda(self, node: Lambda, scope: Scope) -> Type:
        inside = self.template_parameters(node.template, Scope(types.BLOCK_SCOPE, scope))
        for capture in node.captures:
            self.expression(capture, inside)
        parameters = self.parameters(node.signature, inside)
        written = node.signature.returns
        outer = self.result_type
        self.result_type = result = self.unknown if written is None else self.evaluate(written, inside)
        returned = self.returned_by(node.body, inside)
        self.result_type = outer
        if written is None:
            result = returned.decayed()
        elif is_auto(written):
            result = deduced(written, returned)
        return self.function_type(result, parameters)

    def parameters(self, signature: FunctionLayer, scope: Scope) -> list[Type]:
        """Declares them in this scope."""
        found: list[Type] = []
        for parameter in signature.parameters:
            type = self.evaluate(parameter.type, scope)
            found.append(type.decayed() if type.kind == types.ARRAY and not type.reference else type)
            if parameter.initializer is not None:
                self.expression(parameter.initializer, scope)
            binding = self.declare_local(parameter, found[-1], scope)
            if parameter.name is not None:
                self.note(parameter.name, binding, 0)
        for extra in signature.extras:
            self.expression(extra, scope)
        return found

    def template_parameters(self, parameters: list[TemplateParameter], scope: Scope) -> Scope:
        """Declares them in this scope, as standing for nothing known."""
        for parameter in parameters:
            if parameter.type is not None:
                self.evaluate(parameter.type, scope)
            if parameter.default is not None:
                self.expand(parameter.default, scope, [])
            binding = self.bind_parameter(parameter, self.unknown, scope)
            if parameter.name is not None and self.is_recording:
                self.recorder.note(parameter.name, binding, 0)
        return scope
