"""The backup file: the line `refscope backup 1`, then one Zstandard stream of entries.

An entry is a line of JSON, and a `file` entry is followed by that file's text. The last entry holds the SHA-256 of
all that precedes it in the stream, so a backup that was cut short or altered is known.
"""

import hashlib
import io
import re
from collections.abc import Callable, Iterator
from typing import BinaryIO

import msgspec
import zstandard

from refscope.errors import InputError, TooLargeError
from refscope.model import Excerpt, Origin

VERSION = 1
MAGIC = b"refscope backup "

# The source, the number of its files that are done, and the number of all its files.
Progress = Callable[[str, int, int], None]


class Copied(msgspec.Struct, frozen=True):
    source: str
    files: int
    bytes: int


class SourceEntry(msgspec.Struct, tag="source"):
    """The files and listings up to the next such entry are this source's, in path order."""

    name: str
    origin: Origin = Origin()


class FileEntry(msgspec.Struct, tag="file"):
    path: str
    size: int


class ListingEntry(msgspec.Struct, tag="listing"):
    path: str
    excerpt: Excerpt


class _EndEntry(msgspec.Struct, tag="end"):
    sha256: str


Entry = SourceEntry | FileEntry | ListingEntry

_decoder: msgspec.json.Decoder[Entry | _EndEntry] = msgspec.json.Decoder(Entry | _EndEntry)


class Writer:
    def __init__(self, stream: BinaryIO) -> None:
        stream.write(b"%s%d\n" % (MAGIC, VERSION))
        self._stream = zstandard.ZstdCompressor(write_checksum=True).stream_writer(stream, closefd=False)
        self._digest = hashlib.sha256()

    def add(self, entry: Entry | _EndEntry, text: bytes = b"") -> None:
        for data in (msgspec.json.encode(entry), b"\n", text):
            self._digest.update(data)
            self._stream.write(data)

    def finish(self) -> None:
        self.add(_EndEntry(self._digest.hexdigest()))
        self._stream.flush(zstandard.FLUSH_FRAME)


def read_entries(stream: BinaryIO, name: str, largest: int) -> Iterator[tuple[Entry, bytes]]:
    """Each entry with its text, of at most `largest` bytes. They are proven sound only when the last has been read."""
    stream.seek(0)
    if not (header := re.fullmatch(MAGIC + rb"(\d+)\n", stream.readline(64))):
        raise InputError(f"{name} is not a refscope backup")
    if int(header[1]) > VERSION:
        raise InputError(f"{name} has backup format {int(header[1])}, and this refscope reads up to {VERSION}; upgrade")
    frames = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True, closefd=False)
    content = io.BufferedReader(frames)
    digest = hashlib.sha256()
    try:
        while line := content.readline(largest + 1):
            entry = _decoder.decode(line) if len(line) <= largest else None
            size = entry.size if isinstance(entry, FileEntry) else 0
            if entry is None or size > largest:
                raise TooLargeError(f"{name} holds a file that is too large; raise REFSCOPE_MAX_FILE_BYTES")
            if isinstance(entry, _EndEntry):
                if entry.sha256 != digest.hexdigest():
                    raise damaged(name, "its checksum does not match")
                if content.read(1):
                    raise damaged(name, "something follows its end")
                return
            if len(text := content.read(max(size, 0))) != size:
                break
            digest.update(line)
            digest.update(text)
            yield entry, text
    except (zstandard.ZstdError, msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise damaged(name, str(error)) from None
    raise damaged(name, "it is cut short")


def damaged(name: str, how: str) -> InputError:
    return InputError(f"the backup {name} is damaged: {how}")
