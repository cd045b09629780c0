"""Under `def:`, a diff also compares the prototypes of functions whose definitions the query does not find.

A pure virtual method has no definition, and `path:include` leaves most others out, yet their signatures matter.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from heapq import merge
from itertools import groupby, islice

from msgspec.structs import replace

from refscope.features.source_view import SourceView, literal_term
from refscope.index.analysis import DECL, DEF
from refscope.index.symbols import Symbol
from refscope.matching.qualified import QualifiedName
from refscope.model import Hit, Match
from refscope.query.syntax import Query, Term
from refscope.query.terms import TERMS_BY_NAME

_BATCH_HITS = 4096

# Each match with its symbol, which tells overloads apart. An unresolved one has its name alone.
_Meanings = list[tuple[Match, Symbol]]


def hits_with_prototypes(source: SourceView, query: Query, use_symbols: bool) -> Iterator[Hit]:
    """Without `use_symbols`, any definition of a name stands for all its prototypes."""
    finders = [term for term in query.terms if not term.negated and TERMS_BY_NAME[term.field].finds_symbols]
    wanted = [term for term in finders if term.field == "def"]
    if len(wanted) != 1:
        return source.hits(query)
    names = [QualifiedName(value, query.ignore_case) for value in wanted[0].values]
    terms = [Term("ref", tuple(name.identifier for name in names)), literal_term("lang", ["cpp"])]
    terms += [term for term in query.terms if term is not wanted[0]]
    # It would apply to the query's other symbols too.
    terms += [literal_term("role", ["decl"])] * (len(finders) == 1)

    @cache
    def defined() -> set[Symbol]:
        hits = _with_symbols(source, (hit for hit in source.hits(query) if hit.language == "cpp"), use_symbols)
        return {symbol for _, meanings in hits for match, symbol in meanings if match.role == "def"}

    def prototypes() -> Iterator[Hit]:
        for hit, meanings in _with_symbols(source, source.hits(replace(query, terms=tuple(terms))), use_symbols):
            found = ((match, symbol) for match, symbol in meanings if _is_prototype(hit, match, symbol, names))
            if matches := tuple(match for match, symbol in found if symbol not in defined()):
                yield replace(hit, matches=matches)

    return _merged(source.hits(query), prototypes())


def _is_prototype(hit: Hit, match: Match, symbol: Symbol, names: list[QualifiedName]) -> bool:
    if match.role != "decl":
        return False
    if symbol.kind:
        return symbol.kind in ("method", "function") and any(name.matches(symbol) for name in names)
    # Which class it belongs to is not known, so only a name with no qualifier asks for it.
    is_named = any(name.qualifier is None and name.name.matches(symbol.name) for name in names)
    return is_named and hit.text.startswith("(", match.end)


def _with_symbols(source: SourceView, hits: Iterator[Hit], use_symbols: bool) -> Iterator[tuple[Hit, _Meanings]]:
    while batch := list(islice(hits, _BATCH_HITS)):
        places: list[list[tuple[int, int, str]]] = []
        names: defaultdict[int, set[str]] = defaultdict(set)
        for hit in batch:
            file = source.file(hit.path)
            starts = (file.position(hit.line, len(hit.text[: match.start].encode())) for match in hit.matches)
            places.append([(file.index, start, m.symbol or "") for start, m in zip(starts, hit.matches, strict=True)])
            names[file.index].update(match.symbol for match in hit.matches if match.symbol and match.kind)
        rows = source.snapshot.resolution.named(names) if use_symbols else {}
        symbols = {
            (each.segment, each.position, each.symbol.name): each.symbol
            for each in source.references(rows, roles=(DEF, DECL))
            if each.symbol.kind
        }
        for hit, own in zip(batch, places, strict=True):
            found = (symbols.get(place) or Symbol(place[2], "", "") for place in own)
            yield hit, list(zip(hit.matches, found, strict=True))


def _merged(one: Iterable[Hit], other: Iterable[Hit]) -> Iterator[Hit]:
    def place(hit: Hit) -> tuple[str, int]:
        return hit.path, hit.line

    for _, group in groupby(merge(one, other, key=place), place):
        hit, *rest = group
        yield replace(hit, matches=tuple(dict.fromkeys(hit.matches + rest[0].matches))) if rest else hit
