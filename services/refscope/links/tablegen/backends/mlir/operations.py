"""An operation's class and its adaptors."""

from collections.abc import Callable, Iterable, Iterator

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import Input, flag, text
from refscope.links.tablegen.backends.mlir import accessors
from refscope.links.tablegen.backends.mlir.accessors import Part, parts
from refscope.links.tablegen.backends.mlir.members import (
    parameters,
    trait_classes,
    trait_members,
    traits_of,
    type_class,
)
from refscope.links.tablegen.backends.text import (
    braced,
    namespace,
    section,
    verbatim,
)

_BUILDER = "::mlir::OpBuilder &odsBuilder, ::mlir::OperationState &odsState"
_GENERIC_BUILDER = (
    f"static void build({_BUILDER}, ::mlir::TypeRange resultTypes, ::mlir::ValueRange operands,"
    " ::llvm::ArrayRef<::mlir::NamedAttribute> attributes = {});"
)
_PATTERNS = "static void getCanonicalizationPatterns(::mlir::RewritePatternSet &results, ::mlir::MLIRContext *context);"
_ASSEMBLY = (
    "static ::mlir::ParseResult parse(::mlir::OpAsmParser &parser, ::mlir::OperationState &result);",
    "void print(::mlir::OpAsmPrinter &printer);",
)
_ALWAYS = (
    "using Op::Op;",
    "using Op::print;",
    "using FoldAdaptor = GenericAdaptor<::llvm::ArrayRef<::mlir::Attribute>>;",
    "static ::llvm::ArrayRef<::llvm::StringRef> getAttributeNames();",
    "static constexpr ::llvm::StringLiteral getOperationName();",
    "::mlir::Operation::operand_range getODSOperands(unsigned index);",
    "::mlir::Operation::result_range getODSResults(unsigned index);",
    "::llvm::LogicalResult verifyInvariants();",
)


def declarations(given: Input, records: list[LazyRecord]) -> list[str]:
    forward = given.each(
        records, lambda record: namespace(text(record, "cppNamespace"), [f"class {class_name(record)};"])
    )
    classes = given.each(records, lambda record: _Operation(given, record).lines())
    return [*forward, *section("GET_OP_CLASSES", classes)] if forward else []


def class_name(record: LazyRecord) -> str:
    """The record's name, less the dialect's prefix."""
    prefix, _, rest = record.name.partition("_")
    return rest if prefix and rest else record.name


