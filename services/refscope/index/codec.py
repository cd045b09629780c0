"""How values become stored bytes: MessagePack inside Zstandard, and integers as byte planes."""

import threading
from typing import Any, TypeVar

import msgspec
import numpy as np
import zstandard

from refscope.errors import FormatError

# Spelt out, as `numpy.typing` is slow to import.
Array = np.ndarray[tuple[Any, ...], np.dtype[Any]]
Int64s = np.ndarray[tuple[Any, ...], np.dtype[np.int64]]
T = TypeVar("T")


class _Codecs(threading.local):
    """A Zstandard context is costly to make and cannot be shared between threads."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(level=3, write_checksum=True)
        self.decompressor = zstandard.ZstdDecompressor()


_codecs = _Codecs()


def compress(data: bytes) -> bytes:
    return _codecs.compressor.compress(data)


def decompress(data: bytes) -> bytes:
    try:
        # This trusts the size in the frame's head, which damage can make huge, or 0. A stream does not.
        return _codecs.decompressor.decompress(data) or _streamed(data)
    except (MemoryError, OverflowError):
        return _streamed(data)
    except zstandard.ZstdError as error:
        raise damaged(error) from None


def _streamed(data: bytes) -> bytes:
    stream = _codecs.decompressor.decompressobj()
    try:
        whole = stream.decompress(data)
    except zstandard.ZstdError as error:
        raise damaged(error) from None
    if not stream.eof:
        raise damaged("it ends too soon")
    return whole


def damaged(cause: Exception | str) -> FormatError:
    return FormatError(f"stored data is damaged ({cause}); `refscope doctor` says what to do")


def pack(value: object) -> bytes:
    return compress(msgspec.msgpack.encode(value))


def unpack(data: bytes, shape: type[T]) -> T:
    return msgspec.msgpack.decode(decompress(data), type=shape)


def to_planes(values: Array) -> bytes:
    """Non-negative integers as a width, then all lowest bytes, then all second bytes: it compresses far better."""
    width = max(1, (int(values.max(initial=0)).bit_length() + 7) // 8)
    table = np.ascontiguousarray(values, values.dtype.newbyteorder("<")).view(np.uint8).reshape(-1, values.itemsize)
    return bytes([width]) + table[:, :width].T.tobytes()


def from_planes(data: bytes, rows: slice | Array = slice(None)) -> Int64s:
    planes = np.frombuffer(data, np.uint8, offset=1).reshape(data[0], (len(data) - 1) // data[0])[:, rows]
    values: Int64s = planes[-1].astype(np.int64)
    for plane in planes[-2::-1]:
        values <<= 8
        values |= plane
    return values


def to_steps(ascending: Array) -> bytes:
    return to_planes(np.diff(ascending, prepend=0))


def from_steps(data: bytes) -> Int64s:
    return from_planes(data).cumsum()
