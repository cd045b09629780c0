"""Values of the type `bits<n>`. An encoding leaves some bits to the operands, so those are not known."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from refscope.languages.tablegen.values import Bits, EvaluationError, Value

WIDEST = 1 << 12


@dataclass(frozen=True, slots=True)
class FieldBit:
    """Stands for a bit that is unset in another field of the record: `rs1{4}`, or with no `index` a `bit` field."""

    field: str
    index: int | None


class Unfolded(Enum):
    """An unset bit that a condition on the record's own fields chose. llvm-tblgen prints its expression."""

    BIT = "?"


Bit = int | FieldBit | Unfolded | None


@dataclass(frozen=True, slots=True)
class OpenBits:
    """Bits of which some are not known, lowest first. `is_whole_field` says that the expression was a field's name."""

    bits: tuple[Bit, ...]
    is_whole_field: bool = False


def joined(bits: Sequence[Bit]) -> Bits | OpenBits:
    """The value of these bits, lowest first."""
    if len(bits) > WIDEST:
        raise EvaluationError(f"a value has more than {WIDEST:,} bits")
    number = 0
    for bit in reversed(bits):
        if not isinstance(bit, int):
            return OpenBits(tuple(bits))
        number = number << 1 | bit
    return Bits.of(number, len(bits))


def split(value: Value, width: int | None = None) -> Sequence[Bit]:
    """A value's bits, lowest first. With no `width` it has its own, which is 1 for a plain number."""
    if width is None:
        width = len(value.bits) if type(value) is OpenBits else getattr(value, "width", 1)
    if isinstance(value, int):
        return [value >> place & 1 for place in range(width)]
    if value is None:
        return [None] * width
    bits = value.bits if type(value) is OpenBits else [value] if isinstance(value, FieldBit | Unfolded) else ()
    if len(bits) != width:
        raise EvaluationError(f"a value does not fit {width} bits")
    return bits


def picked(value: Value, places: Sequence[int]) -> Bits | OpenBits:
    """`value{places}`, which are written highest first."""
    if type(value) is OpenBits:
        return joined([value.bits[place] for place in reversed(places)])
    return joined([None if value is None else value >> place & 1 for place in reversed(places)])


def as_read_from(field: str, value: OpenBits) -> OpenBits:
    """What the record's other fields get when they name this one: an unset bit becomes a reference to it."""
    bits = (FieldBit(field, place) if bit is None else bit for place, bit in enumerate(value.bits))
    return OpenBits(tuple(bits), is_whole_field=True)
