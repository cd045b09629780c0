"""Where the next page starts. A cursor names snapshots, so later pages see the content that the first one saw."""

import base64
import zlib
from typing import Annotated

import msgspec

from refscope.errors import RefscopeError
from refscope.model import Total

_Count = Annotated[int, msgspec.Meta(ge=0, lt=1 << 31)]


class Cursor(msgspec.Struct, array_like=True):
    """`targets` are the sources still to read; `run` and `line` are a place in the first of them."""

    query_checksum: int
    targets: Annotated[list[tuple[str, str]], msgspec.Meta(min_length=1)]
    run: _Count
    line: _Count
    total: tuple[int, int, int, bool]
    warnings: list[str]


def make_cursor(
    query: str, targets: list[tuple[str, str]], run: int, line: int, total: Total, warnings: list[str]
) -> str:
    cursor = Cursor(zlib.crc32(query.encode()), targets, run, line, msgspec.structs.astuple(total), warnings)
    return base64.urlsafe_b64encode(zlib.compress(msgspec.msgpack.encode(cursor))).decode().rstrip("=")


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
