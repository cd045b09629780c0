"""Walks the calls to or from a function, level by level."""

import time
from collections.abc import Iterable, Iterator

import msgspec

from refscope.errors import NotFoundError, RefscopeError
from refscope.features.calls.resolution import ends_with, same_scope
from refscope.features.calls.spelling import split_name
from refscope.features.calls.steps import MAX_GUESSES, Found, Stepper
from refscope.features.calls.types import MAX_DEPTH, CallGraph, CallSite, Definition, Direction
from refscope.features.source_view import open_sources
from refscope.index.globs import Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.reader import IndexReader

_EXAMPLES = 5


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
    scopes, plain = split_name(name)
    if not plain or not name.isprintable() or len(name) > reader.settings.max_query_length:
        raise RefscopeError("give a function's name, such as select or SIInstrInfo::copyPhysReg")
    if not plain.startswith("operator") and not set(name).isdisjoint("*?| "):
        raise RefscopeError(f"give one function's name; for a pattern, search for call:{name}")
    steppers = [Stepper(each) for each in open_sources(reader, [source] if source else [])]
    named = [_named(stepper, scopes, plain) for stepper in steppers]
    roots = _defined_at([function for functions in named for function in functions], name, path, line)
    walk = _Walk(direction, depth, limit, time.monotonic() + reader.settings.query_seconds)
    starts = []
    for stepper in steppers:
        own = [root for root in roots if root.source == stepper.source.name]
        if own or (direction == "callers" and not path):
            starts.append((stepper, own))
    walk.run(starts, scopes, plain)
    warnings = _warnings(walk, steppers, name, roots)
    return CallGraph(direction, name, depth, roots, walk.sites, walk.stopped is not None, warnings)


def _named(stepper: Stepper, scopes: tuple[str, ...], name: str) -> list[Definition]:
    functions = [(split_name(body.definition.qualified_name)[0], body.definition) for body in stepper.table.named(name)]
    if scopes == ("",):
        return [function for own, function in functions if not own]
    wanted = tuple(filter(None, scopes))
    return [function for own, function in functions if ends_with(own, wanted) or same_scope(own, wanted)]


def _defined_at(functions: list[Definition], name: str, path: str | None, line: int | None) -> list[Definition]:
    chosen = functions
    if path:
        pieces = [Wild(character) if character in "*?" else character for character in path]
        is_glob = any(isinstance(piece, Wild) for piece in pieces)
        matches = Pattern(join_globs(*pieces) if is_glob else join_globs(Wild.ANY, path, Wild.ANY)).matches
        # A whole path or file name wins, so that `Info.cpp` does not also mean `RegisterInfo.cpp`.
        chosen = (
            [each for each in chosen if each.path == path]
            or [each for each in chosen if each.path.endswith("/" + path)]
            or [each for each in chosen if matches(each.path) or matches(each.path.rpartition("/")[2])]
        )
    if line:
        chosen = [each for each in chosen if each.line == line]
    if (path or line) and not chosen:
        others = f"; it is defined in {_examples(each.path for each in functions)}" if functions else ""
        raise NotFoundError(f"no function {name} is defined at {path or ''}{f':{line}' if line else ''}{others}")
    return chosen


