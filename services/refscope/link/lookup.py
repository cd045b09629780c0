"""Reads the link step's facts for a query."""

from collections.abc import Iterable
from itertools import groupby, islice
from operator import itemgetter

import msgspec

from refscope.index.names import Pattern, join_globs
from refscope.index.reader import Snapshot
from refscope.link.facts import ENTITIES, NAMES, PATHS, Entity, Generated, Place, owners_of
from refscope.query.syntax import Glob, Wild

__all__ = ["Generated", "Place", "entities", "generated"]


def generated(snapshot: Snapshot, name: Glob, ignore_case: bool = False) -> list[Generated]:
    """The generated names that match, in order. Each chain comes once, however many roots share it."""
    owners = owners_of(snapshot.manifest.derived, NAMES)
    search = snapshot.reader.term_search([f"{owner}/{NAMES}" for owner in owners], [Pattern(name, ignore_case)])
    matching = {owner: found for owner in owners if (found := search.postings(f"{owner}/{NAMES}")).terms}
    tables = snapshot.reader.cache.get_many([f"{owner}/{PATHS}" for owner in matching], _decode_paths)
    results = []
    for postings, paths in zip(matching.values(), tables, strict=True):
        chains, files, *columns = (column.tolist() for column in postings.columns)
        links = zip(chains, map(Place, map(paths.__getitem__, files), *columns), strict=True)
        for term, count in zip(postings.terms, postings.counts.tolist(), strict=True):
            for _, chain in groupby(islice(links, count), itemgetter(0)):
                results.append(Generated(term, tuple(map(itemgetter(1), chain))))
    return sorted(dict.fromkeys(results))


def entities(snapshot: Snapshot, spellings: Iterable[Glob]) -> list[Entity]:
    """At least those whose record name or IR name matches one of these in any case; a wildcard may bring more."""
    keys = [f"{owner}/{ENTITIES}" for owner in owners_of(snapshot.manifest.derived, ENTITIES)]
    patterns = [Pattern(join_globs(_lower(spelling), "\t", Wild.ANY)) for spelling in spellings]
    search = snapshot.reader.term_search(keys, patterns)
    rows = {row for key in keys for row in search.postings(key, counts_only=True).terms}
    return sorted(set(map(Entity.from_row, rows)))


def _lower(glob: Glob) -> Glob:
    return Glob(tuple(piece.lower() if isinstance(piece, str) else piece for piece in glob.pieces))


def _decode_paths(data: bytes) -> list[str]:
    return msgspec.msgpack.decode(data, type=list[str])
