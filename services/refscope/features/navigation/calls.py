"""A function's callers or callees, each with its calls."""

from collections import defaultdict

from msgspec.structs import replace

from refscope.features.calls.graph import call_graph
from refscope.features.calls.roots import examples
from refscope.features.calls.types import CallSite, Definition, Direction
from refscope.features.navigation.marks import warn
from refscope.features.navigation.outlines import functions_in
from refscope.features.navigation.spots import spots_at
from refscope.features.navigation.symbols import CppSymbol
from refscope.features.navigation.types import Spot
from refscope.features.source_view import SourceView
from refscope.matching.meanings import identifier_of


def calls_of(subject: CppSymbol, direction: Direction, limit: int) -> list[Spot]:
    source, loose = subject.source, list[Spot]()
    calls: defaultdict[Definition, list[Spot]] = defaultdict(list)
    bodiless = set[str]()
    for start in spots_at(mark for mark in subject.definitions() if mark.kind in ("function", "method")):
        name = f"::{start.name}"
        graph = call_graph(source.reader, direction, name, 1, source.name, start.path, start.line, limit)
        warn(source, *graph.warnings)
        for site, call in ((each, call) for each in graph.sites for call in each.calls):
            spots = _spots_of(site, call.name)
            if direction == "callees":
                bodiless.update([] if call.targets or call.unlisted else [call.qualified_symbol or call.name])
                for target in call.targets:
                    calls[target] += spots
            elif site.caller:
                calls[site.caller] += spots
            else:
                loose += [replace(each, name=site.path, kind="variable", calls=(each,)) for each in spots]
    if bodiless:
        warn(source, f"it also calls what has no body in {source.name}: {examples(sorted(bodiless))}")
    functions = sorted(calls, key=lambda each: (each.path, each.line))
    found = zip(functions, _names_of(source, functions), strict=True)
    return [replace(spot, calls=tuple(dict.fromkeys(calls[each]))) for each, spot in found] + list(dict.fromkeys(loose))


def _spots_of(site: CallSite, name: str) -> list[Spot]:
    matches = [each for each in site.matches if each.symbol == identifier_of(name)] or site.matches
    return [Spot(site.path, site.line, each.start, each.end, site.text) for each in matches]


def _names_of(source: SourceView, functions: list[Definition]) -> list[Spot]:
    """They are in the order of their paths."""
    marks, path, outline = [], None, {}
    for each in functions:
        if each.path != path:
            path, outline = (
                each.path,
                {(one.line, one.mark.name): one.mark for one in functions_in(source.file(each.path))},
            )
        name = each.qualified_symbol or each.qualified_name
        marks.append(outline[each.line, each.qualified_name]._replace(name=name))
    return list(spots_at(marks))
