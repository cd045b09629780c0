"""Decides which definitions a call may mean. It follows C++'s lookup as far as that can go without types."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from refscope.features.calls.classes import Classes
from refscope.features.calls.functions import Body, FunctionTable
from refscope.features.calls.spelling import Spelling, split_name
from refscope.features.calls.types import Definition
from refscope.features.calls.variables import Variable, variables_in
from refscope.features.source_view import SourceView

_COMPILED_ALONE = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip", ".cl", ".m", ".mm", ".cppm")
_USING = re.compile(r"using\s+(namespace\s+)?(?:::)?([\w:]+)\s*;")
_INCLUDE = re.compile(r'include\s*"(?:[^"\n]*/)?([^"/\n]+)"')
_OPENING_MACRO = re.compile(r"BEGIN_NAMESPACE|NAMESPACE_BEGIN")
# Each class that is looked into costs a query.
_CLASSES_EXAMINED = 8
_HIERARCHIES_EXAMINED = 100

_Scopes = tuple[str, ...]


class Resolved(NamedTuple):
    targets: Sequence[Definition]
    name_only: bool


class _Imports(NamedTuple):
    namespaces: frozenset[_Scopes]
    names: frozenset[_Scopes]
    files: frozenset[str]


@lru_cache(1 << 16)
def scopes_of(function: Definition) -> _Scopes:
    """A constructor is called by its class's name, so it counts as standing beside its class."""
    scopes = split_name(function.qualified_name)[0]
    return scopes[:-1] if scopes[-1:] == (function.name,) else scopes


def ends_with(scopes: _Scopes, suffix: _Scopes) -> bool:
    return not suffix or scopes[-len(suffix) :] == suffix


def same_scope(one: _Scopes, other: _Scopes) -> bool:
    """Under `using namespace`, a definition is written without the namespaces around its class."""
    return bool(one and other) and (ends_with(one, other) or ends_with(other, one))


