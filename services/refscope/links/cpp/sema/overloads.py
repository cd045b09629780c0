"""Chooses among a call's candidates, and works out what the chosen one returns.

Each candidate that takes so many arguments gets the sum of its arguments' costs. Among the cheapest, a plain function
beats a template, and a more specialized template a less specialized one. What is still tied after that is not chosen
between, unless the candidates are declarations of one function. Nor is a candidate preferred to one that takes another
type where the argument is unknown.
"""

from typing import Final

from refscope.languages.cpp.syntax import nodes
from refscope.languages.cpp.syntax.nodes import Function, TypeId, Variable, is_auto
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.conversions import (
    ADJUSTED,
    CONVERTED,
    ELLIPSIS,
    EXACT,
    MISMATCH,
    UNCERTAIN,
    Conversions,
    accepts_count,
    function_of,
    is_pack,
)
from refscope.links.cpp.sema.templates import Deduction, parameters_of
from refscope.links.cpp.sema.types import LVALUE, RVALUE, Binding, Scope, Type
from refscope.links.cpp.sema.unit import TranslationUnit

_PLAIN_FUNCTION: Final = 1000
_MOST_CANDIDATES: Final = 1000


class Call:
    """`receiver` is the object's type, and `explicit` the template arguments that are written."""

    def __init__(self, receiver: Type | None, explicit: list[Type] | None, arguments: list[Type]) -> None:
        self.receiver = receiver
        self.explicit = explicit
        self.arguments = arguments
        # An argument is a pack's expansion, so their number is not known.
        self.is_open_ended = False


class Candidate:
    def __init__(self, binding: Binding, function: Function) -> None:
        self.binding = binding
        self.function = function
        self.cost = 0
        self.specificity = _PLAIN_FUNCTION
        # A template's arguments, where they are written or deduced.
        self.deduced: list[Type | None] | None = None


