"""All that the resolver knows of particular libraries, beside the declarations in `standard.h`."""

from typing import Final

from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.calls import Calls
from refscope.links.cpp.sema.overloads import Call, Candidate
from refscope.links.cpp.sema.types import Binding, Scope, Type

# They return their template's argument, in the form that their operand has. LLVM works that out by traits that only a
# whole compiler could follow.
_CASTS: Final = frozenset(
    ["cast", "dyn_cast", "cast_or_null", "dyn_cast_or_null", "cast_if_present", "dyn_cast_if_present"]
)
# For the same reason `standard.h` says in this namespace what some of LLVM's other templates return.
_MODELS: Final = "__models"
# Class templates whose arguments follow from a constructor's: one for each value, or the element of a range.
_WRAPPERS: Final = ("std::pair", "std::tuple", "std::optional")
_VIEWS: Final = ("llvm::ArrayRef", "llvm::MutableArrayRef")


class Models(Calls):
    def call_result(self, name: str, best: list[Candidate], call: Call) -> Type:
        if best and best[0].function.templates is not None and best[0].binding.scope.prefix.startswith("llvm::"):
            if name in _CASTS and call.explicit and len(call.arguments) == 1:
                return self._cast(call.explicit[0], call.arguments[0])
            model = self._model(name, best[0].binding, call)
            if model.is_known:
                return model
        return self.common_result(best, call)

    def deduced_instance(self, type: Type, template: Binding, values: list[Type]) -> Type:
        name = template.scope.prefix + type.class_name
        if name in _WRAPPERS:
            return self.instance(template, [value.decayed() for value in values])
        if name in _VIEWS:
            element = self.dereferenced(values[0]) if values[0].kind == types.POINTER else self.element_of(values[0])
            return self.instance(template, [element.bare])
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
