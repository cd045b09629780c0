"""Checks that some function or constructor takes a call's arguments. What is unknown is taken to fit."""

from typing import Final

from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.nodes import Function, Group, Name, Node, Unary
from refscope.languages.cpp.syntax.tokens import Token
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import findings as f
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.conversions import MISMATCH, accepts_count, function_of
from refscope.links.cpp.sema.files import File
from refscope.links.cpp.sema.findings import Findings
from refscope.links.cpp.sema.name_checks import NameChecks, token_of
from refscope.links.cpp.sema.overloads import Call, Candidate
from refscope.links.cpp.sema.templates import parameters_of
from refscope.links.cpp.sema.types import Binding, Scope, Type
from refscope.links.cpp.sema.unit import TranslationUnit

# What `_refusal` gives besides the index of an argument.
_ACCEPTED: Final = -1
_REFUSED: Final = -2
_MOST_CANDIDATES: Final = 200
# They pass their arguments on to a constructor of their template's argument.
_MAKERS: Final = ("make_unique", "make_shared")


class CallChecks(NameChecks):
    def __init__(self, unit: TranslationUnit, file: File, findings: Findings) -> None:
        super().__init__(unit, file, findings)
        # The arguments of the calls that are being evaluated, innermost last.
        self._open_calls: list[Group] = []

    def _value(self, name: Name, found: list[Binding], scope: Scope, receiver: Type | None, marks: int) -> Type:
        """The name of a function gets its whole type, so that passing it on can be checked."""
        type = super()._value(name, found, scope, receiver, marks)
        function = function_of(found[0]) if len(found) == 1 else None
        if function is None or function.templates is not None or not self.is_recording:
            return type
        result = self.result(Candidate(found[0], function), Call(None, None, []))
        return self.function_type(result, self.parameter_types(found[0], function))

    def _named_call(
        self, name: Name, found: list[Binding], group: Group, scope: Scope, receiver: Type | None, marks: int
    ) -> Type:
        self._open_calls.append(group)
        type = super()._named_call(name, found, group, scope, receiver, marks)
        self._open_calls.pop()
        if not found or not self.is_checked(name.token):
            return type
        self.check_access(name.token, scope)
        if found[0].kind <= e.ALIAS:
            self.check_construction(name.token, type, group)
        elif name.text in _MAKERS and name.arguments and type.bare.arguments:
            self.check_construction(name.token, type.bare.arguments[0], group)
            self.check_object(name.token, type.bare.arguments[0])
        return type

    def check_object(self, token: Token, type: Type) -> None:
        """An object of this type is made here."""
        self.check_defined(token, type)

    def call(self, name: Name, found: list[Binding], call: Call, marks: int) -> list[Candidate]:
        best = super().call(name, found, call, marks)
        if not self.is_checked(name.token):
            return best
        missing = self.findings.checks.get((name.token.start, f.LOOKUP))
        if missing is not None and missing.is_fault and call.receiver is None and name.qualifier is None:
            # It is sought again in the namespaces of its arguments.
            missing.is_fault = not found
            missing.is_doubtful = missing.is_doubtful or not all(each.is_known for each in call.arguments)
        if best:
            self.note_use(name.token, best[0].binding)
        if found and not call.is_open_ended:
            self._check_call(name.token, f.CALL, found, call, self._open_calls[-1].items)
        return best

    def check_construction(self, token: Token, type: Type, group: Group | None) -> None:
        items: list[Node] = [] if group is None else group.items
        scope = self.scope_of(type) if type.kind == types.CLASS and self.is_checked(token) else None
        if scope is None or any(isinstance(each, Unary) and each.operator.kind == t.ELLIPSIS for each in items):
            return
        values = [self.type_at(each) for each in items]
        constructors = [each.target for each in self.own(scope, e.CONSTRUCTORS)]
        is_braced = group is not None and group.is_braced
        is_copied = len(values) == 1 and not self.refuses(values[0], type.bare)
        # Braces may fill an aggregate, or stand for one list.
        is_listed = is_braced and (not constructors or any(self._takes_list(each) for each in constructors))
        is_default = not values and all(each.scope is not scope for each in constructors)
        if is_copied or is_listed or is_default:
            fitting = [each for each in constructors if token.start in self.findings.asked]
            fitting = [each for each in fitting if self.is_accepted([each], Call(None, None, values))]
            self._note_call(token, f.CONSTRUCTION, False, fitting[:1], values, items)
        elif constructors or not self.bases(scope):
            self._check_call(token, f.CONSTRUCTION, constructors, Call(None, None, values), items)
        finding = self.findings.checks.get((token.start, f.CONSTRUCTION))
        if finding is not None:
            finding.subject = scope.prefix[:-2]

    def is_accepted(self, found: list[Binding], call: Call) -> bool:
        for binding in found:
            function = function_of(binding)
            if function is None or self._refusal(binding, function, call) == _ACCEPTED:
                return True
        return False

    def _takes_list(self, constructor: Binding) -> bool:
        function = function_of(constructor)
        parameters = [] if function is None else self.parameter_types(constructor, function)
        return len(parameters) > 0 and parameters[0].class_name == "initializer_list"

    def _check_call(self, token: Token, check: str, found: list[Binding], call: Call, items: list[Node]) -> None:
        refusal = _REFUSED
        if len(found) > _MOST_CANDIDATES:
            return
        chosen = self.meanings.get(token)
        for binding in [chosen, *found] if chosen is not None and chosen in found else found:
            function = function_of(binding)
            refusal = _ACCEPTED if function is None else self._refusal(binding, function, call)
            if refusal == _ACCEPTED:
                self._note_call(token, check, False, [binding], call.arguments, items)
                return
        self._note_call(token, check, True, found, call.arguments, items)
        # With one candidate, the argument that is wrong says more than the name does.
        finding = self.findings.checks.get((token.start, check))
        wrong = token_of(items[refusal]) if check == f.CALL and len(found) == 1 and 0 <= refusal < len(items) else None
        if finding is not None and wrong is not None and self.is_checked(wrong) and wrong.start > token.start:
            finding.start, finding.end = wrong.start, wrong.end

    def _note_call(
        self, token: Token, check: str, is_fault: bool, found: list[Binding], values: list[Type], items: list[Node]
    ) -> None:
        finding = self.finding(token, check, is_fault)
        if finding is not None:
            finding.declarations = [each for binding in found for each in self.described(binding)]
            for index in range(len(values)):
                self.add_value(finding, values[index], items[index])

    def _refusal(self, binding: Binding, function: Function, call: Call) -> int:
        """The first argument that does not fit, or the last if more must follow."""
        count, signature = len(call.arguments), function.signature
        if not accepts_count(function, count):
            return min(count - 1, len(signature.parameters)) if count else _REFUSED
        if function.last.kind == t.DELETE or (call.explicit is not None and function.templates is None):
            return _REFUSED
        if parameters_of(binding.entity):
            candidate = Candidate(binding, function)
            self._rank(candidate, call)
            return _REFUSED if candidate.cost >= MISMATCH else _ACCEPTED
        if call.receiver is not None and call.receiver.is_const and binding.scope.kind == types.CLASS_SCOPE:
            if not signature.is_const and not function.returns.specifiers.is_static:
                return _REFUSED
        parameters = self.parameter_types(binding, function)
        for index in range(min(count, len(parameters))):
            if self.refuses(call.arguments[index], parameters[index]):
                return index
        return _ACCEPTED

    def refuses(self, value: Type, target: Type) -> bool:
        if self.cost(value, target, True) >= MISMATCH:
            return True
        given = value.bare.inner.bare if value.kind == types.POINTER else value.bare
        wanted = target.bare.inner.bare if target.kind == types.POINTER else target.bare
        if given.kind != types.FUNCTION or wanted.kind != types.FUNCTION or not given.inner.is_known:
            return False
        if len(given.arguments) != len(wanted.arguments):
            return True
        return any(differ(given.arguments[at], wanted.arguments[at]) for at in range(len(given.arguments)))


def differ(one: Type, other: Type) -> bool:
    """Whether they are surely two types, whatever the `const` and the references on them."""
    left, right = f.spelled(one.bare), f.spelled(other.bare)
    return left != right and "?" not in left and "?" not in right
