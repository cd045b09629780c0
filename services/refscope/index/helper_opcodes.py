"""The opcodes that reach a builder through a helper. They span files, so the link step stores them beside a segment.

A manifest's `derived` names one blob for each segment that has any. It holds each file's part encoded alone, so that
two sources can be seen to agree on a file without decoding it.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec
from propcache import cached_property

from refscope.index.analysis import Labelled, Opcode
from refscope.index.cache import TableCache
from refscope.index.codec import compress
from refscope.index.names import NameList, Pattern, frame
from refscope.index.tables import qualified_term
from refscope.index.views import Stretches
from refscope.store.protocol import Blob

_PREFIX = "helper-opcodes/"


class FileOpcodes(NamedTuple):
    """What `Analysis.opcodes` and `Analysis.builders` would have, with positions in place of offsets."""

    opcodes: list[Opcode]
    builders: list[Labelled]


_decode_file = msgspec.msgpack.Decoder(FileOpcodes).decode
_decode_files = msgspec.msgpack.Decoder(dict[int, bytes]).decode


class HelperOpcodes:
    """Those of some files of a segment. `files` has each one's encoded part, by its number."""

    def __init__(self, files: Mapping[int, bytes]) -> None:
        self.files = files

    @cached_property
    def _decoded(self) -> list[FileOpcodes]:
        return [_decode_file(data) for _, data in sorted(self.files.items())]

    @cached_property
    def _opcodes(self) -> tuple[list[Opcode], NameList]:
        opcodes = [opcode for file in self._decoded for opcode in file.opcodes]
        return opcodes, NameList(frame(qualified_term(opcode.written.encode()) for opcode in opcodes))

    def matching(self, pattern: Pattern) -> list[Opcode]:
        """The pattern is one for the terms of a segment's own opcodes."""
        opcodes, terms = self._opcodes
        return [opcodes[index] for index in terms.matching(pattern).tolist()]

    @cached_property
    def builders(self) -> Stretches:
        return Stretches.of([builder for file in self._decoded for builder in file.builders])

    def among(self, files: Iterable[int]) -> "HelperOpcodes":
        return HelperOpcodes({file: self.files[file] for file in files if file in self.files})


NO_HELPER_OPCODES = HelperOpcodes({})


def encode_files(segment_id: str, files: Mapping[int, FileOpcodes]) -> tuple[str, bytes]:
    """The name for `derived`, which is the same for the same content, and the data for `blob_of`."""
    from hashlib import blake2b  # it loads OpenSSL, which no search needs

    data = msgspec.msgpack.encode({number: msgspec.msgpack.encode(file) for number, file in sorted(files.items())})
    return f"{_PREFIX}{segment_id}/{blake2b(data, digest_size=16).hexdigest()}", data


def blob_of(owner: str, data: bytes) -> Blob:
    return Blob(_key(owner), compress(data))


def helper_opcode_owners(derived: Mapping[str, str]) -> dict[str, str]:
    """By segment id."""
    return {name.split("/")[1]: owner for name, owner in derived.items() if name.startswith(_PREFIX)}


def read_helper_opcodes(cache: TableCache, owners: Sequence[str]) -> list[HelperOpcodes]:
    return cache.get_many([_key(owner) for owner in owners], lambda data: HelperOpcodes(_decode_files(data)))


def _key(owner: str) -> str:
    return f"{owner}/helper-opcodes"
