"""What an answer about MLIR cannot see: classes that stayed unresolved, and files that an older release stored."""

from collections.abc import Iterator
from math import inf

import numpy as np

from refscope.features.remarks.beside import (
    Remark,
    count_beside,
    filtered_as,
    lines_of,
    quoting,
    readings_of,
    sources_before_mlir,
)
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.reader import Snapshot
from refscope.languages.registry import languages
from refscope.matching.run import Run
from refscope.query.syntax import Query, Term
from refscope.query.terms.files import path_masks

_MLIR, _TEXT = Glob.of("mlir"), Glob.of("text")
_MOST_CLASSES = 4
_OF_STRUCTURE = ("def", "call", "role", "in", "has", "with")


def on_mlir(run: Run, query: Query) -> Iterator[Remark]:
    if any(map(_needs_mlir, query.terms)) and all(map(_admits_mlir, query.terms)):
        for source, snapshot in sources_before_mlir(run):
            if _has_mlir_in_scope(snapshot, query):
                yield Remark(
                    f"{source} has its MLIR files as plain text, so lang:mlir, dotted names, roles and functions "
                    f"miss them; `refscope reindex {source}` will read them"
                )
    for term in query.terms:
        if term.field in ("entity", "builds") and not term.negated:
            yield from _unresolved_classes(run, query, term)


def _needs_mlir(term: Term) -> bool:
    if term.field == "lang":
        return _MLIR in term.values
    is_joined = term.field in ("ref", "entity") and any(sign in str(each) for each in term.values for sign in ".-")
    return is_joined or term.field in _OF_STRUCTURE


def _admits_mlir(term: Term) -> bool:
    if term.field != "lang":
        return True
    return _TEXT not in term.values if term.negated else _MLIR in term.values or _TEXT in term.values


def _has_mlir_in_scope(snapshot: Snapshot, query: Query) -> bool:
    endings = tuple(join_globs(Wild.ANY, f".{extension}") for extension in languages()["mlir"].extensions)
    terms = [Term("path", endings), *(term for term in query.terms if term.field == "path")]
    by_term = [[mask ^ term.negated for mask in path_masks(term.values, snapshot, snapshot.segments)] for term in terms]
    for index, masks in enumerate(zip(*by_term, strict=True)):
        live = snapshot.live_files(index)
        if np.logical_and.reduce(masks if live is None else (*masks, live)).any():
            return True
    return False


def _unresolved_classes(run: Run, query: Query, term: Term) -> Iterator[Remark]:
    """With no qualifier and no symbol, a `ConstantOp` may be any dialect's."""
    shared = {
        name.plain
        for reading in readings_of(run, query, term)
        for name in reading.cpp_names()
        if not name.is_only and not Pattern(reading.name, query.ignore_case).matches(name.plain)
    }
    if len(shared) > _MOST_CLASSES:
        yield Remark("a class name that several dialects share counts only where it is qualified or was resolved")
    elif shared:
        names = tuple(map(Glob.of, sorted(shared)))
        terms = [
            *[Term("builds", names)] * (term.field == "builds"),
            Term("ref", names),
            Term("resolved", (Glob.of("no"),)),
            Term("ref", tuple(join_globs(Wild.ANY, "::", name) for name in names), negated=True),
        ]
        listing = filtered_as(query, *terms, dropping=("kind", "resolved", "builds"))
        if (count := count_beside(run, listing, inf)).lines:
            problem = f"a bare {' or '.join(sorted(shared))} stayed unresolved on {lines_of(count)}"
            yield quoting(f"{problem}, and may belong here", listing, "lists them")
