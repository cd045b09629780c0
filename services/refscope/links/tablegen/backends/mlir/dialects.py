"""A dialect's class."""

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import Input, flag, text
from refscope.links.tablegen.backends.text import (
    braced,
    namespace,
    verbatim,
)

_OPERATION = "::mlir::Operation *op"
_ATTRIBUTE = "::mlir::NamedAttribute attribute"
_IN_REGION = "unsigned region, unsigned index"
_PRINTER = "::mlir::DialectAsmPrinter &os"
_MEMBERS = {
    "useDefaultAttributePrinterParser": (
        "::mlir::Attribute parseAttribute(::mlir::DialectAsmParser &parser, ::mlir::Type type) const",
        f"void printAttribute(::mlir::Attribute attr, {_PRINTER}) const",
    ),
    "useDefaultTypePrinterParser": (
        "::mlir::Type parseType(::mlir::DialectAsmParser &parser) const",
        f"void printType(::mlir::Type type, {_PRINTER}) const",
    ),
    "hasCanonicalizer": ("void getCanonicalizationPatterns(::mlir::RewritePatternSet &results) const",),
    "hasConstantMaterializer": (
        "::mlir::Operation *materializeConstant(::mlir::OpBuilder &builder, ::mlir::Attribute value,"
        " ::mlir::Type type, ::mlir::Location loc)",
    ),
    "hasOperationAttrVerify": (f"::llvm::LogicalResult verifyOperationAttribute({_OPERATION}, {_ATTRIBUTE})",),
    "hasRegionArgAttrVerify": (
        f"::llvm::LogicalResult verifyRegionArgAttribute({_OPERATION}, {_IN_REGION}, {_ATTRIBUTE})",
    ),
    "hasRegionResultAttrVerify": (
        f"::llvm::LogicalResult verifyRegionResultAttribute({_OPERATION}, {_IN_REGION}, {_ATTRIBUTE})",
    ),
    "hasOperationInterfaceFallback": (
        "void *getRegisteredInterfaceForOp(::mlir::TypeID interfaceID, ::mlir::OperationName opName)",
    ),
}


def declarations(given: Input, dialects: list[LazyRecord]) -> list[str]:
    return given.each(dialects[-1:], _class)


def _class(dialect: LazyRecord) -> list[str]:
    name = dialect.name.replace("_", "")
    base = "ExtensibleDialect" if flag(dialect, "isExtensible") else "Dialect"
    members = [
        f"explicit {name}(::mlir::MLIRContext *context);",
        "void initialize();",
        "public:",
        f"~{name}() override;",
        "static constexpr ::llvm::StringLiteral getDialectNamespace();",
        *(f"{member} override;" for mark, each in _MEMBERS.items() if flag(dialect, mark) for member in each),
        *verbatim(text(dialect, "extraClassDeclaration")),
    ]
    return namespace(text(dialect, "cppNamespace"), braced(f"class {name} : public ::mlir::{base}", members))