class Overloads(Conversions):
    def __init__(self, unit: TranslationUnit) -> None:
        super().__init__(unit)
        self._being_tested: set[tuple[Binding, tuple[Type | None, ...]]] = set()

    def choose(self, bindings: list[Binding], call: Call) -> list[Candidate]:
        """The best candidates: one, none if none takes these arguments, or several if it cannot be told."""
        if len(bindings) > _MOST_CANDIDATES or self.steps < 0:
            return []
        candidates: list[Candidate] = []
        for binding in bindings:
            function = function_of(binding)
            if function is not None and (call.is_open_ended or accepts_count(function, len(call.arguments))):
                if call.explicit is None or function.templates is not None:
                    candidates.append(Candidate(binding, function))
        self.steps -= len(bindings)
        if len(candidates) < 2:
            return candidates
        for candidate in candidates:
            self._rank(candidate, call)
        best = _best(candidates)
        if len(best) > 1 and any(each.deduced is not None for each in best):
            for each in best:
                each.cost += MISMATCH if self._is_ruled_out(each) else 0
            best = _best(best)
        if len(best) > 1:
            most = max([each.specificity for each in best])
            best = [each for each in best if each.specificity == most]
        best += [each for each in candidates if each is not best[0] and self._may_win(each, best[0], call)]
        return best[:1] if all(self.is_same_function(best[0].binding, each.binding) for each in best[1:]) else best

    def _may_win(self, rival: Candidate, best: Candidate, call: Call) -> bool:
        if rival.cost >= MISMATCH:
            return False
        ours, theirs = rival.binding.parameters or [], best.binding.parameters or []
        for index in range(min(len(call.arguments), len(ours), len(theirs))):
            if not call.arguments[index].is_known and ours[index].bare is not theirs[index].bare:
                return True
        return False

    def _rank(self, candidate: Candidate, call: Call) -> None:
        function, receiver = candidate.function, call.receiver
        signature = function.signature
        if receiver is not None and candidate.binding.scope.kind == types.CLASS_SCOPE:
            if signature.is_const != receiver.is_const and not function.returns.specifiers.is_static:
                candidate.cost += ADJUSTED if signature.is_const else MISMATCH
            if signature.is_rvalue_only:
                candidate.cost += MISMATCH if receiver.reference == LVALUE else -ADJUSTED
        parameters = self.parameter_types(candidate.binding, function)
        if parameters_of(candidate.binding.entity):
            self._deduce(candidate, parameters, call)
            return
        for index in range(len(call.arguments)):
            is_declared = index < len(parameters)
            candidate.cost += self.cost(call.arguments[index], parameters[index], True) if is_declared else ELLIPSIS

    def _deduce(self, candidate: Candidate, parameters: list[Type], call: Call) -> None:
        template, declared = parameters_of(candidate.binding.entity), candidate.function.signature.parameters
        deduction = Deduction(len(template), True)
        explicit = call.explicit or []
        for index in range(min(len(explicit), len(template))):
            is_rest = template[index].is_pack
            deduction.found[index] = self.pack(explicit[index:]) if is_rest else explicit[index]
            if not is_rest and explicit[index].is_known:
                if (explicit[index].kind == types.VALUE) != (template[index].type is not None):
                    candidate.cost += MISMATCH
        if len(explicit) > len(template) and not any(each.is_pack for each in template):
            candidate.cost += MISMATCH
        for index in range(min(len(call.arguments), len(parameters))):
            if is_pack(declared[index]):
                pack = parameters[index].bare
                if pack.kind == types.PARAMETER and pack.number < len(template) and not deduction.found[pack.number]:
                    deduction.found[pack.number] = self.pack(call.arguments[index:])
                deduction.score -= 1
                break
            candidate.cost += self._deduce_from(call.arguments[index], parameters[index], deduction)
        candidate.deduced, candidate.specificity = deduction.found, deduction.score

    def _deduce_from(self, argument: Type, parameter: Type, deduction: Deduction) -> int:
        """Gives the argument's cost."""
        bare = parameter.bare
        if bare.kind == types.PARAMETER and bare.number < len(deduction.found):
            written = deduction.found[bare.number]
            if written is not None and written.is_known and written.bare is not argument.decayed():
                return self.cost(argument, written.qualified(parameter.is_const, parameter.reference), True)
        if not parameter.has_placeholder:
            return self.cost(argument, parameter, True)
        if not argument.is_known or argument.kind == types.LIST:
            return UNCERTAIN if not argument.is_known or bare.kind != types.PARAMETER else MISMATCH
        if parameter.reference == RVALUE and bare.kind == types.PARAMETER:
            self.match(bare, argument if argument.reference == LVALUE else argument.as_value(), deduction)
            return EXACT
        value = argument.as_value() if parameter.reference else argument.decayed()
        if not self.match(parameter.as_value(), value, deduction):
            return MISMATCH
        if parameter.reference == LVALUE and not parameter.is_const:
            is_refused = argument.reference != LVALUE or (argument.is_const and bare.kind != types.PARAMETER)
            if is_refused and not argument.is_const:
                return MISMATCH
        is_derived = bare.kind == types.CLASS and bare.binding is not value.bare.binding
        pointee = bare.inner if bare.kind == types.POINTER else parameter
        adds_const = pointee.is_const and not (value.bare.inner if bare.kind == types.POINTER else argument).is_const
        return (CONVERTED if is_derived else EXACT) + (ADJUSTED if adds_const else EXACT)

    def _is_ruled_out(self, candidate: Candidate) -> bool:
        """Whether an `enable_if` or its like fails. The condition may hold a call that has this very candidate."""
        key = (candidate.binding, tuple(candidate.deduced or []))
        if candidate.deduced is None or key in self._being_tested:
            return False
        self._being_tested.add(key)
        scope = self._instantiated(candidate)
        template = parameters_of(candidate.binding.entity)
        written = [candidate.function.signature.returns or candidate.function.returns]
        written += [each.type for each in template if each.type is not None]
        written += [each.default for each in template if isinstance(each.default, TypeId)]
        written += [each.type for each in candidate.function.signature.parameters if each.initializer is not None]
        fails = any(self.evaluate_quietly(each, scope).bare.inner is self.invalid for each in written)
        self._being_tested.remove(key)
        return fails

    def _instantiated(self, candidate: Candidate) -> Scope:
        template = parameters_of(candidate.binding.entity)
        scope = Scope(types.BLOCK_SCOPE, candidate.binding.scope)
        for index in range(len(template)):
            parameter, found = template[index], None if candidate.deduced is None else candidate.deduced[index]
            if found is None:
                found = self.pack([]) if parameter.is_pack else self.default_argument(parameter.default, scope)
            self.bind_parameter(parameter, found, scope)
        return scope

    def result(self, candidate: Candidate, call: Call) -> Type:
        binding = candidate.binding
        if not parameters_of(binding.entity):
            if binding.type is None:
                binding.type = self.unknown
                binding.type = self._returned(candidate.function, binding.scope)
            return binding.type
        if candidate.deduced is None:
            self._deduce(candidate, self.parameter_types(binding, candidate.function), call)
        if binding.instances is None:
            binding.instances = {}
        key = tuple([self.invalid if each is None else each for each in candidate.deduced or []])
        if key not in binding.instances:
            binding.instances[key] = self.unknown
            binding.instances[key] = self._returned(candidate.function, self._instantiated(candidate))
        return binding.instances[key]

    def _returned(self, function: Function, scope: Scope) -> Type:
        written = function.result
        is_deduced = is_auto(written)
        if not is_deduced and function.signature.returns is None:
            return self.evaluate_quietly(written, scope)
        inside = Scope(types.BLOCK_SCOPE, scope)
        if inside.this is not None:
            inside.this = inside.this.qualified(function.signature.is_const, 0)
        for parameter in function.signature.parameters:
            self.declare_local(parameter, self.evaluate_quietly(parameter.type, scope), inside)
        if not is_deduced:
            return self.evaluate_quietly(written, inside)
        if function.body is None or not self.descend():
            return self.unknown
        was_recording = self.pause_recording()
        type = self.returned_by(self.parser.read_body(function.body), inside)
        self.is_recording = was_recording
        self.ascend()
        return deduced(written, type)

    def declare_local(self, variable: Variable, type: Type, scope: Scope) -> Binding:
        binding = Binding(e.LOCAL, None, self.no_scope, 0)
        binding.type = type
        if variable.name is not None:
            binding.offset = self.recorder.offset_of(variable.name.token)
            scope.declare(variable.name.text, [binding])
        return binding

    def is_same_function(self, one: Binding, other: Binding) -> bool:
        return one is other or (one.scope.prefix == other.scope.prefix and self.has_same_signature(one, other))

    def has_same_signature(self, one: Binding, other: Binding) -> bool:
        first, second = function_of(one), function_of(other)
        if first is None or second is None or not _has_same_shape(first, second):
            return False
        if first.templates is not None and _type_spelling(first.returns, 0) != _type_spelling(second.returns, 0):
            # A template's result is part of its signature.
            if parameters_of(one.entity) and one.scope is other.scope:
                return False
        left, right = self.parameter_types(one, first), self.parameter_types(other, second)
        for index in range(len(left)):
            if left[index] is not right[index] and _is_certain(left[index], 4) and _is_certain(right[index], 4):
                return False
            if left[index] is not right[index] or not (left[index].bare.inner.is_known or left[index].has_placeholder):
                if _spelling(first.signature.parameters[index]) != _spelling(second.signature.parameters[index]):
                    return False
        return True


