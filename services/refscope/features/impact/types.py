"""What a patch touches. Field names are the JSON names, and `row` tells the kinds of row apart."""

from typing import Literal

from msgspec import Struct

from refscope.features.calls.types import CallSite
from refscope.inputs.patches.types import Status

Kind = Literal["function", "declaration", "macro", "record", "class", "multiclass", "lines"]
Change = Literal["changed", "added", "removed"]
Held = Literal["old", "new", "between", "neither"]
TestKind = Literal["lit", "unit"]


class Named(Struct, frozen=True):
    """A function or a record. `name` is None for a file's own scope, or an anonymous record."""

    name: str | None
    path: str
    line: int


class FailedHunk(Struct, frozen=True):
    header: str
    patch_line: int


class PatchedFile(Struct, frozen=True, tag="file", tag_field="row"):
    """`path` is as the source would have it after the patch, and `old_path` before, if that differs.

    `holds` says which side of the patch the source has: `between` is a step of a series.
    """

    path: str
    old_path: str | None
    status: Status
    binary: bool
    holds: Held
    hunks: int
    failed: list[FailedHunk]


class Touched(Struct, tag="touched", tag_field="row"):
    """`path` and `line` are in the source if `in_source`, and otherwise on the side of the patch that has it.

    The kind `lines` stands for code outside any other kind, such as an include; its name is its first line.
    `caller_count` counts the lines that call it directly, and `unresolved_count` those of them that match only by name.
    `users` are the other functions or records that name it. `records` are those that TableGen makes from it. Each of
    these three lists may be cut, and its count is not. For a function that only the patch has, `patch_callers` are the
    touched functions that call its name.
    """

    name: str
    kind: Kind
    change: Change
    path: str
    line: int
    in_source: bool
    qualified_symbol: str | None = None
    callers: list[CallSite] = []
    caller_count: int = 0
    unresolved_count: int = 0
    callers_truncated: bool = False
    patch_callers: list[Named] = []
    overrides: list[str] = []
    overridden_by: list[Named] = []
    users: list[Named] = []
    user_count: int = 0
    records: list[Named] = []
    record_count: int = 0


class LikelyTest(Struct, frozen=True, tag="test", tag_field="row"):
    """`reasons` come strongest first. A `score` only orders the tests of one answer."""

    path: str
    kind: TestKind
    score: float
    reasons: list[str]
    in_source: bool = True


class Impact(Struct, frozen=True):
    """`tests` are the likeliest of `test_count`, best first."""

    source: str
    depth: int
    files: list[PatchedFile]
    touched: list[Touched]
    tests: list[LikelyTest]
    test_count: int
    warnings: list[str]
