"""Where the next page starts. A cursor names snapshots, so later pages see the content that the first one saw."""

import base64
import zlib
from typing import Annotated, NamedTuple

import msgspec

from refscope.errors import RefscopeError
from refscope.model import Total

_Count = Annotated[int, msgspec.Meta(ge=0, lt=1 << 31)]


class Position(NamedTuple):
    """A line in a run of one source."""

    target: int
    run: int
    line: int


class MergedPosition(NamedTuple):
    """A row among those that all the sources together have in one file."""

    path: str
    row: _Count

    @property
    def target(self) -> int:
        """The first source still to read. A merged page reads them all."""
        return 0


FIRST_LINE, FIRST_MERGED_ROW = Position(0, 0, 0), MergedPosition("", 0)


class Cursor(msgspec.Struct, array_like=True):
    """`targets` are the sources still to read. `run` and `line` lie in the first, and are unused beside `merged`."""

    query_checksum: int
    targets: Annotated[list[tuple[str, str]], msgspec.Meta(min_length=1)]
    run: _Count
    line: _Count
    total: tuple[int, int, int, bool]
    warnings: list[str]
    merged: MergedPosition | None = None

    @property
    def place(self) -> Position | MergedPosition:
        return self.merged or Position(0, self.run, self.line)


def make_cursor(
    query: str, targets: list[tuple[str, str]], place: Position | MergedPosition, total: Total, warnings: list[str]
) -> str:
    checksum, counts = zlib.crc32(query.encode()), msgspec.structs.astuple(total)
    if isinstance(place, MergedPosition):
        fields = msgspec.structs.astuple(Cursor(checksum, targets, 0, 0, counts, warnings, place))
    else:
        cursor = Cursor(checksum, targets[place.target :], place.run, place.line, counts, warnings)
        fields = msgspec.structs.astuple(cursor)[:-1]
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
