"""What the index is told of a file's resolved names. Offsets count bytes of the file's text from 0."""

from typing import Final, NamedTuple

# A reference's marks, which are bits.
# A call that is dispatched at run time, and so may reach an override.
VIRTUAL: Final = 1
# It follows `.` or `->`, on something other than `this`.
ON_OBJECT: Final = 2
# A macro made the name with `##`, so the text at its place is only a part of it.
PASTED: Final = 4
# Above these bits, a local's mark counts the nearer definitions of its name that are not its own.
MARK_BITS: Final = 3

# The name of the ancestor that stands for whatever lies beyond a base that could not be resolved.
UNKNOWN_CLASS: Final = "?"


class Symbol(NamedTuple):
    """What a name means. It holds no line number, so that it outlives edits to the file that declares it.

    `name` is the identifier that refers to it: `operator` for an operator, and the class's name for a destructor.
    `kind` is one of `model.KINDS`, or empty for a name that could not be resolved, whose `qualified_name` is then as
    it was written. A local's is empty.

    `path` is the file of a type's definition, or of another symbol's first declaration. It is empty for a local, a
    namespace, and whatever no stored file declares. `overload` tells apart the functions of one qualified name that
    this file declares, counting from 0. It is -1 where a use fits several equally well.
    """

    name: str
    qualified_name: str
    kind: str
    path: str = ""
    overload: int = 0


class Inheritance(NamedTuple):
    """The class defined at this place derives from `ancestor`, or the method declared or defined there overrides it.

    There is one for each ancestor at any depth. A direct one has the depth 1. A base that could not be resolved is an
    ancestor as it is written, and `UNKNOWN_CLASS` is one too; a method may then override `?::name`.

    With the depth 0, the alias or the class's using-declaration at this place is another name for `ancestor`.
    """

    start: int
    end: int
    role: int
    symbol: Symbol
    ancestor: Symbol
    depth: int


def is_unknown(ancestor: Symbol) -> bool:
    return ancestor.qualified_name.startswith(UNKNOWN_CLASS)


class FileSymbols(NamedTuple):
    """Parallel columns in the order of `starts`, with a row for every name that is no keyword.

    `numbers` index `symbols`. A place in a macro has a row for each thing that it means, the written name first.
    `is_cut` says that the resolver reached its bound on work, and left the remaining names unresolved.
    """

    symbols: list[Symbol]
    numbers: list[int]
    starts: list[int]
    ends: list[int]
    roles: list[int]
    marks: list[int]
    inheritance: list[Inheritance]
    is_cut: bool = False