class _Walk:
    def __init__(self, direction: Direction, depth: int, limit: int, deadline: float) -> None:
        self.direction, self._depth, self._limit, self._deadline = direction, depth, limit, deadline
        self.sites: list[CallSite] = []
        self.stopped: str | None = None
        self.passed_over = 0
        # The site under which each function is expanded; None for a root.
        self._reached_by: dict[Definition, int | None] = {}
        self._origins: list[Definition | None] = []

    def run(self, starts: list[tuple[Stepper, list[Definition]]], scopes: tuple[str, ...], name: str) -> None:
        self._reached_by.update((root, None) for _, roots in starts for root in roots)
        for depth in range(1, self._depth + 1):
            first = len(self.sites)
            following = []
            for stepper, functions in starts:
                if self.direction == "callees":
                    step = stepper.callees(functions)
                else:
                    step = stepper.callers(functions) if functions else stepper.callers_by_name(scopes, name)
                if reached := [function for found in self._within_limits(step) for function in self._add(found, depth)]:
                    following.append((stepper, reached))
            if depth == 1:
                self.passed_over = sum(stepper.passed_over for stepper, _ in starts)
            if self.stopped:
                self._mark_unfinished(depth, first)
            if self.stopped or not (starts := following):
                return

    def _within_limits(self, step: Iterator[Found | None]) -> Iterator[Found]:
        for found in () if self.stopped else step:
            if found and len(self.sites) >= self._limit:
                self.stopped = f"at {self._limit:,} call sites"
            elif time.monotonic() > self._deadline:
                self.stopped = "when its time ran out (REFSCOPE_QUERY_SECONDS)"
            if self.stopped:
                return
            if found:
                yield found

    def _add(self, found: Found, depth: int) -> list[Definition]:
        """Returns the functions that this site is the first to reach."""
        if self.direction == "callers":
            leads_to: tuple[Definition, ...] = (found.caller,) if found.caller else ()
        else:
            leads_to = tuple(dict.fromkeys(target for call in found.calls for target in call.targets))
        number, parent = len(self.sites), self._reached_by[found.origin] if found.origin else None
        self._origins.append(found.origin)
        fresh = [function for function in leads_to if function not in self._reached_by]
        self._reached_by.update(dict.fromkeys(fresh, number))
        cycle = not set(self._ancestry(number, parent)).isdisjoint(leads_to)
        self.sites.append(
            CallSite(
                *msgspec.structs.astuple(found.hit),
                depth=depth,
                id=number,
                parent=parent,
                caller=found.caller,
                calls=found.calls,
                callees=tuple(dict.fromkeys(call.name for call in found.calls)),
                leads_to=leads_to,
                name_only=any(call.name_only for call in found.calls),
                cycle=cycle,
                repeated=not cycle and len(fresh) < len(leads_to),
                more=bool(fresh) and depth == self._depth,
            )
        )
        return fresh

    def _ancestry(self, number: int, parent: int | None) -> Iterator[Definition | None]:
        yield self._origins[number]
        while parent is not None:
            yield self._origins[parent]
            parent = self.sites[parent].parent

    def _mark_unfinished(self, depth: int, first: int) -> None:
        """The level that was being read is incomplete, and nothing under it has been read."""
        for number in {number for number in self._reached_by.values() if number is not None}:
            if number >= first or self.sites[number].depth == depth - 1:
                self.sites[number] = msgspec.structs.replace(self.sites[number], more=True)


def _warnings(walk: _Walk, steppers: list[Stepper], name: str, roots: list[Definition]) -> list[str]:
    plain = split_name(name)[1]
    warnings = [warning for stepper in steppers for warning in stepper.source.warnings]
    if not roots:
        consequence = ", so its calls are found by name" if walk.sites else ""
        warnings.append(f"no C or C++ function {name} has a body in what was searched{consequence}")
    elif len(rivals := {(root.path, root.qualified_name) for root in roots}) > 1:
        places = _examples(f"{qualified} in {path}" for path, qualified in sorted(rivals))
        warnings.append(f"{len(rivals)} functions have this name ({places}); a qualifier or a path chooses one")
    if walk.passed_over:
        lines = "1 line calls" if walk.passed_over == 1 else f"{walk.passed_over:,} lines call"
        warnings.append(f"{lines} something else of this name; the query call:{plain} lists every call")
    if walk.direction == "callers" and (count := sum(stepper.tablegen_calls(plain) for stepper in steppers)):
        lines = "1 line" if count == 1 else f"{count:,} lines"
        warnings.append(f"calls in TableGen are left out; the query call:{plain} lang:tablegen lists {lines}")
    if common := sorted(each for stepper in steppers for each in stepper.too_common):
        warnings.append(f"not followed, since more than {MAX_GUESSES} functions fit the name: {_examples(common)}")
    if any(site.partial for site in walk.sites) or any(_is_listed(root, steppers) for root in roots):
        warnings.append("some files are known only from listings, so calls in their other lines are missing")
    if walk.stopped:
        warnings.append(f"the walk was cut short {walk.stopped}; there are more calls than are shown")
    return warnings


def _is_listed(function: Definition, steppers: list[Stepper]) -> bool:
    return any(s.source.file(function.path).stored.partial for s in steppers if s.source.name == function.source)


def _examples(items: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(items))
    rest = f" and {len(distinct) - _EXAMPLES:,} more" if len(distinct) > _EXAMPLES else ""
    return ", ".join(distinct[:_EXAMPLES]) + rest
