"""Checks a class against its bases: what its methods override, and which pure virtual methods are left."""

from refscope.languages.cpp.syntax.nodes import Class, Function, Group, Name
from refscope.languages.cpp.syntax.tokens import Token
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import findings as f
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.call_checks import differ
from refscope.links.cpp.sema.conversions import function_of
from refscope.links.cpp.sema.entities import Entity
from refscope.links.cpp.sema.files import File
from refscope.links.cpp.sema.findings import Findings
from refscope.links.cpp.sema.name_checks import token_of
from refscope.links.cpp.sema.operand_checks import OperandChecks
from refscope.links.cpp.sema.overloads import Call, Candidate
from refscope.links.cpp.sema.types import Binding, Scope, Type
from refscope.links.cpp.sema.unit import TranslationUnit


class ClassChecks(OperandChecks):
    def __init__(self, unit: TranslationUnit, file: File, findings: Findings) -> None:
        super().__init__(unit, file, findings)
        self._pure: dict[Scope, list[Binding]] = {}

    def _class(self, definition: Class, scope: Scope) -> None:
        super()._class(definition, scope)
        for base in definition.bases:
            token = token_of(base)
            if token is not None:
                self.check_defined(token, self.type_at(base))

    def note_bases(self, token: Token, heir: Binding, inside: Scope) -> None:
        super().note_bases(token, heir, inside)
        self._check_concrete(token, f.IMPLEMENTATION, inside)

    def check_object(self, token: Token, type: Type) -> None:
        super().check_object(token, type)
        scope = self.scope_of(type) if type.kind == types.CLASS else None
        if scope is not None:
            self._check_concrete(token, f.INSTANTIATION, scope)

    def _check_concrete(self, token: Token, check: str, scope: Scope) -> None:
        left = self._pure_methods(scope) if self.is_checked(token) else []
        finding = self.finding(token, check, len(left) > 0)
        if finding is None:
            return
        finding.subject = scope.prefix[:-2]
        for method in left:
            finding.declarations += self.described(method)
            # The method of that name that was meant to override it.
            meant = self.member(scope, "" if method.entity is None else method.entity.key)
            is_meant = len(meant) > 0 and meant[0].scope is not method.scope and not _is_pure(meant[0].entity)
            described = self.described(meant[0]) if is_meant else []
            finding.origins.append(described[0] if described else None)

    def _pure_methods(self, scope: Scope) -> list[Binding]:
        """Those that it inherits and does not override, and its own."""
        left = self._pure.get(scope)
        if left is not None:
            return left
        self._pure[scope] = left = []
        if scope.table is None or not self.descend():
            return left
        inherited = [method for base in self.bases(scope) for method in self._pure_methods(base)]
        self.ascend()
        for method in inherited:
            key = "" if method.entity is None else method.entity.key
            if key != e.DESTRUCTOR and not any(self.has_same_signature(each, method) for each in self.own(scope, key)):
                left.append(method)
        for key, entities in scope.table.members.items():
            if any(_is_pure(entity) for entity in entities):
                left += [each for each in self.own(scope, key) if _is_pure(each.entity)]
        return left

    def _function(self, function: Function, scope: Scope) -> None:
        super()._function(function, scope)
        for initializer in function.initializers:
            head, arguments = initializer.head, initializer.suffixes[0]
            if isinstance(head, Name) and isinstance(arguments, Group) and head.token in self.meanings:
                meaning = self.meanings[head.token]
                type = self.type_at(head) if meaning.kind <= e.ALIAS else self.declared_type(meaning)
                if not type.reference:
                    self.check_construction(head.token, type, arguments)
        name = function.name
        if name is not None and scope.kind == types.CLASS_SCOPE and self.is_checked(name.token):
            method = self._binding(function, scope)
            if method is not None and method.entity is not None and method.entity.key[0].isidentifier():
                self._check_override(name.token, function, method, method.entity.key)

    def _check_override(self, token: Token, function: Function, method: Binding, key: str) -> None:
        overridden = [each for each, depth in self.overridden(method) if depth == 1]
        namesakes = [each.target for base in self.bases(method.scope) for each in self.member(base, key)]
        is_said = function.signature.is_override
        finding = self.finding(token, f.OVERRIDE if is_said else f.SILENT_OVERRIDE, not overridden)
        if finding is not None:
            if function.signature.override is not None and self.is_checked(function.signature.override):
                finding.start, finding.end = function.signature.override.start, function.signature.override.end
            finding.is_doubtful = not self.is_fully_known(method.scope)
            finding.declarations = [each for base in overridden or namesakes for each in self.described(base)]
        if overridden:
            ours, theirs = self._result_of(method), self._result_of(overridden[0])
            finding = self.finding(token, f.RESULT, differ(ours, theirs) and not self._is_covariant(ours, theirs))
            if finding is not None:
                finding.declarations = self.described(overridden[0])
                self.add_value(finding, theirs, None)

    def _result_of(self, method: Binding) -> Type:
        function = function_of(method)
        return self.unknown if function is None else self.result(Candidate(method, function), Call(None, None, []))

    def _is_covariant(self, ours: Type, theirs: Type) -> bool:
        if ours.kind == types.POINTER and theirs.kind == types.POINTER:
            ours, theirs = ours.bare.inner, theirs.bare.inner
        elif not (ours.reference and theirs.reference):
            return False
        if ours.bare is theirs.bare:
            return theirs.is_const or not ours.is_const
        return ours.kind == types.CLASS and self.distance(ours.bare, theirs.bare) != 0


def _is_pure(entity: Entity | None) -> bool:
    return entity is not None and isinstance(entity.node, Function) and entity.node.last.text == "0"
