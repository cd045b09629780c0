"""`GenVT.inc`: the machine value types."""

from collections.abc import Iterator

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import Input, has_field, text
from refscope.links.tablegen.backends.text import (
    Header,
    enumerators,
    section,
)

_RANGES = (
    *("", "INTEGER_", "FP_", "VECTOR_"),
    *(f"{kind}{length}_VECTOR_" for kind in ("", "INTEGER_", "FP_") for length in ("FIXEDLEN", "SCALABLE")),
)


def headers(given: Input) -> Iterator[Header]:
    if given.stem == "ValueTypes" and (rows := given.each(given.own("ValueType"), _row)):
        ranges = enumerators(f"{end}_{name}VALUETYPE" for name in _RANGES for end in ("FIRST", "LAST"))
        yield "GenVT.inc", [*section("GET_VT_ATTR", rows, keep=True), *section("GET_VT_RANGES", ranges, keep=True)]


def _row(record: LazyRecord) -> Iterator[str]:
    """Releases add columns as they add fields. Only the name and the number declare anything."""
    if not has_field(record, "isOverloaded"):
        return
    columns = 6 + 2 * has_field(record, "isNormalValueType") + 2 * has_field(record, "isRISCVVecTuple")
    name = text(record, "LLVMName") if has_field(record, "LLVMName") else record.name
    yield f"GET_VT_ATTR({name}, {int(record.field('Value'))}{', 0' * columns})"
