"""One step of a walk: the calls to some functions, or the calls in them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import chain
from typing import NamedTuple, TypeVar

import msgspec
import numpy as np

from refscope.cost import need
from refscope.features.calls.functions import Function, FunctionTable
from refscope.features.calls.names import split_name
from refscope.features.calls.references import CallReader
from refscope.features.calls.sites import Written, lines_of
from refscope.features.calls.targets import Reach, Targets, visible_in
from refscope.features.calls.types import MAX_GUESSES, MAX_TARGETS, Call
from refscope.features.source_view import REFERENCE_BYTES, Reference, SourceView
from refscope.index.arrays import COLUMN_BITS
from refscope.index.resolution import SymbolRows
from refscope.index.symbols import ON_OBJECT, VIRTUAL, Symbol
from refscope.matching.meanings import identifier_of
from refscope.model import Hit

T = TypeVar("T")

# For each function that a step starts from, the site under which its calls go. A root has none.
Parents = Mapping[Function, int | None]


class Found(NamedTuple):
    """A line with its matching calls. `origins` are those of the step's functions that it belongs to."""

    hit: Hit
    parent: int | None
    origins: frozenset[Function]
    caller: Function | None
    calls: tuple[Call, ...]
    leads_to: tuple[Function, ...]


class _Edge(NamedTuple):
    """A call, with the functions that it reaches and those of them that it lists as its targets."""

    parent: int | None
    call: Call
    reached: frozenset[Function]
    listed: tuple[Function, ...]


