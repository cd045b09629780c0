"""Where a listing came from. Field names are the JSON names."""

from typing import Literal

from msgspec import Struct

Status = Literal["same", "shifted", "elsewhere", "changed", "missing"]


class RowPlace(Struct, frozen=True):
    """A listing's row, and where it is in a candidate now.

    `same` and `shifted` rows are matched. An `elsewhere` row has its text in another function, and a `changed` row
    has a similar line, `now_text`, in its own. A `missing` row has no `now_line`. A row that went to another file of
    the source has that file's `now_path`.
    """

    line: int
    text: str
    function: str | None
    status: Status
    now_line: int | None = None
    now_text: str | None = None
    now_function: str | None = None
    now_path: str | None = None


class Candidate(Struct, frozen=True):
    """A file that the listing credibly came from, or the best such file's path in another source.

    `listing` names the file of the paste that this is about.
    """

    source: str
    path: str
    rows: int
    matched: int
    same_line: int
    listing: str
    places: list[RowPlace]


class Located(Struct, frozen=True):
    """`candidates` come best first, and there are none if nothing is credible. `warnings` then name the nearest."""

    rows: int
    candidates: list[Candidate]
    warnings: list[str]
