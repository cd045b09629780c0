"""Calls: of functions, of methods, and of the operators that `*x`, `x->y`, `x[i]` and a range-`for` stand for."""

from typing import Final

from refscope.index.symbols import VIRTUAL
from refscope.languages.cpp.syntax.nodes import Name
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.conversions import MISMATCH, function_of
from refscope.links.cpp.sema.lookup import NOTHING, targets_of
from refscope.links.cpp.sema.overloads import Call, Candidate, Overloads
from refscope.links.cpp.sema.types import Binding, Scope, Type, namespace_around
from refscope.links.cpp.sema.unit import TranslationUnit

# How many of the types inside an argument's type bring their namespaces with them.
_MOST_ASSOCIATED_TYPES: Final = 12


class Calls(Overloads):
    def __init__(self, unit: TranslationUnit) -> None:
        super().__init__(unit)
        self._associated: dict[Type, list[Scope]] = {}

    def call(self, name: Name, found: list[Binding], call: Call, marks: int) -> list[Candidate]:
        """Records which of these functions the name means."""
        best = self.choose(found, call)
        if self.is_recording and best:
            is_virtual = name.qualifier is None and self.is_virtual(best[0].binding)
            marks |= VIRTUAL if is_virtual else 0
            if len(best) == 1:
                self.recorder.note(name.token, best[0].binding, marks)
            else:
                self.recorder.note_overloads(name.token, [each.binding for each in best], marks)
        return best

    def common_result(self, best: list[Candidate], call: Call) -> Type:
        if not best:
            return self.unknown
        type = self.result(best[0], call)
        for other in best[1:]:
            result = self.result(other, call)
            if result.bare is not type.bare and result.bare.inner.bare is not type.bare.inner.bare:
                return self.unknown
        return type

    def with_associated(self, found: list[Binding], key: str, arguments: list[Type]) -> list[Binding]:
        """Adds the functions of this name in the namespaces of the arguments' types, and their classes' friends."""
        searched: list[Scope] = []
        for argument in arguments if self.steps > 0 else []:
            for scope in self._associated_scopes(argument.bare):
                is_namespace = scope.kind == types.NAMESPACE_SCOPE
                if scope.table is None or not (is_namespace or scope.table.has_friends) or scope in searched:
                    continue
                searched.append(scope)
                more = self.own(scope, key if is_namespace else e.FRIEND + key)
                if more and more is not found:
                    self.steps -= len(more) + len(found)
                    known = set(found)
                    found = found + [
                        each.target for each in more if each.target.kind == e.FUNCTION and each.target not in known
                    ]
        return found

    def _associated_scopes(self, argument: Type) -> list[Scope]:
        scopes = self._associated.get(argument)
        if scopes is not None:
            return scopes
        found: dict[Scope, None] = {}
        pending = [] if argument.kind == types.LIST else [argument]
        for _ in range(_MOST_ASSOCIATED_TYPES):
            if not pending:
                break
            type = pending.pop().bare
            while type.kind == types.POINTER or type.kind == types.ARRAY:
                type = type.inner.bare
            pending += type.arguments[:2]
            if type.binding is not None:
                scope = self.scope_of(type) if type.kind == types.CLASS else None
                found[namespace_around(type.binding.scope)] = None
                for each in self.with_ancestors(scope):
                    found[each] = found[namespace_around(each)] = None
        scopes = self._associated[argument] = list(found)
        return scopes

    def method_call(self, receiver: Type, key: str, arguments: list[Type]) -> Type:
        """A call that is implied, so that nothing is recorded."""
        scope = self.scope_of(receiver)
        found = NOTHING if scope is None else targets_of(self.member(scope, key), False)
        call = Call(receiver, None, arguments)
        return self.common_result(self.choose(found, call), call)

    def operator_call(self, key: str, operands: list[Type]) -> Type:
        type = self.method_call(operands[0], key, operands[1:]) if operands[0].kind == types.CLASS else self.unknown
        if type.is_known:
            return type
        call = Call(None, None, operands)
        best = self.choose(self.with_associated(NOTHING, key, operands), call)
        return self.common_result(best, call) if best and best[0].cost < MISMATCH else self.unknown

    def shifted(self, stream: Type) -> Type:
        """What all of a class's own `<<` return, if that is an lvalue of one type. Ranking so many would be slow."""
        scope = self.scope_of(stream)
        found = NOTHING if scope is None else targets_of(self.member(scope, "operator<<"), False)
        call = Call(stream, None, [self.unknown])
        results: list[Type] = []
        for binding in found:
            function = function_of(binding)
            results.append(self.unknown if function is None else self.result(Candidate(binding, function), call))
        type = self.agreed(results) if results else self.unknown
        return type if type.reference else self.unknown

    def dereferenced(self, type: Type) -> Type:
        if type.kind == types.POINTER or type.kind == types.ARRAY:
            return type.decayed().inner.as_lvalue()
        return type if type.kind == types.FUNCTION else self.method_call(type, "operator*", [])

    def through_arrow(self, type: Type) -> Type:
        for _ in range(4):
            if type.kind != types.CLASS and type.kind != types.TEMPLATE:
                break
            type = self.method_call(type, "operator->", [])
        return self.dereferenced(type) if type.kind == types.POINTER or type.kind == types.ARRAY else self.unknown

    def element_of(self, range: Type) -> Type:
        if range.kind == types.ARRAY:
            return self.dereferenced(range)
        if range.kind == types.LIST:
            return range.bare.arguments[0].decayed() if range.bare.arguments else self.unknown
        iterator = self.method_call(range, "begin", [])
        return self.dereferenced(iterator if iterator.is_known else self.operator_call("begin", [range]))

    def is_virtual(self, binding: Binding) -> bool:
        function = function_of(binding)
        if function is None or binding.scope.kind != types.CLASS_SCOPE or function.returns.specifiers.is_static:
            return False
        if function.returns.specifiers.is_virtual or function.signature.is_override:
            return True
        return function.templates is None and len(self.overridden(binding)) > 0

    def overridden(self, binding: Binding) -> list[tuple[Binding, int]]:
        """The virtual methods that this one overrides, each with 1 plus how many overrides lie between."""
        if binding.overridden is not None:
            return binding.overridden
        binding.overridden = []
        key = "" if binding.entity is None else binding.entity.key
        found: dict[Binding, int] = {}
        for base in self.bases(binding.scope) if key != e.CONSTRUCTORS else []:
            self._find_overridden(binding, base, key, found)
        binding.overridden = list(found.items())
        return binding.overridden

    def _find_overridden(self, binding: Binding, base: Scope, key: str, found: dict[Binding, int]) -> None:
        if not self.member(base, key) or not self.descend():
            return
        for other in self.own(base, key):
            if other.kind == e.FUNCTION and self.has_same_signature(binding, other) and self.is_virtual(other):
                found[other] = 1
                for further, depth in self.overridden(other):
                    found.setdefault(further, depth + 1)
                break
        else:
            for each in self.bases(base):
                self._find_overridden(binding, each, key, found)
        self.ascend()
