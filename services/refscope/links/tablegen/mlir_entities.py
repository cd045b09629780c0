"""The other names of MLIR's operations, types, attributes and passes, as mlir-tblgen makes them from their records."""

import re
from collections.abc import Collection

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import has_field, text
from refscope.links.tablegen.backends.mlir.operations import class_name
from refscope.links.tablegen.facts import Entity, Kind

_CALLED = re.compile(r"\s*([\w:]+)\s*\(")


def mlir_entity(record: LazyRecord, name: str, ancestors: Collection[str]) -> Entity | None:
    """Other projects have classes of these names too, so a field of MLIR's must be there as well."""
    if "Op" in ancestors and has_field(record, "opDialect"):
        dialect = record.field("opDialect")
        namespace = text(record if has_field(record, "cppNamespace") else dialect, "cppNamespace")
        return Entity(
            Kind.OPERATION, name, _dotted(dialect, text(record, "opName")), _qualified(namespace, class_name(record))
        )
    if "AttrOrTypeDef" in ancestors and has_field(record, "mnemonic"):
        dialect = record.field("dialect")
        cpp = _qualified(text(dialect, "cppNamespace"), text(record, "cppClassName"))
        return Entity(Kind.TYPE_OR_ATTRIBUTE, name, _dotted(dialect, text(record, "mnemonic")), cpp)
    if "PassBase" in ancestors and has_field(record, "argument"):
        constructor = _CALLED.match(text(record, "constructor"))
        return Entity(Kind.PASS, name, text(record, "argument"), constructor[1].strip(":") if constructor else "")
    return None


def _dotted(dialect: LazyRecord, mnemonic: str) -> str:
    """The builtin types and attributes have no mnemonic, and so no name in the text."""
    return f"{text(dialect, 'name')}.{mnemonic}".removeprefix(".") if mnemonic else ""


def _qualified(namespace: str, name: str) -> str:
    return f"{namespace}::{name}".lstrip(":")
