"""Lists every name that one file defines."""

from collections.abc import Iterator
from typing import NamedTuple

from refscope.cost import keep
from refscope.features.source_view import SourceFile, SourceView, literal_term
from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK
from refscope.index.globs import Glob, Wild
from refscope.index.reader import IndexReader
from refscope.model import Hit, Match
from refscope.query.syntax import Query, Term

_DEFINITION_BYTES = 1000


class Definition(NamedTuple):
    """`parameters` is what follows a function's name in its declaration, on one line."""

    hit: Hit
    match: Match
    parameters: str | None


def definitions_in(reader: IndexReader, source: str, path: str) -> list[Definition]:
    return reader.on_source(source, lambda snapshot: list(_definitions(SourceView(reader, source, snapshot.id), path)))


def _definitions(source: SourceView, path: str) -> Iterator[Definition]:
    file = source.file(path)
    query = Query((Term("ref", (Glob((Wild.ANY,)),)), literal_term("role", ["def"]), literal_term("path", [path])))
    for hit in source.hits(query):
        for match in hit.matches if hit.path == path else ():
            keep(_DEFINITION_BYTES + len(hit.text))
            yield Definition(hit, match, _parameters(file, hit, match))


def _parameters(file: SourceFile, hit: Hit, match: Match) -> str | None:
    if match.kind not in ("function", "method"):
        return None
    name = file.position(hit.line, len(hit.text[: match.start].encode()))
    if (declaration := file.segment.declaration(name)) is None:
        return None
    rows = [row.encode() for row in file.rows[hit.line - 1 : (declaration.end >> COLUMN_BITS) - file.first_line + 1]]
    rows[-1] = rows[-1][: declaration.end & COLUMN_MASK]
    return " ".join(b" ".join(rows).decode()[match.end :].split()) or None
