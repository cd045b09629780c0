"""How well an argument fits a parameter, as a cost that follows the language's ranking of conversions."""

from typing import Final

from refscope.languages.cpp.syntax.nodes import Enum, Function, Variable
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.constants import Constants
from refscope.links.cpp.sema.templates import Deduction, parameters_of
from refscope.links.cpp.sema.types import LVALUE, RVALUE, Binding, Scope, Type
from refscope.links.cpp.sema.unit import TranslationUnit

EXACT: Final = 0
ADJUSTED: Final = 1
# Where either type is unknown, a conversion is taken to be needed.
UNCERTAIN: Final = 9
PROMOTED: Final = 4
CONVERTED: Final = 10
BY_CLASS: Final = 40
ELLIPSIS: Final = 80
# The rules here are not the whole of C++, so a candidate that does not fit is only ranked last.
MISMATCH: Final = 1000

_PROMOTED_TO_INT: Final = ("bool", "char", "signed char", "unsigned char", "short", "unsigned short")


def function_of(binding: Binding) -> Function | None:
    node = None if binding.entity is None else binding.entity.node
    return node if isinstance(node, Function) else None


def is_pack(parameter: Variable) -> bool:
    return parameter.type.is_pack


def accepts_count(function: Function, count: int) -> bool:
    parameters = function.signature.parameters
    if count > len(parameters):
        return function.signature.is_variadic or (len(parameters) > 0 and is_pack(parameters[-1]))
    return count == len(parameters) or parameters[count].initializer is not None or is_pack(parameters[count])


