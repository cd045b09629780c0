"""What a record holds. Field names are the JSON names."""

from msgspec import Struct

from refscope.model import Site


class ChainLink(Struct, frozen=True):
    """A defm, an inheritance clause or the def, with the text of its line."""

    path: str
    line: int
    text: str


class Setting(Struct, frozen=True):
    """A `let`, or a field's declaration. One that sets a `part` says which: `6-0`, `append` or `prepend`."""

    path: str
    line: int
    part: str | None


class FieldDetail(Struct, frozen=True):
    """`set_at` has the lines that decide the value, latest first: any that set parts, and last one that sets it all.

    Where the latest only passes on a parameter or a variable, `given_at` is where the value is written.
    A value that is null has a `reason`, and may have an `approximation`, which is not what llvm-tblgen prints.
    """

    type: str
    set_at: list[Setting]
    given_at: Site | None
    reason: str | None
    approximation: str | None


class Record(Struct, frozen=True, kw_only=True):
    """`path` and `line` are those of the chain's first and outermost link. It was evaluated as `root` includes it.

    `classes` and `fields` are in llvm-tblgen's order, and each value is what `--print-records` prints, or null.
    """

    name: str
    source: str
    path: str
    line: int
    root: str
    classes: list[str]
    chain: list[ChainLink]
    fields: dict[str, str | None]
    details: dict[str, FieldDetail]


class Namesake(Struct, frozen=True):
    """A record that was found and not evaluated."""

    name: str
    source: str
    path: str
    line: int


class Records(Struct, frozen=True):
    """`others` are those past the limit. If nothing has the name, `suggestions` are records that may be meant."""

    records: list[Record]
    others: list[Namesake]
    suggestions: list[str]
    warnings: list[str]
