"""What a comparison of two sources gives. Field names are the JSON names."""

from typing import Literal

from msgspec import Struct

from refscope.errors import Mend
from refscope.model import Hit

Kind = Literal["added", "removed", "moved"]
ListName = Literal["changes", "functions", "symbols"]


class Signature(Struct, frozen=True):
    """A function's signature before and after, each on one line."""

    old: str
    new: str


class Change(Hit, frozen=True, kw_only=True):
    """A hit in the old source if it was removed, and otherwise in the new one."""

    change: Kind
    moved_from: Hit | None = None
    signature: Signature | None = None


class Pair(Struct, frozen=True):
    """A row of the side-by-side view. `replaced` sets a removed line beside the added one that took its place."""

    change: Literal["same", "added", "removed", "replaced", "moved"]
    old: Hit | None
    new: Hit | None


class FunctionDiff(Struct, frozen=True):
    """A function with changes, or a file's lines outside functions. `moved` lines came here, and `moved_out` left."""

    path: str
    function: str | None
    qualified_function: str | None
    old_lines: int
    new_lines: int
    added: int
    removed: int
    moved: int
    signatures: list[Signature]
    rows: list[Pair]
    moved_out: int = 0


class SymbolDiff(Struct, frozen=True):
    """A matched symbol with changes, counted in lines. With no `old_lines` it is new; with no `new_lines`, gone.

    `query` is the diff's query narrowed to this symbol, where one can say that.
    """

    symbol: str
    old_lines: int
    new_lines: int
    added: int
    removed: int
    moved: int
    query: str | None = None


class DiffTotal(Struct, frozen=True):
    old_lines: int
    new_lines: int
    added: int
    removed: int
    moved: int


class Diff(Struct, frozen=True):
    """`total` is always whole. `truncated` says that a limit cut one of the lists. `advice` is as in a search."""

    query: str
    old: str
    new: str
    total: DiffTotal
    changes: list[Change]
    functions: list[FunctionDiff]
    symbols: list[SymbolDiff]
    truncated: bool
    warnings: list[str]
    advice: tuple[Mend, ...] = ()
