"""What operations, types, attributes and interfaces have in common: traits, methods and their parameters."""

import re
from collections.abc import Iterator

from refscope.languages.tablegen.records import LazyRecord
from refscope.languages.tablegen.values import Dag
from refscope.links.tablegen.backends.inputs import Input, has_field, text
from refscope.links.tablegen.backends.text import (
    capitalised,
    names_of,
    verbatim,
)

_SNAKE = re.compile(r"_([a-z])")


def camel_case(name: str) -> str:
    return capitalised(name[:1]) + _SNAKE.sub(lambda found: found[1].upper(), name[1:])


def type_class(constraint: LazyRecord) -> str:
    name = text(constraint, "cppClassName", "cppType")
    if "::" in name or not has_field(constraint, "dialect"):
        return name
    return f"{text(constraint.field('dialect'), 'cppNamespace')}::{name}"


def parameters(dag: Dag, *leading: str) -> str:
    """Each argument is a type, or a `CArg` that adds a default."""
    written = list(leading)
    for argument, name in zip(dag.arguments, dag.names, strict=True):
        is_plain = isinstance(argument, str)
        default = "" if is_plain else text(argument, "defaultValue")
        # A default may use the generator's placeholders, and only the fact that there is one matters.
        written.append(f"{argument if is_plain else text(argument, 'type')} {name or ''}{' = {}' * bool(default)}")
    return ", ".join(written)


def method(record: LazyRecord, *, may_be_static: bool = True, is_const: bool = False) -> str:
    is_static = may_be_static and record.is_a("StaticInterfaceMethod")
    head = f"{'static ' * is_static}{text(record, 'returnType')} {text(record, 'name')}"
    return f"{head}({parameters(record.field('arguments'))}){' const' * (is_const and not is_static)};"


def traits_of(listed: list[LazyRecord]) -> list[LazyRecord]:
    """With lists opened, and each interface after its bases. One that no known file defines is left out."""
    found: dict[LazyRecord, None] = {}
    seen = set()

    def add(trait: LazyRecord) -> None:
        if trait.layer and trait not in seen:
            seen.add(trait)
            is_list = trait.is_a("TraitList")
            for inner in trait.field("traits") if is_list else base_interfaces(trait):
                add(inner)
            if not is_list:
                found[trait] = None

    for trait in listed:
        add(trait)
    return list(found)


def base_interfaces(record: LazyRecord) -> list[LazyRecord]:
    return list(record.field("baseInterfaces")) if has_field(record, "baseInterfaces") else []


def trait_classes(given: Input, traits: list[LazyRecord]) -> list[str]:
    def class_of(trait: LazyRecord) -> Iterator[str]:
        if trait.is_a("NativeTrait"):
            yield "::".join(filter(None, (text(trait, "cppNamespace"), text(trait, "trait"))))

    return list(dict.fromkeys(given.each(traits, class_of)))


def trait_members(given: Input, traits: list[LazyRecord], *, is_const: bool = False) -> list[str]:
    """What traits add to the class itself: the interface methods that it must define, and their own declarations."""

    def members(trait: LazyRecord) -> Iterator[str]:
        if trait.is_a("DeclareInterfaceMethods"):
            always = trait.field("alwaysOverriddenMethods")
            for each in trait.field("methods"):
                if not text(each, "body") and (not text(each, "defaultBody") or text(each, "name") in always):
                    yield method(each, is_const=is_const)
        if has_field(trait, "extraConcreteClassDeclaration"):
            yield from verbatim(text(trait, "extraConcreteClassDeclaration"))

    return given.each(traits, members)


def of_own_dialect(given: Input, records: list[LazyRecord]) -> list[LazyRecord]:
    """A folder may hold several dialects. A file is about the last that it reads."""
    dialects = names_of(given.all("Dialect", nearby=True))[-1:]
    owners = (given.each([record], lambda record: [record.field("dialect").name]) for record in records)
    return [record for record, owner in zip(records, owners, strict=True) if not dialects or owner == dialects]
