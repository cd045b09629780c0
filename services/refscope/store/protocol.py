"""What a store must do. Both stores pass the same contract tests, and only `documents` tells them apart."""

from collections.abc import Collection, Iterable
from typing import NamedTuple, Protocol

from refscope.errors import ContentGoneError
from refscope.store.documents import DocumentIndex

# Both stores record this, and refuse to open a higher one. An older store keeps its number until a blob is written to
# it, so searching does not shut an older refscope out. What is new must lie in blobs, or in records written after one.
FORMAT_VERSION = 2


class Blob(NamedTuple):
    """Immutable, compressed bytes under the key `owner/name`."""

    key: str
    data: bytes


class Record(NamedTuple):
    """Small mutable bytes. `version` is opaque, and differs after every write."""

    data: bytes
    version: str


def missing_blob(key: str) -> ContentGoneError:
    return ContentGoneError(f"stored content ({key}) is gone; try again, and if that lasts, run `refscope doctor`")


class Store(Protocol):
    """Safe to share between threads, but not across a fork. A failure is an UnavailableError, never a short answer."""

    @property
    def documents(self) -> DocumentIndex | None:
        """None if the store can neither show nor rank them."""

    def put_blobs(self, blobs: Iterable[Blob]) -> None:
        """Stores all of them durably, or raises. Writing a key again with the same data is harmless.

        First raises an older store's format to FORMAT_VERSION.
        """

    def settle(self) -> None:
        """Makes all blobs written so far visible to listings."""

    def get_blobs(self, keys: Collection[str]) -> dict[str, bytes]:
        """Raises ContentGoneError if any key is missing."""

    def owners(self) -> set[str]:
        """Every owner that has a blob."""

    def drop_owners(self, owners: Collection[str]) -> None:
        """Deletes these owners' blobs and frees their space."""

    def get_record(self, key: str) -> Record | None:
        """The latest write, whoever made it."""

    def put_record(self, key: str, data: bytes, expected: str | None) -> bool:
        """Writes only if the record has this version (None: does not exist), and says whether it did."""

    def delete_record(self, key: str) -> None:
        """Deleting a missing record is harmless."""

    def list_records(self, prefix: str) -> dict[str, Record]:
        """Every record whose key starts so, including all whose writes have returned."""

    def describe(self) -> dict[str, str | int]:
        """At least `kind`, `location` (with no secret), `format` and `bytes`. Raises if the store cannot answer."""

    def verify(self) -> None:
        """Checks the store's own structure, as far as reading its blobs does not. Raises FormatError for damage."""

    def close(self) -> None: ...
