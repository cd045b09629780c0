"""A patch, as it was read."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Status = Literal["modified", "added", "deleted", "renamed", "copied"]


class Hunk(NamedTuple):
    """`rows` start with a space, `-` or `+`. `old_row` and `new_row` count the lines above it on each side.

    `patch_line` is that of its header. `is_cut` says that it has fewer rows than its header counts.
    """

    header: str
    patch_line: int
    old_row: int
    new_row: int
    rows: list[str]
    is_cut: bool = False

    def reversed(self) -> "Hunk":
        rows = [{"-": "+", "+": "-"}.get(row[0], " ") + row[1:] for row in self.rows]
        return self._replace(old_row=self.new_row, new_row=self.old_row, rows=rows)


@dataclass
class FileDiff:
    """Both paths are set, even for a file that is added or deleted, and have lost prefixes such as `a/` and `b/`.

    Those of a modified file may differ, as in `diff -u Pass.cpp.orig Pass.cpp`. The blobs are the starts of
    git's hashes of the two texts, if the diff gives them.
    """

    old_path: str = ""
    new_path: str = ""
    status: Status = "modified"
    is_binary: bool = False
    old_blob: str = ""
    new_blob: str = ""
    hunks: list[Hunk] = field(default_factory=list)


class Patch(NamedTuple):
    """In a series, one file may have several diffs. Those of a log come oldest first."""

    diffs: list[FileDiff]
    warnings: list[str]
