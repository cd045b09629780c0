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

from array import array
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from refscope.index.arrays import COLUMN_BITS, array_of, compact, holding, line_starts, where
from refscope.index.codec import Array, compress, pack
from refscope.index.definitions import encode_definitions
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.numbering import Numbering
from refscope.index.presence import build_presence
from refscope.index.symbols import PASTED as IS_PASTED
from refscope.index.symbols import FileSymbols, Symbol
from refscope.index.tables import DEF_ROLE, ROLE_BITS, ROLE_MASK
from refscope.index.terms import build_terms
from refscope.model import KINDS
from refscope.store.protocol import Blob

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


def build_layer(owner: str, files: Iterable[LayerFile]) -> list[Blob]:
    """The files may come in any order. Each is encoded as it arrives, so a generator need not hold them all."""
    builder = _LayerBuilder()
    for file in files:
        builder.add(file)
    return builder.finish(owner)


class _Rows:
    """The postings of one term index, gathered a file at a time.

    Each column grows in place. A resolver's process is at its largest while it builds a layer, so no table is copied.
    """

    def __init__(self) -> None:
        self.numbering = Numbering()
        self._columns = [array("i") for _ in range(5)]

    def add(self, *columns: Array) -> None:
        """The terms' numbers, and then the index's columns."""
        for column, values in zip(self._columns, columns, strict=True):
            column.frombytes(values.astype(np.intc).tobytes())

    def blobs(self, owner: str, index: str) -> list[Blob]:
        table = [np.frombuffer(column, np.intc) for column in self._columns]
        lines, columns = table[1:3]
        if ((lines[1:] < lines[:-1]) | ((lines[1:] == lines[:-1]) & (columns[1:] < columns[:-1]))).any():
            order = np.lexsort((columns, lines))
            table = [column[order] for column in table]
        terms = self.numbering.terms()
        blobs = build_terms(f"{owner}/{index}", terms, table[0], table[1:], () if index in BY_SYMBOL else PARTS[index])
        if index in BY_SYMBOL:
            blobs.append(Blob(f"{owner}/{index}/{TOPICS}", compress(build_presence(_topics(terms)))))
        if index == SYMBOLS:
            blobs.append(Blob(f"{owner}/{DEFINITIONS}", _definitions(terms, *table)))
        return blobs


def _topics(terms: list[bytes]) -> list[bytes]:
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


def _definitions(
    terms: list[bytes], numbers: Array, lines: Array, columns: Array, details: Array, marks: Array
) -> bytes:
    rows = where(details & ROLE_MASK == DEF_ROLE)
    used, inverse = compact(numbers[rows])
    kinds, field = {b"%d" % _KIND_CODES[kind] for kind in ("method", "function")}, _FIELD.encode()
    rows = rows[np.array([terms[number].split(field)[1] in kinds for number in used.tolist()], np.bool_)[inverse]]
    positions = lines[rows].astype(np.int64) << COLUMN_BITS | columns[rows]
    return encode_definitions(positions, marks[rows], map(terms.__getitem__, numbers[rows].tolist()))


class _SymbolNumbers(dict[Symbol, int]):
    """Numbers a symbol's term when it is first asked for, and the paths as they come."""

    def __init__(self, numbering: Numbering) -> None:
        self._numbering = numbering
        self.paths = {"": 0}
        # By number.
        self.terms: list[bytes] = []
        self.name_lengths = array("i")

    def __missing__(self, symbol: Symbol) -> int:
        path = self.paths.setdefault(symbol.path, len(self.paths))
        term = f"{_start_of_term(symbol)}{path}{_FIELD}{symbol.overload}".encode()
        number = self[symbol] = self._numbering.number_of(term)
        if number == len(self.terms):
            self.terms.append(term)
            self.name_lengths.append(term.index(b"\t"))
        return number

    def numbers(self, symbols: Sequence[Symbol]) -> Array:
        return np.fromiter(map(self.__getitem__, symbols), np.intp, len(symbols))

    def pair(self, first: Symbol, second: Symbol) -> bytes:
        return PAIR.encode().join((self.terms[self[first]], self.terms[self[second]]))


class _LayerBuilder:
    def __init__(self) -> None:
        self._indexes = {index: _Rows() for index in PARTS}
        self._symbols = _SymbolNumbers(self._indexes[SYMBOLS].numbering)

    def add(self, file: LayerFile) -> None:
        found, lines, pair = file.symbols, line_starts(file.text), self._symbols.pair

        def places(starts: Sequence[int], ends: Sequence[int], roles: Sequence[int], lengths: Array) -> list[Array]:
            """Lines, columns and details, for names of these lengths."""
            offsets = array_of(starts)
            rows, written = holding(lines, offsets), array_of(ends) - offsets
            written[written == lengths] = 0
            return [rows + file.first_line, offsets - lines[rows], written << ROLE_BITS | array_of(roles)]

        numbers, marks = self._symbols.numbers(found.symbols)[array_of(found.numbers)], array_of(found.marks)
        rows = places(
            found.starts, found.ends, found.roles, np.frombuffer(self._symbols.name_lengths, np.intc)[numbers]
        )
        self._indexes[SYMBOLS].add(numbers, *rows, marks)
        if len(made := where(marks & IS_PASTED != 0)):
            names = [found.symbols[found.numbers[row]].name.encode() for row in made.tolist()]
            self._add(PASTED, names, *(column[made] for column in rows), np.zeros_like(made))

        inherited = [each for each in found.inheritance if each.depth]
        aliases = [each for each in found.inheritance if not each.depth]
        for index, relations in ((ANCESTORS, inherited), (ALIASES, aliases)):
            if relations:
                starts, ends, roles, heirs, ancestors, depths = zip(*relations, strict=True)
                rows = [
                    *places(starts, ends, roles, array_of([len(heir.name.encode()) for heir in heirs])),
                    array_of(depths),
                ]
                self._add(index, list(map(pair, heirs, ancestors)), *rows)
                if index == ANCESTORS:
                    self._add(DESCENDANTS, list(map(pair, ancestors, heirs)), *rows)

    def _add(self, index: str, terms: list[bytes], *columns: Array) -> None:
        self._indexes[index].add(self._indexes[index].numbering.number(terms), *columns)

    def finish(self, owner: str) -> list[Blob]:
        blobs = [blob for index, rows in self._indexes.items() for blob in rows.blobs(owner, index)]
        return [*blobs, Blob(f"{owner}/{PATHS}", pack(list(self._symbols.paths)))]
