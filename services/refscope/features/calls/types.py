"""A call graph around one function. Field names are the JSON names."""

from typing import Literal

from msgspec import Struct

from refscope.model import Hit

Direction = Literal["callers", "callees"]

MAX_DEPTH = 100


class Definition(Struct, frozen=True):
    """A function with a body. `line` is that of its name."""

    source: str
    path: str
    line: int
    name: str
    qualified_name: str
    file_local: bool


class Call(Struct, frozen=True):
    """One name called on a line, with the definitions that it may mean; a library's function has none.

    `name_only` says that nothing but the name ties the call to them.
    """

    name: str
    targets: tuple[Definition, ...]
    name_only: bool


class CallSite(Hit, frozen=True, kw_only=True):
    """A line that makes a call. Sites form a tree: `parent` is the `id` of a site one level nearer the root.

    `leads_to` is where the walk goes on: for callers the function around the site, and for callees the functions
    that the line may call. `callees` names the `calls`, and `name_only` holds if it does for one of them. A function
    is expanded once: `cycle` marks a site that leads back to its own ancestor, and `repeated` one that leads to a
    function expanded under another site. `more` says that the depth or the limit stopped the walk here.
    """

    depth: int
    id: int
    parent: int | None
    caller: Definition | None
    calls: tuple[Call, ...]
    callees: tuple[str, ...]
    leads_to: tuple[Definition, ...]
    name_only: bool
    cycle: bool
    repeated: bool
    more: bool


class CallGraph(Struct, frozen=True):
    """`sites` come level by level. `truncated` says that a limit, not the depth, left some out."""

    direction: Direction
    name: str
    depth: int
    roots: list[Definition]
    sites: list[CallSite]
    truncated: bool
    warnings: list[str]