class _Operation:
    def __init__(self, given: Input, record: LazyRecord) -> None:
        self._given, self._record, self._name = given, record, class_name(record)
        arguments = parts(record.field("arguments"))
        self._operands, self._attributes = (
            [part for part in arguments if part.constraint.layer and part.constraint.is_a(kind)]
            for kind in ("TypeConstraint", "Attr")
        )
        self._results, self._regions, self._successors = (
            parts(record.field(field)) for field in ("results", "regions", "successors")
        )
        self._traits = traits_of(record.field("traits"))

    def lines(self) -> list[str]:
        return namespace(text(self._record, "cppNamespace"), self._adaptors(), self._class())

    def _each(self, listed: list[Part], write: Callable[[Part], Iterable[str]]) -> list[str]:
        return self._given.each((part for part in listed if part.name), write)

    def _adaptors(self) -> Iterator[str]:
        name = self._name
        base = braced(
            f"class {name}GenericAdaptorBase",
            ["public:", "::mlir::DictionaryAttr getAttributes();"],
            self._each(self._attributes, accessors.attribute_getters),
            self._each(self._regions, accessors.adaptor_region),
            ["::mlir::RegionRange getRegions();"]
            if self._regions and not self._names("Regions", self._regions)
            else [],
        )
        yield from namespace("detail", base)
        yield from braced(
            f"template <typename RangeT> class {name}GenericAdaptor : public detail::{name}GenericAdaptorBase",
            [
                "using ValueT = ::llvm::detail::ValueOfRange<RangeT>;",
                "public:",
                "RangeT getODSOperands(unsigned index);",
            ],
            self._each(self._operands, accessors.adaptor_operand),
            [] if self._names("Operands", self._operands) else ["RangeT getOperands();"],
        )
        yield from braced(
            f"class {name}Adaptor : public {name}GenericAdaptor<::mlir::ValueRange>",
            ["public:", f"using {name}GenericAdaptor::{name}GenericAdaptor;", f"{name}Adaptor({name} op);"],
            ["::llvm::LogicalResult verify(::mlir::Location loc);"],
        )

    @staticmethod
    def _names(name: str, listed: list[Part]) -> bool:
        return any(part.name == name for part in listed)

    def _class(self) -> list[str]:
        given, record, name = self._given, self._record, self._name
        counts = given.each([record], lambda _: self._count_traits())
        traits = dict.fromkeys([*(f"::mlir::OpTrait::{each}" for each in counts), *trait_classes(given, self._traits)])
        return braced(
            f"class {name} : public ::mlir::Op<{', '.join([name, *traits])}>",
            ["public:", f"using Adaptor = {name}Adaptor;"],
            [f"template <typename RangeT> using GenericAdaptor = {name}GenericAdaptor<RangeT>;", *_ALWAYS],
            self._each(self._operands, accessors.operand),
            self._each(self._results, accessors.result),
            self._each(self._regions, accessors.region),
            self._each(self._successors, accessors.successor),
            self._each(self._attributes, accessors.attribute_getters),
            self._each(self._attributes, accessors.attribute_setters),
            given.each(
                record.field("builders") or (),
                lambda builder: [f"static void build({parameters(builder.field('dagParams'), _BUILDER)});"],
            ),
            given.each([record], self._hooks),
            trait_members(given, self._traits),
            given.each([record], lambda _: verbatim(text(record, "extraClassDeclaration"))),
        )

    def _count_traits(self) -> Iterator[str]:
        yield _count_trait("Region", self._regions)
        yield _count_trait("Result", self._results)
        if self._has_one_result():
            yield f"OneTypedResult<{type_class(self._results[0].constraint)}>::Impl"
        yield _count_trait("Successor", self._successors)
        yield _count_trait("Operand", self._operands)
        yield "OpInvariants"

    def _has_one_result(self) -> bool:
        return len(self._results) == 1 and not self._results[0].is_variable()

    def _hooks(self, record: LazyRecord) -> Iterator[str]:
        if not flag(record, "skipDefaultBuilders"):
            yield _GENERIC_BUILDER
        if flag(record, "hasCustomAssemblyFormat") or text(record, "assemblyFormat"):
            yield from _ASSEMBLY
        if any(trait.name == "AttrSizedOperandSegments" for trait in self._traits):
            yield "::mlir::StringAttr getOperandSegmentSizesAttrName();"
            yield "static ::mlir::StringAttr getOperandSegmentSizesAttrName(::mlir::OperationName name);"
        if flag(record, "hasVerifier"):
            yield "::llvm::LogicalResult verify();"
        if flag(record, "hasRegionVerifier"):
            yield "::llvm::LogicalResult verifyRegions();"
        if flag(record, "hasCanonicalizer") or flag(record, "hasCanonicalizeMethod"):
            yield _PATTERNS
        if flag(record, "hasCanonicalizeMethod"):
            yield f"static ::llvm::LogicalResult canonicalize({self._name} op, ::mlir::PatternRewriter &rewriter);"
        if flag(record, "hasFolder") and self._has_one_result():
            yield "::mlir::OpFoldResult fold(FoldAdaptor adaptor);"
        elif flag(record, "hasFolder"):
            yield "::llvm::LogicalResult fold(FoldAdaptor adaptor, ::llvm::SmallVectorImpl<::mlir::OpFoldResult> &out);"
        effects = {text(trait, "baseEffectName") for trait in self._traits if trait.is_a("SideEffectsTraitBase")}
        for effect in sorted(effects):
            yield f"void getEffects(::llvm::SmallVectorImpl<::mlir::SideEffects::EffectInstance<{effect}>> &effects);"


def _count_trait(noun: str, listed: list[Part]) -> str:
    fixed = sum(not part.is_variable() for part in listed)
    if fixed < len(listed):
        return f"AtLeastN{noun}s<{fixed}>::Impl" if fixed else f"Variadic{noun}s"
    return {0: f"Zero{noun}s", 1: f"One{noun}"}.get(fixed, f"N{noun}s<{fixed}>::Impl")
