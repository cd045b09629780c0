"""`Attrs.inc`: the class of each of Clang's attributes."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import Input, flag, has_field, superclasses, text
from refscope.links.tablegen.backends.text import (
    Header,
    braced,
    capitalised,
    enum,
    guarded,
    joined,
    verbatim,
)

# These are classes in TableGen alone.
_NO_BASES = ("TargetSpecificAttr", "DeclOrTypeAttr")
_SINGLE_TYPES = {
    "BoolArgument": "bool",
    "IntArgument": "int",
    "UnsignedArgument": "unsigned",
    "IdentifierArgument": "IdentifierInfo *",
    "ExprArgument": "Expr *",
    "StringArgument": "llvm::StringRef",
    "VersionArgument": "VersionTuple",
    "ParamIdxArgument": "ParamIdx",
    "OMPTraitInfoArgument": "OMPTraitInfo *",
    "WrappedAttr": "Attr *",
}
_ELEMENT_TYPES = {
    "VariadicUnsignedArgument": "unsigned",
    "VariadicExprArgument": "Expr *",
    "VariadicStringArgument": "StringRef",
    "VariadicIdentifierArgument": "IdentifierInfo *",
    "VariadicParamIdxArgument": "ParamIdx",
    "VariadicParamOrParamIdxArgument": "int",
    "VariadicOMPInteropInfoArgument": "OMPInteropInfo",
}
# The syntaxes that one spelling stands for. The last is used only if it is allowed in C.
_SYNTAXES = {"GCC": ("GNU", "CXX11_gnu", "C23_gnu"), "Clang": ("GNU", "CXX11_clang", "C23_clang")}


class _Argument(NamedTuple):
    """`parameters` are what a constructor takes for it."""

    members: list[str]
    parameters: str


def headers(given: Input) -> Iterator[Header]:
    if given.stem == "Attr" and (classes := given.each(given.own("Attr"), _class)):
        yield "../AST/Attrs.inc", guarded("LLVM_CLANG_ATTR_CLASSES_INC", classes)


def _class(attribute: LazyRecord) -> list[str]:
    if not attribute.field("ASTNode"):
        return []
    name, base = f"{attribute.name}Attr", next(each for each in superclasses(attribute) if each not in _NO_BASES)
    records = attribute.field("Args")
    arguments = [(record, _argument(record)) for record in records]
    spellings = [each for spelling in attribute.field("Spellings") for each in _spellings(spelling)]
    members = enum("enum Spelling", [*spellings, "SpellingNotCalculated"]) if len(spellings) > 1 else []
    last = "SourceRange Range = {}" + ", Spelling S = SpellingNotCalculated" * bool(members)
    if len({text(spelling, "Name").strip("_") for spelling in attribute.field("Spellings")}) > 1:
        members.append("Spelling getSemanticSpelling() const;")
    members += joined(argument.members for _, argument in arguments)

    def parameters(*left_out: str) -> str:
        kept = (each for record, each in arguments if not any(flag(record, mark) for mark in left_out))
        return "".join(f", {argument.parameters}" for argument in kept)

    for taken in dict.fromkeys([parameters(), parameters("Fake")]):
        for factory, end in product(("CreateImplicit", "Create"), ("const AttributeCommonInfo &CommonInfo", last)):
            members.append(f"static {name} *{factory}(ASTContext &Ctx{taken}, {end});")
    for taken in dict.fromkeys([parameters(), parameters("Fake"), parameters("Fake", "Optional")]):
        members.append(f"{name}(ASTContext &Ctx, const AttributeCommonInfo &CommonInfo{taken});")
    return braced(
        f"class {name} : public {base}",
        ["public:", *members, f"{name} *clone(ASTContext &C) const;", "const char *getSpelling() const;"],
        ["void printPretty(raw_ostream &OS, const PrintingPolicy &Policy) const;"],
        (f"bool {text(accessor, 'Name')}() const;" for accessor in attribute.field("Accessors")),
        ["static bool classof(const Attr *A);"],
        verbatim(text(attribute, "AdditionalMembers")),
    )


def _spellings(spelling: LazyRecord) -> list[str]:
    variety, name = text(spelling, "Variety"), text(spelling, "Name").strip("_")
    if syntaxes := _SYNTAXES.get(variety):
        return [f"{syntax}_{name}" for syntax in syntaxes[: 2 + flag(spelling, "AllowInC")]]
    space = text(spelling, "Namespace").strip("_") if has_field(spelling, "Namespace") else ""
    return ["_".join(filter(None, (variety, space, name)))]


def _argument(record: LazyRecord) -> _Argument:
    written = text(record, "Name")
    upper, lower = capitalised(written), written[:1].lower() + written[1:]
    for kind in superclasses(record):
        if kind in ("EnumArgument", "VariadicEnumArgument"):
            name = text(record, "Type")
            argument = _single(name, upper) if kind == "EnumArgument" else _variadic(name, upper, lower)
            return argument._replace(members=[*_enum_members(record, name), *argument.members])
        if kind in _ELEMENT_TYPES:
            return _variadic(_ELEMENT_TYPES[kind], upper, lower)
        if kind == "DeclArgument":
            return _single(f"{record.field('Kind').name}Decl *", upper)
        if kind == "TypeArgument":
            getters = [f"QualType get{upper}() const;", f"TypeSourceInfo *get{upper}Loc() const;"]
            return _Argument(getters, f"TypeSourceInfo *{upper}")
        if kind == "AlignedArgument":
            return _aligned(upper)
        if kind in _SINGLE_TYPES:
            argument = _single(_SINGLE_TYPES[kind], upper)
            if kind in ("StringArgument", "VersionArgument"):
                argument.members.append(f"void set{upper}(ASTContext &C, {_SINGLE_TYPES[kind]} V);")
            if kind == "StringArgument":
                argument.members.append(f"unsigned get{upper}Length() const;")
            return argument
    # Its type is unknown, so it has no accessors and a constructor takes anything for it.
    return _Argument([], f"auto {upper}")


def _single(type_name: str, upper: str) -> _Argument:
    return _Argument([f"{type_name} get{upper}() const;"], f"{type_name} {upper}")


def _variadic(element: str, upper: str, lower: str) -> _Argument:
    iterator = f"{lower}_iterator"
    members = [
        f"typedef {element} *{iterator};",
        *(f"{iterator} {lower}_{end}() const;" for end in ("begin", "end")),
        f"unsigned {lower}_size() const;",
        f"llvm::iterator_range<{iterator}> {lower}() const;",
    ]
    return _Argument(members, f"{element} *{upper}, unsigned {upper}Size")


def _aligned(upper: str) -> _Argument:
    members = [
        *(f"bool is{upper}{state}() const;" for state in ("Dependent", "ErrorDependent", "Expr")),
        f"unsigned get{upper}(ASTContext &Ctx) const;",
        f"Expr *get{upper}Expr() const;",
        f"TypeSourceInfo *get{upper}Type() const;",
    ]
    return _Argument(members, f"bool Is{upper}Expr, void *{upper}")


def _enum_members(record: LazyRecord, name: str) -> Iterator[str]:
    if not flag(record, "IsExternalType"):
        yield from enum(f"enum {name}", record.field("Enums"))
    if not flag(record, "Fake"):
        short = name.rpartition("::")[2]
        yield f"static bool ConvertStrTo{short}(StringRef Val, {name} &Out);"
        yield f"static const char *Convert{short}ToStr({name} Val);"
