"""What expressions evaluate to: int, str, list, Dag, LazyRecord, None for `?`, or the partly known bits of `bits`."""

from dataclasses import dataclass
from typing import Any, NamedTuple

Value = Any

# Stands in the name of an anonymous record, whose number only llvm-tblgen knows.
ANONYMOUS = "\0"
# Checked before a list or string is built. The step budget is charged only afterwards, too late for a huge one.
LONGEST_VALUE = 1 << 20


class EvaluationError(Exception):
    """Something that a value depends on is malformed, unknown or unsupported."""


class OutOfStepsError(Exception):
    """The budget of steps is spent. It is not an `EvaluationError`, so that it ends the whole top-level statement."""


class Diagnostic(NamedTuple):
    """A statement that could not be evaluated."""

    path: str
    line: int
    reason: str


class Bits(int):
    """An integer that knows its width, which matters once it is joined to others in `{a, b}`."""

    width = 1

    @classmethod
    def of(cls, value: int, width: int) -> "Bits":
        bits = cls(value & ((1 << width) - 1))
        bits.width = width
        return bits


class Code(str):
    """A string that was written as `[{ }]`, or has such a part. It differs only in how it is printed."""

    __slots__ = ()


@dataclass(frozen=True, slots=True, eq=False)
class Dag:
    operator: Value
    arguments: list[Value]
    names: list[str | None]
    operator_name: str | None = None


def checked_length(length: int) -> int:
    if length > LONGEST_VALUE:
        raise EvaluationError(f"a list or string would be longer than {LONGEST_VALUE:,}")
    return length


def join_strings(strings: list[str], separator: str = "") -> str:
    checked_length(sum(map(len, strings)) + len(separator) * len(strings))
    return Code(separator.join(strings)) if Code in map(type, strings) else separator.join(strings)


def join_lists(*lists: list[Value]) -> list[Value]:
    checked_length(sum(map(len, lists)))
    return [item for items in lists for item in items]


def join_dags(*dags: Dag) -> Dag:
    head = next((dag.operator for dag in dags if dag.operator is not None), None)
    name = next((dag.operator_name for dag in dags if dag.operator_name is not None), None)
    return Dag(head, join_lists(*(dag.arguments for dag in dags)), join_lists(*(dag.names for dag in dags)), name)
