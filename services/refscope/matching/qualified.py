"""Finds symbols by the ends of their qualified names."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from refscope.index import tables
from refscope.index.codec import Int64s
from refscope.index.globs import Glob, Wild
from refscope.index.layers import member_pattern, name_pattern
from refscope.index.names import Pattern
from refscope.index.resolution import Accepts, Relation, SymbolRows
from refscope.index.searchable import Searchable
from refscope.index.symbols import Symbol
from refscope.matching.conditions import Finder, Target
from refscope.matching.finders import GivenFinder
from refscope.matching.meanings import identifier_of
from refscope.matching.occurrences import Occurrences

ANY_NAME = Glob((Wild.ANY,))
_PUNCTUATION = re.compile(r"[^\w$]")
# With more scopes than this, one pass over all the terms is quicker than a pass for each.
_MOST_SCOPES = 16


class QualifiedName:
    """`X` matches any symbol of that name, `A::X` one whose scope ends in `A`, and `::X` one at the top level."""

    def __init__(self, value: Glob, ignore_case: bool) -> None:
        self.qualifier, name = value.split_qualifier()
        self.ignore_case, self.identifier = ignore_case, identifier_glob(name)
        self.name = Pattern(name, ignore_case)
        self._scope = None if self.qualifier is None else Pattern(self.qualifier, ignore_case)

    def pattern(self, scope: Glob | None = None) -> Pattern:
        """Of the terms that may match."""
        scope = scope or self.qualifier
        if scope is None or not scope.pieces:
            return name_pattern(self.identifier, self.ignore_case)
        return name_pattern(self.identifier, self.ignore_case, scope.split_qualifier()[1])

    def matches(self, symbol: Symbol) -> bool:
        scope, _, name = symbol.qualified_name.rpartition("::")
        return symbol.kind not in ("", "local") and self.name.matches(name) and self.is_scope(scope)

    def is_scope(self, scope: str) -> bool:
        if self._scope is None:
            return True
        if self._scope.glob.prefix.startswith("::"):
            return bool(scope) and self._scope.matches(f"::{scope}")
        return (
            self._scope.matches_end(scope)
            if scope and self._scope.glob.pieces
            else not (scope or self._scope.glob.pieces)
        )


def identifier_glob(name: Glob) -> Glob:
    """Matches the stored names of the symbols that this matches, which differ for operators and destructors."""
    if name.literal is not None:
        return Glob.of(identifier_of(name.literal))
    return ANY_NAME if any(isinstance(piece, str) and _PUNCTUATION.search(piece) for piece in name.pieces) else name


def aliased_classes(snapshot: Searchable, name: Glob, ignore_case: bool, accepts: Accepts) -> list[Relation]:
    """What the aliases of this name stand for. A wildcard means the classes that it matches, and follows no alias."""
    if name.literal is None:
        return []
    found = snapshot.resolution.aliases([name_pattern(name, ignore_case)], accepts)
    return [each for each in found if each.symbol.kind == "type"]


def bases_of_scope(snapshot: Searchable, value: QualifiedName) -> dict[str, dict[str, int]]:
    """For each class that the value's qualifier names, its ancestors' qualified names and depths.

    An alias has its class at the depth 0.
    """
    bases: defaultdict[str, dict[str, int]] = defaultdict(dict)
    if value.qualifier is None or not value.qualifier.pieces or value.qualifier == ANY_NAME:
        return bases
    name = value.qualifier.split_qualifier()[1]

    def is_named(symbol: Symbol) -> bool:
        return symbol.kind == "type" and value.is_scope(symbol.qualified_name)

    patterns, aliases_of = [name_pattern(name, value.ignore_case)], defaultdict[str, set[str]](set)
    for each in aliased_classes(snapshot, name, value.ignore_case, is_named):
        bases[each.symbol.qualified_name][each.ancestor.qualified_name] = 0
        aliases_of[each.ancestor.qualified_name].add(each.symbol.qualified_name)
        patterns.append(name_pattern(Glob.of(each.ancestor.name)))
    for each in snapshot.resolution.ancestors(distinct_patterns(patterns), lambda symbol: symbol.kind == "type"):
        heir, base = each.symbol.qualified_name, each.ancestor.qualified_name
        for named in [*aliases_of[heir], *[heir] * is_named(each.symbol)]:
            bases[named][base] = min(each.depth, bases[named].get(base, each.depth))
    return bases


def distinct_patterns(patterns: Iterable[Pattern]) -> list[Pattern]:
    return list({each.glob: each for each in patterns}.values())


def member_patterns(value: QualifiedName, bases: dict[str, dict[str, int]]) -> list[Pattern]:
    """Of the terms of the value's symbols, and of those of that name in these bases."""
    scopes = {base for depths in bases.values() for base in depths}
    if len(ends := {scope.rpartition("::")[2] for scope in scopes}) > _MOST_SCOPES:
        return [value.pattern(), member_pattern(value.identifier, value.ignore_case, scopes)]
    return distinct_patterns([value.pattern(), *map(value.pattern, map(Glob.of, ends))])


