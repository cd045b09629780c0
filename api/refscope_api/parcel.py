"""A parcel is the upload format of `refscope ingest`: the files that it has read from the local inputs.

It is one Zstandard stream of frames, each a four-byte length and MessagePack. The last frame is the `_End`.
The server then sees just what a local ingest would, with .gitignore applied and skipped files named.
"""

import struct
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import IO

import msgspec
import zstandard

from refscope.errors import InputError, TooLargeError
from refscope.ingest.request import Request
from refscope.inputs.paths import given_path
from refscope.inputs.selection import check_file_count, check_unpacked_size, oversize_reason
from refscope.inputs.types import Input, InputFile
from refscope.model import Excerpt, Origin, Skipped
from refscope.settings import Settings

PARCEL_TYPE = "application/vnd.refscope.parcel"

_LENGTH = struct.Struct("<I")
_LAST_LINE = 10**9
_FRAME_OVERHEAD = 64 << 20


class _File(msgspec.Struct, tag="file"):
    path: str
    content: bytes


class _Listing(msgspec.Struct, tag="listing"):
    path: str
    excerpt: Excerpt


class _End(msgspec.Struct, tag="end"):
    source: str
    replaces: bool
    skipped: list[Skipped]
    warnings: list[str]
    origin: Origin = Origin()


class _Update(msgspec.Struct, tag="update"):
    """Makes the parcel an update. It is a frame of its own so that a server which knows of none refuses it."""

    removed: list[str]


_Frame = _File | _Listing | _Update | _End


def _frames_of(request: Request, advance: Callable[[int], None]) -> Iterator[_Frame]:
    skipped = list(request.skipped)
    for path, file in request.files.items():
        try:
            yield _File(path, file.read())
        except OSError as error:
            skipped.append(Skipped(path, f"cannot be read: {error.strerror}"))
        advance(file.size)
    yield from (_Listing(path, excerpt) for path, excerpt in request.excerpts.items())
    if request.kind == "update":
        yield _Update(request.removed)
    yield _End(request.source, request.kind == "replace", skipped, request.warnings, request.origin)


def write_parcel(request: Request, output: IO[bytes], advance: Callable[[int], None]) -> None:
    """`advance` is told the size of each file that is done."""
    with zstandard.ZstdCompressor(write_checksum=True).stream_writer(output, closefd=False) as stream:
        for frame in _frames_of(request, advance):
            data = msgspec.msgpack.encode(frame)
            stream.write(_LENGTH.pack(len(data)) + data)


def _frames_in(parcel: IO[bytes], settings: Settings) -> Iterator[_Frame]:
    decoder, unpacked = msgspec.msgpack.Decoder(_Frame), 0
    try:
        with zstandard.ZstdDecompressor().stream_reader(parcel) as stream:
            while True:
                (length,) = _LENGTH.unpack(stream.read(_LENGTH.size))
                unpacked += length
                check_unpacked_size(unpacked, settings)
                if length > settings.max_file_bytes + _FRAME_OVERHEAD:
                    raise TooLargeError(f"a file in the upload is {oversize_reason(settings)}")
                yield decoder.decode(stream.read(length))
    except (zstandard.ZstdError, struct.error, msgspec.DecodeError, UnicodeError, RecursionError):
        raise InputError("the upload is damaged, or comes from another version of refscope") from None


def _checked(excerpt: Excerpt, path: str) -> Excerpt:
    numbers = [0, *(row.line for row in excerpt.rows), _LAST_LINE + 1]
    texts = (text for row in excerpt.rows for text in (row.text, row.function or "", row.tag or ""))
    if not excerpt.rows or any(a >= b for a, b in pairwise(numbers)) or any("\n" in text for text in texts):
        raise InputError(f"the rows uploaded for {path} are not those of a listing")
    return excerpt


def read_parcel(parcel: IO[bytes], spool: IO[bytes], settings: Settings, encoding: str | None = None) -> Input:
    """The files' contents go to `spool`, a named file that must outlast the Input."""
    found = Input("files", "")
    for count, frame in enumerate(_frames_in(parcel, settings)):
        check_file_count(count, settings)
        if isinstance(frame, _Update):
            found.kind, found.removed = "update", frame.removed
            continue
        if isinstance(frame, _End):
            found.kind = "tree" if frame.replaces else found.kind
            found.default_source, found.origin = frame.source, frame.origin
            found.skipped += frame.skipped
            found.warnings += frame.warnings
            break
        path = given_path(frame.path)
        if isinstance(frame, _Listing):
            found.excerpts.append((path, _checked(frame.excerpt, path)))
        elif len(frame.content) > settings.max_file_bytes:
            found.skipped.append(Skipped(path, oversize_reason(settings)))
        else:
            found.files.append(InputFile(path, len(frame.content), spool.name, spool.tell(), encoding=encoding))
            spool.write(frame.content)
    spool.flush()
    return found
