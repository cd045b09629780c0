"""What a linker is given, and what it gives."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from refscope.index.manifest import StoredFile
from refscope.store.protocol import Store

ParallelMap = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class LinkRequest(NamedTuple):
    """`files` make up the source. `known` is the `derived` of the live manifests, whose blobs may be used again.

    `new_owner` names a new owner of blobs. `map` is an ordered map that may run on other processes.
    """

    store: Store
    files: Sequence[StoredFile]
    known: Mapping[str, str]
    new_owner: Callable[[], str]
    map: ParallelMap = map


class Linked(NamedTuple):
    """`derived` goes into the source's manifest: a name for each unit of facts, and the owner of its blobs."""

    derived: dict[str, str]
    warnings: list[str]


class Linker(Protocol):
    def __call__(self, request: LinkRequest, /) -> Linked:
        """Works out facts that span files, and stores them."""
