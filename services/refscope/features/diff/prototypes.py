"""Under `def:`, a diff also compares the prototypes of functions.

A pure virtual method has no definition, and only a prototype says `virtual` or `static`, or has default arguments.
"""

from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import groupby

from msgspec.structs import replace

from refscope.features.source_view import SourceView, literal_term
from refscope.index.symbols import Symbol
from refscope.matching.qualified import QualifiedName
from refscope.model import Hit, Match
from refscope.query.syntax import Query, Term
from refscope.query.terms import TERMS_BY_NAME


def hits_with_prototypes(source: SourceView, query: Query) -> Iterator[Hit]:
    finders = [term for term in query.terms if not term.negated and TERMS_BY_NAME[term.field].finds_symbols]
    wanted = [term for term in finders if term.field == "def"]
    if len(wanted) != 1:
        return source.hits(query)
    names = [QualifiedName(value, query.ignore_case) for value in wanted[0].values]
    terms = [Term("ref", tuple(name.identifier for name in names)), literal_term("lang", ["cpp"])]
    terms += [term for term in query.terms if term is not wanted[0]]
    # It would apply to the query's other symbols too.
    terms += [literal_term("role", ["decl"])] * (len(finders) == 1)

    def prototypes() -> Iterator[Hit]:
        for hit in source.hits(replace(query, terms=tuple(terms))):
            if matches := tuple(match for match in hit.matches if _is_prototype(hit, match, names)):
                yield replace(hit, matches=matches)

    return _merged(source.hits(query), prototypes())


def _is_prototype(hit: Hit, match: Match, names: list[QualifiedName]) -> bool:
    if match.role != "decl":
        return False
    if match.kind:
        symbol = Symbol(match.symbol or "", match.qualified_symbol or "", match.kind)
        return match.kind in ("method", "function") and any(name.matches(symbol) for name in names)
    # Which class it belongs to is not known, so only a name with no qualifier asks for it.
    is_named = any(name.qualifier is None and name.name.matches(match.symbol or "") for name in names)
    return is_named and hit.text.startswith("(", match.end)


def _merged(one: Iterable[Hit], other: Iterable[Hit]) -> Iterator[Hit]:
    def place(hit: Hit) -> tuple[str, int]:
        return hit.path, hit.line

    for _, group in groupby(merge(one, other, key=place), place):
        hit, *rest = group
        yield replace(hit, matches=tuple(dict.fromkeys(hit.matches + rest[0].matches))) if rest else hit
