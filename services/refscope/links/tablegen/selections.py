"""Reads the facts about patterns for a query."""

from collections.abc import Sequence

import msgspec

from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.searchable import Searchable
from refscope.links.tablegen.facts import (
    ENTITIES,
    SELECTED,
    SHARED_NAMESPACE,
    UNEVALUATED,
    Generated,
    Kind,
    Unevaluated,
    derived_name,
)
from refscope.links.tablegen.lookup import chains, entities, units_holding


def selecting(snapshot: Searchable, name: Glob, ignore_case: bool) -> set[Generated]:
    """For each pattern that produces an instruction of this name, that name and the pattern's chain."""
    qualifier, plain = name.split_qualifier()
    namespace = Wild.ANY if qualifier is None else qualifier.split_qualifier()[1]
    found = chains(snapshot, SELECTED, plain, Pattern(join_globs(plain, "\t", namespace), ignore_case))
    return {Generated(term.partition("\t")[0], chain) for term, chain in found}


def unevaluated(snapshot: Searchable, names: Sequence[Glob]) -> list[Unevaluated]:
    """The statements that could not be evaluated, and could make a pattern for an instruction of these names.

    A target's own instruction is seen only by the units that have its name. Any unit may use the others.
    """
    plain = [name.split_qualifier()[1] for name in names]
    namespaces = {each.detail for each in entities(snapshot, plain) if each.kind is Kind.INSTRUCTION}
    is_a_targets_own = bool(namespaces) and namespaces.isdisjoint(("", SHARED_NAMESPACE))
    seeing = _units_naming(snapshot, plain) if is_a_targets_own else None
    owners = snapshot.derived_owners(
        derived_name(UNEVALUATED, ""), lambda owners: [each for each in owners if seeing is None or each in seeing]
    )
    lists = snapshot.reader.cache.get_many([f"{owner}/{UNEVALUATED}" for owner in owners], _decode)
    return [problem for problems in lists for problem in problems]


def _units_naming(snapshot: Searchable, names: Sequence[Glob]) -> set[str]:
    """Those that define the instruction, or have a pattern for it."""
    found, patterns = set(), [Pattern(join_globs(name, "\t", Wild.ANY), ignore_case=True) for name in names]
    for part in ENTITIES, SELECTED:
        keys = {f"{owner}/{part}": owner for owner in units_holding(snapshot, part, names)}
        search = snapshot.reader.term_search(list(keys), patterns)
        found |= {owner for key, owner in keys.items() if search.postings(key).terms}
    return found


def _decode(data: bytes) -> Sequence[Unevaluated]:
    return msgspec.msgpack.decode(data, type=list[Unevaluated])
