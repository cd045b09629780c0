"""Reads a snapshot's resolved symbols. Segments are known by their indexes in the snapshot.

A layer may hold files that a newer layer has resolved again, or that have left the source. Every read here drops
those rows, so a file's symbols come from exactly one layer.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np
from propcache import cached_property

from refscope.cost import hold, keep, need
from refscope.index import layers
from refscope.index.arrays import COLUMN_BITS, NOTHING, Bools, among, compact, where
from refscope.index.codec import Array, Int64s
from refscope.index.definitions import Definitions
from refscope.index.helper_opcodes import NO_HELPER_OPCODES, HelperOpcodes
from refscope.index.lookups import Postings, TermSearch, passing_filter, postings_by_name
from refscope.index.names import Pattern
from refscope.index.resolution_tables import FileLayers
from refscope.index.symbols import PASTED, Symbol

if TYPE_CHECKING:
    from refscope.index.searchable import Searchable

Accepts = Callable[[Symbol], bool] | None
Span = tuple[int, int]
# From one position to before another, or these ascending positions.
Places = Span | Int64s

# The memory that a Symbol, a row of SymbolRows and a Relation take.
SYMBOL_BYTES, _ROW_BYTES, _RELATION_BYTES = 300, 32, 200


class SymbolRows(NamedTuple):
    """References in one segment, in no order. `numbers` index `symbols`, of which some may have no row."""

    symbols: list[Symbol]
    numbers: Int64s
    positions: Int64s
    details: Int64s
    marks: Int64s

    def take(self, rows: Array) -> "SymbolRows":
        return SymbolRows(self.symbols, self.numbers[rows], self.positions[rows], self.details[rows], self.marks[rows])

    def present(self) -> list[Symbol]:
        """The symbols that have a row."""
        return [self.symbols[number] for number in where(np.bincount(self.numbers) > 0).tolist()]


NO_ROWS = SymbolRows([], NOTHING, NOTHING, NOTHING, NOTHING)


def join_rows(parts: Sequence[SymbolRows]) -> SymbolRows:
    parts = [part for part in parts if len(part.numbers)]
    if len(parts) < 2:
        return parts[0] if parts else NO_ROWS
    symbols: list[Symbol] = []
    columns = []
    for part in parts:
        columns.append((part.numbers + len(symbols), part.positions, part.details, part.marks))
        symbols += part.symbols
    return SymbolRows(symbols, *map(np.concatenate, zip(*columns, strict=True)))


class Relation(NamedTuple):
    """`symbol`, whose name stands at this position of this segment, derives from or overrides `ancestor`."""

    segment: int
    position: int
    detail: int
    symbol: Symbol
    ancestor: Symbol
    depth: int


class Facts(NamedTuple):
    """In this segment, `positions[i]` is a place that states `values[numbers[i]]`."""

    segment: int
    positions: Int64s
    numbers: Int64s
    values: Sequence[Hashable]


class Layer(NamedTuple):
    """`files` are those for which it answers in this snapshot."""

    owner: str
    files: Bools


def decode_paths(data: bytes) -> list[str]:
    return msgspec.msgpack.decode(data, type=list[str])


class Resolution:
    """Patterns for symbols come from `layers.py`, which knows the shape of their terms."""

    def __init__(self, snapshot: "Searchable") -> None:
        self._snapshot, self._cache = snapshot, snapshot.reader.cache
        self._layers: dict[int, list[Layer]] = {}
        self._every_key: dict[str, list[tuple[int, str]]] = {}

    @cached_property
    def tables(self) -> dict[int, FileLayers]:
        """For the segments that have one."""
        return self._snapshot.resolution_tables()

    def linked_files(self, index: int) -> Bools:
        """Which files of a segment have symbols."""
        if index not in self.tables:
            return np.zeros(self._snapshot.segments[index].info.files, np.bool_)
        return self.tables[index].file_layers >= 0

    def helper_opcodes(self, index: int) -> HelperOpcodes:
        return self.tables[index].helper_opcodes if index in self.tables else NO_HELPER_OPCODES

    def layers(self, index: int) -> list[Layer]:
        if index not in self.tables:
            return []
        if index not in self._layers:
            table, live = self.tables[index], self._snapshot.live_files(index)
            chosen = table.file_layers if live is None else np.where(live, table.file_layers, -1)
            self._layers[index] = [Layer(owner, chosen == number) for number, owner in enumerate(table.layers)]
        return self._layers[index]

    def keys(self, name: str, indexes: Iterable[int]) -> list[str]:
        """Of one term index in all the layers of these segments."""
        return [f"{owner}/{name}" for index in indexes if index in self.tables for owner in self.tables[index].layers]

    def _keys_by_segment(self, name: str) -> list[tuple[int, str]]:
        if name not in self._every_key:
            tables = self.tables.items()
            self._every_key[name] = [(index, f"{owner}/{name}") for index, table in tables for owner in table.layers]
        return self._every_key[name]

    def term_search(self, name: str, patterns: Sequence[Pattern]) -> TermSearch:
        keys = [key for _, key in self._keys_by_segment(name)]
        return self._snapshot.reader.term_search(keys, patterns, layers.PARTS[name])

    def segments_with(self, name: str, passes: Callable[[str], bool]) -> list[int]:
        """Those in some layer of which this term index has a key that passes."""
        return list(dict.fromkeys([index for index, key in self._keys_by_segment(name) if passes(key)]))

    def answers_for(self, index: int, layer: Layer, positions: Int64s) -> Bools:
        answers: Bools = layer.files[self._snapshot.segments[index].layout.files_at(positions)]
        return answers

    def search(self, patterns: Sequence[Pattern], accepts: Accepts = None) -> "SymbolSearch":
        """For reading a segment at a time."""
        return SymbolSearch(self, patterns, accepts)

    def find(self, patterns: Sequence[Pattern], accepts: Accepts = None) -> dict[int, SymbolRows]:
        """By segment, every reference to the symbols that match. Unresolved names and locals are symbols too."""
        search = self.search(patterns, accepts)
        found = {index: rows for index in search.possible if len((rows := search.find(index)).numbers)}
        self._snapshot.require_same(
            Facts(index, rows.positions, rows.numbers, [(each.qualified_name, each.kind) for each in rows.symbols])
            for index, rows in found.items()
        )
        return found

    def named(
        self, names: Mapping[int, Collection[str] | None], places: Mapping[int, Places] | None = None
    ) -> dict[int, SymbolRows]:
        """By segment, the references of these very names, or with None of all names. It is quick for many.

        For a segment in `places`, only those there.
        """
        wanted: dict[str, Collection[str] | None] = {}
        lines: dict[str, Int64s] = {}
        for index, some in names.items():
            # In a union, one layer may answer for files of several parts. It is then read for all its lines.
            for key in self.keys(layers.SYMBOLS, [index]):
                if key in wanted:
                    lines.pop(key, None)
                elif isinstance(positions := (places or {}).get(index), np.ndarray):
                    lines[key] = positions >> COLUMN_BITS
                earlier = wanted.get(key, ())
                wanted[key] = None if some is None or earlier is None else {*earlier, *some}
        found = postings_by_name(self._snapshot.reader.store, self._cache, wanted, lines)
        self._cache.get_many(self.keys(layers.PATHS, names), decode_paths)
        return {index: self.rows(index, found.__getitem__, places=(places or {}).get(index)) for index in names}

    def everywhere(self, names: Collection[str]) -> dict[int, SymbolRows]:
        """As `named` for all segments, but for some that have none of these names."""
        indexes = list(self.tables)
        if self._snapshot.reader.note_search():
            keys = [key for _, key in self._keys_by_segment(layers.SYMBOLS)]
            possible = set(passing_filter(self._cache, keys, layers.TOPICS, (name.encode() for name in names)))
            indexes = self.segments_with(layers.SYMBOLS, possible.__contains__)
        return self.named(dict.fromkeys(indexes, names))

    def at(self, index: int, positions: Int64s, names: Sequence[str]) -> list[list[tuple[Symbol, int]]]:
        """For each occurrence of a name, what it means and with which marks. A name in a macro may mean several."""
        rows = self.named({index: set(names)}, {index: np.sort(positions)})[index]
        found: dict[tuple[int, str], list[tuple[Symbol, int]]] = {}
        for number, position, marks in np.column_stack((rows.numbers, rows.positions, rows.marks)).tolist():
            found.setdefault((position, rows.symbols[number].name), []).append((rows.symbols[number], marks))
        return [found.get(place, []) for place in zip(positions.tolist(), names, strict=True)]

    def functions_defined(self, index: int, places: Sequence[tuple[int, str]]) -> list[Symbol | None]:
        """For each position and identifier, the function or method that it defines."""
        found: list[Symbol | None] = [None] * len(places)
        positions = np.array([position for position, _ in places], np.int64)
        for layer in self.layers(index):
            if len(rows := where(self.answers_for(index, layer, positions))):
                table, paths = self._cache.get(f"{layer.owner}/{layers.DEFINITIONS}", Definitions), self._paths(layer)
                for row, there in zip(rows.tolist(), table.at(positions[rows]), strict=True):
                    # Where a macro defines several of one name in one place, the choice is the same every time.
                    for _, symbol in sorted([(marks, layers.symbol_of(term, paths)) for marks, term in there]):
                        if symbol.name == places[row][1]:
                            found[row] = symbol
        return found

    def load_definitions(self, indexes: Collection[int]) -> None:
        """What `functions_defined` needs for these segments, in few requests."""
        self._cache.get_many(self.keys(layers.DEFINITIONS, indexes), Definitions)
        self._cache.get_many(self.keys(layers.PATHS, indexes), decode_paths)

    def pasted_on(self, index: int, line: int) -> SymbolRows:
        """The names that macros paste together on this line of the segment."""
        keys = self.keys(layers.PASTED, [index])
        names: set[str] = set()
        for postings in postings_by_name(self._snapshot.reader.store, self._cache, dict.fromkeys(keys)).values():
            numbers = postings.term_numbers()[postings.column(0) == line]
            names.update(postings.terms[number] for number in numbers.tolist())
        rows = self.named({index: names})[index]
        return rows.take(where((rows.positions >> COLUMN_BITS == line) & (rows.marks & PASTED > 0)))

    def rows(
        self, index: int, postings_of: Callable[[str], Postings], accepts: Accepts = None, places: Places | None = None
    ) -> SymbolRows:
        """Decodes what was read from the `symbols` of a segment's layers."""
        parts = []
        for layer, postings in self.symbol_postings(index, postings_of):
            positions = _positions(postings)
            is_kept = self.answers_for(index, layer, positions)
            if isinstance(places, tuple):
                is_kept &= (places[0] <= positions) & (positions < places[1])
            elif places is not None:
                is_kept &= among(positions, places)
            terms, numbers = postings.terms, postings.term_numbers()
            kept: slice | Array = slice(None)
            if np.count_nonzero(is_kept) < len(is_kept):
                used, numbers = compact(numbers[kept := where(is_kept)])
                terms = [terms[number] for number in used.tolist()]
            if not terms:
                continue
            need(len(terms) * SYMBOL_BYTES + len(numbers) * _ROW_BYTES)
            paths = self._paths(layer)
            symbols = [layers.symbol_of(term, paths) for term in terms]
            rows = SymbolRows(symbols, numbers, positions[kept], postings.column(2)[kept], postings.column(3)[kept])
            if accepts and not all(verdicts := list(map(accepts, symbols))):
                rows = rows.take(where(np.array(verdicts)[numbers]))
            parts.append(rows)
        found = join_rows(parts)
        hold(found.positions, len(found.symbols) * SYMBOL_BYTES + len(found.positions) * _ROW_BYTES)
        return found

    def symbol_postings(self, index: int, postings_of: Callable[[str], Postings]) -> Iterator[tuple[Layer, Postings]]:
        """For each layer of the segment in whose `symbols` anything was found."""
        for number, key in enumerate(self.keys(layers.SYMBOLS, [index])):
            if (postings := postings_of(key)).terms:
                need(int(postings.counts.sum()) * 2 * _ROW_BYTES)
                yield self.layers(index)[number], postings

    def ancestors(self, patterns: Sequence[Pattern], accepts: Accepts = None) -> list[Relation]:
        """The bases of the classes that match, and what the methods that match override."""
        return self._relations(layers.ANCESTORS, patterns, accepts)

    def descendants(self, patterns: Sequence[Pattern], accepts: Accepts = None) -> list[Relation]:
        """What derives from the classes that match, and what overrides the methods that match."""
        return self._relations(layers.DESCENDANTS, patterns, accepts)

    def aliases(self, patterns: Sequence[Pattern], accepts: Accepts = None) -> list[Relation]:
        """The class that each alias which matches stands for, and the member that each `using Base::f` does."""
        return self._relations(layers.ALIASES, patterns, accepts)

    def _relations(self, name: str, patterns: Sequence[Pattern], accepts: Accepts) -> list[Relation]:
        found = list(self._read_relations(name, patterns, accepts))
        self._snapshot.require_same(_as_facts(index, list(some)) for index, some in groupby(found, itemgetter(0)))
        return found

    def _read_relations(self, name: str, patterns: Sequence[Pattern], accepts: Accepts) -> Iterator[Relation]:
        search = self.term_search(name, patterns)
        # A wildcard with text after it can run on into the second symbol of a term.
        may_run_on = not all(each.is_prefix and layers.PAIR.encode() not in each.prefix for each in patterns)
        indexes = self.segments_with(name, search.may_match)
        for index, layer in [(number, each) for number in indexes for each in self.layers(number)]:
            postings = search.postings(f"{layer.owner}/{name}")
            if not postings.terms:
                continue
            paths, pairs = self._paths(layer), [term.split(layers.PAIR) for term in postings.terms]
            keep(len(pairs) * 2 * SYMBOL_BYTES + int(postings.counts.sum()) * _RELATION_BYTES)
            firsts = {
                term: layers.symbol_of(term, paths)
                for term in {first for first, _ in pairs}
                if not may_run_on or any(pattern.matches(term) for pattern in patterns)
            }
            if not (firsts := {term: first for term, first in firsts.items() if accepts is None or accepts(first)}):
                continue
            symbols = [(firsts[one], layers.symbol_of(other, paths)) if one in firsts else None for one, other in pairs]
            columns = _columns(postings)
            rows = np.column_stack(columns)[self.answers_for(index, layer, columns[1])]
            for number, position, detail, depth in rows.tolist():
                if pair := symbols[number]:
                    symbol, ancestor = reversed(pair) if name == layers.DESCENDANTS else pair
                    yield Relation(index, position, detail, symbol, ancestor, depth)

    def _paths(self, layer: Layer) -> list[str]:
        return self._cache.get(f"{layer.owner}/{layers.PATHS}", decode_paths)


