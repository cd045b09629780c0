"""Input copied into the store, for processes that cannot see the submitter's disk."""

from collections.abc import Iterator
from contextlib import contextmanager

from refscope.index.codec import compress, decompress
from refscope.store.protocol import Blob, Store

_CHUNK_BYTES = 2 << 20
_CHUNKS_PER_WRITE = 8


class StageWriter:
    """Joins the files into one stream, which it stores in chunks of equal size."""

    def __init__(self, store: Store, owner: str) -> None:
        self._store, self._owner = store, owner
        self._buffer = bytearray()
        self._chunks = 0

    def add(self, data: bytes) -> int:
        """Returns the data's offset in the stream."""
        offset = self._chunks * _CHUNK_BYTES + len(self._buffer)
        self._buffer += data
        if len(self._buffer) >= _CHUNKS_PER_WRITE * _CHUNK_BYTES:
            self._write(len(self._buffer) - len(self._buffer) % _CHUNK_BYTES)
        return offset

    def flush(self) -> None:
        self._write(len(self._buffer))

    def _write(self, size: int) -> None:
        starts = range(0, size, _CHUNK_BYTES)
        chunks = (bytes(self._buffer[start : start + _CHUNK_BYTES]) for start in starts)
        self._store.put_blobs(Blob(_key(self._owner, n), compress(data)) for n, data in enumerate(chunks, self._chunks))
        self._chunks += len(starts)
        del self._buffer[:size]


@contextmanager
def staging(store: Store, owner: str) -> Iterator[StageWriter]:
    writer = StageWriter(store, owner)
    yield writer
    writer.flush()


class StageReader:
    """Fetches each chunk once if files are read in the order in which they were staged."""

    def __init__(self, store: Store, owner: str) -> None:
        self._store, self._owner = store, owner
        self._number, self._chunk = -1, b""

    def read(self, offset: int, size: int) -> bytes:
        pieces = []
        end = offset + size
        for number in range(offset // _CHUNK_BYTES, -(-end // _CHUNK_BYTES)) if size else ():
            if number != self._number:
                key = _key(self._owner, number)
                self._number, self._chunk = number, decompress(self._store.get_blobs([key])[key])
            base = number * _CHUNK_BYTES
            pieces.append(self._chunk[max(0, offset - base) : end - base])
        return b"".join(pieces)


def _key(owner: str, number: int) -> str:
    return f"{owner}/staged/{number}"
