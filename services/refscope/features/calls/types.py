"""A call graph around one function. Field names are the JSON names."""

from typing import Literal

from msgspec import Struct

from refscope.model import Hit

Direction = Literal["callers", "callees"]

MAX_DEPTH = 100
# A name such as `size` has hundreds of definitions. Past this many, naming them at each site would say nothing.
MAX_GUESSES = 5
# The same for overrides and overloads.
MAX_TARGETS = 50


class Definition(Struct, frozen=True):
    """A function with a body. `line` is that of its name, and `qualified_name` is as it is written."""

    source: str
    path: str
    line: int
    name: str
    qualified_name: str
    file_local: bool
    qualified_symbol: str | None = None


class Call(Struct, frozen=True):
    """One name called on a line, with the definitions that it may mean; a library's function has none.

    `qualified_symbol` is what the call names, if it was resolved. `virtual` says that overrides of that are among the
    targets. `name_only` says that the call is not certain to name any target: it is unresolved, may be of another
    overload, or gets there only by virtual dispatch. `unlisted` counts targets that were too many to list.
    """

    name: str
    targets: tuple[Definition, ...]
    name_only: bool
    qualified_symbol: str | None = None
    virtual: bool = False
    unlisted: int = 0


class CallSite(Hit, frozen=True, kw_only=True):
    """A line that makes a call. Sites form a tree: `parent` is the `id` of a site one level nearer the root.

    `leads_to` is where the walk goes on: for callers the function around the site, and for callees the functions
    that the line may call. `callees` names the `calls`; `name_only` and `virtual` hold if they do for one of them.
    A function is expanded once: `cycle` marks a site that leads back to its own ancestor, and `repeated` one that leads
    to a function expanded under another site. `more` says that the depth or the limit stopped the walk here.
    """

    depth: int
    id: int
    parent: int | None
    caller: Definition | None
    calls: tuple[Call, ...]
    callees: tuple[str, ...]
    leads_to: tuple[Definition, ...]
    name_only: bool
    virtual: bool
    cycle: bool
    repeated: bool
    more: bool


class CallGraph(Struct, frozen=True):
    """`sites` come level by level. `truncated` says that a limit, not the depth, left some out.

    For a name that is nowhere declared or called, `spellings` has the nearest that are declared, as a warning does.
    """

    direction: Direction
    name: str
    depth: int
    roots: list[Definition]
    sites: list[CallSite]
    truncated: bool
    warnings: list[str]
    spellings: tuple[str, ...] = ()
