"""Where a name leads. Field names are the JSON names."""

from typing import Literal

from msgspec import Struct

from refscope.features.symbol.types import SymbolInfo

Way = Literal[
    "definition", "declaration", "meaning", "references", "uses", "implementations", "bases", "subclasses", "callers",
    "callees",
]  # fmt: skip


class Spot(Struct, frozen=True, omit_defaults=True):
    """A name on a line with this `text`. `start` and `end` count code points from 0.

    Where something is declared there, `name` is its qualified name and `kind` a C++ kind or `record`. A function in an
    outline has its `last_line`. A caller or a callee has the `calls` that join it to the function that was asked about.
    """

    path: str
    line: int
    start: int
    end: int
    text: str
    name: str | None = None
    kind: str | None = None
    last_line: int | None = None
    calls: "tuple[Spot, ...]" = ()


class FileVersion(Struct, frozen=True):
    """`digest` is as in `/digests`, and null for a file that is known only from listings."""

    language: str
    digest: bytes | None


class Spots(Struct, frozen=True, kw_only=True):
    """`files` has every file that is named here, and the one that was asked about, as they were when this was answered.

    `name` is the name that was asked about, and `start` and `end` are its columns in the line as it was given. `about`
    is the `meaning` of a C++ symbol. `others` counts the definitions of the name that lie farther off than `spots`.
    """

    spots: list[Spot]
    files: dict[str, FileVersion]
    warnings: list[str]
    name: str | None = None
    start: int = 0
    end: int = 0
    about: SymbolInfo | None = None
    others: int = 0