def inherited(
    snapshot: Searchable, value: QualifiedName, bases: dict[str, dict[str, int]], symbols: Iterable[Symbol]
) -> set[str]:
    """The qualified names of those symbols that a derived class inherits: a nearer member of a name hides the rest.

    Constructors and destructors are not inherited. `using Base::f` brings a hidden member back.
    """
    if not bases:
        return set()
    members: defaultdict[str, set[str]] = defaultdict(set)
    for symbol in symbols:
        scope, _, name = symbol.qualified_name.rpartition("::")
        if symbol.kind and value.name.matches(name):
            members[scope].add(name)
    found = set()
    for heir, depths in bases.items():
        nearest = dict.fromkeys(members[heir], 0)
        for base in sorted(depths, key=depths.__getitem__):
            visible = (name for name in members[base] if nearest.setdefault(name, depths[base]) == depths[base])
            found |= {f"{base}::{name}" for name in visible if name.lstrip("~") != base.rpartition("::")[2]}
    for each in snapshot.resolution.aliases(member_patterns(value, bases)):
        scope, _, name = each.symbol.qualified_name.rpartition("::")
        is_in_sight = scope in bases or each.symbol.qualified_name in found
        if each.symbol.kind != "type" and is_in_sight and value.name.matches(name):
            found.add(each.ancestor.qualified_name)
    return found


def symbol_finder(target: Target, value: QualifiedName) -> Finder:
    """The references to the value's symbols, and to the members that its class inherits."""
    if not (bases := bases_of_scope(target.snapshot, value)):
        return SymbolFinder(target, [value.pattern()], value.matches)
    # Whether a member is hidden depends on every segment, so all are read at once.
    scopes = {base for depths in bases.values() for base in depths}
    found = target.snapshot.resolution.find(
        member_patterns(value, bases),
        lambda symbol: value.matches(symbol) or symbol.qualified_name.rpartition("::")[0] in scopes,
    )
    names = inherited(target.snapshot, value, bases, (symbol for rows in found.values() for symbol in rows.present()))
    chosen = {}
    for index, rows in found.items():
        wanted = [value.matches(s) or (bool(s.kind) and s.qualified_name in names) for s in rows.symbols]
        chosen[index] = _occurrences(rows.take(np.array(wanted)[rows.numbers]))
    return GivenFinder(chosen)


class SymbolFinder:
    def __init__(self, target: Target, patterns: Sequence[Pattern], accepts: Accepts, role: int | None = None) -> None:
        self._search, self._role = target.snapshot.resolution.search(patterns, accepts), role
        self.is_narrow = all(pattern.prefix for pattern in patterns)

    def possible_among(self, indexes: Sequence[int]) -> list[int]:
        return self._search.possible_among(indexes)

    def expect_only(self, indexes: Collection[int]) -> None:
        self._search.expect_only(indexes)

    def find(self, index: int) -> Occurrences:
        rows = self._search.find(index)
        return _occurrences(rows if self._role is None else rows.take(rows.details & tables.ROLE_MASK == self._role))


def _occurrences(rows: SymbolRows) -> Occurrences:
    columns: tuple[Int64s, ...] = rows.details, np.zeros_like(rows.details), rows.numbers
    return Occurrences(rows.positions, rows.symbols, columns.__getitem__)
