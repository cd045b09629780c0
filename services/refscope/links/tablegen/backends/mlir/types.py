"""The class of a type or an attribute."""

from collections.abc import Iterator

from refscope.languages.tablegen.records import LazyRecord
from refscope.languages.tablegen.values import Dag, Value
from refscope.links.tablegen.backends.inputs import Input, flag, has_field, text
from refscope.links.tablegen.backends.mlir.members import (
    camel_case,
    of_own_dialect,
    parameters,
    trait_classes,
    trait_members,
    traits_of,
)
from refscope.links.tablegen.backends.text import (
    braced,
    namespace,
    section,
    verbatim,
)

_CONTEXT = "::mlir::MLIRContext *context"
_EMIT_ERROR = "::llvm::function_ref<::mlir::InFlightDiagnostic()> emitError"


def declarations(given: Input, records: list[LazyRecord]) -> list[str]:
    if not (records := of_own_dialect(given, records)):
        return []
    macro = "GET_TYPEDEF_CLASSES" if records[0].is_a("TypeDef") else "GET_ATTRDEF_CLASSES"
    forward = given.each(records, lambda record: namespace(_space(record), [f"class {text(record, 'cppClassName')};"]))
    return section(macro, forward, given.each(records, lambda record: namespace(_space(record), _class(given, record))))


def _space(record: LazyRecord) -> str:
    return text(record.field("dialect"), "cppNamespace")


def _class(given: Input, record: LazyRecord) -> Iterator[str]:
    name, is_type = text(record, "cppClassName"), record.is_a("TypeDef")
    value, base = ("::mlir::Type", "TypeBase") if is_type else ("::mlir::Attribute", "AttrBase")
    dag, traits = record.field("parameters"), traits_of(record.field("traits"))
    storage = f"{value}Storage"
    if dag.arguments:
        if flag(record, "genStorageClass"):
            yield from namespace(text(record, "storageNamespace"), [f"struct {text(record, 'storageClass')};"])
        storage = f"{text(record, 'storageNamespace')}::{text(record, 'storageClass')}"
    members = ["public:", "using Base::Base;", *given.each([record], lambda record: _builders(record, name, dag))]
    if text(record, "mnemonic"):
        members.append("static constexpr ::llvm::StringLiteral getMnemonic();")
    if flag(record, "hasCustomAssemblyFormat") or text(record, "assemblyFormat"):
        members.append(f"static {value} parse(::mlir::AsmParser &parser{'' if is_type else ', ::mlir::Type type'});")
        members.append("void print(::mlir::AsmPrinter &printer) const;")
    if flag(record, "genAccessors"):
        members += given.each(
            zip(dag.arguments, dag.names, strict=True),
            lambda each: [f"{_type(each[0], 'cppAccessorType')} get{camel_case(each[1])}() const;"],
        )
    arguments = ", ".join([name, text(record, "cppBaseClassName"), storage, *trait_classes(given, traits)])
    yield from braced(
        f"class {name} : public {value}::{base}<{arguments}>",
        members,
        trait_members(given, traits, is_const=True),
        verbatim(text(record, "extraClassDeclaration")),
    )


def _builders(record: LazyRecord, name: str, dag: Dag) -> Iterator[str]:
    stored = [f"{_type(each, 'cppType')} {label}" for each, label in zip(dag.arguments, dag.names, strict=True)]
    forms = [(name, ", ".join([_CONTEXT, *stored]))] if stored and not flag(record, "skipDefaultBuilders") else []
    for builder in record.field("builders") or ():
        leading = [] if flag(builder, "hasInferredContextParam") else [_CONTEXT]
        result = text(builder, "returnType") if has_field(builder, "returnType") else ""
        forms.append((result or name, parameters(builder.field("dagParams"), *leading)))
    is_checked = bool(stored) and flag(record, "genVerifyDecl")
    for result, taken in forms:
        yield f"static {result} get({taken});"
        if is_checked:
            yield f"static {result} getChecked({', '.join(filter(None, (_EMIT_ERROR, taken)))});"
    if is_checked:
        yield f"static ::llvm::LogicalResult verify({', '.join([_EMIT_ERROR, *stored])});"


def _type(parameter: Value, field: str) -> str:
    """A parameter is a C++ type, or a record that names one."""
    return parameter if isinstance(parameter, str) else text(parameter, field, "cppType", "cppClassName")
