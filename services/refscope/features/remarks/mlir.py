"""What an answer about MLIR cannot see: dotted names in prose, classes that stayed unresolved, and older stores."""

import re
from collections.abc import Iterator
from math import inf

from msgspec.structs import replace

from refscope.features.remarks.beside import BRIEF_SECONDS, Remark, count_beside, filtered_as, lines_of, quoting
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.languages.registry import languages
from refscope.languages.version import FIRST_MLIR_VERSION
from refscope.links.entities import Reading, readings
from refscope.matching.run import Run
from refscope.query.syntax import Query, Term
from refscope.query.terms.files import has_path

_MLIR = Glob.of("mlir")
# In these, a dotted name is a symbol wherever it counts.
_READ_WHOLE = Term("lang", (Glob.of("llvm"), Glob.of("mir"), _MLIR), negated=True)
_MOST_CLASSES = 4
_TEXT_SECONDS = 0.5
_JOINED = re.compile(r"\w[.-]")
_WILD = {Wild.ANY: r"[\w.]*", Wild.ONE: r"[\w.]"}


def on_mlir(run: Run, query: Query) -> Iterator[Remark]:
    if any(map(_needs_mlir, query.terms)):
        yield from _read_as_text(run)
    for term in query.terms:
        if term.negated:
            continue
        if term.field in ("ref", "entity") and all(_JOINED.search(value.prefix) for value in term.values):
            yield from _in_prose(run, query, term)
        if term.field in ("entity", "builds"):
            yield from _unresolved_classes(run, query, term)


def _needs_mlir(term: Term) -> bool:
    if term.field == "lang":
        return _MLIR in term.values
    return term.field in ("ref", "entity", "def", "builds", "has", "with") and any("." in str(v) for v in term.values)


def _read_as_text(run: Run) -> Iterator[Remark]:
    endings = [join_globs(Wild.ANY, f".{extension}") for extension in languages()["mlir"].extensions]
    for source, snapshot in run.targets:
        published = run.catalog.sources.get(source)
        if published and published.summary.analyser_version < FIRST_MLIR_VERSION:
            (content,) = run.reader.snapshots([snapshot])
            if any(has_path(content, ending) for ending in endings):
                yield Remark(
                    f"{source} has its MLIR files as plain text, so lang:mlir and dotted names miss them; "
                    f"`refscope reindex {source}` will read them"
                )


def _readings(run: Run, query: Query, term: Term) -> Iterator[Reading]:
    for snapshot in run.reader.snapshots(list({snapshot for _, snapshot in run.targets})):
        yield from readings(snapshot, term.values, query.ignore_case)


def _in_prose(run: Run, query: Query, term: Term) -> Iterator[Remark]:
    """This takes a search of the text, so it is made only for a name of MLIR's. Prose has no role and no kind."""
    if any(each.field in ("role", "kind", "resolved") for each in query.terms) or not _is_of_mlir(run, query, term):
        return
    names = "|".join(map(_as_regex, term.values))
    whole = Glob.of(rf"\b{names if len(term.values) == 1 else f'({names})'}\.?([^\w.]|$)")
    others = [each for each in query.terms if each != term]
    listing = replace(query, terms=(Term("regex", (whole,)), replace(term, negated=True), _READ_WHOLE, *others))
    count, named = count_beside(run, listing, _TEXT_SECONDS), " or ".join(map(str, term.values))
    where = "where it is no symbol: in a string, a comment or prose outside MLIR"
    if count.lines:
        yield quoting(f"{named} is also on {lines_of(count)} {where}", listing, "lists them")
    elif not count.exact:
        yield quoting(f"{named} may also stand {where}", listing, "lists any such lines")


def _is_of_mlir(run: Run, query: Query, term: Term) -> bool:
    in_tests = Query((Term("ref", term.values), Term("lang", (_MLIR,))), query.ignore_case)
    if count_beside(run, in_tests, BRIEF_SECONDS).lines:
        return True
    return any(reading.cpp_names() for reading in _readings(run, query, term))


def _as_regex(value: Glob) -> str:
    return "".join(piece.replace(".", r"\.") if isinstance(piece, str) else _WILD[piece] for piece in value.pieces)


def _unresolved_classes(run: Run, query: Query, term: Term) -> Iterator[Remark]:
    """With no qualifier and no symbol, a `ConstantOp` may be any dialect's."""
    shared = {
        name.plain
        for reading in _readings(run, query, term)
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
