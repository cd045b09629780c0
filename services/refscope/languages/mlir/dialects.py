"""What is known of operations from their names alone. Each dialect has its own syntax, and no build is at hand."""

import re
from enum import Enum, auto
from functools import lru_cache

TOP_DIALECT = b"builtin"
# Directly inside these operations, that dialect's name may be left out. `builtin.func` is LLVM 13's.
DEFAULT_DIALECTS = {
    b"builtin.module": b"builtin",
    b"builtin.func": b"std",
    b"func.func": b"func",
    b"async.func": b"async",
    b"shape.func": b"shape",
    b"shape.function_library": b"shape",
    b"pdl.pattern": b"pdl",
    b"pdl.rewrite": b"pdl",
    b"test.default_dialect": b"test",
    b"transform.sequence": b"transform",
    b"transform.named_sequence": b"transform",
    b"transform.with_pdl_patterns": b"transform",
}
# All the operations of the two dialects that are most often left out.
CLOSED_DIALECTS = {
    b"builtin": frozenset({b"module", b"unrealized_conversion_cast", b"func"}),
    b"func": frozenset({b"func", b"call", b"call_indirect", b"constant", b"return"}),
}


class Nature(Enum):
    """What an operation does with the `@name` that follows its own."""

    FUNCTION = auto()  # defines it if it has a body, and else declares it
    MODULE = auto()  # defines it, and qualifies the names inside
    GLOBAL = auto()  # defines it
    OTHER = auto()  # defines it if it has a region, and else refers to it


_NATURES = {
    Nature.FUNCTION: re.compile(rb"func|function|named_sequence|subgraph"),
    Nature.MODULE: re.compile(rb"module|function_library|dialect|comdat"),
    Nature.GLOBAL: re.compile(
        rb"global|GlobalVariable|SpecConstant(?:Composite)?|variable|mesh|binary|declare|routine|type_info"
        rb"|dispatch_table|comdat_selector|symbol|pattern|type|attribute|operation"
    ),
}


@lru_cache(maxsize=4096)
def nature_of(operation: bytes) -> Nature:
    last = operation.rpartition(b".")[2]
    return next((nature for nature, names in _NATURES.items() if names.fullmatch(last)), Nature.OTHER)
