"""Finds symbols by the ends of their qualified names."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from refscope.index import tables
from refscope.index.codec import Int64s
from refscope.index.globs import Glob, Wild
from refscope.index.layers import name_pattern
from refscope.index.names import Pattern
from refscope.index.reader import Snapshot
from refscope.index.resolution import Accepts, SymbolRows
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
        """Of the terms that may match. Within a name that is known, the scope would not narrow what is read."""
        scope = scope or self.qualifier
        is_known = self.identifier.literal is not None and not self.ignore_case
        if is_known or scope is None or not scope.pieces:
            return name_pattern(self.identifier, self.ignore_case)
        return name_pattern(self.identifier, self.ignore_case, scope.split_qualifier()[1])

    def matches(self, symbol: Symbol) -> bool:
        scope, _, name = symbol.qualified_name.rpartition("::")
        return symbol.kind not in ("", "local") and self.name.matches(name) and self.is_scope(scope)

    def is_scope(self, scope: str) -> bool:
        if self._scope is None:
            return True
        if self._scope.glob.prefix.startswith("::"):
            return self._scope.matches(f"::{scope}")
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


def bases_of_scope(snapshot: Snapshot, value: QualifiedName) -> dict[str, dict[str, int]]:
    """For each class that the value's qualifier names, its ancestors' qualified names and depths."""
    bases: defaultdict[str, dict[str, int]] = defaultdict(dict)
    if value.qualifier is not None and value.qualifier.pieces and value.qualifier != ANY_NAME:
        patterns = [name_pattern(value.qualifier.split_qualifier()[1], value.ignore_case)]
        for found in snapshot.resolution.ancestors(
            patterns, lambda s: s.kind == "type" and value.is_scope(s.qualified_name)
        ):
            depths, base = bases[found.symbol.qualified_name], found.ancestor.qualified_name
            depths[base] = min(found.depth, depths.get(base, found.depth))
    return bases


def member_patterns(value: QualifiedName, bases: dict[str, dict[str, int]]) -> list[Pattern]:
    """Of the terms of the value's symbols, and of those of that name in these bases."""
    scopes = {base.rpartition("::")[2] for depths in bases.values() for base in depths}
    if len(scopes) > _MOST_SCOPES:
        return [name_pattern(value.identifier, value.ignore_case)]
    return list({each.glob: each for each in (value.pattern(), *map(value.pattern, map(Glob.of, scopes)))}.values())


def inherited(value: QualifiedName, bases: dict[str, dict[str, int]], symbols: Iterable[Symbol]) -> set[str]:
    """The qualified names of those symbols that a derived class inherits: a nearer member of a name hides the rest.

    Constructors and destructors are not inherited.
    """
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
    names = inherited(value, bases, (symbol for rows in found.values() for symbol in rows.present()))
    chosen = {}
    for index, rows in found.items():
        wanted = [value.matches(s) or (bool(s.kind) and s.qualified_name in names) for s in rows.symbols]
        chosen[index] = _occurrences(rows.take(np.array(wanted)[rows.numbers]))
    return GivenFinder(chosen)


class SymbolFinder:
    def __init__(self, target: Target, patterns: Sequence[Pattern], accepts: Accepts, role: int | None = None) -> None:
        self._resolution, self._role = target.snapshot.resolution, role
        self._search = self._resolution.search(patterns, accepts)
        self.is_narrow = all(pattern.prefix for pattern in patterns)

    def possible_among(self, indexes: Sequence[int]) -> list[int]:
        return [index for index in indexes if index in self._resolution.tables]

    def expect_only(self, indexes: Collection[int]) -> None:
        self._search.expect_only(indexes)

    def find(self, index: int) -> Occurrences:
        rows = self._search.find(index)
        return _occurrences(rows if self._role is None else rows.take(rows.details & tables.ROLE_MASK == self._role))


def _occurrences(rows: SymbolRows) -> Occurrences:
    columns: tuple[Int64s, ...] = rows.details, np.zeros_like(rows.details), rows.numbers
    return Occurrences(rows.positions, rows.symbols, columns.__getitem__)
