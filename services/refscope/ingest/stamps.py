"""Remembers what the files with certain stat signatures held, so that a later ingest need not read them."""

import os
from collections.abc import Iterable
from hashlib import blake2b

import msgspec

from refscope.errors import DAMAGE
from refscope.index.codec import pack, unpack
from refscope.inputs.opening import InputFile
from refscope.store.protocol import Blob, Store

_WIDTH = 8


class Stamps(msgspec.Struct):
    """Marks of text files, joined, and the reason why each other file was skipped, by its mark."""

    texts: bytes = b""
    skipped: dict[bytes, str] = {}

    @classmethod
    def join(cls, parts: Iterable["Stamps"]) -> "Stamps":
        parts = list(parts)
        skipped = {mark: reason for part in parts for mark, reason in part.skipped.items()}
        return cls(b"".join(part.texts for part in parts), skipped)

    def text_marks(self) -> set[bytes]:
        return {self.texts[start : start + _WIDTH] for start in range(0, len(self.texts), _WIDTH)}


def stamp_of(file: InputFile) -> bytes | None:
    """A stat signature means something only at its own location, and for the encoding that the file was read in."""
    if file.stamp is None:
        return None
    return file.stamp + os.fsencode(f"{file.location}\0{file.encoding}" if file.encoding else file.location)


def mark(stamp: bytes | None, digest: bytes = b"") -> bytes:
    """Stands for the fact that the file with this stamp had this digest. A file with no stamp has an empty mark."""
    return b"" if stamp is None else blake2b(stamp + digest, digest_size=_WIDTH).digest()


def stamps_blob(snapshot: str, stamps: Stamps) -> Blob:
    return Blob(stamps_key(snapshot), pack(stamps))


def load_stamps(store: Store, snapshot: str) -> Stamps:
    """They only save work, so damaged ones count as none."""
    key = stamps_key(snapshot)
    try:
        return unpack(store.get_blobs([key])[key], Stamps)
    except DAMAGE:
        return Stamps()


def stamps_key(snapshot: str) -> str:
    return f"{snapshot}/stamps"
