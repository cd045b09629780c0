"""Calls: of functions, of methods, and of the operators that `*x`, `x->y`, `x[i]` and a range-`for` stand for."""

from typing import Final

from refscope.index.symbols import VIRTUAL
from refscope.languages.cpp.syntax.nodes import Name
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.conversions import MISMATCH, function_of
from refscope.links.cpp.sema.lookup import NOTHING, targets_of
from refscope.links.cpp.sema.overloads import Call, Candidate, Overloads
from refscope.links.cpp.sema.recorder import namespace_around
from refscope.links.cpp.sema.types import Binding, Scope, Type

# They return their template's argument, in the form that their operand has. LLVM works that out by traits that only a
# whole compiler could follow.
_CASTS: Final = frozenset(
    ["cast", "dyn_cast", "cast_or_null", "dyn_cast_or_null", "cast_if_present", "dyn_cast_if_present"]
)
# For the same reason `standard.h` says in this namespace what some of LLVM's other templates return.
_MODELS: Final = "__models"


class Calls(Overloads):
    def call(self, name: Name, found: list[Binding], call: Call, marks: int) -> Type:
        """Records which of these functions the name means, and gives the call's type."""
        best = self.choose(found, call)
        if self.is_recording and best:
            is_virtual = name.qualifier is None and self.is_virtual(best[0].binding)
            marks |= VIRTUAL if is_virtual else 0
            if len(best) == 1:
                self.recorder.note(name.token, best[0].binding, marks)
            else:
                self.recorder.note_overloads(name.token, [each.binding for each in best], marks)
        if best and best[0].function.templates is not None and best[0].binding.scope.prefix.startswith("llvm::"):
            if name.text in _CASTS and call.explicit and len(call.arguments) == 1:
                return self._cast(call.explicit[0], call.arguments[0])
            model = self._model(name.text, best[0].binding, call)
            if model.is_known:
                return model
        return self.common_result(best, call)

    def common_result(self, best: list[Candidate], call: Call) -> Type:
        if not best:
            return self.unknown
        type = self.result(best[0], call)
        for other in best[1:6]:
            result = self.result(other, call)
            if result.bare is not type.bare and result.bare.inner.bare is not type.bare.inner.bare:
                return self.unknown
        return type

    def _cast(self, target: Type, operand: Type) -> Type:
        scope = self.scope_of(target)
        # A handle, such as MLIR's types and operations, is cast by value.
        if target.kind != types.CLASS or (operand.kind != types.POINTER and self._is_handle(scope)):
            return target
        if operand.kind == types.POINTER:
            if self._is_handle(scope) and self.distance(target, operand.bare.inner.bare) == 0:
                return target
            return target.qualified(target.is_const or operand.bare.inner.is_const, 0).pointer()
        if operand.kind == types.CLASS and (operand.bare is target.bare or self.distance(target, operand.bare) > 0):
            return target.qualified(target.is_const or operand.is_const, types.LVALUE)
        return target.pointer()

    def _is_handle(self, scope: Scope | None) -> bool:
        return scope is not None and len(self.member(scope, e.CONVERSIONS)) > 0 and scope.prefix.startswith("mlir::")

    def _model(self, name: str, binding: Binding, call: Call) -> Type:
        if binding.scope.prefix != "llvm::":
            return self.unknown
        models = self.own(self.namespace_at([_MODELS]), name)
        return self.common_result(self.choose(models, call), call) if models else self.unknown

    def by_arguments(self, key: str, arguments: list[Type]) -> list[Binding]:
        """The functions of this name in the namespaces of the arguments' types, and their classes' friends."""
        scopes: list[Scope] = []
        found: list[Binding] = []
        pending = arguments[:8]
        for _ in range(24):
            if not pending:
                break
            type = pending.pop().bare
            while type.kind == types.POINTER or type.kind == types.ARRAY:
                type = type.inner.bare
            pending += type.arguments[:2]
            if type.binding is None:
                continue
            scope = self.scope_of(type) if type.kind == types.CLASS else None
            classes = [] if scope is None else [scope, *[each for each, _ in self.ancestors(scope)]]
            for each in [*classes, *[namespace_around(each) for each in [type.binding.scope, *classes]]]:
                if each not in scopes:
                    scopes.append(each)
                    found += self.own(each, key if each.kind == types.NAMESPACE_SCOPE else e.FRIEND + key)
        return [binding.target for binding in found if binding.target.kind == e.FUNCTION]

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
        best = self.choose(self.by_arguments(key, operands), call)
        return self.common_result(best, call) if best and best[0].cost < MISMATCH else self.unknown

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
