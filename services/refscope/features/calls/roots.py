"""Chooses the functions that a walk starts from."""

from collections.abc import Iterable
from typing import NamedTuple

from refscope.errors import NotFoundError
from refscope.features.calls.functions import Function
from refscope.features.calls.names import Scopes, ends_with, may_be_same, split_name
from refscope.features.calls.steps import Stepper
from refscope.index.analysis import DECL, DEF
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.symbols import Symbol
from refscope.matching.meanings import identifier_of
from refscope.matching.qualified import QualifiedName, bases_of_scope, inherited
from refscope.model import Site

_EXAMPLES = 5
_NOT_CALLABLE = ("", "local", "namespace", "enumerator")

Roots = dict[Stepper, list[Function]]


class _Place(NamedTuple):
    site: Site
    stepper: Stepper
    functions: list[Function]


def find_roots(steppers: list[Stepper], name: str, path: str | None, line: int | None) -> Roots:
    """In each source, what has this name, with a body or without. `path` and `line` choose by where it is defined."""
    named = {stepper: _Named(stepper, *split_name(name)) for stepper in steppers}
    if not (path or line):
        return {stepper: found.functions for stepper, found in named.items()}
    bodies = [place for found in named.values() for place in found.bodies()]
    chosen = _at(bodies, path, line) or _at([p for found in named.values() for p in found.declarations()], path, line)
    if not chosen:
        others = f"; it is defined in {examples(each.site.path for each in bodies)}" if bodies else ""
        raise NotFoundError(f"no function {name} is defined at {path or ''}{f':{line}' if line else ''}{others}")
    roots: Roots = {}
    for place in chosen:
        roots.setdefault(place.stepper, []).extend(place.functions)
    return {stepper: list(dict.fromkeys(functions)) for stepper, functions in roots.items()}


def is_known(roots: Roots) -> bool:
    """Whether any is defined or declared, and so is more than a stand-in."""
    return any(each.definition or each.symbol for functions in roots.values() for each in functions)


class _Named:
    """The functions of one name in one source. If nothing is known of it, a stand-in takes its unresolved calls."""

    def __init__(self, stepper: Stepper, scopes: Scopes, name: str) -> None:
        self._stepper, table = stepper, stepper.table
        self._rows = stepper.reader.references_to(frozenset([identifier_of(name)]))
        functions = [each for each in table.named(name) if _is_asked_for(each, scopes)]
        symbols = self._symbols(scopes, name)
        self._by_symbol = {symbol: stepper.targets.of_symbol(symbol).named for symbol in symbols}
        for symbol, bodies in self._by_symbol.items():
            bodies = bodies or [table.add(Function(name, split_name(symbol.qualified_name)[0], symbol))]
            self._by_symbol[symbol] = bodies
            functions += bodies
        self.functions = list(dict.fromkeys(functions)) or [table.add(Function(name, scopes, None))]

    def _symbols(self, scopes: Scopes, name: str) -> list[Symbol]:
        """With those that the named class inherits."""
        present = {each for rows in self._rows.values() for each in rows.present() if each.kind not in _NOT_CALLABLE}
        parts = ((each, *split_name(each.qualified_name)) for each in present)
        is_own = {each: ends_with(around, scopes) for each, around, plain in parts if plain == name}
        if all(is_own.values()):
            return sorted(is_own)
        value = QualifiedName(Glob.of("::".join((*scopes, name))), ignore_case=False)
        snapshot = self._stepper.source.snapshot
        of_bases = inherited(snapshot, value, bases_of_scope(snapshot, value), present)
        return sorted(each for each in is_own if is_own[each] or each.qualified_name in of_bases)

    def bodies(self) -> list[_Place]:
        return [
            _Place(Site(definition.path, definition.line), self._stepper, [function])
            for function in self.functions
            if (definition := function.definition)
        ]

    def declarations(self) -> list[_Place]:
        source = self._stepper.source
        return [
            _Place(source.site(each), self._stepper, self._by_symbol[each.symbol])
            for each in source.references(self._rows, roles=(DEF, DECL))
            if each.symbol in self._by_symbol
        ]


def _is_asked_for(function: Function, scopes: Scopes) -> bool:
    written = split_name(function.definition.qualified_name)[0] if function.definition else ()
    if function.symbol:
        return ends_with(function.scopes, scopes) or ("" not in scopes and ends_with(written, scopes))
    return ends_with(written, scopes) or may_be_same(written, scopes)


def _at(places: list[_Place], path: str | None, line: int | None) -> list[_Place]:
    if path:
        pieces = [Wild(character) if character in "*?" else character for character in path]
        is_glob = any(isinstance(piece, Wild) for piece in pieces)
        matches = Pattern(join_globs(*pieces) if is_glob else join_globs(Wild.ANY, path, Wild.ANY)).matches
        # A whole path or file name wins, so that `Info.cpp` does not also mean `RegisterInfo.cpp`.
        places = (
            [each for each in places if each.site.path == path]
            or [each for each in places if each.site.path.endswith("/" + path)]
            or [each for each in places if matches(each.site.path) or matches(each.site.path.rpartition("/")[2])]
        )
    return [each for each in places if not line or each.site.line == line]


def examples(items: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(items))
    rest = f" and {len(distinct) - _EXAMPLES:,} more" if len(distinct) > _EXAMPLES else ""
    return ", ".join(distinct[:_EXAMPLES]) + rest
