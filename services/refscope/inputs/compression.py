"""Reads gzip, bzip2, xz and zstd forward only, within the limit on unpacked size."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from typing import IO

import zstandard

from refscope.inputs.selection import check_unpacked_size
from refscope.settings import Settings

DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zstandard.ZstdError, gzip.BadGzipFile)

_GZIP = re.compile(rb"\x1f\x8b\x08")
_BZIP2 = re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P)")
_XZ = re.compile(rb"\xfd7zXZ\x00")
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
_CHUNK_BYTES = 1 << 18
# The decompressor takes no bound on its output, and this much input gives at most 32 MB.
_ZSTD_INPUT_BYTES = 1024


def is_compressed(head: bytes) -> bool:
    return any(magic.match(head) for magic in (_GZIP, _BZIP2, _XZ, _ZSTD))


class Unpacked:
    """A file's content, decompressed if need be. Data that ends early raises EOFError."""

    def __init__(self, file: IO[bytes], settings: Settings) -> None:
        self._chunks = _chunks(file)
        self._settings = settings
        self._chunk = io.BytesIO()
        self._position = 0

    def read(self, size: int) -> bytes:
        pieces = [self._chunk.read(size)]
        missing = size - len(pieces[0])
        while missing > 0 and (chunk := next(self._chunks, None)) is not None:
            self._chunk = io.BytesIO(chunk)
            pieces.append(self._chunk.read(missing))
            missing -= len(pieces[-1])
        self._position += size - missing
        check_unpacked_size(self._position, self._settings)
        return b"".join(pieces)

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> int:
        if position < self._position:
            raise EOFError("an entry points backward")
        while self._position < position and Unpacked.read(self, min(position - self._position, _CHUNK_BYTES)):
            pass
        return self._position

    def seekable(self) -> bool:
        return True

    def rest(self) -> Iterator[bytes]:
        while chunk := Unpacked.read(self, _CHUNK_BYTES):
            yield chunk


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    head = file.read(16)
    file.seek(0)
    if _ZSTD.match(head):
        yield from _zstd_chunks(file)
        return
    stream: IO[bytes] | io.BufferedIOBase = file
    if _GZIP.match(head):
        stream = gzip.GzipFile(fileobj=file)
    elif _BZIP2.match(head):
        stream = bz2.BZ2File(file)
    elif _XZ.match(head):
        stream = lzma.LZMAFile(file)  # noqa: SIM115 (it owns no descriptor)
    while chunk := stream.read(_CHUNK_BYTES):
        yield chunk


def _zstd_chunks(file: IO[bytes]) -> Iterator[bytes]:
    """Frame by frame, because the library's stream reader takes a truncated frame for the end."""
    decompressor = zstandard.ZstdDecompressor(max_window_size=1 << zstandard.WINDOWLOG_MAX)
    frame = decompressor.decompressobj()
    unused = b""
    while data := unused or file.read(_ZSTD_INPUT_BYTES):
        if frame.eof:
            frame = decompressor.decompressobj()
        yield frame.decompress(data)
        unused = frame.unused_data
    if not frame.eof:
        raise EOFError("the compressed data ends early")
