"""What a recognised line says. Equal clues are looked up once, so none holds more than its lookup uses.

A `path` is as it was printed, on whatever machine. An unknown path is empty, and an unknown line is 0.
"""

from typing import ClassVar, Literal

from msgspec import Struct

from refscope.features.trace.types import What


class Clue(Struct, frozen=True, kw_only=True):
    """One that `is_tentative` comes from a line with no mark of its own. It counts only if it leads somewhere."""

    what: ClassVar[What]
    path: str = ""
    line: int = 0
    is_tentative: bool = False


class Frame(Clue, frozen=True, kw_only=True):
    """`symbol` may be mangled. `module` is a program's or a library's file name, and `callee` the symbol above."""

    what = "frame"
    symbol: str
    module: str = ""
    callee: str = ""


class Assertion(Clue, frozen=True, kw_only=True):
    what = "assertion"
    expression: str
    function: str = ""


class Unreachable(Clue, frozen=True, kw_only=True):
    what = "error"
    message: str


class Message(Clue, frozen=True, kw_only=True):
    """Text that string literals make up. `operation` is the MLIR operation that it is about.

    `project` is the folder of the monorepo that it most likely comes from.
    """

    what = "error"
    text: str
    operation: str = ""
    project: str = ""


class Diagnostic(Clue, frozen=True, kw_only=True):
    """A message that may be Clang's. `group` is its flag without the `-W`, and `is_about_c` goes by its file."""

    what = "diagnostic"
    text: str
    severity: str = ""
    group: str = ""
    is_about_c: bool = False


class Pass(Clue, frozen=True, kw_only=True):
    """The legacy pass manager prints a `title`. The new one prints a `flag` in a crash, and elsewhere a `class`."""

    what = "pass"
    name: str
    form: Literal["title", "flag", "class"]


class Check(Clue, frozen=True, kw_only=True):
    """A check that failed, with its line's `text`. With no `directive`, it is a whole test that lit names."""

    what = "check"
    directive: str = ""
    text: str = ""