class Stepper:
    """Its steps also yield None now and then, so that the walk can watch the time.

    Callers come in the order of their paths. `guesses_last` puts unresolved calls after the rest, for a short list.
    """

    def __init__(self, source: SourceView, *, guesses_last: bool = False) -> None:
        self.source, self._guesses_last = source, guesses_last
        self.table = FunctionTable(source)
        self.targets = Targets(source, self.table)
        self.reader = CallReader(source)
        # In the last step, the lines that call another function of the name.
        self.passed_over = 0
        # Sites under which an unresolved call also belongs, where it fits too many to be repeated.
        self.cut_short: set[int] = set()
        self._by_name = cache(self.targets.by_name)

    def callers(self, parents: Parents) -> Iterator[Found | None]:
        kept: list[Reference] = []
        per_segment, edges_of = self._calls_to(parents)
        for references in per_segment:
            kept += references
            need(len(kept) * REFERENCE_BYTES)
            yield None
        turns = _sure_and_doubtful(sorted(kept)) if self._guesses_last else [sorted(kept)]
        for hit, written in chain.from_iterable(lines_of(self.source, self.table, some) for some in turns):
            calls = ((each, edge) for each in written for edge in edges_of(each.reference))
            for parent, caller, group in _by_site(calls):
                reached = [edge.reached for _, edge in group]
                origins = reached[0].union(*reached[1:]) if reached[1:] else reached[0]
                yield _found(hit, parent, origins, caller, group, (caller,) if caller else ())

    def incoming(self, functions: Iterable[Function]) -> Iterator[tuple[Reference, frozenset[Function], bool]]:
        """Each call of these functions, with those that it reaches and whether it is a guess. It reads no text."""
        per_segment, edges_of = self._calls_to(dict.fromkeys(functions))
        for reference in chain.from_iterable(per_segment):
            yield from ((reference, edge.reached, edge.call.name_only) for edge in edges_of(reference))

    def _calls_to(self, parents: Parents) -> tuple[Iterator[list[Reference]], Callable[[Reference], list[_Edge]]]:
        names: defaultdict[str, set[str]] = defaultdict(set)
        for function in parents:
            names[identifier_of(function.name)].add(function.name)
        self.table.load_names({function.name for function in parents})
        rows = self.reader.calls_of(names)
        self.targets.load_overrides(_virtual_names(rows))

        @cache
        def edges_as(name: str, symbol: Symbol, marks: int, viewpoint: str) -> list[_Edge]:
            return self._bounded(_edges_to(parents, symbol, name, self._reach(symbol, marks, viewpoint, name)))

        @cache
        def edges(symbol: Symbol, marks: int, path: str) -> list[_Edge]:
            name = _spelling(symbol)
            # Where there are no symbols, an operator or a destructor is stored under its identifier alone.
            spellings = names[name] if name == symbol.name and not symbol.kind else names[symbol.name] & {name}
            seen = ((each, path and self.targets.viewpoint(each, path)) for each in sorted(spellings))
            return [edge for each, viewpoint in seen for edge in edges_as(each, symbol, marks, viewpoint)]

        def edges_of(reference: Reference) -> list[_Edge]:
            return edges(*_key(reference))

        meant = {each.symbol.qualified_name if each.symbol else None for each in parents}

        def may_reach(symbol: Symbol, marks: int) -> bool:
            # A plain call gets to a function with a symbol only by its name, which rules out most namesakes at once.
            is_plain = symbol.kind in ("function", "method") and not marks
            if is_plain and None not in meant and symbol.qualified_name not in meant:
                return False
            return not symbol.kind or bool(edges(symbol, marks, ""))

        def per_segment() -> Iterator[list[Reference]]:
            passed_over = 0
            for index, some in rows.items():
                marks = np.zeros(len(some.symbols), np.int64)
                marks[some.numbers[some.marks & VIRTUAL > 0]] = VIRTUAL
                widest = zip(some.symbols, marks.tolist(), strict=True)
                is_possible = np.array([may_reach(each, mark) for each, mark in widest])
                kept = list(filter(edges_of, self.source.references({index: some.take(is_possible[some.numbers])})))
                passed_over += len(set((some.positions >> COLUMN_BITS).tolist()))
                passed_over -= len({each.position >> COLUMN_BITS for each in kept})
                yield kept
            self.passed_over = passed_over

        return per_segment(), edges_of

    def callees(self, parents: Parents) -> Iterator[Found | None]:
        rows = self.reader.calls_in([function for function in parents if function.definition])
        yield None
        references = [each for each in self.source.references(rows) if each.symbol.kind != "local"]
        self.table.load_names(set(map(_spelling, {each.symbol for each in references})))
        self.targets.load_overrides(_virtual_names(rows))

        @cache
        def edge(symbol: Symbol, marks: int, path: str) -> _Edge:
            name = _spelling(symbol)
            return _edge(None, symbol, name, self._reach(symbol, marks, path, name))

        for hit, written in lines_of(self.source, self.table, references):
            for _, caller, group in _by_site((each, edge(*_key(each.reference))) for each in written):
                assert caller
                leads_to = tuple(dict.fromkeys(function for _, each in group for function in each.listed))
                yield _found(hit, parents[caller], frozenset([caller]), caller, group, leads_to)

    def _bounded(self, every: Iterable[_Edge]) -> list[_Edge]:
        """An unresolved `match()` may fit dozens of the walk's functions, and would crowd out the sure calls."""
        edges = list(every)
        if len(edges) <= MAX_GUESSES or edges[0].call.qualified_symbol:
            return edges
        self.cut_short.update(edge.parent for edge in edges[1:] if edge.parent is not None)
        return [edges[0]._replace(call=msgspec.structs.replace(edges[0].call, unlisted=len(edges) - 1))]

    def _reach(self, symbol: Symbol, marks: int, path: str, name: str) -> Reach:
        if symbol.kind:
            return self.targets.of_symbol(symbol, marks)
        written = split_name(symbol.qualified_name)[0]
        return Reach(visible_in(path, self._by_name(name, written, marks), marks), is_guess=True)