class Resolver:
    """`interest` narrows the guesses: when looking for callers, only the functions asked about are worth weighing."""

    def __init__(self, source: SourceView, table: FunctionTable) -> None:
        self._source, self._table = source, table
        self._classes = Classes(source)
        self._imports = cache(self._read_imports)
        self._opens_namespace_by_macro = cache(lambda path: bool(_OPENING_MACRO.search(source.file(path).text)))
        self._variables = lru_cache(256)(self._read_variables)
        self._visible = lru_cache(256)(self._find_visible)

    def resolve(
        self, call: Spelling, path: str, caller: Body | None, interest: Callable[[Definition], bool] = lambda _: True
    ) -> Resolved | None:
        """None if the name is that of a lambda in the caller."""
        visible = self._visible(call.name, path)
        around = split_name(caller.definition.qualified_name)[0] if caller else ()
        if call.scopes:
            return self._qualified(call.scopes, visible, path, around, interest)
        if not any(map(interest, visible)) and (call.on_object or not self._is_local_callable(call, caller)):
            return Resolved((), True)
        if call.on_object:
            owner = self._receiver_class(call, caller)
            if owner and (found := self._in_lineage(self._classes.lineage(owner), visible, path)):
                return found
            candidates = self._members(list(filter(interest, visible)))
            if owner and self._is_wholly_known(owner):
                # Its own method has no body here: it is generated, or pure virtual.
                candidates = self.overriders(call, caller, candidates)
            return Resolved(candidates, True)
        if self._is_local_callable(call, caller):
            return None
        if members := self._in_enclosing_classes(around, visible, path):
            return members
        if not call.on_this and (free := self._in_namespaces(call.name, around, visible, path)):
            return free
        return Resolved(self._guesses(list(filter(interest, visible)), call, caller, around), True)

    def overriders(self, call: Spelling, caller: Body | None, candidates: Sequence[Definition]) -> list[Definition]:
        """The methods of derived classes, which an unqualified call reaches if it is virtual."""
        around = split_name(caller.definition.qualified_name)[0] if caller else ()
        owner = self._receiver_class(call, caller) if call.on_object else next(reversed(around), None)
        if call.scopes or not owner:
            return []
        methods = [each for each in candidates if scopes_of(each)]
        if len(set(map(scopes_of, methods))) > _HIERARCHIES_EXAMINED:
            return methods
        return [each for each in methods if owner in self._classes.lineage(scopes_of(each)[-1])[1:]]

    def _is_local_callable(self, call: Spelling, caller: Body | None) -> bool:
        variable = self._variables(caller).get(call.name)
        return variable is not None and variable.is_callable and not call.on_this

    def _receiver_class(self, call: Spelling, caller: Body | None) -> str | None:
        """With `->` on what is no pointer, the method is another class's, as for an iterator."""
        variable = self._variables(caller).get(call.receiver) if call.receiver else None
        if variable is None or variable.type is None or variable.is_pointer != call.arrow:
            return None
        scope = self._classes.scope(variable.type)
        return variable.type if scope.is_class and not scope.opaque else None

    def _is_wholly_known(self, name: str) -> bool:
        """False if a base is generated, is outside the source, or may be a template's parameter."""
        scopes = map(self._classes.scope, self._classes.lineage(name))
        return all((each.is_class or each.is_namespace or each.bases) and not each.opaque for each in scopes)

    def _find_visible(self, name: str, path: str) -> list[Definition]:
        """What is local to a header is local to whichever file includes it."""
        return [
            function
            for function in (body.definition for body in self._table.named(name))
            if not function.file_local
            or function.path == path
            or not function.path.lower().endswith(_COMPILED_ALONE)
            or function.path.rpartition("/")[2] in self._imports(path).files
            # A fragment such as `Unix/Path.inc` calls the statics of the file that includes it.
            or (path.endswith((".inc", ".def")) and path.rpartition("/")[2] in self._imports(function.path).files)
        ]

    def _qualified(
        self,
        written: _Scopes,
        visible: list[Definition],
        path: str,
        around: _Scopes,
        interest: Callable[[Definition], bool],
    ) -> Resolved:
        if written == ("",):
            return _choose([each for each in visible if not scopes_of(each)], path)
        is_absolute, written = not written[0], tuple(filter(None, written))
        # The qualifier is looked up from the innermost scope outward.
        for depth in range(0 if is_absolute else len(around), -1, -1):
            if exact := [each for each in visible if scopes_of(each) == around[:depth] + written]:
                return _choose(exact, path)
        if alike := [each for each in visible if same_scope(scopes_of(each), written)]:
            return _choose(alike, path)
        if not (candidates := list(filter(interest, visible))):
            return Resolved((), False)
        if inherited := self._inherited(written[-1], visible, path):
            return inherited
        scopes = [self._classes.scope(name) for name in self._classes.lineage(written[-1])]
        if any(scope.opaque for scope in scopes):
            return Resolved(candidates if scopes[0].is_namespace else self._members(candidates), True)
        # A header may open its namespace by a macro, as libc++ does, and then its functions seem to have none.
        unscoped = [each for each in candidates if not scopes_of(each) and self._opens_namespace_by_macro(each.path)]
        return Resolved(() if scopes[0].is_class else unscoped, True)

    def _in_enclosing_classes(self, around: _Scopes, visible: list[Definition], path: str) -> Resolved | None:
        if not around:
            return None
        if own := [each for each in visible if scopes_of(each) == around]:
            if self._classes.scope(around[-1]).is_namespace:
                return None
            return _choose(own + [e for e in visible if e not in own and same_scope(scopes_of(e), around)], path)
        if own := [each for each in visible if same_scope(scopes_of(each), around) and _may_be_class(around, each)]:
            return _choose(own, path)
        return self._inherited(around[-1], visible, path) if any(map(scopes_of, visible)) else None

    def _inherited(self, name: str, visible: list[Definition], path: str) -> Resolved | None:
        return self._in_lineage(self._classes.lineage(name)[1:], visible, path)

    def _in_lineage(self, classes: list[str], visible: list[Definition], path: str) -> Resolved | None:
        for name in classes:
            if found := [each for each in visible if scopes_of(each)[-1:] == (name,)]:
                return _choose(found, path)
        return None

    def _in_namespaces(self, name: str, around: _Scopes, visible: list[Definition], path: str) -> Resolved | None:
        imports = self._imports(path)
        starts = [(), *imports.namespaces]
        for depth in range(len(around), -1, -1):
            reach = {start + around[:depth] for start in starts}
            if not depth:
                # `using namespace llvm; using namespace object;`
                reach |= {outer + inner for outer in starts[:20] for inner in starts[:20]}
            if found := [each for each in visible if scopes_of(each) in reach]:
                return _choose(found, path)
        declared = [named[:-1] for named in imports.names if named[-1] == name]
        found = [each for each in visible if any(same_scope(scopes_of(each), scopes) for scopes in declared)]
        return _choose(found, path) if found else None

    def _guesses(
        self, candidates: list[Definition], call: Spelling, caller: Body | None, around: _Scopes
    ) -> list[Definition]:
        """A function found through its arguments' namespaces, or a method of a base that is not known."""
        if caller is None or caller.partial:
            return candidates
        members = self._members(candidates)
        has_unknown_base = bool(around) and not self._is_wholly_known(around[-1])
        if call.on_this:
            return members if has_unknown_base else []
        if has_unknown_base:
            return candidates
        certain = {each for each in members if self._is_class(scopes_of(each)[-1], len(members))}
        return [each for each in candidates if each not in certain]

    def _members(self, candidates: list[Definition]) -> list[Definition]:
        """Those that may be methods. A listing gives no qualifiers, so any of its functions may be."""
        is_few = len({scopes_of(each) for each in candidates}) <= _CLASSES_EXAMINED

        def may_be_method(function: Definition) -> bool:
            if not (scopes := scopes_of(function)):
                return self._source.file(function.path).stored.partial
            scope = self._classes.scope(scopes[-1]) if is_few or scopes[-1].islower() else None
            return scope is None or scope.is_class or not scope.is_namespace

        return list(filter(may_be_method, candidates))

    def _is_class(self, name: str, candidates: int) -> bool:
        return candidates > _CLASSES_EXAMINED or self._classes.scope(name).is_class

    def _read_imports(self, path: str) -> _Imports:
        text = self._source.file(path).text
        used = [(bool(is_namespace), tuple(name.split("::"))) for is_namespace, name in _USING.findall(text)]
        return _Imports(
            frozenset(name for is_namespace, name in used if is_namespace),
            frozenset(name for is_namespace, name in used if not is_namespace),
            frozenset(_INCLUDE.findall(text)),
        )

    def _read_variables(self, caller: Body | None) -> dict[str, Variable]:
        if caller is None or caller.partial:
            return {}
        return variables_in("\n".join(self._source.file(caller.definition.path).rows[caller.start - 1 : caller.end]))


def _may_be_class(around: _Scopes, function: Definition) -> bool:
    return scopes_of(function)[-1] == around[-1]


def _choose(found: list[Definition], path: str) -> Resolved:
    """Of functions in scope, the file's own hide the rest. Rivals that files define alike are told apart by nothing."""
    if any(each.path == path and each.file_local for each in found):
        return Resolved([each for each in found if each.path == path], False)
    scopes = sorted({scopes_of(each) for each in found}, key=len)
    programs = {each.path for each in found if each.path.lower().endswith(_COMPILED_ALONE)}
    is_ambiguous = len(programs) > 1 or not all(ends_with(scopes[-1], each) for each in scopes)
    if is_ambiguous and path in programs:
        return Resolved([each for each in found if each.path == path or each.path not in programs], False)
    return Resolved(found, is_ambiguous or not found)
