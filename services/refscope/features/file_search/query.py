"""A question about whole files, as Lucene's are: its parts may be met on different lines."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, structs

from refscope.index.globs import Glob

# `text` and `path` are made of tokens in lower case. A path starts with its source's name.
Field = Literal["text", "path", "definitions", "references"]


class Phrase(Struct, frozen=True):
    """These tokens in a row, on however many lines. One token is a phrase too.

    Among definitions it has only one, which may be a dotted or a qualified name.
    """

    field: Field
    tokens: tuple[str, ...]


class Wildcard(Struct, frozen=True):
    """Any one token that the glob matches whole."""

    field: Field
    glob: Glob


class Regex(Struct, frozen=True):
    """Any one token that this RE2 expression matches whole."""

    field: Field
    source: str


class Extensions(Struct, frozen=True):
    """The files whose names end in one of these, which are in lower case and start with a dot."""

    endings: tuple[str, ...]


class EveryFile(Struct, frozen=True):
    pass


class Boosted(Struct, frozen=True):
    """The same files, with more or less weight in the ranking."""

    query: "FileQuery"
    factor: float


class Clauses(Struct, frozen=True):
    """Beside a `must`, a `should` only ranks and shows lines. With neither, no file matches."""

    must: "tuple[FileQuery, ...]" = ()
    should: "tuple[FileQuery, ...]" = ()
    must_not: "tuple[FileQuery, ...]" = ()


TokenQuery = Phrase | Wildcard | Regex
FileQuery = TokenQuery | Extensions | EveryFile | Boosted | Clauses


def token_queries(query: FileQuery, *, excluded_too: bool) -> Iterator[TokenQuery]:
    if isinstance(query, TokenQuery):
        yield query
    elif isinstance(query, Boosted):
        yield from token_queries(query.query, excluded_too=excluded_too)
    elif isinstance(query, Clauses):
        for part in query.must + query.should + query.must_not * excluded_too:
            yield from token_queries(part, excluded_too=excluded_too)


def as_references(query: FileQuery) -> FileQuery:
    """The query, asking for any use of each name where it asks for a definition."""
    if isinstance(query, Boosted):
        return as_references(query.query)
    if isinstance(query, Clauses):
        return Clauses(tuple(map(as_references, query.must)), tuple(map(as_references, query.should)), query.must_not)
    is_definition = isinstance(query, TokenQuery) and query.field == "definitions"
    return structs.replace(query, field="references") if is_definition else query
