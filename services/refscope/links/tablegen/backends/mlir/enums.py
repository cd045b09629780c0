"""An enum, its functions, and the attribute that holds it."""

from collections.abc import Iterator
from contextlib import suppress

from refscope.languages.tablegen.records import LazyRecord
from refscope.languages.tablegen.values import ANONYMOUS
from refscope.links.tablegen.backends.inputs import UNKNOWABLE, Input, flag, text
from refscope.links.tablegen.backends.text import (
    braced,
    enum,
    namespace,
)


def declarations(given: Input, enums: list[LazyRecord]) -> list[str]:
    # An attribute may define the enum that it wraps in place, with no name.
    wrapped: list[LazyRecord] = []
    for attribute in given.all("EnumAttr", nearby=True):
        with suppress(*UNKNOWABLE):
            wrapped += [each for each in [attribute.field("enum")] if each.name == ANONYMOUS]
    return given.each([*enums, *wrapped], lambda record: namespace(text(record, "cppNamespace"), _enum(record)))


def _enum(record: LazyRecord) -> Iterator[str]:
    name, number = text(record, "className"), text(record, "underlyingType") or "unsigned"
    symbols = [text(case, "symbol") for case in record.field("enumerants")]
    yield from enum(f"enum class {name} : {number}", (f"_{each}" if each[:1].isdigit() else each for each in symbols))
    string = text(record, "symbolToStringFnRetType")
    is_unsigned = all(case.field("value") >= 0 for case in record.field("enumerants"))
    if is_unsigned:
        yield f"::std::optional<{name}> {text(record, 'underlyingToSymbolFnName')}({number});"
    yield f"::std::optional<{name}> {text(record, 'stringToSymbolFnName')}(::llvm::StringRef);"
    yield f"{string} {text(record, 'symbolToStringFnName')}({name});"
    yield f"{string} stringifyEnum({name} enumValue);"
    yield "template <typename EnumType> ::std::optional<EnumType> symbolizeEnum(::llvm::StringRef);"
    if record.is_a("BitEnumAttr"):
        pair = f"{name} bits, {name} bit"
        yield from (f"{name} operator{sign}({pair});" for sign in "|&^")
        yield f"{name} operator~({name} bits);"
        yield from (f"bool bitEnumContains{which}({pair});" for which in ("All", "Any"))
        yield f"{name} bitEnumClear({pair});"
        yield f"{name} bitEnumSet({pair}, bool value = true);"
    elif is_unsigned:
        yield f"unsigned {text(record, 'maxEnumValFnName')}();"
    if flag(record, "genSpecializedAttr"):
        attribute = text(record, "specializedAttrClassName")
        members = [
            "public:",
            f"using ValueType = {name};",
            "static bool classof(::mlir::Attribute attr);",
            f"static {attribute} get(::mlir::MLIRContext *context, {name} val);",
            f"{name} getValue() const;",
        ]
        yield from braced(f"class {attribute} : public ::mlir::IntegerAttr", members)
