"""The stored form of resolved symbols. Changing any of it changes the format.

A layer is an owner of blobs that holds the symbols of some files of one segment, by their positions there. Its term
indexes have the columns line, column and detail, as a segment's do, and one more:

    symbols       a symbol's term                         the reference's marks
    pasted        a name that a macro pasted together     0, so that it reads as the index of written names does
    ancestors     a symbol's term, then its ancestor's    the depth
    descendants   an ancestor's term, then the symbol's   the depth
    aliases       another name's term, then its symbol's  0

A symbol's term starts with its name and a tab, so that the symbols of one name lie together.
"""

import struct
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK, holding, line_starts
from refscope.index.codec import Array, pack
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.numbering import Numbering
from refscope.index.symbols import PASTED as IS_PASTED
from refscope.index.symbols import FileSymbols, Symbol
from refscope.index.tables import ROLE_BITS
from refscope.index.terms import build_terms
from refscope.model import KINDS
from refscope.store.protocol import Blob

SYMBOLS, PASTED, ANCESTORS, DESCENDANTS, ALIASES = "symbols", "pasted", "ancestors", "descendants", "aliases"
# Those whose terms start with a symbol's.
BY_SYMBOL = (SYMBOLS, ANCESTORS, DESCENDANTS, ALIASES)
# The paths of the files that declare the layer's symbols, which terms give by number.
PATHS = "paths"
# The parts of each term index that are read, beside its blocks and its directory.
# A vocabulary of the symbols would be a sixteenth of the store, and would only speed up `symbol:A::*`.
PARTS: dict[str, tuple[str, ...]] = {PASTED: ("vocabulary", "presence")} | dict.fromkeys(BY_SYMBOL, ("names",))

# Within a term: what stands for the name in the qualified name, what parts the fields, and what parts two symbols.
_NAME, _FIELD, PAIR = "\x1d", "\x1f", "\x1e"
_STORED_KINDS = ("", *KINDS)
_KIND_CODES = {kind: code for code, kind in enumerate(_STORED_KINDS)}


class LayerFile(NamedTuple):
    """File `number` of the segment, whose text starts at the segment's line `first_line`."""

    number: int
    first_line: int
    text: bytes
    symbols: FileSymbols


def symbol_of(term: str, paths: Sequence[str] = ()) -> Symbol:
    """Without the layer's paths, it has no path."""
    name, _, rest = term.partition("\t")
    qualified, kind, path, overload = rest.split(_FIELD)
    return Symbol(
        name, qualified.replace(_NAME, name), _STORED_KINDS[int(kind)], paths[int(path)] if paths else "", int(overload)
    )


def name_pattern(name: Glob, ignore_case: bool = False, scope: Glob | None = None) -> Pattern:
    """Matches the terms of the symbols of this name. `scope` is text that their qualified names have before a `::`."""
    inside = () if scope is None else (scope, "::", Wild.ANY)
    return Pattern(join_globs(name, "\t", Wild.ANY, *inside), ignore_case)


def member_pattern(name: Glob, ignore_case: bool, scopes: Container[str]) -> Pattern:
    """Matches the terms of the symbols of this name whose whole scope is one of these, however many they are."""
    named = name_pattern(name, ignore_case)

    def is_member(term: str) -> bool:
        return term.partition(_FIELD)[0].rpartition("::")[0].partition("\t")[2] in scopes and named.matches(term)

    return Pattern(join_globs(named.prefix.decode(), Wild.ANY), accepts=is_member)


def unresolved_pattern(name: str) -> Pattern:
    """Matches the terms of this name that have no kind, and so no path."""
    return Pattern(join_globs(name, "\t", Wild.ANY, f"{_FIELD}{_KIND_CODES['']}{_FIELD}0{_FIELD}", Wild.ANY))


def namesake_pattern(symbol: Symbol) -> Pattern:
    """Matches the terms of the symbols with this one's qualified name and kind, which lie together."""
    return Pattern(join_globs(_start_of_term(symbol), Wild.ANY))


def _start_of_term(symbol: Symbol) -> str:
    # An operator's spelling is the one part of a name that can hold white space.
    qualified = _NAME.join(" ".join(symbol.qualified_name.split()).rsplit(symbol.name, 1))
    return f"{symbol.name}\t{qualified}{_FIELD}{_KIND_CODES[symbol.kind]}{_FIELD}"


