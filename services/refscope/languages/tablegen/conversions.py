"""What becomes of a value that is given to a typed field or parameter. Only numbers and bits change."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache

from refscope.languages.tablegen.bits import FieldBit, OpenBits, joined, split
from refscope.languages.tablegen.values import Bits, EvaluationError, Value

Conversion = Callable[[Value], Value]

# The kinds of value that a conversion may change.
CONVERTIBLE = frozenset({int, bool, Bits, OpenBits, FieldBit})
WORD = 1 << 64
_BITS_TYPE = re.compile(r"bits<(\d{1,4})>", re.ASCII)


def signed(number: int) -> int:
    return (operator.index(number) + WORD // 2) % WORD - WORD // 2


def width_of(type_name: str) -> int | None:
    found = _BITS_TYPE.fullmatch(type_name)
    return int(found[1]) if found else None


@lru_cache(maxsize=1024)
def conversion_to(type_name: str) -> Conversion | None:
    """None where no value changes. llvm-tblgen leaves the items of a list as they were written."""
    if type_name == "int":
        return _to_int
    if type_name == "bit":
        return lambda value: split(value, 1)[0]
    width = width_of(type_name)
    return None if width is None else lambda value: _to_bits(value, width)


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
