"""A name's occurrences in one file. There may be many thousands, so they stay in arrays until some are chosen."""

from typing import NamedTuple

import numpy as np

from refscope.features.navigation.marks import Mark
from refscope.features.source_view import SourceFile, SourceView
from refscope.index import tables
from refscope.index.arrays import COLUMN_BITS, Bools
from refscope.index.names import Pattern
from refscope.matching.finders import occurrences_of


class Occurrence(NamedTuple):
    """`binding` is as `index/tables.py` describes, and `function` is the number of the one around it, or -1."""

    mark: Mark
    binding: int
    function: int

    @property
    def bound_line(self) -> int | None:
        line, distance = self.mark.position >> COLUMN_BITS, self.binding // 2
        return None if not self.binding else line - distance if self.binding % 2 else line + distance


class InFile:
    def __init__(self, source: SourceView, file: SourceFile, pattern: Pattern) -> None:
        key, (first, end) = file.segment.key(tables.SYMBOLS), file.span
        postings = source.reader.term_search([key], [pattern]).postings(key)
        self._file, self._names, self._rows = file, postings.terms, np.empty((0, 5), np.int64)
        if postings.terms:
            found = occurrences_of(postings, has_qualifiers=False)
            found = found.take((first <= found.positions) & (found.positions < end)).sorted()
            functions = file.segment.layout.functions_at(found.positions)
            self._rows = np.column_stack(
                (found.positions, found.details, found.name_numbers, found.bindings, functions)
            )
        self.positions, details, _, self.bindings, self.functions = self._rows.T
        self.roles = details & tables.ROLE_MASK

    def at(self, position: int | None) -> Occurrence | None:
        return None if position is None else next(iter(self.where(self.positions == position)), None)

    def where(self, chosen: Bools | slice = slice(None)) -> list[Occurrence]:
        found, path, segment = [], self._file.stored.path, self._file.segment
        for position, detail, number, binding, function in self._rows[chosen].tolist():
            name = self._names[number]
            length = detail >> tables.ROLE_BITS or len(name.encode())
            mark = Mark(path, position, length, segment, detail & tables.ROLE_MASK, name)
            found.append(Occurrence(mark, binding, function))
        return found