def deduced(written: TypeId, value: Type) -> Type:
    """The type that `const auto *` and its like take from a value."""
    if written.specifiers.name is not None:
        return value
    is_const, kind = written.specifiers.is_const, written.layers[0].kind if written.layers else -1
    if kind == nodes.POINTER:
        pointer = value.decayed()
        return pointer.inner.qualified(True, 0).pointer() if is_const and pointer.kind == types.POINTER else pointer
    if kind == nodes.REFERENCE or kind == nodes.RVALUE_REFERENCE:
        return value.qualified(is_const or value.is_const, LVALUE)
    return value.decayed().qualified(is_const, 0)


def _best(candidates: list[Candidate]) -> list[Candidate]:
    least = candidates[0].cost
    for candidate in candidates:
        least = min(least, candidate.cost)
    return [candidate for candidate in candidates if candidate.cost == least]


def _has_same_shape(one: Function, other: Function) -> bool:
    first, second = one.signature, other.signature
    return (
        len(first.parameters) == len(second.parameters)
        and first.is_const == second.is_const
        and first.is_rvalue_only == second.is_rvalue_only
    )


def _is_certain(type: Type, depth: int) -> bool:
    """Whether all of it is known, so that no other object can be the same type."""
    bare = type.bare
    if not bare.is_known or bare.kind == types.TEMPLATE or not depth:
        return False
    if bare.binding is not None and len(parameters_of(bare.binding.entity)) != len(bare.arguments):
        return False
    parts = bare.arguments if bare.inner is bare or bare.kind == types.PACK else [bare.inner, *bare.arguments]
    return all(_is_certain(part, depth - 1) for part in parts)


def _spelling(parameter: Variable) -> str:
    """A parameter's type without its qualifiers' names, for where it cannot be evaluated."""
    return _type_spelling(parameter.type, 3)


def _type_spelling(type_id: TypeId, depth: int) -> str:
    specifiers, name = type_id.specifiers, type_id.specifiers.name
    spelled = specifiers.builtin if name is None else name.text
    for argument in [] if name is None or not depth else name.arguments or []:
        spelled += f"<{_type_spelling(argument, depth - 1)}>" if isinstance(argument, TypeId) else "<>"
    layers = "".join([str(layer.kind) for layer in type_id.layers])
    return spelled + layers + (" const" if specifiers.is_const and layers else "")
