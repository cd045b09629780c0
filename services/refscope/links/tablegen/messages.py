"""The stored form of the messages that TableGen records give: Clang's diagnostics, and the checks of MLIR's operations.

A unit that has any keeps them in one blob. `message_records.py` extracts them.
"""

from collections.abc import Iterable

import msgspec

from refscope.index.codec import pack
from refscope.index.reader import Snapshot
from refscope.links.tablegen.facts import Place, owners_of
from refscope.store.protocol import Blob

MESSAGES = "messages"


class ClangDiagnostic(msgspec.Struct, array_like=True, frozen=True):
    """`format` has its `%sub`s put in, and every message that it gives holds one of `needles`.

    `kind` is `error`, `warning`, `extension`, `remark` or `note`. `group` is the flag without its `-W`, and has a place
    if a record of its own defines it.
    """

    name: str
    place: Place
    format: str
    needles: list[str]
    kind: str
    group: str
    group_place: Place | None


class Constraint(msgspec.Struct, array_like=True, frozen=True):
    """What a generated verifier checks, and prints the `summary` of. One with no name of its own has its class's."""

    name: str
    place: Place
    summary: str


class Operation(msgspec.Struct, array_like=True, frozen=True):
    name: str
    class_name: str
    place: Place
    constraints: list[Constraint]


class Messages(msgspec.Struct, array_like=True):
    diagnostics: list[ClangDiagnostic] = []
    operations: list[Operation] = []

    def extend(self, more: "Messages") -> None:
        self.diagnostics += more.diagnostics
        self.operations += more.operations


def message_blobs(messages: Messages) -> list[Blob]:
    """Under keys that lack their owner."""
    return [Blob(MESSAGES, pack(messages))] if messages.diagnostics or messages.operations else []


def message_keys(derived: dict[str, str]) -> list[str]:
    return [f"{owner}/{MESSAGES}" for owner in owners_of(derived, MESSAGES)]


def read_messages(snapshot: Snapshot) -> Iterable[Messages]:
    return snapshot.reader.cache.get_many(message_keys(snapshot.manifest.derived), _decode)


def _decode(data: bytes) -> Messages:
    return msgspec.msgpack.decode(data, type=Messages)
