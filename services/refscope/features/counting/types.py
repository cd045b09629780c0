"""What `files` and `counts` return. Field names are the JSON names."""

from msgspec import Struct


class FileCount(Struct, frozen=True):
    source: str
    path: str
    lines: int


class FilesPage(Struct, frozen=True):
    """`warnings` has those of the pages before, too."""

    query: str
    files: list[FileCount]
    next_cursor: str | None
    warnings: list[str]


class ValueCount(Struct, frozen=True):
    source: str
    value: str
    lines: int


class CountsPage(Struct, frozen=True):
    """`lines` are this page's hits, with a value or not. `warnings` has those of the pages before, too."""

    query: str
    lines: int
    values: list[ValueCount]
    next_cursor: str | None
    warnings: list[str]