def build_layer(owner: str, files: Iterable[LayerFile]) -> list[Blob]:
    """The files may come in any order. Each is encoded as it arrives, so a generator need not hold them all."""
    builder = _LayerBuilder()
    for file in files:
        builder.add(file)
    return builder.finish(owner)


class _Rows:
    """The postings of one term index, gathered a file at a time."""

    def __init__(self) -> None:
        self.numbering = Numbering()
        self._parts: list[Array] = [np.empty((5, 0), np.int32)]

    def add(self, numbers: Array, places: Array, last: Array) -> None:
        """`places` has a row each for lines, columns and details."""
        self._parts.append(np.vstack((numbers, places, last), dtype=np.int32))

    def blobs(self, owner: str, index: str) -> list[Blob]:
        table = np.hstack(self._parts)
        self._parts.clear()
        positions = table[1].astype(np.int64) << COLUMN_BITS | table[2] & np.int64(COLUMN_MASK)
        if (positions[1:] < positions[:-1]).any():
            table = table[:, positions.argsort(kind="stable")]
        return build_terms(f"{owner}/{index}", self.numbering.terms(), table[0], list(table[1:]), PARTS[index])


class _Terms(dict[Symbol, bytes]):
    """Makes a symbol's term when it is first asked for, and numbers the paths as they come."""

    def __init__(self) -> None:
        self.paths = {"": 0}

    def __missing__(self, symbol: Symbol) -> bytes:
        path = self.paths.setdefault(symbol.path, len(self.paths))
        term = self[symbol] = f"{_start_of_term(symbol)}{path}{_FIELD}{symbol.overload}".encode()
        return term


class _LayerBuilder:
    def __init__(self) -> None:
        self._terms = _Terms()
        self._indexes = {index: _Rows() for index in PARTS}

    def add(self, file: LayerFile) -> None:
        found, lines, term_of = file.symbols, line_starts(file.text), self._terms.__getitem__

        def places(starts: Sequence[int], ends: Sequence[int], roles: Sequence[int], name_lengths: Array) -> Array:
            offsets = _column(starts)
            rows, lengths = holding(lines, offsets), _column(ends) - offsets
            lengths[lengths == name_lengths] = 0
            details = lengths << ROLE_BITS | _column(roles)
            return np.vstack((rows + file.first_line, offsets - lines[rows], details))

        terms, numbers, marks = list(map(term_of, found.symbols)), _column(found.numbers), _column(found.marks)
        rows = places(found.starts, found.ends, found.roles, _name_lengths(terms)[numbers])
        symbols, pasted = self._indexes[SYMBOLS], self._indexes[PASTED]
        symbols.add(symbols.numbering.number(terms)[numbers], rows, marks)
        if len(made := np.flatnonzero(marks & IS_PASTED)):
            terms = [found.symbols[number].name.encode() for number in numbers[made].tolist()]
            pasted.add(pasted.numbering.number(terms), rows[:, made], np.zeros_like(made))

        inherited = [each for each in found.inheritance if each.depth]
        aliases = [each for each in found.inheritance if not each.depth]
        for index, relations in ((ANCESTORS, inherited), (DESCENDANTS, inherited), (ALIASES, aliases)):
            if relations:
                starts, ends, roles, heirs, ancestors, depths = zip(*relations, strict=True)
                rows = places(starts, ends, roles, _column([len(heir.name.encode()) for heir in heirs]))
                pairs = zip(*((ancestors, heirs) if index == DESCENDANTS else (heirs, ancestors)), strict=True)
                terms = [PAIR.encode().join(map(term_of, pair)) for pair in pairs]
                self._indexes[index].add(self._indexes[index].numbering.number(terms), rows, np.array(depths))

    def finish(self, owner: str) -> list[Blob]:
        blobs = [blob for index, rows in self._indexes.items() for blob in rows.blobs(owner, index)]
        return [*blobs, Blob(f"{owner}/{PATHS}", pack(list(self._terms.paths)))]


def _column(values: Sequence[int]) -> Array:
    """As `np.array`, which takes three times as long."""
    return np.frombuffer(struct.pack(f"{len(values)}q", *values), np.int64)


def _name_lengths(terms: Sequence[bytes]) -> Array:
    """A term starts with its name and a tab."""
    return _column([term.index(b"\t") for term in terms])
