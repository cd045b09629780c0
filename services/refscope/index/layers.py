"""The stored form of resolved symbols. Changing any of it changes the format.

A layer is an owner of blobs that holds the symbols of some files of one segment, by their positions there. Its term
indexes have the columns line, column and detail, as a segment's do, and one more:

    symbols       a symbol's term                         the reference's marks
    pasted        a name that a macro pasted together     0, so that it reads as the index of written names does
    ancestors     a symbol's term, then its ancestor's    the depth
    descendants   an ancestor's term, then the symbol's   the depth
    aliases       another name's term, then its symbol's  0

A symbol's term starts with its name and a tab, so that the symbols of one name lie together. An index of such terms
has a Bloom filter of their topics: each one's name; that with a tab and its innermost scope; and if it is unresolved,
that with a tab alone. So a search for `A::size` skips the layers that have only other classes' `size`.
"""

from collections.abc import Container, Sequence

from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.symbols import Symbol
from refscope.model import KINDS

SYMBOLS, PASTED, ANCESTORS, DESCENDANTS, ALIASES = "symbols", "pasted", "ancestors", "descendants", "aliases"
# Those whose terms start with a symbol's.
BY_SYMBOL = (SYMBOLS, ANCESTORS, DESCENDANTS, ALIASES)
# The paths of the files that declare the layer's symbols, which terms give by number.
PATHS = "paths"
DEFINITIONS = "definitions"
TOPICS = "topics"
# The parts of each term index that are read, beside its blocks and its directory.
# A vocabulary of the symbols would be a sixteenth of the store, and would only speed up `symbol:A::*`.
PARTS: dict[str, tuple[str, ...]] = {PASTED: ("vocabulary", "presence")} | dict.fromkeys(BY_SYMBOL, (TOPICS,))

# Within a term: what stands for the name in the qualified name, what parts the fields, and what parts two symbols.
_NAME, _FIELD, PAIR = "\x1d", "\x1f", "\x1e"
_STORED_KINDS = ("", *KINDS)
_KIND_CODES = {kind: code for code, kind in enumerate(_STORED_KINDS)}


def term_of(symbol: Symbol, path_number: int) -> bytes:
    return f"{_start_of_term(symbol)}{path_number}{_FIELD}{symbol.overload}".encode()


def symbol_of(term: str, paths: Sequence[str] = ()) -> Symbol:
    """Without the layer's paths, it has no path."""
    name, _, rest = term.partition("\t")
    qualified, kind, path, overload = rest.split(_FIELD)
    return Symbol(
        name, qualified.replace(_NAME, name), _STORED_KINDS[int(kind)], paths[int(path)] if paths else "", int(overload)
    )


def name_pattern(name: Glob, ignore_case: bool = False, scope: Glob | None = None) -> Pattern:
    """Matches the terms of the symbols of this name. With `scope`, at least those whose innermost scope matches it."""
    inside = () if scope is None else (scope, "::", Wild.ANY)
    topic = "" if ignore_case else _topic(name.literal, scope.literal if scope else None)
    return Pattern(join_globs(name, "\t", Wild.ANY, *inside), ignore_case, topic=topic)


def member_pattern(name: Glob, ignore_case: bool, scopes: Container[str]) -> Pattern:
    """Matches the terms of the symbols of this name whose whole scope is one of these, however many they are."""
    named = name_pattern(name, ignore_case)

    def is_member(term: str) -> bool:
        return term.partition(_FIELD)[0].rpartition("::")[0].partition("\t")[2] in scopes and named.matches(term)

    return Pattern(join_globs(named.prefix.decode(), Wild.ANY), accepts=is_member, topic=named.topic)


def unresolved_pattern(name: str) -> Pattern:
    """Matches the terms of this name that have no kind, and so no path."""
    glob = join_globs(name, "\t", Wild.ANY, f"{_FIELD}{_KIND_CODES['']}{_FIELD}0{_FIELD}", Wild.ANY)
    return Pattern(glob, topic=f"{name}\t")


def namesake_pattern(symbol: Symbol) -> Pattern:
    """Matches the terms of the symbols with this one's qualified name and kind, which lie together."""
    start = _start_of_term(symbol)
    scope = start.partition("\t")[2].rpartition("::")[0].rpartition("::")[2]
    return Pattern(join_globs(start, Wild.ANY), topic=_topic(symbol.name, scope))


def _topic(name: str | None, scope: str | None) -> str:
    """None stands for a wildcard."""
    return f"{name}\t{scope}" if name and scope else name or ""


def _start_of_term(symbol: Symbol) -> str:
    # An operator's spelling is the one part of a name that can hold white space.
    qualified = _NAME.join(" ".join(symbol.qualified_name.split()).rsplit(symbol.name, 1))
    return f"{symbol.name}\t{qualified}{_FIELD}{_KIND_CODES[symbol.kind]}{_FIELD}"


def topics_of(terms: list[bytes]) -> list[bytes]:
    """Every topic by which a pattern above may ask for one of these. One that is left out hides hits."""
    topics, field, unresolved = set[bytes](), _FIELD.encode(), b"%d" % _KIND_CODES[""]
    for term in terms:
        head, kind, _ = term.split(field, 2)
        name, _, qualified = head.partition(b"\t")
        topics.add(name)
        if scope := qualified.rpartition(b"::")[0].rpartition(b"::")[2]:
            topics.add(name + b"\t" + scope)
        if kind == unresolved:
            topics.add(name + b"\t")
    return list(topics)


def is_function(term: bytes) -> bool:
    return _STORED_KINDS[int(term.split(_FIELD.encode())[1])] in ("method", "function")
