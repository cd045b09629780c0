"""Says which functions a stored call reaches: by its symbol where it has one, and else by its name."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from refscope.cost import need
from refscope.features.calls.functions import Function, FunctionTable
from refscope.features.calls.names import Scopes, ends_with, may_be_same, split_name
from refscope.features.source_view import SourceView
from refscope.index.globs import Glob
from refscope.index.layers import name_pattern
from refscope.index.symbols import ON_OBJECT, VIRTUAL, Symbol
from refscope.links.cpp.fragments import is_compiled_alone, is_fragment

_CALLABLE = ("method", "function", "type")


class Reach(NamedTuple):
    """`named` are the functions that the call may name, and `overrides` those that it may be dispatched to."""

    named: list[Function]
    is_guess: bool = False
    overrides: tuple[Function, ...] = ()


class Targets:
    def __init__(self, source: SourceView, table: FunctionTable) -> None:
        self._resolution, self._table = source.snapshot.resolution, table
        # By a method's name, and then by its qualified name and path: each overload's number with an override of it.
        self._overrides: dict[str, defaultdict[tuple[str, str], set[tuple[int, Symbol]]]] = {}
        # By name, the files that have a function of their own.
        self._homes: dict[str, set[str]] = {}
        self._external = cache(self._external_functions)

    def load_overrides(self, names: Iterable[str]) -> None:
        """Looks many names up at once."""
        if missing := set(names) - self._overrides.keys():
            self._overrides.update((name, defaultdict(set)) for name in missing)
            patterns = [name_pattern(Glob.of(name)) for name in missing]
            for each in self._resolution.descendants(patterns, lambda ancestor: ancestor.kind == "method"):
                name, qualified, _, path, overload = each.ancestor
                self._overrides[name][qualified, path].add((overload, each.symbol))

    def of_symbol(self, symbol: Symbol, marks: int = 0) -> Reach:
        """For a resolved call. That of a type names its constructors."""
        need()
        scopes, name = split_name(symbol.qualified_name)
        table, path = self._table, symbol.path
        if symbol.kind == "type":
            names = f"{symbol.qualified_name}::{name}", symbol.qualified_name
            lists = (table.declared_in(path, name, meant) if path else table.meaning(name, meant) for meant in names)
            reach = Reach([each for some in lists for each in some])
        else:
            reach = Reach([each for each in table.declared_in(path, name, symbol.qualified_name) if _is(each, symbol)])
        if not reach.named and symbol.kind == "function":
            # The file that defines it need not include the one that declared it. They are linked by name.
            others = [(each, home) for each, home in self._external(name, symbol.qualified_name) if home != path]
            reach = Reach([each for each, _ in others], any(home != others[0][1] for _, home in others))
        if not reach.named and symbol.kind in _CALLABLE:
            guesses = [each for each in self._table.meaning(name, None) if _may_define(each, symbol, scopes)]
            reach = Reach(guesses, bool(guesses))
        return reach._replace(overrides=self._overriding(symbol)) if marks & VIRTUAL else reach

    def by_name(self, name: str, written: Scopes, marks: int) -> list[Function]:
        """For an unresolved call, wherever it is. `visible_in` then keeps those that its file can call."""
        return [
            function
            for function in self._table.named(name)
            if _fits_qualifier(function, written) and (not marks & ON_OBJECT or _may_be_member(function))
        ]

    def viewpoint(self, name: str, path: str) -> str:
        """A path for which `visible_in` keeps the same functions of this name. Most files share one."""
        if name not in self._homes:
            bodies = (each.definition for each in self._table.named(name))
            self._homes[name] = {each.path for each in bodies if each and each.file_local}
        return path if path in self._homes[name] or is_fragment(path) else ""

    def _external_functions(self, name: str, qualified_symbol: str) -> list[tuple[Function, str]]:
        """Those with a body that any file can call, each with the file that declares it."""
        return [
            (each, each.symbol.path)
            for each in self._table.meaning(name, qualified_symbol)
            if each.symbol and each.symbol.kind == "function" and each.definition and not each.definition.file_local
        ]

    def _overriding(self, symbol: Symbol) -> tuple[Function, ...]:
        self.load_overrides([symbol.name])
        known = self._overrides[symbol.name][symbol.qualified_name, symbol.path]
        heirs = {heir for overload, heir in known if symbol.overload in (-1, overload)}
        # Destructors are the only overrides with names of their own.
        names = sorted({split_name(heir.qualified_name)[1] for heir in heirs})
        self._table.load_names(names)
        return tuple(each for name in names for each in self._table.named(name) if each.symbol in heirs)


def visible_in(path: str, functions: list[Function], marks: int) -> list[Function]:
    """A file's own static function hides the rest. What is local to a header is local to any file that includes it."""
    local = {each: each.definition.path for each in functions if each.definition and each.definition.file_local}
    own = [each for each, where in local.items() if where == path and not _may_be_member(each)]
    if own and not marks & ON_OBJECT:
        return own
    # A fragment such as `Unix/Path.inc` calls the statics of the file that includes it.
    if not local or is_fragment(path):
        return functions
    return [each for each in functions if local.get(each, path) == path or not is_compiled_alone(local[each])]


def _is(function: Function, symbol: Symbol) -> bool:
    """For one with the symbol's qualified name and path."""
    own = function.symbol
    return own is not None and own.kind == symbol.kind and symbol.overload in (-1, own.overload)


def _may_be_member(function: Function) -> bool:
    if function.symbol:
        return function.symbol.kind in ("method", "field")
    # A listing gives no qualifiers, and nothing is known of a function with neither symbol nor body.
    return bool(function.scopes) or function.partial or not function.definition


def _fits_qualifier(function: Function, written: Scopes) -> bool:
    # A constructor is called by its class's name.
    scopes = function.scopes[:-1] if function.scopes[-1:] == (function.name,) else function.scopes
    if ends_with(scopes, written) or ends_with(function.scopes, written):
        return True
    if function.symbol:
        return False
    return may_be_same(scopes, written) or (not scopes and (function.partial or not function.definition))


def _may_define(function: Function, symbol: Symbol, scopes: Scopes) -> bool:
    """For a definition that is unresolved, as when its class's header is missing."""
    if not (definition := function.definition):
        return False
    if definition.file_local and definition.path != symbol.path:
        return False
    if symbol.kind == "type":
        scopes = (*scopes, symbol.name)
    is_unqualified = not function.scopes and (symbol.kind == "function" or function.partial)
    return is_unqualified or may_be_same(function.scopes, scopes)
