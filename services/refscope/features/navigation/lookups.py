"""Finds definitions by the start of their names."""

from collections.abc import Iterator
from itertools import islice

from refscope.errors import LimitError
from refscope.features.navigation.marks import matching, warn
from refscope.features.navigation.spots import answer, spots_at
from refscope.features.navigation.types import Spot, Spots
from refscope.features.source_view import SourceView, literal_term
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.reader import IndexReader
from refscope.query.syntax import Query, Term

_MORE = "more names start so than are listed; type more of the name"


def look_up(reader: IndexReader, name: str, typed: str, limit: int) -> Spots:
    def work(source: SourceView) -> Spots:
        spots = list(islice(_spots(source, typed.strip()), limit + 1))
        warn(source, _MORE if len(spots) > limit else None)
        return answer(source, spots[:limit], limit, limit)

    return reader.on_source(name, lambda snapshot: work(SourceView(reader, name, snapshot.id)))


def _spots(source: SourceView, typed: str) -> Iterator[Spot]:
    """A name in lower case, with no qualifier, matches in any case."""
    if not typed.strip("*?:") or not typed.isprintable():
        return
    glob = join_globs(*(Wild(each) if each in "*?" else each for each in typed))
    any_case, seen = typed.islower() and "::" not in typed, set[Spot]()
    try:
        for value, ignore_case in dict.fromkeys(
            [(glob, False), (glob, any_case), (join_globs(glob, Wild.ANY), any_case)]
        ):
            for spot in _definitions(source, value, ignore_case):
                if spot not in seen:
                    seen.add(spot)
                    yield spot
    except LimitError:
        warn(source, _MORE)


def _definitions(source: SourceView, name: Glob, ignore_case: bool) -> Iterator[Spot]:
    term = Term("def", (name,))
    for hit in source.hits(Query((term, literal_term("lang", ["cpp"])), ignore_case)):
        for match in hit.matches:
            if match.kind != "local":
                shown = match.qualified_symbol or match.symbol
                yield Spot(hit.path, hit.line, match.start, match.end, hit.text, shown, match.kind)
    records = matching(source, term, literal_term("lang", ["tablegen"]), ignore_case=ignore_case)
    yield from spots_at(mark._replace(kind="record") for mark in records)
