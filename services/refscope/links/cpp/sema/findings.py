"""What checking a file gives. Nothing here refers to the translation unit, so it outlives that and its resolver.

The checks are not the whole of C++, and some refuse valid code. So a fault means little alone. It is meant to be
compared with the same check of the same place, made with other headers.
"""

from typing import Final, NamedTuple

from refscope.languages.cpp.syntax.nodes import Declared, Enum
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.entities import Entity, Table
from refscope.links.cpp.sema.files import Files
from refscope.links.cpp.sema.types import Type

# What is checked at a place.
# A name is declared. A class is defined where that is needed. A member may be used from here.
LOOKUP: Final = "lookup"
DEFINITION: Final = "definition"
ACCESS: Final = "access"
# A function or a constructor takes so many arguments, of these types. A template takes so many.
CALL: Final = "call"
CONSTRUCTION: Final = "construction"
TEMPLATE: Final = "template"
# A value converts to what it initializes. An operator applies to its operands.
CONVERSION: Final = "conversion"
OPERATOR: Final = "operator"
# A method that says `override` does, and so does one that is silent. An override returns what its base does.
OVERRIDE: Final = "override"
SILENT_OVERRIDE: Final = "silent override"
RESULT: Final = "result"
# A class has no pure virtual method left where it is defined, and where an object of it is made.
IMPLEMENTATION: Final = "implementation"
INSTANTIATION: Final = "instantiation"

_DEEPEST_TYPE: Final = 5
_DEEPEST_SCOPE: Final = 12


class Declaration(NamedTuple):
    """`offset` is that of its name in the file at `path`. `kind` is one of those in `entities`."""

    qualified_name: str
    kind: int
    path: str
    offset: int


class Finding:
    """The outcome of one check. `start` and `end` are where a compiler would point."""

    def __init__(self, start: int, end: int, is_fault: bool) -> None:
        self.start, self.end, self.is_fault = start, end, is_fault
        # Something that the check needed is not known, so that it may be wrong either way.
        self.is_doubtful = False
        # What it was checked against: the overloads of a call, the methods of a base, or a class.
        self.declarations: list[Declaration] = []
        # The types of the values, and what gave each its type where that is a declaration outside any function.
        self.types: list[str] = []
        self.origins: list[Declaration | None] = []
        # The name of the class or the function that it is about.
        self.subject = ""


class Findings:
    """By offset in the file. A check that passes is kept only if `asked` has its offset."""

    def __init__(self, asked: set[int]) -> None:
        self.asked = asked
        self.uses: dict[int, Declaration] = {}
        self.checks: dict[tuple[int, str], Finding] = {}


def declaration_of(entity: Entity, prefix: str, files: Files) -> Declaration:
    token = entity.token
    return Declaration(prefix + token.text, entity.kind, files.numbered[token.file].path, token.start)


def declared_in(table: Table, files: Files) -> list[Declaration]:
    found: list[Declaration] = []
    pending = [(table, "", 0)]
    while pending:
        table, prefix, depth = pending.pop()
        if depth > _DEEPEST_SCOPE:
            continue
        pending += [(inner, f"{prefix}{name}::", depth + 1) for name, inner in table.namespaces.items()]
        for entities in table.members.values():
            for entity in entities:
                node = entity.node
                if entity.kind == e.USING or not isinstance(node, Declared) or node.name is None:
                    continue
                if entity.kind != e.CLASS or entity.table is not None:
                    found.append(declaration_of(entity, prefix, files))
                if entity.table is not None and (not isinstance(node, Enum) or node.is_scoped):
                    pending.append((entity.table, f"{prefix}{entity.token.text}::", depth + 1))
    return found


def spelled(type: Type, depth: int = _DEEPEST_TYPE) -> str:
    """Without namespaces or a reference. What is not known is `?`."""
    bare, const = type.bare, "const " if type.is_const else ""
    if not bare.is_known or not depth:
        return "?"
    if bare.kind == types.POINTER or bare.kind == types.ARRAY:
        return spelled(bare.inner, depth - 1) + (" *" if bare.kind == types.POINTER else "[]")
    listed = ", ".join([spelled(each, depth - 1) for each in bare.arguments])
    if bare.kind == types.FUNCTION:
        return f"{spelled(bare.inner, depth - 1)} ({listed})"
    if bare.kind == types.LIST or bare.kind == types.PACK:
        return f"{{{listed}}}" if bare.kind == types.LIST else listed
    if bare.binding is None:
        return const + (bare.name or str(bare.number))
    name = "enum" if bare.class_name.startswith("<") else bare.class_name
    return f"{const}{name}<{listed}>" if listed else const + name
