"""The warnings that a call graph owes: what it left out, and what rests on names alone."""

from collections.abc import Iterator

import numpy as np

from refscope.features.calls.functions import Function
from refscope.features.calls.names import split_name
from refscope.features.calls.roots import Roots, examples
from refscope.features.calls.steps import Stepper
from refscope.features.calls.tablegen import tablegen_calls
from refscope.features.calls.types import MAX_GUESSES, MAX_TARGETS, CallGraph
from refscope.features.remarks import unwritten_uses
from refscope.index.layers import namesake_pattern
from refscope.index.symbols import is_unknown
from refscope.matching.meanings import identifier_of
from refscope.matching.qualified import distinct_patterns


def warnings_of(
    graph: CallGraph, steppers: list[Stepper], roots: Roots, expanded: Roots, passed_over: int
) -> Iterator[str]:
    name, plain = graph.name, identifier_of(split_name(graph.name)[1])
    starts = [function for functions in roots.values() for function in functions]
    is_declared = any(function.symbol for function in starts)
    if not graph.roots and not (is_declared and graph.direction == "callers"):
        consequence = ", so its calls are found by name" if graph.sites else ""
        yield f"no C or C++ function {name} has a body in what was searched{consequence}"
    if len(rivals := _rivals(starts)) > 1:
        yield f"{len(rivals)} functions have this name ({examples(sorted(rivals))}); a qualifier or a path chooses one"
    if graph.direction == "callers":
        yield from unseen_callers(roots, expanded)
    if passed_over:
        lines = "1 line calls" if passed_over == 1 else f"{passed_over:,} lines call"
        yield f"{lines} something else of this name; the query call:{plain} lists every call"
    if count := sum(any(not call.qualified_symbol for call in site.calls) for site in graph.sites):
        sites = "1 site has a call" if count == 1 else f"{count:,} sites have calls"
        yield f"{sites} that could not be resolved, and so matched by name only"
    if graph.direction == "callers" and (count := sum(tablegen_calls(each.source, plain) for each in steppers)):
        lines = "1 line" if count == 1 else f"{count:,} lines"
        yield f"calls in TableGen are left out; the query call:{plain} lang:tablegen lists {lines}"
    if graph.direction == "callees":
        yield from _not_followed(graph)
    elif names := sorted(call.name for site in graph.sites if site.depth > 1 for call in site.calls if call.unlisted):
        yield f"shown only once, as they fit more than {MAX_GUESSES} functions: calls of {examples(names)}"
    for stepper in steppers:
        yield from stepper.source.warnings
        if stepper in roots:
            yield from without_symbols(stepper)
    if any(site.partial for site in graph.sites) or any(function.partial for function in starts):
        yield "some files are known only from listings, so calls in their other lines are missing"


def _rivals(starts: list[Function]) -> set[str]:
    """The overloads that one file declares count once, wherever they are defined and whether they are or not."""
    rivals: dict[tuple[str, str], str] = {}
    for function in starts:
        if definition := function.definition:
            symbol = function.symbol
            key = (symbol.qualified_name, symbol.path) if symbol else (definition.qualified_name, definition.path)
            rivals.setdefault(key, f"{definition.qualified_name} in {definition.path}")
    declared = {each.symbol.qualified_name for each in starts if each.symbol}
    return set(rivals.values()) | (declared - {name for name, _ in rivals})


def unseen_callers(roots: Roots, expanded: Roots) -> Iterator[str]:
    starts = {function for functions in roots.values() for function in functions}
    names = {each: "::".join((*each.scopes, each.name)) for functions in expanded.values() for each in functions}
    yield from filter(None, dict.fromkeys(unwritten_uses(name) for each, name in names.items() if each in starts))
    if deeper := sorted(name for each, name in names.items() if each not in starts and unwritten_uses(name)):
        yield f"implicit calls of operators, constructors and destructors are missing, as of {examples(deeper)}"
    unknown = set[str]()
    for stepper, functions in expanded.items():
        if methods := {each.symbol for each in functions if each.symbol and each.symbol.kind == "method"}:
            patterns = distinct_patterns(map(namesake_pattern, methods))
            found = stepper.source.snapshot.resolution.ancestors(patterns, methods.__contains__)
            unknown |= {each.symbol.qualified_name for each in found if is_unknown(each.ancestor)}
    if unknown:
        yield f"calls through a base are missing for what overrides an unresolved method: {examples(sorted(unknown))}"


def _not_followed(graph: CallGraph) -> Iterator[str]:
    cut = [call for site in graph.sites for call in site.calls if call.unlisted]
    if names := sorted(call.name for call in cut if not call.virtual):
        yield f"not followed, since more than {MAX_GUESSES} functions fit the name: {examples(names)}"
    if queries := sorted(f"overrides:{call.qualified_symbol}" for call in cut if call.virtual):
        yield f"overrides are not followed where there are more than {MAX_TARGETS}; search for {examples(queries)}"


def without_symbols(stepper: Stepper) -> Iterator[str]:
    source = stepper.source
    whole = (
        files & ~source.snapshot.segments[index].layout.partial for index, files in stepper.reader.unlinked.items()
    )
    if count := int(sum(map(np.count_nonzero, whole))):
        yield (
            f"{source.name} has {count:,} C++ file{'s' * (count != 1)} with no symbols, so calls there are matched by "
            f"name; `refscope reindex {source.name}` will bring them"
        )
