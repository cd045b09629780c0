"""Counts the lines that have a name such as `arith.addi` only as text, where its words are apart or are no symbols."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from refscope.features.remarks.beside import (
    BRIEF_SECONDS,
    Remark,
    count_beside,
    lines_of,
    quoting,
    readings_of,
    sources_before_mlir,
)
from refscope.index.globs import Glob, Wild
from refscope.matching.run import Run
from refscope.query.syntax import Query, Term

_CPP, _TABLEGEN, _TEXT, _MLIR = map(Glob.of, ("cpp", "tablegen", "text", "mlir"))
# This takes a search of the text, which the answer must not wait for.
_TEXT_SECONDS = 0.1
_JOINED = re.compile(r"\w[.-]")
_WILD = {Wild.ANY: r"[\w.]*", Wild.ONE: r"[\w.]"}


def on_joined_name(run: Run, query: Query, term: Term) -> Iterator[Remark]:
    if term.field not in ("ref", "entity") or not all(_JOINED.search(value.prefix) for value in term.values):
        return
    # Text has no role and no kind.
    if any(each.field in ("role", "kind", "resolved") for each in query.terms):
        return
    has_dash = any("-" in str(value) for value in term.values)
    is_split_in_text = not has_dash and bool(sources_before_mlir(run))
    if not is_split_in_text and not _may_seem_whole(run, query, term):
        return
    scope = [Term("lang", (_CPP, _TABLEGEN))]
    if has_dash or is_split_in_text:
        scope = [Term("lang", (_CPP, _TABLEGEN, _TEXT)), Term("lang", (_MLIR,), negated=True)]
    names = "|".join(map(_as_regex, term.values))
    whole = Glob.of(rf"\b{names if len(term.values) == 1 else f'({names})'}\.?([^\w.]|$)")
    others = [each for each in query.terms if each != term]
    listing = replace(query, terms=(Term("regex", (whole,)), replace(term, negated=True), *scope, *others))
    count, named = count_beside(run, listing, _TEXT_SECONDS), " or ".join(map(str, term.values))
    where = "where it is no symbol, as in a string or a comment"
    if count.lines:
        yield quoting(f"{named} is also on {lines_of(count)} {where}", listing, "lists them")
    elif not count.exact:
        yield quoting(f"{named} may also stand {where}", listing, "lists any such lines")


def _may_seem_whole(run: Run, query: Query, term: Term) -> bool:
    """Hits in MLIR, in prose or in TableGen may pass for all that there are. Those in IR and on test lines do not."""
    terms = Term("ref", term.values), Term("lang", (_TEXT, _TABLEGEN)), Term("role", (Glob.of("use"),))
    if count_beside(run, Query(terms, query.ignore_case), BRIEF_SECONDS).lines:
        return True
    return any(reading.cpp_names() for reading in readings_of(run, query, term))


def _as_regex(value: Glob) -> str:
    return "".join(piece.replace(".", r"\.") if isinstance(piece, str) else _WILD[piece] for piece in value.pieces)
