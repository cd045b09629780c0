"""Picks the functions among the operations, and the other symbols that they define."""

import re
from collections.abc import Iterable, Iterator

from refscope.index.analysis import DECL, DEF, Function
from refscope.languages.mlir.code import Code
from refscope.languages.mlir.dialects import Nature, nature_of
from refscope.languages.mlir.operations import Operation

_EMPTY_REGION = re.compile(rb"\{\s*+\}")
# Far above real code. They keep the qualified names of a generated file linear in its size.
_DEEPEST, _LONGEST_QUALIFIER = 16, 200


def symbol_role(operation: Operation, code: bytes) -> int | None:
    """None if the operation only refers to its symbol."""
    nature = nature_of(operation.name)
    if nature is Nature.FUNCTION:
        return DEF if _has_body(operation, code) else DECL
    return DEF if nature is not Nature.OTHER or operation.is_generic or operation.body_start is not None else None


def _has_body(operation: Operation, code: bytes) -> bool:
    """The generic form writes a declaration with an empty region."""
    start = operation.body_start
    return start is not None and not (operation.is_generic and _EMPTY_REGION.match(code, start))


def functions_among(operations: Iterable[Operation], code: Code) -> Iterator[Function]:
    """Every operation with a symbol and a body, but for modules. Their names qualify those of their functions."""
    text = code.pieces.text
    for operation in operations:
        if operation.symbol and _has_body(operation, code.text) and nature_of(operation.name) is not Nature.MODULE:
            start, end = operation.symbol
            if name := text[start:end].decode():
                qualified = "::".join([*reversed(list(_modules_around(operation, text))), name])
                is_local = b" private " in code.text[operation.name_end : start]
                yield Function(name, qualified, operation.start, operation.end, start, end, is_local)


def _modules_around(operation: Operation, text: bytes) -> Iterator[str]:
    """The innermost first."""
    outer = operation.parent
    for _ in range(_DEEPEST):
        if outer is None:
            return
        if outer.symbol and nature_of(outer.name) is Nature.MODULE:
            start, end = outer.symbol
            yield text[start : min(end, start + _LONGEST_QUALIFIER)].decode(errors="ignore")
        outer = outer.parent
