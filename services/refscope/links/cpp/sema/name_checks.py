"""Checks that names are declared and may be used, and that a class is defined where its members are wanted.

The layers of checks only watch the walk: each overrides a step, lets it run, and looks at what came of it.
"""

from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.nodes import (
    Binary,
    Cast,
    Conditional,
    Declared,
    Group,
    Literal,
    Member,
    Name,
    New,
    Node,
    Postfix,
    TypeId,
    Unary,
)
from refscope.languages.cpp.syntax.tokens import Token
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import findings as f
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.entities import Entity
from refscope.links.cpp.sema.files import File
from refscope.links.cpp.sema.findings import Declaration, Finding, Findings, declaration_of, spelled
from refscope.links.cpp.sema.templates import parameters_of
from refscope.links.cpp.sema.types import Binding, Scope, Type
from refscope.links.cpp.sema.unit import TranslationUnit
from refscope.links.cpp.sema.walker import Walker


class NameChecks(Walker):
    def __init__(self, unit: TranslationUnit, file: File, findings: Findings) -> None:
        super().__init__(unit)
        self._checked_file, self.findings = file, findings
        # What the walk has made of each expression, written type and name.
        self.types: dict[Node, Type] = {}
        self.meanings: dict[Token, Binding] = {}
        self.local_origins: dict[Binding, Declaration | None] = {}
        self._described: dict[Entity, Declaration] = {}

    def is_checked(self, token: Token) -> bool:
        return self.is_recording and token.file == self._checked_file.number and not token.is_pasted and self.steps > 0

    def finding(self, token: Token, check: str, is_fault: bool) -> Finding | None:
        """One to fill in, if this outcome is to be kept. A macro's body is checked for each use, and a fault stays."""
        if not self.is_checked(token) or not (is_fault or token.start in self.findings.asked):
            return None
        earlier = self.findings.checks.get((token.start, check))
        if earlier is not None and (earlier.is_fault or not is_fault):
            return None
        finding = self.findings.checks[token.start, check] = Finding(token.start, token.end, is_fault)
        return finding

    def described(self, binding: Binding) -> list[Declaration]:
        """Nothing for a local."""
        entity = binding.entity
        if entity is None or binding.offset >= 0:
            return []
        if entity not in self._described:
            self._described[entity] = declaration_of(entity, binding.scope.prefix, self.files)
        return [self._described[entity]]

    def add_value(self, finding: Finding, type: Type, node: Node | None) -> None:
        finding.types.append(spelled(type))
        finding.origins.append(None if node is None else self.origin_of(node))

    def origin_of(self, node: Node) -> Declaration | None:
        """The declaration that gives an expression its type. For an `auto` local, it is that of its value."""
        token = token_of(node)
        binding = None if token is None else self.meanings.get(token)
        if binding is None:
            return None
        described = self.described(binding)
        return described[0] if described else self.local_origins.get(binding)

    def type_at(self, node: Node) -> Type:
        return self.types.get(node, self.unknown)

    def note_use(self, token: Token, binding: Binding) -> None:
        if self.is_checked(token):
            self.meanings[token] = binding
            for declaration in self.described(binding):
                self.findings.uses[token.start] = declaration

    def note(self, name: Name, binding: Binding, marks: int) -> None:
        super().note(name, binding, marks)
        if binding.kind != e.USING:
            self.note_use(name.token, binding)

    def evaluate(self, type_id: TypeId, scope: Scope) -> Type:
        type = super().evaluate(type_id, scope)
        if self.is_recording:
            self.types[type_id] = type
        return type

    def find(self, name: Name, scope: Scope, is_type: bool) -> list[Binding]:
        found = super().find(name, scope, is_type)
        if found or name.token.kind != t.NAME or not self.is_checked(name.token):
            return found
        if name.qualifier is None and not name.is_global:
            self._note_missing(name, _is_open(scope))
            return found
        is_absent, was_recording = self._is_surely_absent, self.pause_recording()
        owner = self.qualifier_scope(name, scope)
        type = self.unknown if owner is not None or name.qualifier is None else self.named_type(name.qualifier, scope)
        self.is_recording = was_recording
        if owner is not None:
            self._note_missing(name, owner.kind == types.CLASS_SCOPE and not self.is_fully_known(owner))
        elif name.qualifier is not None:
            self.check_defined(name.qualifier.token, type)
        self._is_surely_absent = is_absent
        return found

    def _members(self, receiver: Type, name: Name, scope: Scope) -> list[Binding]:
        found = super()._members(receiver, name, scope)
        if not found and name.qualifier is None and not name.is_destructor and self.is_checked(name.token):
            owner = self.scope_of(receiver)
            if owner is not None:
                self._note_missing(name, not self.is_fully_known(owner))
            else:
                self.check_defined(name.token, receiver)
        if name.token.start in self.findings.asked or not found:
            # The object may be of another class now, which tells that apart from a member that has gone.
            finding = self.findings.checks.get((name.token.start, f.LOOKUP)) or self.finding(
                name.token, f.LOOKUP, False
            )
            if finding is not None and not finding.types and self.is_checked(name.token):
                self.add_value(finding, receiver.bare, None)
        return found

    def _note_missing(self, name: Name, is_doubtful: bool) -> None:
        finding = self.finding(name.token, f.LOOKUP, True)
        if finding is not None:
            finding.is_doubtful = is_doubtful

    def check_defined(self, token: Token, type: Type) -> None:
        binding = type.bare.binding
        if type.kind == types.CLASS and binding is not None and binding.entity is not None:
            if binding.entity.table is None and self.scope_of(type) is None:
                finding = self.finding(token, f.DEFINITION, True)
                if finding is not None:
                    finding.declarations = self.described(binding)

    def _value(self, name: Name, found: list[Binding], scope: Scope, receiver: Type | None, marks: int) -> Type:
        type = super()._value(name, found, scope, receiver, marks)
        if found and found[0].kind == e.FUNCTION:
            self.note_use(name.token, found[0])
        self.check_access(name.token, scope)
        return type

    def check_access(self, token: Token, scope: Scope) -> None:
        """Friends are not looked at: they are the same with other headers."""
        binding = self.meanings.get(token)
        node = None if binding is None or binding.entity is None else binding.entity.node
        if binding is None or not isinstance(node, Declared) or node.access == "public":
            return
        around: Scope | None = scope
        while around is not None:
            if around.kind == types.CLASS_SCOPE:
                allowed = [around] if node.access == "private" else self.with_ancestors(around)
                if any(each.definition is binding.scope.definition for each in allowed):
                    return
            around = around.parent
        finding = self.finding(token, f.ACCESS, True)
        if finding is not None:
            finding.declarations, finding.subject = self.described(binding), node.access

    def type_named_by(self, name: Name, binding: Binding | None, scope: Scope) -> Type:
        type = super().type_named_by(name, binding, scope)
        given = name.arguments
        if given is None or binding is None or binding.entity is None or not self.is_checked(name.token):
            return type
        parameters = parameters_of(binding.entity)
        is_fault = len(given) > len(parameters) and not any(each.is_pack for each in parameters)
        if len(given) < len(parameters) and not parameters[len(given)].is_pack:
            declared = [parameters_of(each) for each in binding.declarations or [binding.entity]]
            is_fault = all(len(each) <= len(given) or each[len(given)].default is None for each in declared)
        finding = self.finding(name.token, f.TEMPLATE, is_fault)
        if finding is not None:
            finding.declarations = self.described(binding)
        return type


def _is_open(innermost: Scope) -> bool:
    """Whether a scope around may declare names that cannot be seen."""
    scope: Scope | None = innermost
    while scope is not None and not scope.is_incomplete:
        scope = scope.parent
    return scope is not None


def token_of(node: Node) -> Token | None:
    """The name that gives an expression its type, or else a token of it."""
    while not isinstance(node, (Name, Literal)):
        if isinstance(node, Postfix):
            members = [suffix for suffix in node.suffixes if isinstance(suffix, Member)]
            node = members[-1].name if members else node.head
        elif isinstance(node, TypeId) and node.specifiers.name is not None:
            node = node.specifiers.name
        elif isinstance(node, New):
            node = node.type
        elif isinstance(node, Conditional) and node.values:
            node = node.values[0]
        elif isinstance(node, (Unary, Binary, Cast, Group)) and node.children():
            node = node.children()[0]
        else:
            return None
    return node.token
