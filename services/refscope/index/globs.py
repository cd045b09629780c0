"""A name with wildcards."""

from enum import Enum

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

    def __str__(self) -> str:
        """With nothing quoted, for messages."""
        return "".join(piece if isinstance(piece, str) else piece.value for piece in self.pieces)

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


def join_globs(*parts: Glob | str | Wild) -> Glob:
    """Merges adjacent stretches and repeated stars."""
    pieces: list[str | Wild] = []
    for part in parts:
        for piece in part.pieces if isinstance(part, Glob) else (part,):
            last = pieces[-1] if pieces else None
            if isinstance(piece, str) and isinstance(last, str):
                pieces[-1] = last + piece
            elif piece != "" and not (piece is last is Wild.ANY):
                pieces.append(piece)
    return Glob(tuple(pieces))
