"""Stores and lists the stand-ins for the headers that a build would generate. `backends/` writes their text."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import msgspec

from refscope.index.codec import compress, pack
from refscope.index.reader import IndexReader
from refscope.links.tablegen.facts import HEADERS, owners_of
from refscope.store.protocol import Blob

_INCLUDE = re.compile(rb'^#include (["<].+[">])$', re.MULTILINE)
_DIGEST_BYTES = 16


class GeneratedHeader(NamedTuple):
    """`size` and `digest` are of its text, `includes` keep their delimiters, and `key` names the text's blob."""

    size: int
    digest: bytes
    includes: list[str]
    key: str


def generated_headers(reader: IndexReader, derived: Mapping[str, str]) -> Mapping[str, GeneratedHeader]:
    """A source's stand-ins, in order of the paths that they would have if they were generated into the tree."""
    owners = sorted(owners_of(derived, HEADERS))
    listings = reader.cache.get_many([f"{owner}/{HEADERS}" for owner in owners], _decode_listing)
    found = [
        (path, header._replace(key=f"{owner}/{header.key}"))
        for owner, listing in zip(owners, listings, strict=True)
        for path, header in listing
    ]
    # A file that is read with different macros can give a path twice. The fuller text wins.
    return dict(sorted(found))


def read_header(reader: IndexReader, header: GeneratedHeader) -> bytes:
    return reader.cache.get(header.key, bytes)


def header_blobs(headers: Iterable[tuple[str, bytes]]) -> list[Blob]:
    """A unit's listing and texts, under keys that lack their owner. Equal texts are stored once."""
    listing, texts = [], {}
    for path, text in sorted(set(headers)):
        digest = hashlib.sha256(text).digest()[:_DIGEST_BYTES]
        key = f"{HEADERS}-{digest.hex()}"
        includes = sorted({include.decode(errors="replace") for include in _INCLUDE.findall(text)})
        listing.append((path, GeneratedHeader(len(text), digest, includes, key)))
        texts[key] = text
    return [Blob(HEADERS, pack(listing)), *(Blob(key, compress(text)) for key, text in texts.items())] if texts else []


def _decode_listing(data: bytes) -> list[tuple[str, GeneratedHeader]]:
    return msgspec.msgpack.decode(data, type=list[tuple[str, GeneratedHeader]])
