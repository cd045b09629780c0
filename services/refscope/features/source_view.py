"""One source as it was at one moment, for work that asks many questions and must not see two contents."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from refscope.cost import need
from refscope.errors import NotFoundError
from refscope.index.arrays import COLUMN_BITS
from refscope.index.catalog import read_catalog
from refscope.index.globs import Glob
from refscope.index.reader import IndexReader, Snapshot, unknown_source
from refscope.index.resolution import Span, SymbolRows
from refscope.index.symbols import Symbol
from refscope.index.tables import ROLE_MASK
from refscope.matching.render import render
from refscope.matching.run import Run
from refscope.model import Hit, Site
from refscope.query.planning import plan_of
from refscope.query.syntax import Query, Term

_FILES_KEPT = 16
_FIRST_BATCH_MATCHES = 64
_LARGEST_BATCH_MATCHES = 4096
REFERENCE_BYTES = 400


def literal_term(field: str, values: Iterable[str]) -> Term:
    return Term(field, tuple(map(Glob.of, values)))


class Reference(NamedTuple):
    """A row of `SymbolRows`, with its file's path and its segment's index."""

    path: str
    position: int
    segment: int
    detail: int
    marks: int
    symbol: Symbol

    @property
    def role(self) -> int:
        return self.detail & ROLE_MASK


class SourceFile:
    """A stored file's text and functions, each read when first asked for. `index` is its segment's."""

    def __init__(self, snapshot: Snapshot, index: int, number: int) -> None:
        self.index, self.segment = index, snapshot.segments[index]
        self.stored = self.segment.files(number, number + 1)[0]
        self.first_line = self.segment.layout.file_lines.item(number)

    @property
    def span(self) -> Span:
        return self.first_line << COLUMN_BITS, (self.first_line + self.stored.lines) << COLUMN_BITS

    @cached_property
    def text(self) -> str:
        return self.segment.text(self.first_line, self.first_line + self.stored.lines).decode()

    @cached_property
    def rows(self) -> list[str]:
        return self.text.split("\n")[:-1]

    @cached_property
    def _row_of_line(self) -> dict[int, int]:
        return {line: row for row, line in enumerate(self.segment.excerpts[self.stored.number].lines)}

    def row(self, line: int) -> int | None:
        """Where a line is in `rows`, if it is stored."""
        if self.stored.partial:
            return self._row_of_line.get(line)
        return line - 1 if 1 <= line <= self.stored.lines else None

    def line(self, number: int) -> str | None:
        row = self.row(number)
        return None if row is None else self.rows[row]

    def function_at(self, line: int, byte_column: int = 0) -> int:
        """The number in its segment of the innermost function there, or -1."""
        return self.segment.function_at(self.position(line, byte_column))

    def position(self, line: int, byte_column: int) -> int:
        return (self.first_line + (self.row(line) or 0)) << COLUMN_BITS | byte_column


class SourceView:
    """If the content is replaced and collected meanwhile, reading raises ContentGoneError."""

    def __init__(self, reader: IndexReader, name: str, snapshot_id: str) -> None:
        self.reader, self.name = reader, name
        self.snapshot = reader.snapshot(snapshot_id)
        self.warnings: dict[str, None] = {}
        self.file = lru_cache(_FILES_KEPT)(self._open)

    def _open(self, path: str) -> SourceFile:
        if (place := self.snapshot.place(path)) is None:
            raise NotFoundError(f"{self.name} has no file {path!r}")
        return SourceFile(self.snapshot, *place)

    def references(self, found: Mapping[int, SymbolRows], roles: Collection[int] = ()) -> list[Reference]:
        """Each segment's rows, or those with these roles, in the order of paths and positions."""
        references: list[Reference] = []
        for index, every in found.items():
            rows = every.take(np.isin(every.details & ROLE_MASK, list(roles))) if roles else every
            if not len(rows.numbers):
                continue
            need((len(references) + len(rows.numbers)) * REFERENCE_BYTES)
            segment = self.snapshot.segments[index]
            files = segment.layout.files_at(rows.positions)
            paths = {file: segment.paths[file] for file in set(files.tolist())}
            columns = np.column_stack((files, rows.positions, rows.details, rows.marks, rows.numbers)).tolist()
            references += [
                Reference(paths[file], position, index, detail, marks, rows.symbols[number])
                for file, position, detail, marks, number in columns
            ]
        return sorted(references)

    def site(self, reference: Reference) -> Site:
        """Of a reference in a whole file."""
        return Site(reference.path, (reference.position >> COLUMN_BITS) - self.file(reference.path).first_line + 1)

    def hits(self, query: Query) -> Iterator[Hit]:
        """In growing batches, so that taking only the first few costs little."""
        run = Run(self.reader, plan_of(query), self.reader.settings.query_seconds, [(self.name, self.snapshot.id)])
        batch, filled, room = [], 0, _FIRST_BATCH_MATCHES
        for step in run.scan(0):
            occurrences = step.found.occurrences
            heads = occurrences.line_heads() if occurrences.size else np.empty(0, np.int64)
            start = 0
            while start < occurrences.size:
                following = heads.searchsorted(start + room - filled)
                end = heads.item(following) if following < len(heads) else occurrences.size
                batch.append(step.found._replace(occurrences=occurrences.take(slice(start, end))))
                filled, start = filled + end - start, end
                if filled >= room:
                    yield from render(self.reader.store, batch, self.warnings)
                    batch, filled, room = [], 0, min(4 * room, _LARGEST_BATCH_MATCHES)
        yield from render(self.reader.store, batch, self.warnings)
        self.warnings.update(dict.fromkeys(run.warnings))


def open_sources(reader: IndexReader, names: Iterable[str] = ()) -> list[SourceView]:
    """These sources, or else all of them in name order."""
    catalog = read_catalog(reader.store)
    chosen = list(names) or sorted(catalog.sources)
    if not chosen:
        raise NotFoundError("nothing is ingested yet; start with `refscope ingest FOLDER`")
    for name in chosen:
        if name not in catalog.sources:
            raise NotFoundError(unknown_source(name, catalog))
    return [SourceView(reader, name, catalog.sources[name].snapshot) for name in chosen]
