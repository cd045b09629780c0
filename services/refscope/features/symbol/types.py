"""What is known of the name at a place. Field names are the JSON names."""

from msgspec import Struct

from refscope.model import Site


class Meaning(Struct, frozen=True):
    """One of several things that a name may mean."""

    qualified_symbol: str
    signature: str | None
    declared: Site | None


class SymbolInfo(Struct, frozen=True, kw_only=True):
    """What cannot be told is null, and `warnings` says why.

    `symbol` is the name at the place, and `function` the function around it. `declared` is the line of the name in the
    first declaration of the overload that is meant; for a type, in its definition. `defined` is the first definition,
    and `also_defined` has any others, such as those for other platforms. `bases` and `overrides` are qualified names,
    at any depth and nearest first. `candidates` are given where no one declaration is meant.
    """

    source: str
    symbol: str | None = None
    qualified_symbol: str | None = None
    kind: str | None = None
    signature: str | None = None
    comment: str | None = None
    function: str | None = None
    qualified_function: str | None = None
    declared: Site | None = None
    defined: Site | None = None
    also_defined: tuple[Site, ...] = ()
    bases: tuple[str, ...] = ()
    overrides: tuple[str, ...] = ()
    candidates: tuple[Meaning, ...] = ()
    warnings: tuple[str, ...] = ()
