"""A segment's resolution table: which layer holds each file's symbols. A manifest's `derived` names it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from refscope.index.cache import TableCache
from refscope.index.codec import Int64s, from_planes, pack, to_planes
from refscope.index.helper_opcodes import HelperOpcodes
from refscope.store.protocol import Blob

_TABLE_PREFIX, _LAYER_PREFIX = "cpp/", "cpp-layer/"
KEY_BYTES = 8


class FileResolution(NamedTuple):
    """The owner of the layer that holds a file's symbols, and two digests of KEY_BYTES that only the linker reads.

    `key` stands for all that the symbols depend on, and `digest` for the symbols themselves.
    """

    layer: str
    key: bytes
    digest: bytes


class FileLayers(NamedTuple):
    """What queries read of a table: for each file of the segment, an index into `layers`, or -1.

    `helper_opcodes` go with it, as they too may differ between sources that share a file.
    """

    layers: list[str]
    file_layers: Int64s
    helper_opcodes: HelperOpcodes


class _Stored(msgspec.Struct, array_like=True):
    """A file's layer is 0 for none, or 1 plus an index into `layers`. The digests are those of files that have one."""

    layers: list[str]
    file_layers: bytes
    keys: bytes
    digests: bytes


class ResolutionTable:
    def __init__(self, data: bytes) -> None:
        self._stored = msgspec.msgpack.decode(data, type=_Stored)
        self.layers = self._stored.layers
        # For each file of the segment, an index into `layers`, or -1.
        self.file_layers = from_planes(self._stored.file_layers) - 1

    def has_keys(self, keys: Mapping[int, bytes]) -> bool:
        """Whether each of these files, by number, has that key. It is much faster than `files`."""
        numbers, is_listed = np.fromiter(keys, np.int64, len(keys)), self.file_layers >= 0
        if not is_listed[numbers].all():
            return False
        stored = np.frombuffer(self._stored.keys, f"V{KEY_BYTES}")[np.cumsum(is_listed)[numbers] - 1]
        return bytes(stored.tobytes()) == b"".join(keys.values())

    def files(self) -> dict[int, FileResolution]:
        """By file number, as `build_table` was given them."""
        keys, digests, found = self._stored.keys, self._stored.digests, {}
        for row, number in enumerate(np.flatnonzero(self.file_layers >= 0).tolist()):
            part = slice(row * KEY_BYTES, (row + 1) * KEY_BYTES)
            found[number] = FileResolution(self.layers[self.file_layers.item(number)], keys[part], digests[part])
        return found


def build_table(
    owner: str, segment_id: str, file_count: int, files: Mapping[int, FileResolution]
) -> tuple[Blob, dict[str, str]]:
    """The table's blob, and its entries for `derived`, which also keep its layers from being collected."""
    numbers = sorted(files)
    rows = [files[number] for number in numbers]
    if any(len(row.key) != KEY_BYTES or len(row.digest) != KEY_BYTES for row in rows):
        raise ValueError(f"a file's key and digest must be {KEY_BYTES} bytes each")
    codes = {layer: code for code, layer in enumerate(dict.fromkeys(row.layer for row in rows), 1)}
    file_layers = np.zeros(file_count, np.int64)
    file_layers[numbers] = [codes[row.layer] for row in rows]
    keys, digests = b"".join(row.key for row in rows), b"".join(row.digest for row in rows)
    blob = Blob(_key(owner), pack(_Stored(list(codes), to_planes(file_layers), keys, digests)))
    return blob, derived_entries(owner, segment_id, list(codes))


def derived_entries(owner: str, segment_id: str, layers: Sequence[str]) -> dict[str, str]:
    """What a manifest needs in order to use this table."""
    return {f"{_TABLE_PREFIX}{segment_id}/{owner}": owner} | {_LAYER_PREFIX + layer: layer for layer in layers}


def table_owners(derived: Mapping[str, str]) -> dict[str, list[str]]:
    """By segment id. One manifest has at most one table for a segment; several together may have more."""
    owners: dict[str, list[str]] = {}
    for name, owner in derived.items():
        if name.startswith(_TABLE_PREFIX):
            owners.setdefault(name.split("/")[1], []).append(owner)
    return owners


def layer_owners(derived: Mapping[str, str]) -> list[str]:
    return [owner for name, owner in derived.items() if name.startswith(_LAYER_PREFIX)]


def read_tables(cache: TableCache, owners: Sequence[str]) -> list[ResolutionTable]:
    return cache.get_many([_key(owner) for owner in owners], ResolutionTable)


def _key(owner: str) -> str:
    return f"{owner}/resolution"