class SymbolSearch:
    def __init__(self, resolution: Resolution, patterns: Sequence[Pattern], accepts: Accepts) -> None:
        self._resolution, self._accepts = resolution, accepts
        self._search = resolution.term_search(layers.SYMBOLS, patterns)
        # The segments that may have a match.
        self.possible = resolution.segments_with(layers.SYMBOLS, self._search.may_match)

    def possible_among(self, indexes: Iterable[int]) -> list[int]:
        """It costs no read."""
        return list(filter(set(self.possible).__contains__, indexes))

    def expect_only(self, indexes: Iterable[int]) -> None:
        """Other segments are not read ahead."""
        self._search.expect_only(self._resolution.keys(layers.SYMBOLS, indexes))

    def find(self, index: int) -> SymbolRows:
        return self._resolution.rows(index, self._search.postings, self._accepts)

    def positions(self, index: int) -> Int64s:
        """Of the references whose terms match, ascending. It decodes no symbol, and so cannot ask `accepts`."""
        found = [NOTHING]
        for layer, postings in self._resolution.symbol_postings(index, self._search.postings):
            positions = _positions(postings)
            found.append(positions[self._resolution.answers_for(index, layer, positions)])
        ascending = np.sort(np.concatenate(found))
        hold(ascending, ascending.nbytes)
        return ascending


def _as_facts(index: int, relations: list[Relation]) -> Facts:
    values = [(each.symbol, each.ancestor, each.depth) for each in relations]
    return Facts(index, np.array([each.position for each in relations]), np.arange(len(values)), values)


def _columns(postings: Postings) -> tuple[Int64s, Int64s, Int64s, Int64s]:
    """Each row's term, position, detail and last column."""
    return postings.term_numbers(), _positions(postings), postings.column(2), postings.column(3)


def _positions(postings: Postings) -> Int64s:
    return postings.column(0) << COLUMN_BITS | postings.column(1)