def _sure_and_doubtful(calls: list[Reference]) -> tuple[list[Reference], list[Reference]]:
    """A line's calls stay together."""
    sure = {(each.segment, each.position >> COLUMN_BITS) for each in calls if each.symbol.kind}
    turns: tuple[list[Reference], list[Reference]] = [], []
    for each in calls:
        turns[(each.segment, each.position >> COLUMN_BITS) not in sure].append(each)
    return turns


def _spelling(symbol: Symbol) -> str:
    return split_name(symbol.qualified_name)[1]


def _key(reference: Reference) -> tuple[Symbol, int, str]:
    """All that a call's targets depend on."""
    symbol = reference.symbol
    return (
        (symbol, reference.marks & VIRTUAL, "")
        if symbol.kind
        else (symbol, reference.marks & ON_OBJECT, reference.path)
    )


def _virtual_names(rows: dict[int, SymbolRows]) -> set[str]:
    return {symbol.name for some in rows.values() for symbol in some.take(some.marks & VIRTUAL > 0).present()}


def _edges_to(parents: Parents, symbol: Symbol, name: str, reach: Reach) -> Iterator[_Edge]:
    """One for each site under which a function that the call reaches is expanded."""
    groups: defaultdict[int | None, tuple[list[Function], list[Function]]] = defaultdict(lambda: ([], []))
    for side, functions in enumerate((reach.named, reach.overrides)):
        for function in filter(parents.__contains__, functions):
            groups[parents[function]][side].append(function)
    for parent, (named, overrides) in groups.items():
        overloads = {each.symbol for each in named}
        may_be_another = bool(named) and any(each.symbol not in overloads for each in reach.named)
        edge = _edge(parent, symbol, name, Reach(named, reach.is_guess or may_be_another, tuple(overrides)))
        yield edge if named else edge._replace(call=msgspec.structs.replace(edge.call, name_only=True))


def _edge(parent: int | None, symbol: Symbol, name: str, reach: Reach) -> _Edge:
    named, overrides = ([each for each in some if each.definition] for some in (reach.named, reach.overrides))
    listed = named + overrides if len(named) + len(overrides) <= MAX_TARGETS else named
    if len(listed) > MAX_TARGETS or (reach.is_guess and _unrelated(named) > MAX_GUESSES):
        listed = []
    call = Call(
        name,
        tuple(each.definition for each in listed if each.definition),
        name_only=reach.is_guess or bool(reach.overrides and not reach.named),
        qualified_symbol=symbol.qualified_name if symbol.kind else None,
        virtual=bool(reach.overrides),
        unlisted=len(named) + len(overrides) - len(listed),
    )
    return _Edge(parent, call, frozenset((*reach.named, *reach.overrides)), tuple(listed))


def _unrelated(functions: list[Function]) -> int:
    """Overloads count once."""
    return len({each.scopes or (each.definition and each.definition.path) for each in functions})


_Calls = list[tuple[Written, _Edge]]


def _by_site(calls: Iterable[tuple[Written, _Edge]]) -> Iterator[tuple[int | None, Function | None, _Calls]]:
    """A line is a site once for each function on it, and once under each parent."""
    groups: defaultdict[tuple[int | None, Function | None], _Calls] = defaultdict(list)
    for written, edge in calls:
        groups[edge.parent, written.caller].append((written, edge))
    return ((*key, group) for key, group in groups.items())


def _found(
    hit: Hit,
    parent: int | None,
    origins: frozenset[Function],
    caller: Function | None,
    group: _Calls,
    leads_to: tuple[Function, ...],
) -> Found:
    around = caller.definition if caller else None
    hit = msgspec.structs.replace(
        hit,
        matches=_distinct([written.match for written, _ in group]),
        function=around and around.name,
        qualified_function=around and around.qualified_name,
    )
    return Found(hit, parent, origins, caller, _distinct([edge.call for _, edge in group]), leads_to)


def _distinct(items: list[T]) -> tuple[T, ...]:
    """Most lines have one call, whose targets are slow to hash."""
    return tuple(items if len(items) == 1 else dict.fromkeys(items))
