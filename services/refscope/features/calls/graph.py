"""Walks the calls to or from a function, level by level."""

import time
from collections.abc import Iterable, Iterator

import msgspec

from refscope.cost import AnswerRoom, keep
from refscope.errors import LimitError, RefscopeError
from refscope.features.calls.functions import Function
from refscope.features.calls.names import split_name
from refscope.features.calls.remarks import warnings_of
from refscope.features.calls.roots import Roots, find_roots, is_known
from refscope.features.calls.spelling import other_names
from refscope.features.calls.steps import Found, Stepper
from refscope.features.calls.types import MAX_DEPTH, CallGraph, CallSite, Direction
from refscope.features.source_view import open_sources
from refscope.index.reader import IndexReader

_SITE_BYTES = 1500


def call_graph(
    reader: IndexReader,
    direction: Direction,
    name: str,
    depth: int = 1,
    source: str | None = None,
    path: str | None = None,
    line: int | None = None,
    limit: int = 10_000,
) -> CallGraph:
    """`path` and `line` choose among functions of that name, by where they are defined. Each source is walked apart."""
    if not 1 <= depth <= MAX_DEPTH:
        raise RefscopeError(f"depth must be between 1 and {MAX_DEPTH}")
    name = name.strip()
    name = name if name.endswith("operator()") else name.removesuffix("()")
    plain = split_name(name)[1]
    if not plain or not name.isprintable() or len(name) > reader.settings.max_query_length:
        raise RefscopeError("give a function's name, such as select or SIInstrInfo::copyPhysReg")
    if not plain.startswith("operator") and not set(name).isdisjoint("*?| "):
        raise RefscopeError(f"give one function's name; for a pattern, search for call:{name}")
    steppers = [Stepper(each) for each in open_sources(reader, [source] if source else [])]
    roots = find_roots(steppers, name, path, line)
    walk = Walk(direction, depth, limit, time.monotonic() + reader.settings.query_seconds)
    walk.run(roots)
    bodies = [each.definition for functions in roots.values() for each in functions if each.definition]
    graph = CallGraph(direction, name, depth, bodies, walk.sites, walk.stopped is not None, [])
    warnings = list(warnings_of(graph, steppers, roots, walk.expanded, walk.passed_over))
    if walk.stopped:
        warnings.append(f"the walk was cut short {walk.stopped}; there are more calls than are shown")
    spellings = [] if walk.sites or is_known(roots) else other_names(reader, steppers, name)
    if spellings:
        warnings.append(f"did you mean {' or '.join(spellings)}?")
    return msgspec.structs.replace(graph, warnings=warnings, spellings=tuple(spellings))


class Walk:
    def __init__(self, direction: Direction, depth: int, limit: int, deadline: float) -> None:
        self.direction, self._depth, self._limit, self._deadline = direction, depth, limit, deadline
        self.sites: list[CallSite] = []
        self.stopped: str | None = None
        self.passed_over = 0
        # The functions whose calls were looked for.
        self.expanded: Roots = {}
        self._room = AnswerRoom()
        # The site under which each function is expanded; None for a root.
        self._reached_by: dict[Function, int | None] = {}
        self._origins: list[frozenset[Function]] = []

    def run(self, starts: Roots) -> None:
        self._reached_by.update((root, None) for roots in starts.values() for root in roots)
        self._room.admits([root.definition for root in self._reached_by])
        for depth in range(1, self._depth + 1):
            first = len(self.sites)
            following = {}
            for stepper, functions in starts.items():
                self.expanded.setdefault(stepper, []).extend(functions)
                parents = {function: self._reached_by[function] for function in functions}
                step = stepper.callees(parents) if self.direction == "callees" else stepper.callers(parents)
                if reached := self._add_all(step, depth):
                    following[stepper] = reached
                self._mark_more(stepper.cut_short)
            if depth == 1:
                self.passed_over = sum(stepper.passed_over for stepper in starts)
            if self.stopped:
                self._mark_unfinished(depth, first)
            if self.stopped or not (starts := following):
                return

    def _add_all(self, step: Iterator[Found | None], depth: int) -> list[Function]:
        try:
            return [function for found in self._within_limits(step) for function in self._add(found, depth)]
        except LimitError as error:
            if not self.sites:
                raise
            self.stopped = f"since {error.cause}"
            return []

    def _within_limits(self, step: Iterator[Found | None]) -> Iterator[Found]:
        for found in () if self.stopped else step:
            if self.stopped:
                return
            if found and len(self.sites) >= self._limit:
                self.stopped = f"at {self._limit:,} call sites"
            elif time.monotonic() > self._deadline:
                self.stopped = "when its time ran out (REFSCOPE_QUERY_SECONDS)"
            if self.stopped:
                return
            if found:
                yield found

    def _add(self, found: Found, depth: int) -> list[Function]:
        """Returns the functions that this site is the first to reach."""
        number, parent, leads_to = len(self.sites), found.parent, found.leads_to
        keep(_SITE_BYTES)
        self._origins.append(found.origins)
        fresh = [function for function in leads_to if function not in self._reached_by]
        cycle = not all(origins.isdisjoint(leads_to) for origins in self._ancestry(number, parent))
        site = CallSite(
            *msgspec.structs.astuple(found.hit),
            depth=depth,
            id=number,
            parent=parent,
            caller=found.caller.definition if found.caller else None,
            calls=found.calls,
            callees=tuple(dict.fromkeys(call.name for call in found.calls)),
            leads_to=tuple(each.definition for each in leads_to if each.definition),
            name_only=any(call.name_only for call in found.calls),
            virtual=any(call.virtual for call in found.calls),
            cycle=cycle,
            repeated=not cycle and len(fresh) < len(leads_to),
            more=bool(fresh) and depth == self._depth,
        )
        if not self._room.admits(site):
            self.stopped = "when the answer was full (REFSCOPE_MAX_ANSWER_BYTES), so narrow it by class, path or depth"
            return []
        self.sites.append(site)
        self._reached_by.update(dict.fromkeys(fresh, number))
        return fresh

    def _ancestry(self, number: int, parent: int | None) -> Iterator[frozenset[Function]]:
        yield self._origins[number]
        while parent is not None:
            yield self._origins[parent]
            parent = self.sites[parent].parent

    def _mark_unfinished(self, depth: int, first: int) -> None:
        """The level that was being read is incomplete, and nothing under it has been read."""
        reaching = {number for number in self._reached_by.values() if number is not None}
        self._mark_more(number for number in reaching if number >= first or self.sites[number].depth == depth - 1)

    def _mark_more(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            self.sites[number] = msgspec.structs.replace(self.sites[number], more=True)
