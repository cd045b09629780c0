"""What the index is told of a file. Offsets count bytes of the analysed text from 0, and an end is exclusive."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from refscope.model import Document

Ints = NDArray[np.integer[Any]]

# The codes of `model.ROLES`. They are spelt out so that the compiled front end has them as constants.
USE: Final = 0
DEF: Final = 1
DECL: Final = 2
CALL: Final = 3
CASE: Final = 4
WRITE: Final = 5
RUN: Final = 6
CHECK: Final = 7

# An opcode's traits, which are bits: it has passed through `get`, or is written `Intrinsic::x`.
DESCRIPTOR: Final = 1
INTRINSIC: Final = 2
# An opcode crosses a call through a slot. Slot n is the way in through parameter n, and the ways out are negative.
RESULT: Final = -1


def out_slot(parameter: int) -> int:
    return -2 - parameter


NO_OFFSETS: Ints = np.empty(0, np.int64)


class References(NamedTuple):
    """Parallel columns, in any order. No reference spans lines, and no name holds a NUL or a newline."""

    names: Sequence[bytes]
    starts: Ints
    ends: Ints
    roles: Ints


NO_REFERENCES = References([], NO_OFFSETS, NO_OFFSETS, NO_OFFSETS)


class Function(NamedTuple):
    """A scope for `in:`, from the first byte of its signature to the end of its body. Functions may nest.

    `file_local` means that only this file can call it: static, or in an anonymous namespace.
    `also` gives stretches outside start..end that belong to it, such as check lines above a `define`.
    """

    name: str
    qualified_name: str
    start: int
    end: int
    name_start: int
    name_end: int
    file_local: bool = False
    also: tuple[tuple[int, int], ...] = ()


class Labelled(NamedTuple):
    """A stretch of text with labels, each as written: `G_ADD`, `TargetOpcode::G_ADD`. Stretches may overlap."""

    start: int
    end: int
    labels: tuple[str, ...]


class Opcode(NamedTuple):
    """A name as it is written, qualifier included. `start` is that of the name alone."""

    written: str
    start: int
    role: int
    traits: int


class Crossing(NamedTuple):
    """One side of a slot of `helper`, whose name starts at `start`: in a call of it, or in its definition.

    A supply has the `opcodes` that go into the slot. If that is the result, `echoes` are the parameters that the helper
    may return. A demand is a builder that takes its opcode from the slot, provided that it has the traits in `needs`.
    """

    helper: str
    start: int
    slot: int
    # Of the builder, or of the call that supplies.
    statement: tuple[int, int]
    # Where the helper's name is defined, if it is a local lambda.
    lambda_start: int | None
    opcodes: tuple[Opcode, ...] = ()
    echoes: tuple[int, ...] = ()
    needs: int = 0

    def accepts(self, traits: int) -> bool:
        return traits & self.needs == self.needs


class Statements(NamedTuple):
    """The text cut into pieces, each running from its start to the next one's. `starts` ascends.

    `heads[i]` is the index of the first piece of the statement that piece i is part of: i itself, unless a
    statement resumes there after a lambda's body.
    """

    starts: Ints
    heads: Ints


class Declaration(NamedTuple):
    """The text that declares a name outside any function: all of it but a body, and the comment that documents it.

    With no comment, `comment_start` equals `comment_end`.
    """

    name_start: int
    start: int
    end: int
    comment_start: int
    comment_end: int


@dataclass(slots=True)
class Analysis:
    references: References
    functions: list[Function] = field(default_factory=list)
    # References written with a qualifier, once more, named `llvm::ISD::ADD` (or `::exit`) but spanning `ADD` alone.
    qualified: References = NO_REFERENCES
    # Places that name the opcode of an instruction being built, named as written, qualifier included.
    opcodes: References = NO_REFERENCES
    # Strings that register an option or a pass. Only `def:` finds them.
    registered: References = NO_REFERENCES
    # Builder statements with the opcodes that they build, and switch arms with their case labels.
    builders: list[Labelled] = field(default_factory=list)
    arms: list[Labelled] = field(default_factory=list)
    supplies: list[Crossing] = field(default_factory=list)
    demands: list[Crossing] = field(default_factory=list)
    # None makes each line a statement.
    statements: Statements | None = None
    # Parallel to `references`: the offset of the definition that each is bound to, or -1.
    bindings: Ints | None = None
    declarations: list[Declaration] = field(default_factory=list)
    # The headers that it includes in any `#if` arm, in order and with their delimiters: `"a/b.h"`, `<vector>`.
    includes: list[str] = field(default_factory=list)
    # A digest of all that a file which includes this one can see of it. Comments, layout and most bodies are left out.
    interface: bytes = b""
    # Why the file was indexed as plain words, if its own analyser failed.
    problem: str | None = None


class AnalysedDocument(NamedTuple):
    document: Document
    language: str
    analysis: Analysis