class Conversions(Constants):
    def __init__(self, unit: TranslationUnit) -> None:
        super().__init__(unit)
        self._by_class: dict[tuple[Type, Type], int] = {}
        self._distances: dict[Scope, dict[Type, int]] = {}

    def parameter_types(self, binding: Binding, function: Function) -> list[Type]:
        """With placeholders for a template's parameters."""
        if binding.parameters is None:
            binding.parameters = [self.unknown] * len(function.signature.parameters)
            template, scope = parameters_of(binding.entity), binding.scope
            if template:
                scope = self.template_scope(template, self.placeholders(template), scope)
            found = [self.evaluate_quietly(parameter.type, scope) for parameter in function.signature.parameters]
            binding.parameters = [each if each.reference else each.decayed() for each in found]
        return binding.parameters

    def distance(self, derived: Type, base: Type) -> int:
        """How many steps lead from a class to this base of it: 0 if none do, and -1 if that is not known."""
        scope = self.scope_of(derived)
        if scope is None:
            return -1
        distances = self._distances.get(scope)
        if distances is None:
            distances = {each.type: depth for each, depth in self.ancestors(scope) if each.type is not None}
            distances[self.unknown] = 0 if self.is_fully_known(scope) else -1
            self._distances[scope] = distances
        return distances.get(base, distances[self.unknown])

    def cost(self, argument: Type, parameter: Type, may_construct: bool) -> int:
        if not argument.is_known or not parameter.is_known:
            return UNCERTAIN
        source, target = argument.decayed() if parameter.kind != types.ARRAY else argument.bare, parameter.bare
        cost = EXACT if source is target else self._standard_cost(source, target)
        is_same_object = cost < MISMATCH and (source is target or source.kind == types.CLASS)
        if parameter.reference == LVALUE and not parameter.is_const:
            if not is_same_object or argument.is_const or argument.reference != LVALUE:
                return UNCERTAIN if cost == UNCERTAIN else MISMATCH
        elif parameter.reference == RVALUE and is_same_object and (argument.reference == LVALUE or argument.is_const):
            return MISMATCH
        if cost == MISMATCH and may_construct:
            cost = self._class_cost(argument, target)
        binds_loosely = parameter.reference == LVALUE and parameter.is_const
        is_exact_binding = is_same_object and argument.is_const and argument.reference == LVALUE
        return cost + (ADJUSTED if binds_loosely and not is_exact_binding else 0)

    def _standard_cost(self, source: Type, target: Type) -> int:
        if source.kind == types.LIST:
            if target.kind == types.CLASS or len(source.arguments) > 1:
                return MISMATCH
            if source.arguments and source.arguments[0].kind == types.LIST:
                return UNCERTAIN
            return self.cost(source.arguments[0], target, False) if source.arguments else ADJUSTED
        if target.kind == types.BUILTIN:
            return self._builtin_cost(source, target.name)
        if target.kind == types.POINTER:
            if source.kind == types.POINTER:
                return self._pointer_cost(source.inner, target.inner)
            is_null = source.kind == types.BUILTIN and (source.name == "nullptr_t" or source.number == 1)
            return CONVERTED if is_null or source.kind == types.FUNCTION else MISMATCH
        if source.kind == types.TEMPLATE:
            return UNCERTAIN if source.binding is target.binding else MISMATCH
        if source.kind == types.CLASS and target.kind == types.CLASS:
            return self._derived_cost(source, target)
        return UNCERTAIN if source.kind == target.kind and source.kind != types.ENUM else MISMATCH

    def _derived_cost(self, source: Type, target: Type) -> int:
        distance = self.distance(source, target)
        if distance > 0:
            return CONVERTED + min(distance, 20)
        if target.arguments:
            # Instances whose arguments are partly unknown may be one and the same.
            deduction = Deduction(0, True)
            if self.match(target, source, deduction) and deduction.is_doubtful:
                return UNCERTAIN
        return BY_CLASS + CONVERTED if distance < 0 and self.scope_of(source) is not None else MISMATCH

    def _builtin_cost(self, source: Type, target: str) -> int:
        if source.kind == types.ENUM:
            entity = None if source.binding is None else source.binding.entity
            enum = None if entity is None else entity.node
            if source.binding is None or not isinstance(enum, Enum) or enum.is_scoped:
                return MISMATCH
            base = "int" if enum.base is None else self.evaluate_quietly(enum.base, source.binding.scope).bare.name
            is_promoted = target == base or (target == "int" and base in _PROMOTED_TO_INT)
            return PROMOTED if is_promoted else CONVERTED
        if source.kind == types.POINTER:
            return CONVERTED + 22 if target == "bool" else MISMATCH
        if source.kind != types.BUILTIN or "nullptr_t" in (source.name, target) or source.name == "void":
            return MISMATCH
        if source.name == target:
            return EXACT
        is_promoted = (target == "int" and source.name in _PROMOTED_TO_INT) or (source.name, target) == (
            "float",
            "double",
        )
        return PROMOTED if is_promoted else CONVERTED

    def _pointer_cost(self, source: Type, target: Type) -> int:
        if not source.is_known or not target.is_known:
            return UNCERTAIN
        if source.is_const and not target.is_const:
            return MISMATCH
        adjustment = ADJUSTED if target.is_const and not source.is_const else EXACT
        if source.bare is target.bare:
            return adjustment
        if target.bare.name == "void":
            return CONVERTED + 21 + adjustment
        if source.kind == types.CLASS and target.kind == types.CLASS:
            return self._derived_cost(source.bare, target.bare) + adjustment
        if source.kind == types.POINTER and target.kind == types.POINTER:
            return ADJUSTED if source.bare.inner.bare is target.bare.inner.bare else MISMATCH
        return UNCERTAIN if source.kind == target.kind == types.FUNCTION else MISMATCH

    def _class_cost(self, argument: Type, target: Type) -> int:
        """By a constructor of the parameter's class, or a conversion function of the argument's."""
        if argument.kind == types.LIST:
            return self._list_cost(argument.bare.arguments, target)
        if target.kind != types.CLASS and argument.kind != types.CLASS:
            return MISMATCH
        key = (argument, target)
        cost = self._by_class.get(key)
        if cost is None:
            self._by_class[key] = MISMATCH
            cost = min(self._constructor_cost(argument, target), self._conversion_cost(argument, target))
            self._by_class[key] = cost
        return cost

    def _list_cost(self, items: list[Type], target: Type) -> int:
        if target.kind != types.CLASS or not self.descend():
            return MISMATCH
        element = target.arguments[0] if target.arguments else self.unknown
        fits = all(self.cost(item, element, True) < MISMATCH for item in items[:4])
        self.ascend()
        if fits and target.class_name == "initializer_list":
            return PROMOTED
        return BY_CLASS if fits and element.is_known else BY_CLASS + CONVERTED

    def _constructor_cost(self, argument: Type, target: Type) -> int:
        if target.kind != types.CLASS:
            return MISMATCH
        scope = self.scope_of(target)
        if scope is None:
            return MISMATCH - 1
        best = MISMATCH
        for each in self.own(scope, e.CONSTRUCTORS):
            function = function_of(each.target)
            if function is None or function.returns.specifiers.is_explicit or not accepts_count(function, 1):
                continue
            parameter = (
                self.parameter_types(each.target, function)[0] if function.signature.parameters else self.unknown
            )
            if parameter.kind == types.PARAMETER:
                # What it really accepts is decided by traits. Most such constructors take something to call.
                cost = BY_CLASS if argument.kind == types.FUNCTION else BY_CLASS + 2 * CONVERTED
            elif parameter.has_placeholder:
                value = argument.bare if parameter.reference else argument.decayed()
                fits = self.match(parameter.bare, value, Deduction(len(parameters_of(each.target.entity)), True))
                cost = BY_CLASS if fits else MISMATCH
            else:
                inner = self.cost(argument, parameter, False)
                cost = BY_CLASS + CONVERTED if inner == UNCERTAIN else BY_CLASS if inner < BY_CLASS else MISMATCH
            best = min(best, cost)
        return best

    def _conversion_cost(self, argument: Type, target: Type) -> int:
        scope = self.scope_of(argument) if argument.kind == types.CLASS else None
        best = MISMATCH
        for owner in self.with_ancestors(scope):
            for each in self.own(owner, e.CONVERSIONS):
                function = function_of(each.target)
                if function is None or function.name is None or function.name.conversion is None:
                    continue
                if not function.returns.specifiers.is_explicit:
                    scope = self.template_scope(parameters_of(each.target.entity), [], owner)
                    inner = self.cost(self.evaluate_quietly(function.name.conversion, scope), target, False)
                    best = min(best, BY_CLASS + inner // 2 if inner < BY_CLASS else MISMATCH)
        return best
