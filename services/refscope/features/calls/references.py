"""Reads the stored calls of some names, or those in some functions. In a file with no symbols, each is unresolved."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache

import numpy as np

from refscope.features.calls.functions import Function
from refscope.features.source_view import SourceView
from refscope.index import tables
from refscope.index.analysis import CALL
from refscope.index.arrays import COLUMN_BITS, compact
from refscope.index.cpp_files import cpp_files
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.resolution import NO_ROWS, SymbolRows, join_rows
from refscope.index.symbols import Symbol
from refscope.matching.finders import occurrences_of
from refscope.matching.keywords import keywords


class CallReader:
    """Its answers are by segment."""

    def __init__(self, source: SourceView) -> None:
        self._snapshot, self._resolution = source.snapshot, source.snapshot.resolution
        # A walk's first step asks for the name by which its roots were found.
        self.references_to = lru_cache(1)(self._resolution.everywhere)
        self.unlinked = cpp_files(source.snapshot).unlinked

    def calls_of(self, identifiers: Collection[str]) -> dict[int, SymbolRows]:
        resolved = self.references_to(frozenset(identifiers))
        return _calls(resolved, self._written(self.unlinked, list(map(Glob.of, identifiers))))

    def calls_in(self, functions: Collection[Function]) -> dict[int, SymbolRows]:
        segments, numbers, spans = self._snapshot.segments, defaultdict(list), {}
        for function in functions:
            numbers[function.segment].append(function.number)
        for index, some in numbers.items():
            firsts, _, lasts = segments[index].functions.lines(np.array(some))
            spans[index] = int(firsts.min()) << COLUMN_BITS, int(lasts.max() + 1) << COLUMN_BITS
        resolved: dict[int, SymbolRows] = {}
        # All of a segment's symbols are read, so one segment at a time.
        for index, some in numbers.items():
            rows = self._resolution.named({index: None}, spans)[index]
            rows = rows.take(np.isin(segments[index].layout.functions_at(rows.positions), some))
            resolved |= _calls({index: rows}, {})
        return _calls(resolved, self._written(numbers.keys() & self.unlinked.keys(), [Glob((Wild.ANY,))], numbers))

    def _written(
        self, indexes: Collection[int], names: list[Glob], functions: Mapping[int, list[int]] | None = None
    ) -> dict[int, SymbolRows]:
        """The calls in unlinked files, or in these functions of them, as the resolver would give an unresolved one."""
        if not indexes:
            return {}
        segments, search = self._snapshot.segments, self._snapshot.reader.term_search
        plain = search([segments[index].key(tables.SYMBOLS) for index in indexes], list(map(Pattern, names)))
        qualified = search(
            [segments[index].key(tables.QUALIFIED) for index in indexes],
            [Pattern(join_globs(name, "\t", Wild.ANY)) for name in names],
        )
        found = {}
        for index in indexes:
            segment = segments[index]
            if not (postings := plain.postings(segment.key(tables.SYMBOLS))).terms:
                continue
            calls = occurrences_of(postings, has_qualifiers=False)
            is_name = np.array([term not in keywords() for term in postings.terms])
            calls = calls.take((calls.roles == CALL) & is_name[calls.name_numbers])
            calls = calls.take(self.unlinked[index][segment.layout.files_at(calls.positions)])
            if functions:
                calls = calls.take(np.isin(segment.layout.functions_at(calls.positions), functions[index]))
            terms = np.array(postings.terms, object)[calls.name_numbers]
            if (postings := qualified.postings(segment.key(tables.QUALIFIED))).terms:
                longer = occurrences_of(postings, has_qualifiers=False)
                _, rows, others = np.intersect1d(calls.positions, longer.positions, return_indices=True)
                terms[rows] = np.array(postings.terms, object)[longer.name_numbers[others]]
            distinct, numbers = np.unique(terms, return_inverse=True)
            symbols = [Symbol(name, scope + name, "") for name, _, scope in (t.partition("\t") for t in distinct)]
            found[index] = SymbolRows(symbols, numbers, calls.positions, calls.details, np.zeros_like(numbers))
        return found


def _calls(resolved: dict[int, SymbolRows], written: dict[int, SymbolRows]) -> dict[int, SymbolRows]:
    """Each symbol in the result has a row."""
    found = {}
    for index in resolved.keys() | written.keys():
        rows = join_rows([resolved.get(index, NO_ROWS), written.get(index, NO_ROWS)])
        rows = rows.take(rows.details & tables.ROLE_MASK == CALL)
        if len(rows.numbers):
            used, numbers = compact(rows.numbers)
            found[index] = rows._replace(symbols=[rows.symbols[number] for number in used.tolist()], numbers=numbers)
    return found
