"""Readable documents, one for each function, which only a search server keeps. docs/documents.md describes them."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, Protocol

import msgspec

from refscope.store.ranking import Question, Ranked

# The server refuses a term of over 32,766 bytes. A longer name than this is kept in the document, and not indexed.
LONGEST_NAME = 8191


class FunctionDocument(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    """A function, or a stretch between functions. The ranked words are separated by spaces."""

    path: str
    language: str
    function: str | None = None
    qualified_function: str | None = None
    first_line: int
    last_line: int
    partial: bool
    truncated: bool = False
    text: str
    symbols: list[str] = []
    calls: list[str] = []
    builds: list[str] = []
    name_words: str = ""
    words: str = ""
    segment: str
    file: str


class FileSet(NamedTuple):
    """The files of `segments`, but for those in `without`, and those in `also`. Files are given by `file_key`."""

    segments: list[str]
    without: list[str]
    also: list[str]


def file_key(segment: str, number: int) -> str:
    return f"{segment}/{number}"


class DocumentIndex(Protocol):
    """Writes become visible at `settle`. A failure is an UnavailableError, never a short answer."""

    def put(self, documents: Iterable[tuple[int, FunctionDocument]]) -> int:
        """Each comes with its number in its segment, which for a function is the function's. Returns their count.

        Raises FormatError if the index is not as refscope made it.
        """

    def settle(self) -> None:
        """Makes all documents written so far visible to counts and searches."""

    def require_shards(self) -> None:
        """Raises UnavailableError, with the remedy, if part of the index is on no running node."""

    def counts(self) -> dict[str, int]:
        """How many documents each segment has."""

    def drop(self, segments: Collection[str]) -> None: ...

    def alias_name(self, source: str) -> str: ...

    def stale_aliases(self, wanted: Mapping[str, FileSet]) -> set[str]:
        """The sources whose alias is missing, shows other files than these, or is not wanted."""

    def move_alias(self, source: str, files: FileSet | None) -> None:
        """In one step. None removes it."""

    def rank(self, question: Question, files: FileSet, limit: int) -> list[Ranked]:
        """Best first."""

    def verify(self) -> None:
        """Raises FormatError if the index is not as refscope made it."""
