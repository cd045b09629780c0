"""One step of a walk: the calls to some functions, or the calls in them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import msgspec

from refscope.features.calls.functions import Body, FunctionTable
from refscope.features.calls.resolution import Resolver, ends_with, same_scope, scopes_of
from refscope.features.calls.spelling import Spelling, spelling_of, symbol_of
from refscope.features.calls.types import Call, Definition, Direction
from refscope.features.source_view import SourceView, literal_term
from refscope.index.globs import Glob, Wild
from refscope.model import Hit, Match
from refscope.query.syntax import Query, Term

# A name such as `size` has hundreds of definitions. Past this many, naming them would say nothing.
MAX_GUESSES = 5
_IN_CPP = literal_term("lang", ["cpp"])


class Found(NamedTuple):
    """A line with its matching calls. `origin` is the function that the step started from."""

    hit: Hit
    origin: Definition | None
    caller: Definition | None
    calls: tuple[Call, ...]


class Stepper:
    def __init__(self, source: SourceView) -> None:
        self.source = source
        self.table = FunctionTable(source)
        self._resolver = Resolver(source, self.table)
        # Lines that call another function of the name, and names too common to follow.
        self.passed_over = 0
        self.too_common: set[str] = set()

    def callers(self, functions: Sequence[Definition]) -> Iterator[Found | None]:
        """Yields None for each line that it passes over, so that the caller can watch the time."""
        by_name: dict[str, list[Definition]] = defaultdict(list)
        for function in functions:
            by_name[function.name].append(function)
        self.table.load(by_name)
        is_wanted = set(functions).__contains__
        for hit in self._calls_of({symbol_of(name) for name in by_name}):
            kept = []
            for match, call, caller in self._read(hit):
                if call.name not in by_name:
                    continue
                resolved = self._resolver.resolve(call, hit.path, caller, is_wanted)
                if resolved and (targets := tuple(filter(is_wanted, resolved.targets))):
                    kept.append((match, caller, Call(call.name, targets, resolved.name_only)))
                elif resolved and (virtual := self._resolver.overriders(call, caller, by_name[call.name])):
                    kept.append((match, caller, Call(call.name, tuple(virtual), True)))
            self.passed_over += not kept
            yield from _found(hit, kept, "callers")

    def callers_by_name(self, scopes: tuple[str, ...], name: str) -> Iterator[Found | None]:
        """For what has no body here: a macro, a library's function, a pure virtual method."""
        scopes = tuple(filter(None, scopes))
        for hit in self._calls_of({symbol_of(name)}):
            kept = []
            for match, call, caller in self._read(hit):
                written = tuple(filter(None, call.scopes))
                if call.name != name or (scopes and written and not same_scope(written, scopes)):
                    continue
                resolved = self._resolver.resolve(call, hit.path, caller)
                if resolved and (resolved.name_only or not resolved.targets):
                    kept.append((match, caller, Call(name, (), not (scopes and ends_with(written, scopes)))))
            self.passed_over += not kept
            yield from _found(hit, kept, "callers")

    def callees(self, functions: Sequence[Definition]) -> Iterator[Found | None]:
        wanted, paths = set(functions), {function.path for function in functions}
        places = (literal_term("in", {function.name for function in functions}), literal_term("path", paths))
        hits = self.source.hits(Query((Term("call", (Glob((Wild.ANY,)),)), *places, _IN_CPP)))
        lines = []
        for hit in hits:
            calls = [each for each in self._read(hit) if each[2] and each[2].definition in wanted]
            lines.append((hit, calls))
            yield None
        self.table.load({call.name for _, calls in lines for _, call, _ in calls})
        for hit, calls in lines:
            kept = [(match, caller, each) for match, call, caller in calls if (each := self._callee(hit, call, caller))]
            yield from _found(hit, kept, "callees")

    def tablegen_calls(self, name: str) -> int:
        """The lines of `[{ }]` blocks that call this name. Only a build could say which functions they end up in."""
        terms = (literal_term("call", [symbol_of(name)]), literal_term("lang", ["tablegen"]))
        return sum(1 for _ in self.source.hits(Query(terms)))

    def _callee(self, hit: Hit, call: Spelling, caller: Body | None) -> Call | None:
        if (resolved := self._resolver.resolve(call, hit.path, caller)) is None:
            return None
        targets, name_only = resolved
        if not targets and not call.on_object:
            named = [body.definition for body in self.table.named(call.name)]
            targets = self._resolver.overriders(call, caller, named)
        if name_only and len({scopes_of(target) or target.path for target in targets}) > MAX_GUESSES:
            self.too_common.add(call.name)
            targets = ()
        return Call(call.name, tuple(targets), name_only or not resolved.targets)

    def _calls_of(self, symbols: set[str]) -> Iterator[Hit]:
        return self.source.hits(Query((literal_term("call", sorted(symbols)), _IN_CPP)))

    def _read(self, hit: Hit) -> Iterator[tuple[Match, Spelling, Body | None]]:
        file = self.source.file(hit.path)
        for match in hit.matches:
            yield match, spelling_of(file, hit, match), self.table.around(hit, match.start)


def _found(hit: Hit, kept: list[tuple[Match, Body | None, Call]], direction: Direction) -> Iterator[Found | None]:
    """One for each function on the line that makes any of these calls."""
    if not kept:
        yield None
    for body, group in groupby(kept, key=lambda each: each[1]):
        matches, _, calls = zip(*group, strict=True)
        caller = body.definition if body else None
        origin = caller if direction == "callees" else next(iter(calls[0].targets), None)
        names = {"function": caller and caller.name, "qualified_function": caller and caller.qualified_name}
        yield Found(msgspec.structs.replace(hit, matches=matches, **names), origin, caller, tuple(dict.fromkeys(calls)))
