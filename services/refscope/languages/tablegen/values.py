"""What expressions evaluate to: int, str, list, Dag, LazyRecord, or None for `?`."""

from dataclasses import dataclass
from typing import Any

Value = Any

# Stands in the name of an anonymous record, whose number only llvm-tblgen knows.
ANONYMOUS = "\0"


class EvaluationError(Exception):
    """Something that a name depends on is malformed, unknown or unsupported."""


class OutOfStepsError(Exception):
    """The budget of steps is spent. It is not an `EvaluationError`, so that it ends the whole top-level statement."""


class Bits(int):
    """An integer that knows its width, which matters once it is joined to others in `{a, b}`."""

    width = 1

    @classmethod
    def of(cls, value: int, width: int) -> "Bits":
        bits = cls(value & ((1 << width) - 1))
        bits.width = width
        return bits


@dataclass(frozen=True, slots=True, eq=False)
class Dag:
    operator: Value
    arguments: list[Value]
    names: list[str | None]
