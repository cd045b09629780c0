"""Where the next page starts. A cursor names snapshots, so later pages see the content that the first one saw."""

import base64
import zlib
from typing import Annotated, NamedTuple

import msgspec

from refscope.errors import RefscopeError
from refscope.model import Total

_Count = Annotated[int, msgspec.Meta(ge=0, lt=1 << 31)]


class Position(NamedTuple):
    """A line in a run of one source. Where sources are merged, `line` counts the rows that are passed in `path`."""

    target: int
    run: int
    line: int
    path: str | None = None


class Cursor(msgspec.Struct, array_like=True):
    """`targets` are the sources still to read; `run`, `line` and `path` are a position in the first of them."""

    query_checksum: int
    targets: Annotated[list[tuple[str, str]], msgspec.Meta(min_length=1)]
    run: _Count
    line: _Count
    total: tuple[int, int, int, bool]
    warnings: list[str]
    path: str | None = None


def make_cursor(query: str, targets: list[tuple[str, str]], place: Position, total: Total, warnings: list[str]) -> str:
    checksum, counts = zlib.crc32(query.encode()), msgspec.structs.astuple(total)
    cursor = Cursor(checksum, targets[place.target :], place.run, place.line, counts, warnings, place.path)
    fields = msgspec.structs.astuple(cursor)[: -1 if place.path is None else None]
    return base64.urlsafe_b64encode(zlib.compress(msgspec.msgpack.encode(fields))).decode().rstrip("=")


def read_cursor(text: str, query: str) -> Cursor:
    try:
        inflater = zlib.decompressobj()
        packed = inflater.decompress(base64.urlsafe_b64decode(text + "=="), 1 << 20)
        if not inflater.eof:
            raise ValueError
        cursor = msgspec.msgpack.decode(packed, type=Cursor)
    except (ValueError, zlib.error, msgspec.DecodeError):
        raise RefscopeError("the cursor is not one that refscope gave; pass `next_cursor` unchanged") from None
    if cursor.query_checksum != zlib.crc32(query.encode()):
        raise RefscopeError("the cursor belongs to another query; send the same `q` with every page")
    return cursor
