"""The rows from which Clang makes `attr::Kind` and `ParsedAttr::Kind`."""

from collections.abc import Iterator

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import Input, text
from refscope.links.tablegen.backends.text import (
    Header,
    default_macro,
    joined,
    section,
    undefined,
)

# Each class with its macro, and the macro that stands in by default. A class comes before its bases.
_CLASSES = {
    "HLSLAnnotationAttr": ("HLSL_ANNOTATION_ATTR", "INHERITABLE_ATTR"),
    "ParameterABIAttr": ("PARAMETER_ABI_ATTR", "INHERITABLE_PARAM_ATTR"),
    "InheritableParamAttr": ("INHERITABLE_PARAM_ATTR", "INHERITABLE_ATTR"),
    "DeclOrTypeAttr": ("DECL_OR_TYPE_ATTR", "INHERITABLE_ATTR"),
    "DeclOrStmtAttr": ("DECL_OR_STMT_ATTR", "INHERITABLE_ATTR"),
    "InheritableAttr": ("INHERITABLE_ATTR", "ATTR"),
    "StmtAttr": ("STMT_ATTR", "ATTR"),
    "TypeAttr": ("TYPE_ATTR", "ATTR"),
}


def headers(given: Input) -> Iterator[Header]:
    if given.stem != "Attr" or not (attributes := given.own("Attr")):
        return
    macros = [macro for macro, _ in _CLASSES.values()]
    ranges = joined(_range(given, name) for name in ("Attr", *_CLASSES))
    yield (
        "AttrList.inc",
        [
            *joined(default_macro(macro, "NAME", f"{base}(NAME)") for macro, base in _CLASSES.values()),
            *given.each(attributes, _row),
            *section("ATTR_RANGE", ranges, keep=True),
            *undefined("ATTR", "ATTR_RANGE", "PRAGMA_SPELLING_ATTR", *macros),
        ],
    )
    parsed = dict.fromkeys(given.each(attributes, _parsed_row))
    yield "../Sema/AttrParsedAttrList.inc", [*default_macro("PARSED_ATTR", "NAME", "NAME"), *parsed]


def _row(attribute: LazyRecord) -> Iterator[str]:
    if attribute.field("ASTNode"):
        macro = next((macro for name, (macro, _) in _CLASSES.items() if attribute.is_a(name)), "ATTR")
        yield f"{macro}({attribute.name})"


def _range(given: Input, class_name: str) -> list[str]:
    names = given.each(given.own(class_name), lambda record: [record.name] if record.field("ASTNode") else [])
    return [f"ATTR_RANGE({class_name}, {names[0]}, {names[-1]})"] if names else []


def _parsed_row(attribute: LazyRecord) -> Iterator[str]:
    """Several targets' attributes may be parsed as one kind."""
    if attribute.field("SemaHandler"):
        shared = text(attribute, "ParseKind") if attribute.is_a("TargetSpecificAttr") else ""
        yield f"PARSED_ATTR({shared or attribute.name})"
