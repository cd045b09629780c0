"""Says which chunks of a segment may hold a literal. No analyser has a say in it, so none can hide a match.

Every run of four bytes in a chunk, and every run of three with its case folded, is hashed to one of 65,536 slots. A
slot's row has a bit for each chunk that has such a run. ANDing the rows of a literal's runs leaves the chunks that may
hold it: collisions can add chunks, but never lose one. The rows are stored in pages of a few kilobytes, so a search
reads only a few pages of each segment. It keeps in memory only each row's density, by which it picks the rows to read.
"""

import re
from collections.abc import Sequence

import numpy as np

from refscope.index import tables
from refscope.index.codec import Array, compress
from refscope.index.text_words import with_ascii_twins
from refscope.store.protocol import Blob

# Scanning so few chunks costs no more than reading pages. A segment that has no more stores none.
FEW_CHUNKS = 2
_SLOTS = 1 << 16
_PAGE_BYTES = 8192
# A row's density is the share of the chunks that it has, in so many parts, rounded up.
_DENSEST = 255
_LOWER_CASE = 0x20202020
_MULTIPLIER = 0x9E3779B1
# A chunk holds whole lines, so it may be of any size. Hashing takes many times the memory of its text.
_BYTES_AT_ONCE = 1 << 16
_ASCII_RUN = re.compile(rb"[\x00-\x7f]+")


class Pages:
    """Where the rows of a segment with so many chunks lie."""

    def __init__(self, segment: str, chunks: int) -> None:
        self._prefix, self._row_bytes = f"{segment}/{tables.GRAMS}/", (chunks + 7) // 8
        self._rows = max(_PAGE_BYTES // max(self._row_bytes, 1), 1)
        self.first_slots = range(0, _SLOTS if chunks > FEW_CHUNKS else 0, self._rows)
        self.densities_key = f"{self._prefix}densities"

    def keys(self) -> list[str]:
        """Of all its blobs."""
        return [*map(self.key, self.first_slots), self.densities_key] if self.first_slots else []

    def key(self, slot: int) -> str:
        return f"{self._prefix}{slot // self._rows}"

    def row(self, page: bytes, slot: int) -> int:
        """Bit n stands for chunk n."""
        start = slot % self._rows * self._row_bytes
        return int.from_bytes(page[start : start + self._row_bytes], "little")


def build_grams(segment: str, chunks: Sequence[bytes]) -> list[Blob]:
    pages = Pages(segment, len(chunks))
    if not pages.first_slots:
        return []
    columns = np.zeros(((len(chunks) + 7) // 8, _SLOTS), np.uint8)
    for number, chunk in enumerate(map(with_ascii_twins, chunks)):
        seen = np.zeros(_SLOTS, np.uint8)
        for start in range(0, len(chunk), _BYTES_AT_ONCE):
            for slots in _slots(chunk[start : start + _BYTES_AT_ONCE + 3]):
                seen[slots] = 1 << number % 8
        columns[number // 8] |= seen
    step = pages.first_slots.step
    counts = np.bitwise_count(columns).sum(axis=0, dtype=np.int64)
    densities = ((counts * _DENSEST + len(chunks) - 1) // len(chunks)).astype(np.uint8)
    blobs = [*(columns[:, slot : slot + step].T for slot in pages.first_slots), densities]
    return [Blob(key, compress(blob.tobytes())) for key, blob in zip(pages.keys(), blobs, strict=True)]


def decode_densities(data: bytes) -> Array:
    return np.frombuffer(data, np.uint8)


def slots_of(literal: str, ignore_case: bool) -> list[int]:
    """The slots that a chunk with this text has. Of those that are equally dense, the earlier tell more."""
    text = with_ascii_twins(literal.encode())
    # Only ASCII is folded.
    families = [_slots(run)[1] for run in _ASCII_RUN.findall(text)] if ignore_case else _slots(text)
    return list(dict.fromkeys(slots.item(at) for slots in families for at in _far_apart(len(slots))))


def _far_apart(count: int) -> list[int]:
    """Neighbouring runs say much the same, so the ends come first, then the middle, then the quarters and so on."""
    return sorted(range(count), key=lambda at: -(at & -at) if 0 < at < count - 1 else -count)


def _slots(text: bytes) -> tuple[Array, Array]:
    """Those of each run of four bytes, and of each folded run of three."""
    runs = np.ndarray(max(len(text) - 2, 0), "<u4", text + b"\0", 0, (1,)).copy()
    return _hashed(runs[:-1]), _hashed((runs | _LOWER_CASE) << 8)


def _hashed(runs: Array) -> Array:
    slots: Array = (runs * _MULTIPLIER >> 16).astype(np.intp)
    return slots
