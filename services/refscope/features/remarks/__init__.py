"""What an answer says of its neighbours: what symbol terms cannot see, what `A::X` misses, and terms that do nothing.

A remark that quotes a query takes its figures from running that query on the content that the answer saw.
"""

import re
from collections.abc import Iterable, Iterator
from math import inf

from msgspec.structs import replace

from refscope.errors import Mend
from refscope.features.calls.names import split_name
from refscope.features.remarks.beside import (
    BRIEF_SECONDS,
    Count,
    Remark,
    count_beside,
    count_plan,
    counted,
    filtered_as,
    lines_of,
    quoting,
)
from refscope.features.remarks.joined_names import on_joined_name
from refscope.features.remarks.mlir import on_mlir
from refscope.index.globs import Glob, join_globs
from refscope.index.symbols import UNKNOWN_CLASS
from refscope.matching.conditions import Finder, HasSymbol, Target
from refscope.matching.finders import look_up
from refscope.matching.meanings import identifier_of
from refscope.matching.qualified import ANY_NAME, identifier_glob
from refscope.matching.run import Run
from refscope.matching.unresolved import unresolved_finder
from refscope.query.planning import plan_of
from refscope.query.printer import unparse, unparse_term
from refscope.query.syntax import Query, Term
from refscope.query.terms.files import has_path
from refscope.query.terms.kinds import ResolvedTerm

__all__ = ["Remark", "advice_of", "on_flags", "remarks", "texts_of", "unwritten_uses"]

# grep's short flags, which are negated symbols here.
_FLAGS = re.compile("[cilnrvwEFHR]{1,3}")


def remarks(run: Run, query: Query) -> list[Remark]:
    on_terms = (remark for term in query.terms if not term.negated for remark in _on(run, query, term))
    return list(dict.fromkeys((*on_flags(query), *_on_paths(run, query), *on_terms, *on_mlir(run, query))))


def texts_of(said: Iterable[Remark]) -> list[str]:
    return [remark.text for remark in said]


def advice_of(said: Iterable[Remark]) -> tuple[Mend, ...]:
    return tuple(Mend(text, query) for text, query in said if query)


def on_flags(query: Query) -> Iterator[Remark]:
    flags = {
        term: str(term.values[0])
        for term in query.terms
        if term.negated and term.field == "ref" and len(term.values) == 1 and _FLAGS.fullmatch(str(term.values[0]))
    }
    if flags:
        rest = tuple(term for term in query.terms if term not in flags)
        meant = unparse(replace(query, terms=rest, ignore_case=query.ignore_case or "i" in "".join(flags.values())))
        written, symbols = " ".join(f"-{flag}" for flag in flags.values()), " or ".join(flags.values())
        yield Remark(
            f"a query has no flags: {written} leaves out the lines with the symbol {symbols}; "
            f"if that was not meant, ask `{meant}`",
            meant,
        )


def _on_paths(run: Run, query: Query) -> Iterator[Remark]:
    """A lone value that matches no file empties the answer, which is then explained. Any other would go unnoticed."""
    for term in query.terms:
        if term.field == "path" and (term.negated or len(term.values) > 1):
            snapshots = run.reader.snapshots([snapshot for _, snapshot in run.targets])
            for value in term.values:
                if snapshots and not any(has_path(snapshot, value) for snapshot in snapshots):
                    rule = "; with a wildcard, it must match the whole path or the file's name" * (
                        value.literal is None
                    )
                    yield Remark(f"{unparse_term(Term('path', (value,)))} matches no file{rule}")


def _on(run: Run, query: Query, term: Term) -> Iterator[Remark]:
    yield from on_joined_name(run, query, term)
    if term.field == "symbol":
        yield from _unresolved(run, query, term)
        yield from (Remark(text) for value in term.values if value.literal and (text := unwritten_uses(value.literal)))
    elif term.field in ("derives", "overrides"):
        yield from _broken_chains(run, query, term)
    elif term.field in ("ref", "call") and all(_is_qualified_literal(value) for value in term.values):
        yield from _written_otherwise(run, query, term)


