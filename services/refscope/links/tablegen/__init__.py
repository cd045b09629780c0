"""The link step: facts that span files, which are the names and entities that TableGen files define together.

Roots are expanded in units. A unit's key covers everything that it read, so an unchanged unit is never redone.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from refscope.index.manifest import StoredFile
from refscope.store.protocol import Store

UnitMap = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class Linked(NamedTuple):
    derived: dict[str, str]
    warnings: list[str]


def link(
    store: Store,
    files: Sequence[StoredFile],
    known: Mapping[str, str],
    new_owner: Callable[[], str],
    map_units: UnitMap = map,
) -> Linked:
    """Stores the facts about a source made of these files, and gives the `derived` of its manifest.

    `known` is the `derived` of the live manifests. `map_units` may be a process pool's ordered `map`.
    """
    # Queries import this package for its lookups, and must not pay for the expander.
    from refscope.links.tablegen.linker import Linker

    return Linker(store, files, known).link(new_owner, map_units)
