"""A pass's options, its base class, and the functions that create and register it."""

from collections.abc import Iterator

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import Input, text
from refscope.links.tablegen.backends.text import (
    braced,
    names_of,
    namespace,
    section,
)

_PASS = "std::unique_ptr<::mlir::Pass>"
_METHODS = (
    "static constexpr ::llvm::StringLiteral getArgumentName();",
    "static constexpr ::llvm::StringLiteral getPassName();",
    *(f"::llvm::StringRef get{what}() const override;" for what in ("Argument", "Description", "Name")),
    "static bool classof(const ::mlir::Pass *pass);",
    f"{_PASS} clonePass() const override;",
    "void getDependentDialects(::mlir::DialectRegistry &registry) const override;",
)


def declarations(given: Input, passes: list[LazyRecord]) -> list[str]:
    if not (names := names_of(passes)):
        return []
    return [
        *section("GEN_PASS_DECL", (f"#define GEN_PASS_DECL_{name.upper()}" for name in names)),
        *given.each(passes, _sections),
        *section("GEN_PASS_REGISTRATION", (f"void register{name}{end}();" for name in names for end in ("", "Pass"))),
        *section("GEN_PASS_CLASSES", given.each(passes, lambda record: _base_class(record, with_options=False))),
    ]


def _sections(record: LazyRecord) -> Iterator[str]:
    name, options = record.name, record.field("options")
    fields = [f"{_option_type(each, '::llvm::ArrayRef<{}>', '{}')} {text(each, 'cppName')};" for each in options]
    lines = braced(f"struct {name}Options", fields) if options else []
    if not text(record, "constructor"):
        lines += [
            f"{_PASS} create{name}({taken});" for taken in ["", f"const {name}Options &options"][: 1 + bool(options)]
        ]
    yield from section(f"GEN_PASS_DECL_{name.upper()}", lines)
    yield from section(
        f"GEN_PASS_DEF_{name.upper()}", namespace("impl", _base_class(record, with_options=bool(options)))
    )


def _base_class(record: LazyRecord, with_options: bool) -> list[str]:
    name = f"{record.name}Base"
    options = (
        f"{_option_type(each, '::mlir::Pass::ListOption<{}>', '::mlir::Pass::Option<{}>')} {text(each, 'cppName')};"
        for each in record.field("options")
    )
    return braced(
        f"template <typename DerivedT> class {name} : public {text(record, 'baseClass')}",
        ["public:", f"using Base = {name};", f"{name}();", f"{name}(const {name} &other);", *_METHODS],
        [f"{name}(const {record.name}Options &options);"] if with_options else [],
        ["protected:", *options],
        (f"::mlir::Pass::Statistic {text(each, 'cppName')};" for each in record.field("statistics")),
    )


def _option_type(option: LazyRecord, as_list: str, as_single: str) -> str:
    return (as_list if option.is_a("ListOption") else as_single).format(text(option, "type"))
