"""A parsed query."""

from enum import Enum
from typing import Literal

from msgspec import Struct


class Wild(Enum):
    ANY = "*"
    ONE = "?"


class Glob(Struct, frozen=True):
    """Literal stretches and wildcards. No stretch is empty, and neither two stretches nor two `*` are adjacent."""

    pieces: tuple[str | Wild, ...]

    @classmethod
    def of(cls, literal: str) -> "Glob":
        return cls((literal,) if literal else ())

    @property
    def literal(self) -> str | None:
        """The whole value, if it has no wildcard."""
        stretches = [piece for piece in self.pieces if isinstance(piece, str)]
        return "".join(stretches) if len(stretches) == len(self.pieces) else None

    @property
    def prefix(self) -> str:
        """What every match starts with."""
        return self.pieces[0] if self.pieces and isinstance(self.pieces[0], str) else ""

    def split_qualifier(self) -> "tuple[Glob | None, Glob]":
        """`A::B::c*` gives `A::B` and `c*`. With no `::` the qualifier is None; in `::exit` it is empty."""
        for index in reversed(range(len(self.pieces))):
            piece = self.pieces[index]
            if isinstance(piece, str) and "::" in piece:
                left, _, right = piece.rpartition("::")
                return (
                    Glob(self.pieces[:index] + Glob.of(left).pieces),
                    Glob(Glob.of(right).pieces + self.pieces[index + 1 :]),
                )
        return None, self


Field = Literal[
    "ref", "def", "call", "role", "text", "full", "regex", "in", "has", "with", "under", "builds", "entity",
    "path", "lang", "source",
]  # fmt: skip


class Term(Struct, frozen=True):
    """One term, holding if any of its values does.

    A regex is one literal value: its source. The parser turns wildcards in `role:` and `lang:` into literal names.
    """

    field: Field
    values: tuple[Glob, ...]
    negated: bool = False


class Query(Struct, frozen=True):
    terms: tuple[Term, ...]
    ignore_case: bool = False
