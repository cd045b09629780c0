"""The methods that an operation and its adaptor have for each operand, result, attribute, region and successor."""

from collections.abc import Iterator
from typing import NamedTuple

from refscope.languages.tablegen.records import LazyRecord
from refscope.languages.tablegen.values import Dag
from refscope.links.tablegen.backends.inputs import flag, text
from refscope.links.tablegen.backends.mlir.members import (
    camel_case,
    type_class,
)


class Part(NamedTuple):
    """`name` is as an accessor spells it, and empty if there is none."""

    name: str
    constraint: LazyRecord

    def is_variadic(self) -> bool:
        return any(map(self.constraint.is_a, ("Variadic", "VariadicRegion", "VariadicSuccessor")))

    def is_variable(self) -> bool:
        return self.is_variadic() or self.constraint.is_a("Optional")


def parts(dag: Dag) -> list[Part]:
    """A constraint that no known file defines is left out."""
    found = (
        Part(camel_case(name or ""), each) for each, name in zip(dag.arguments, dag.names, strict=True) if each.layer
    )
    return [Part(name, each.field("constraint") if each.is_a("OpVariable") else each) for name, each in found]


def operand(part: Part) -> Iterator[str]:
    if part.constraint.is_a("VariadicOfVariadic"):
        yield f"::mlir::OperandRangeRange get{part.name}();"
        yield f"::mlir::MutableOperandRangeRange get{part.name}Mutable();"
    else:
        yield f"{'::mlir::Operation::operand_range' if part.is_variadic() else _value(part)} get{part.name}();"
        yield f"::mlir::{'MutableOperandRange ' if part.is_variable() else 'OpOperand &'}get{part.name}Mutable();"


def adaptor_operand(part: Part) -> Iterator[str]:
    if part.constraint.is_a("VariadicOfVariadic"):
        yield f"::llvm::SmallVector<RangeT> get{part.name}();"
    else:
        yield f"{'RangeT' if part.is_variadic() else 'ValueT'} get{part.name}();"


def result(part: Part) -> Iterator[str]:
    yield f"{'::mlir::Operation::result_range' if part.is_variadic() else _value(part)} get{part.name}();"


def _value(part: Part) -> str:
    name = type_class(part.constraint)
    return "::mlir::Value" if name == "::mlir::Type" else f"::mlir::TypedValue<{name}>"


def attribute_getters(part: Part) -> Iterator[str]:
    yield f"{_storage(part)} get{part.name}Attr();"
    if returned := text(part.constraint, "returnType").strip():
        yield f"{returned} get{part.name}();"


def attribute_setters(part: Part) -> Iterator[str]:
    name, attribute = part
    yield f"::mlir::StringAttr get{name}AttrName();"
    yield f"static ::mlir::StringAttr get{name}AttrName(::mlir::OperationName name);"
    yield f"void set{name}Attr({_storage(part)} attr);"
    if flag(attribute, "isOptional"):
        yield f"::mlir::Attribute remove{name}Attr();"
    base = attribute.field("baseAttr") or attribute
    if text(base, "constBuilderCall") and text(base, "returnType").strip() != _storage(part):
        yield f"void set{name}({text(attribute, 'returnType').strip()} attrValue);"


def _storage(part: Part) -> str:
    return text(part.constraint, "storageType").strip() or "::mlir::Attribute"


def region(part: Part) -> Iterator[str]:
    yield f"{'::mlir::MutableArrayRef<::mlir::Region> ' if part.is_variadic() else '::mlir::Region &'}get{part.name}();"


def adaptor_region(part: Part) -> Iterator[str]:
    yield f"::mlir::{'RegionRange ' if part.is_variadic() else 'Region &'}get{part.name}();"


def successor(part: Part) -> Iterator[str]:
    yield f"::mlir::{'SuccessorRange ' if part.is_variadic() else 'Block *'}get{part.name}();"
