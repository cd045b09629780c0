"""Cuts a source's TableGen files into units that can be expanded apart from each other.

A root is a file that nothing includes, as one would give to llvm-tblgen. Expanding every root whole would define the
records of `Target.td` once for each target. So a file that many roots read is a library: its records are wanted only
from the smallest root that reads it, in a unit of their own, and the other roots read it just for its classes.
"""

import hashlib
import posixpath
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

import msgspec

from refscope.languages.tablegen.includes import IncludeGraph, Visit
from refscope.languages.version import ANALYSER_VERSION

# A file that more roots than this include is a library. It is taken to define the same names for all of them.
_MOST_SHARERS = 4
# Raise this when what a unit stores changes, as with a new family of headers: the next ingest then redoes every unit.
_LINK_VERSION = 6

Variant = tuple[str, tuple[tuple[int, int], ...]]


class Root(NamedTuple):
    """What a root reads, and for each visit whether its records, and its headers, are wanted from this root."""

    visits: list[Visit]
    wanted: list[bool]
    with_headers: list[bool]


class Unit(NamedTuple):
    roots: list[Root]

    def paths(self) -> set[str]:
        return {visit.path for root in self.roots for visit in root.visits}

    def key(self, digests: Mapping[str, bytes]) -> str:
        """An include that starts or stops resolving changes the visits, and so the key."""
        return fingerprint((self.roots, [digests[path] for path in sorted(self.paths())]))


def fingerprint(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode((ANALYSER_VERSION, _LINK_VERSION, value))).hexdigest()[:32]


def find_roots(graph: IncludeGraph, paths: Collection[str]) -> dict[str, list[Visit]]:
    """The files that no other includes, then any that those never reach: in a cycle, or behind an `#ifdef`."""
    included = graph.included()
    roots = {path: graph.visits(path) for path in sorted(paths) if path not in included}
    reached = {visit.path for visits in roots.values() for visit in visits}
    for path in sorted(paths):
        if path not in reached:
            roots[path] = graph.visits(path)
            reached.update(visit.path for visit in roots[path])
    return roots


def plan_units(roots: Mapping[str, list[Visit]], sizes: Mapping[str, int]) -> list[Unit]:
    """A unit for each folder of roots. Libraries get units of their own, through the smallest root that reads them."""
    readers: defaultdict[Variant, list[str]] = defaultdict(list)
    for root in sorted(roots, key=lambda path: (sum(sizes[visit.path] for visit in roots[path]), path)):
        for visit in roots[root]:
            readers[visit[:2]].append(root)

    groups: defaultdict[tuple[str, bool], list[Root]] = defaultdict(list)
    for root, visits in roots.items():
        sharers = [readers[visit[:2]] for visit in visits]
        own = [len(paths) <= _MOST_SHARERS for paths in sharers]
        libraries = [len(paths) > _MOST_SHARERS and paths[0] == root for paths in sharers]
        first = [len(paths) <= _MOST_SHARERS and paths[0] == root for paths in sharers]
        groups[posixpath.dirname(root), False].append(Root(visits, own, first))
        if any(libraries):
            groups[root, True].append(Root(visits, libraries, libraries))
    return [Unit(group) for group in groups.values()]
