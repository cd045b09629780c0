"""Reads the link step's facts for a query."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, islice
from operator import itemgetter
from typing import NamedTuple

import msgspec
import numpy as np

from refscope.cost import need
from refscope.index.arrays import NOTHING, firsts, holding, where
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.presence import may_hold, probes_for
from refscope.index.searchable import Searchable
from refscope.links.tablegen.facts import (
    ENTITIES,
    FILTER,
    NAMES,
    PATHS,
    TARGET_KINDS,
    Entity,
    Generated,
    Place,
    derived_name,
    filter_term,
)

__all__ = [
    "Generated",
    "Place",
    "Stretch",
    "chains",
    "definitions",
    "entities",
    "generated",
    "generated_at",
    "lower_case",
    "units_holding",
]

_LINE_BITS = 32


class Stretch(NamedTuple):
    """Some lines of a file, both ends included."""

    path: str
    first: int
    last: int


def generated(snapshot: Searchable, name: Glob, ignore_case: bool = False) -> list[Generated]:
    """The generated names that match, in order. Each chain comes once, however many roots share it.

    A name with a qualifier, such as `Mips::ADD`, gives the records of that C++ namespace, generated or not.
    """
    qualifier, plain = name.split_qualifier()
    if qualifier is None:
        # They come in sorted runs. A set would shuffle them, and a long sort holds up a server's other threads.
        return sorted(dict.fromkeys(map(Generated._make, chains(snapshot, NAMES, name, Pattern(name, ignore_case)))))
    namespace, record = Pattern(qualifier, ignore_case), Pattern(plain, ignore_case)
    rows = ((Entity.from_row(row), chain) for row, chain in chains(snapshot, ENTITIES, plain, _row_pattern(plain)))
    wanted = {
        Generated(entity.record, chain)
        for entity, chain in rows
        if entity.kind in TARGET_KINDS and namespace.matches(entity.detail) and record.matches(entity.record)
    }
    return _with_whole_chains(wanted, generated(snapshot, plain, ignore_case) if wanted else [])


def definitions(snapshot: Searchable, spelling: Glob, meant: Collection[Entity]) -> list[Generated]:
    """Where these entities' records are made. The spelling is one that finds them all."""
    rows = chains(snapshot, ENTITIES, spelling, _row_pattern(spelling)) if meant else ()
    wanted = {Generated(entity.record, chain) for row, chain in rows if (entity := Entity.from_row(row)) in meant}
    names = [Glob.of(name) for name in {each.name for each in wanted}]
    return _with_whole_chains(wanted, [each for name in names for each in generated(snapshot, name)])


def _with_whole_chains(wanted: set[Generated], candidates: list[Generated]) -> list[Generated]:
    """An entity's row has only the outermost link."""
    longer = [each for each in candidates if (each.name, each.chain[:1]) in wanted]
    return sorted(wanted - {Generated(each.name, each.chain[:1]) for each in longer} | set(longer))


def generated_at(snapshot: Searchable, groups: Mapping[int, Collection[Stretch]]) -> Iterator[tuple[int, Generated]]:
    """By each group's key, the names whose chains pass through its stretches, each with only its outermost place."""
    owners = snapshot.derived_owners(derived_name(NAMES, ""), list) if groups else []
    tables = snapshot.reader.cache.get_many([f"{owner}/{PATHS}" for owner in owners], _decode_paths)
    wanted = {stretch.path for stretches in groups.values() for stretch in stretches}
    for owner, paths in zip(owners, tables, strict=True):
        if wanted.isdisjoint(paths):
            continue
        key = f"{owner}/{NAMES}"
        postings = snapshot.reader.term_search([key], [Pattern(Glob((Wild.ANY,)))]).postings(key)
        numbers, files, lines, starts, ends = map(postings.column, range(1 + len(Place._fields)))
        terms, heads = postings.term_numbers(), where(firsts(numbers))
        outermost = np.column_stack((terms, files, lines, starts, ends))[heads]
        places = files << _LINE_BITS | lines
        order = places.argsort()
        places, bases = places[order], {path: file << _LINE_BITS for file, path in enumerate(paths)}
        for group, stretches in groups.items():
            bounds = [(bases[path] + first, bases[path] + last + 1) for path, first, last in stretches if path in bases]
            rows = [order[first:end] for first, end in places.searchsorted(bounds).tolist()]
            for term, file, *place in outermost[np.unique(holding(heads, np.concatenate([NOTHING, *rows])))].tolist():
                yield group, Generated(postings.terms[term], (Place(paths[file], *place),))


def entities(snapshot: Searchable, spellings: Sequence[Glob]) -> list[Entity]:
    """At least those whose record name or IR name matches one of these in any case; a wildcard may bring more."""
    keys = [f"{owner}/{ENTITIES}" for owner in units_holding(snapshot, ENTITIES, spellings)]
    search = snapshot.reader.term_search(keys, list(map(_row_pattern, spellings)))
    rows = dict.fromkeys(row for key in keys for row in search.postings(key).terms)
    return sorted(dict.fromkeys(map(Entity.from_row, rows)))


def units_holding(snapshot: Searchable, part: str, names: Sequence[Glob]) -> list[str]:
    """The units that may hold one of these names, in any case."""
    probes = [probes_for(filter_term(name.literal)) for name in names if name.literal is not None]

    def choose(owners: list[str]) -> list[str]:
        if len(probes) < len(names):
            return owners
        filters = zip(owners, snapshot.reader.cache.get_many([f"{o}/{FILTER}" for o in owners], bytes), strict=True)
        return [owner for owner, bits in filters if any(may_hold(bits, each) for each in probes)]

    return snapshot.derived_owners(derived_name(part, ""), choose)


def chains(snapshot: Searchable, part: str, name: Glob, pattern: Pattern) -> Iterator[tuple[str, tuple[Place, ...]]]:
    owners = units_holding(snapshot, part, [name])
    search = snapshot.reader.term_search([f"{owner}/{part}" for owner in owners], [pattern])
    matching = {owner: found for owner in owners if (found := search.postings(f"{owner}/{part}")).terms}
    tables = snapshot.reader.cache.get_many([f"{owner}/{PATHS}" for owner in matching], _decode_paths)
    # A multiclass's few places are in the chains of thousands of names.
    place = cache(Place)
    for postings, paths in zip(matching.values(), tables, strict=True):
        need()
        numbers, files, *columns = (postings.column(number).tolist() for number in range(1 + len(Place._fields)))
        links = zip(numbers, map(place, map(paths.__getitem__, files), *columns), strict=True)
        for term, count in zip(postings.terms, postings.counts.tolist(), strict=True):
            for _, chain in groupby(islice(links, count), itemgetter(0)):
                yield term, tuple(map(itemgetter(1), chain))


def _row_pattern(spelling: Glob) -> Pattern:
    return Pattern(join_globs(lower_case(spelling), "\t", Wild.ANY))


def lower_case(glob: Glob) -> Glob:
    return Glob(tuple(piece.lower() if isinstance(piece, str) else piece for piece in glob.pieces))


def _decode_paths(data: bytes) -> list[str]:
    return msgspec.msgpack.decode(data, type=list[str])
