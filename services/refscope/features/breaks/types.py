"""What a report of breaks holds. Field names are the JSON names."""

from typing import Literal

from msgspec import Struct

from refscope.model import Hit

Severity = Literal["error", "warning"]
ChangeKind = Literal[
    "gone",
    "renamed",
    "moved",
    "access",
    "call",
    "type",
    "override",
    "pure-virtual",
    "include",
    "not-included",
    "arguments",
    "redefined",
    "deprecated",
    "both-changed",
]


class Place(Struct, frozen=True):
    source: str
    path: str
    line: int


class Cause(Struct, frozen=True):
    """One change upstream. `was` and `now` are the declarations, each on one line, and null where there is none."""

    severity: Severity
    change: ChangeKind
    symbol: str
    message: str
    was: str | None = None
    now: str | None = None
    replacement: str | None = None
    was_at: Place | None = None
    now_at: Place | None = None
    lines: int = 0


class Break(Hit, frozen=True, kw_only=True):
    """A line of the fork, with the fields of its `cause`, which is an index into the report's causes."""

    severity: Severity
    change: ChangeKind
    symbol: str
    message: str
    was: str | None
    now: str | None
    replacement: str | None = None
    cause: int


class Coverage(Struct, frozen=True):
    """Of the fork's own code in one language. A break at an `unresolved` name would be missed.

    `missing_includes` are the headers that it names in quotes, and that neither it nor the old base has.
    """

    language: str
    files: int
    names: int
    unresolved: int
    missing_includes: list[str]


class Breaks(Struct, frozen=True):
    """Errors come first, and the causes with the most lines first among them. `rows` are in the order of their causes.

    `error_lines` and `warning_lines` count a line once, however many causes it has.
    """

    fork: str
    old: str
    new: str
    error_lines: int
    warning_lines: int
    causes: list[Cause]
    rows: list[Break]
    coverage: list[Coverage]
    warnings: list[str]
