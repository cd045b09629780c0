"""An interface's class, and the trait through which an operation, type or attribute implements it."""

import re
from collections.abc import Iterator

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import Input, has_field, text
from refscope.links.tablegen.backends.mlir.members import (
    method,
    traits_of,
)
from refscope.links.tablegen.backends.text import (
    braced,
    is_identifier,
    namespace,
    verbatim,
)

_PLACEHOLDER = re.compile(r"\$_(?:op|type|attr|self)\b")


def declarations(given: Input, interfaces: list[LazyRecord]) -> list[str]:
    def declared(record: LazyRecord) -> list[str]:
        if record.is_a("DeclareInterfaceMethods") or not is_identifier(text(record, "cppInterfaceName")):
            return []
        return namespace(text(record, "cppNamespace"), _interface(given, record))

    return given.each(interfaces, declared)


def _interface(given: Input, record: LazyRecord) -> Iterator[str]:
    name = text(record, "cppInterfaceName")
    kind = "Op" if record.is_a("OpInterface") else "Type" if record.is_a("TypeInterface") else "Attr"
    concrete, is_const = f"Concrete{kind}", kind != "Op"
    template = f"template <typename {concrete}>"
    base = f"::mlir::{kind.replace('Attr', 'Attribute')}Interface<{name}, detail::{name}InterfaceTraits>"
    models = [
        "struct Concept {};",
        f"{template} class Model : public Concept {{}};",
        f"{template} class FallbackModel : public Concept {{}};",
        f"template <typename ConcreteModel, typename {concrete}>",
        "class ExternalModel : public FallbackModel<ConcreteModel> {};",
    ]
    yield f"class {name};"
    yield from namespace("detail", braced(f"struct {name}InterfaceTraits", models), [f"{template} struct {name}Trait;"])

    # An interface does not derive from its bases in C++. It repeats their members, and converts to them.
    members = ["public:", f"{template} struct Trait : public detail::{name}Trait<{concrete}> {{}};"]
    for each in reversed(traits_of([record])):
        members += given.each(each.field("methods"), lambda m: [method(m, may_be_static=False, is_const=is_const)])
        members += _code(each, "extraClassDeclaration", "(*this)") + _code(
            each, "extraSharedClassDeclaration", "(*this)"
        )
        if each is not record:
            members.append(f"operator {text(each, 'cppNamespace')}::{text(each, 'cppInterfaceName')}() const;")
    yield from braced(f"class {name} : public {base}", members)

    itself = f"(*static_cast<{concrete} *>(this))"
    defaults = given.each(
        record.field("methods"), lambda m: [method(m, is_const=is_const)] if text(m, "defaultBody") else []
    )
    extras = _code(record, "extraTraitClassDeclaration", itself) + _code(record, "extraSharedClassDeclaration", itself)
    yield from namespace(
        "detail", braced(f"{template} struct {name}Trait : public {base}::Trait<{concrete}>", defaults, extras)
    )


def _code(record: LazyRecord, field: str, itself: str) -> list[str]:
    return verbatim(_PLACEHOLDER.sub(itself, text(record, field))) if has_field(record, field) else []