def _is_qualified_literal(value: Glob) -> bool:
    return value.literal is not None and "::" in value.literal


def _unresolved(run: Run, query: Query, term: Term) -> Iterator[Remark]:
    names = tuple(dict.fromkeys(identifier_glob(value.split_qualifier()[1]) for value in term.values))
    listing = filtered_as(query, Term("ref", names), Term("resolved", (Glob.of("no"),)), dropping=("kind", "resolved"))
    if ANY_NAME in names:
        # That count would read every symbol of the source, and say nothing about this one.
        yield quoting("references that stayed unresolved may belong here", listing, "lists all of them")
        return
    count = _count_unresolved(run, listing, names)
    named = " or ".join(map(str, names))
    if count.references:
        figure = f"{'' if count.exact else 'at least '}{counted(count.references, 'reference')}"
        lines = f", on {counted(count.lines, 'line')}," * (count.lines != count.references)
        yield quoting(f"{figure} to {named}{lines} stayed unresolved, and may belong here", listing, "lists them")
    elif not count.exact:
        yield quoting(f"references to {named} that stayed unresolved may belong here", listing, "lists any")


def _count_unresolved(run: Run, listing: Query, names: tuple[Glob, ...]) -> Count:
    """`listing` starts with these names. Literal ones in their own case have a quicker way to the same places."""
    if not all(name.literal for name in names):
        return count_beside(run, listing, BRIEF_SECONDS)
    if listing.ignore_case:
        return count_beside(run, listing, inf)

    def finder(target: Target) -> Finder:
        return look_up(target, [], *(unresolved_finder(target, str(name)) for name in names))

    plan = plan_of(listing)
    plan.symbols[0] = replace(plan.symbols[0], condition=HasSymbol(finder, settles=(ResolvedTerm.qualifies,)))
    return count_plan(run, plan, inf)


def unwritten_uses(qualified_name: str) -> str | None:
    """What is not indexed of an operator, a constructor or a destructor: the uses in which no name stands."""
    scopes, name = split_name(qualified_name)
    if name.startswith("~"):
        return f"only the places where {name} is written are found, and not those where an object is destroyed"
    if identifier_of(name) == "operator":
        return f"only the places where {name} is spelled out are found, and not the expressions that use it"
    if scopes[-1:] == (name,):
        return (
            f"`{name} x(...)`, `{name}{{...}}` and conversions are not found; `symbol:{name}` finds where it is named"
        )
    return None


def _broken_chains(run: Run, query: Query, term: Term) -> Iterator[Remark]:
    if any(value.prefix.startswith(UNKNOWN_CLASS) for value in term.values):
        return
    if term.field == "derives":
        unknown, problem = [Glob.of(UNKNOWN_CLASS)], "a class with an ancestor"
    else:
        qualified = [name for qualifier, name in map(Glob.split_qualifier, term.values) if qualifier is not None]
        unknown, problem = [join_globs(UNKNOWN_CLASS, "::", name) for name in qualified], "an override of a method"
    listing = filtered_as(query, Term(term.field, tuple(unknown)))
    count = count_beside(run, listing, inf) if unknown else Count(0, 0, exact=True)
    if count.lines or not count.exact:
        figure = f"{lines_of(count)} {'has' if count.lines == 1 else 'have'}"
        yield quoting(f"{figure} {problem} that stayed unresolved, and may belong here", listing, "lists them")


def _written_otherwise(run: Run, query: Query, term: Term) -> Iterator[Remark]:
    role = [Term("role", (Glob.of("call"),))] * (term.field == "call")
    resolved = filtered_as(query, Term("symbol", term.values), *role, dropping=("role",) if role else ())
    count = count_beside(run, resolved, inf)
    if not count.exact or (count.lines and count.lines > count_beside(run, filtered_as(query, term), inf).lines):
        problem = f"{' or '.join(map(str, term.values))} is found only where that qualifier is written"
        yield quoting(problem, resolved, f"finds {lines_of(count)}, however it is written")
