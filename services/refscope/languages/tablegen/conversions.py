"""What becomes of a value that is given to a typed field or parameter. Only numbers and bits change."""

import operator
import re
from collections.abc import Callable

from refscope.languages.tablegen.bits import FieldBit, OpenBits, joined, split
from refscope.languages.tablegen.values import Bits, EvaluationError, Value

Conversion = Callable[[Value], Value]

# The kinds of value that a conversion may change.
CONVERTIBLE = frozenset({int, bool, Bits, OpenBits, FieldBit, list})
WORD = 1 << 64
_BITS_TYPE = re.compile(r"bits<(\d{1,4})>", re.ASCII)


def signed(number: int) -> int:
    return (operator.index(number) + WORD // 2) % WORD - WORD // 2


def width_of(type_name: str) -> int | None:
    found = _BITS_TYPE.fullmatch(type_name)
    return int(found[1]) if found else None


def conversion_to(written: str, type_named: Callable[[str], str], spend: Callable[[int], None]) -> Conversion | None:
    """None where no value changes. `type_named` says what a deftype stands for."""
    type_name = type_named(written)
    if type_name == "int":
        return _to_int
    if type_name == "bit":
        return lambda value: split(value, 1)[0]
    if (width := width_of(type_name)) is not None:
        return lambda value: _to_bits(value, width)
    if type_name.startswith("list<") and (each := conversion_to(type_name[5:-1], type_named, spend)):

        def to_list(items: Value) -> Value:
            spend(len(items) // 4)
            return [None if item is None else each(item) for item in items]

        return to_list
    return None


def _to_int(value: Value) -> int:
    if not isinstance(value, int):
        raise EvaluationError("bits that are not all set are used as a number")
    return value if type(value) is int else signed(value)


def _to_bits(value: Value, width: int) -> Bits | OpenBits:
    if isinstance(value, int):
        # The sign of a negative number reaches no further than its 64 bits.
        return Bits.of(value % WORD if value < 0 else value, width)
    if type(value) is OpenBits and len(value.bits) == width:
        return value
    return joined(split(value, width))
