"""What a linker is given, and what it gives."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import msgspec

from refscope.index.manifest import StoredFile
from refscope.index.reader import IndexReader
from refscope.store.protocol import Store

ParallelMap = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class LinkRequest(NamedTuple):
    """`files` make up the source. `known` is the `derived` of the live manifests, whose blobs may be used again.

    `new_owner` names a new owner of blobs. `map` is an ordered map that may run on other processes of this machine.
    `derived` is what the linkers before this one gave. `afresh` says that the user asked for a reindex.

    Only a watched source has a `memo`. A linker may leave there, under its name, what would speed up the next job.
    """

    reader: IndexReader
    files: Sequence[StoredFile]
    known: Mapping[str, str]
    new_owner: Callable[[], str]
    map: ParallelMap = map
    derived: Mapping[str, str] = MappingProxyType({})
    afresh: bool = False
    memo: dict[str, Any] | None = None

    @property
    def store(self) -> Store:
        return self.reader.store


class Linked(NamedTuple):
    """`derived` goes into the source's manifest: a name for each unit of facts, and the owner of its blobs."""

    derived: dict[str, str]
    warnings: list[str]


class Work(msgspec.Struct):
    """Batches that any process may run. The blobs of `owner` say what is in them; here are their files and bytes."""

    owner: str
    batches: list[tuple[int, int]]


class Piece(NamedTuple):
    """Files first..end of a batch. A batch is cut into several if its process keeps dying."""

    batch: int
    first: int
    end: int


class Batching(NamedTuple):
    """`run` takes a work's owner, a piece of it and an owner for what it writes, and returns a report.

    `join` takes the owner and each piece's report, or as a string why it has none.
    """

    run: Callable[[IndexReader, str, Piece, str], bytes]
    join: Callable[[LinkRequest, str, Mapping[Piece, bytes | str]], Linked]


class Linker(NamedTuple):
    """`link` works out facts that span files, and stores them. With `batching` it may return work to be done instead.

    `loss` tells the user what a source lacks if this linker fails.
    """

    name: str
    loss: str
    link: Callable[[LinkRequest], Linked | Work]
    batching: Batching | None = None
