"""A query as it was written, and as it was understood."""

from typing import NamedTuple

from msgspec import Struct

from refscope.index.globs import Glob


class Value(NamedTuple):
    """One alternative. `quoted` says that it is one pair of double quotes and nothing else."""

    glob: Glob
    start: int
    end: int
    quoted: bool = False


class Token(NamedTuple):
    """`name` is the word before the colon, or `regex` for an expression in slashes."""

    written: str
    start: int
    negated: bool
    name: str | None
    values: tuple[Value, ...]

    @property
    def end(self) -> int:
        return self.start + len(self.written)


class Term(Struct, frozen=True):
    """One term, holding if any of its values does.

    A regex is one literal value: its source. The parser turns wildcards in `role:` and `lang:` into literal names.
    """

    field: str
    values: tuple[Glob, ...]
    negated: bool = False


class Query(Struct, frozen=True):
    terms: tuple[Term, ...]
    ignore_case: bool = False
