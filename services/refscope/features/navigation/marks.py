"""Places in segments. They cost no text, so many can be gathered and sifted before a few are shown."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from refscope.cost import keep
from refscope.features.remarks import remarks, texts_of
from refscope.features.source_view import REFERENCE_BYTES, Reference, SourceFile, SourceView
from refscope.index.analysis import DEF
from refscope.index.arrays import COLUMN_BITS
from refscope.index.resolution import Relation
from refscope.index.segment import Segment
from refscope.index.symbols import Symbol
from refscope.index.tables import ROLE_BITS, ROLE_MASK
from refscope.matching.occurrences import Chained, spelling
from refscope.matching.render import LineNumbering
from refscope.matching.run import Run
from refscope.model import Site
from refscope.query.planning import plan_of
from refscope.query.syntax import Query, Term


class Mark(NamedTuple):
    """`length` is in bytes. `name` and `kind` are those of a `Spot`."""

    path: str
    position: int
    length: int
    segment: Segment
    role: int = DEF
    name: str | None = None
    kind: str | None = None

    @property
    def place(self) -> tuple[str, int]:
        return self.path, self.position


def in_order(marks: Iterable[Mark]) -> list[Mark]:
    """By path and position, and each place once."""
    by_place = {mark.place: mark for mark in marks}
    return [by_place[place] for place in sorted(by_place)]


def _of_symbol(path: str, segment: Segment, position: int, detail: int, symbol: Symbol) -> Mark:
    length, name = detail >> ROLE_BITS or len(symbol.name.encode()), symbol.qualified_name or symbol.name
    return Mark(path, position, length, segment, detail & ROLE_MASK, name, symbol.kind or None)


def of_reference(source: SourceView, found: Reference) -> Mark:
    return _of_symbol(found.path, source.snapshot.segments[found.segment], found.position, found.detail, found.symbol)


def of_relation(source: SourceView, found: Relation) -> Mark:
    segment = source.snapshot.segments[found.segment]
    file = segment.layout.file_starts.searchsorted(found.position, "right").item() - 1
    return _of_symbol(segment.paths[file], segment, found.position, found.detail, found.symbol)


def start_of(file: SourceFile) -> Mark:
    return Mark(file.stored.path, file.first_line << COLUMN_BITS, 0, file.segment)


def _run(source: SourceView, query: Query) -> Run:
    return Run(source.reader, plan_of(query), source.reader.settings.query_seconds, [(source.name, source.snapshot.id)])


def matching(source: SourceView, *terms: Term, ignore_case: bool = False) -> Iterator[Mark]:
    """Of the chain that makes a record, only the outermost link."""
    run = _run(source, Query(terms, ignore_case))
    for step in run.scan(0):
        segment, found = step.found.segment, step.found.occurrences
        keep(found.size * REFERENCE_BYTES)
        columns = (segment.layout.files_at(found.positions), found.positions, found.details, found.name_numbers)
        last_file, path = -1, ""
        for file, position, detail, number in zip(*(column.tolist() for column in columns), strict=True):
            if file != last_file:
                last_file, path = file, segment.paths[file]
            name = found.names[number]
            written = spelling(name) or ""
            length = detail >> ROLE_BITS or len(written.encode())
            if isinstance(name, Chained):
                line = LineNumbering(segment, file).number(position >> COLUMN_BITS)
                if name.chain[0] != Site(path, line):
                    continue
                # A link is the name of a multiclass, which may be lines below that of its `defm`.
                if len(name.chain) > 1 and (defm := segment.function_at(position)) >= 0:
                    position, length = (each.item() for each in segment.functions.name_spans(np.array([defm])))
            yield Mark(path, position, length, segment, detail & ROLE_MASK, written)
    warn(source, *run.warnings)


def warn(source: SourceView, *warnings: str | None) -> None:
    source.warnings.update(dict.fromkeys(filter(None, warnings)))


def warn_as_for(source: SourceView, *terms: Term) -> None:
    """With what an answer to this query would say that it cannot see."""
    query = Query(terms)
    run = _run(source, query)
    run.matchers()
    warn(source, *run.warnings, *texts_of(remarks(run, query)))
