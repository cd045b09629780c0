"""Follows callers outwards from the touched code, to the files whose passes and tests may reach it.

A touched function has the strength 1. At each step it hands a share to its callers, which is smaller the more callers
it has, so a helper of one pass leads firmly to that pass, and `getOpcode` leads nowhere in particular. Only the
strongest functions of a step are followed, so the cost does not depend on how widely the code is used.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from typing import NamedTuple

from refscope.features.calls.functions import Function
from refscope.features.calls.roots import examples
from refscope.features.calls.steps import Stepper
from refscope.features.impact.dependents import Dependents
from refscope.features.impact.touching import Edit
from refscope.features.impact.users import Users
from refscope.features.source_view import Reference
from refscope.index.symbols import Symbol
from refscope.matching.budget import Budget

_STEPS, _FOLLOWED, _MANY_FILES, _MANY_RECORDS = 4, 24, 100, 5000
_SHARE, _GUESS_SHARE, _LEAST = 0.8, 0.25, 0.01
# Code that builds or matches an operation of MLIR does not thereby run these.
_CALLED_ON_OPERATIONS = ("fold", "canonicalize", "verify", "print", "parse")
_IN_LIT_TESTS = re.compile(r"(?:^|/)test/")


class Reach(NamedTuple):
    """How code gets to the touched thing named `origin`. It calls or names that itself at the distance 1."""

    strength: float
    origin: str
    distance: int


class Spread:
    def __init__(self, stepper: Stepper, budget: Budget) -> None:
        self._stepper, self._budget = stepper, budget
        # The touched things that many files or records use, with how many.
        self._widespread: dict[str, str] = {}
        self._files: dict[str, Reach] = {}
        # The functions of the next step, by segment and number.
        self._next: dict[tuple[int, int], Reach] = {}

    def _add_uses(self, reach: Reach, uses: Iterable[tuple[Reference, bool]]) -> None:
        """Each reference to what has this reach comes with whether it is a guess."""
        segments, users = self._stepper.source.snapshot.segments, dict[tuple[str, int, int], float]()
        for use, is_guess in uses:
            user = use.path, use.segment, segments[use.segment].function_at(use.position)
            users[user] = max(users.get(user, 0), _GUESS_SHARE if is_guess else 1)
        # Callers in one file mostly serve one pass, so it is files that are counted.
        files = len({path for path, _, _ in users})
        share = reach.strength * _SHARE / max(files, 1) ** 0.5
        if files >= _MANY_FILES and not reach.distance:
            self._widespread[reach.origin] = f"{files:,} files"
        for (path, index, number), certainty in users.items():
            onward = Reach(share * certainty, reach.origin, reach.distance + 1)
            self._files[path] = max(self._files.get(path, onward), onward)
            # Thousands of Clang's tests define an `f` or a `test`, and none of them is part of the program.
            if number >= 0 and (certainty == 1 or not _IN_LIT_TESTS.search(path)):
                self._next[index, number] = max(self._next.get((index, number), onward), onward)

    def run(self, edits: Sequence[Edit], dependents: Dependents) -> dict[str, Reach]:
        """The best way from each file that has one."""
        for row, *_ in edits:
            if row.record_count >= _MANY_RECORDS:
                self._widespread[row.name] = f"{row.record_count:,} records"
        for number, uses in dependents.uses.items():
            self._add_uses(Reach(1, edits[number].row.name, 0), ((use, False) for use in uses))
        roots = {each: edits[number].row.name for number, some in dependents.functions.items() for each in some}
        step, seen, table = {root: Reach(1, name, 0) for root, name in roots.items()}, set(roots), self._stepper.table
        for _ in range(_STEPS):
            if self._budget.overdue:
                break
            calls: defaultdict[Function, list[tuple[Reference, bool]]] = defaultdict(list)
            for call, reached, is_guess in self._stepper.incoming(step):
                for function in reached:
                    calls[function].append((call, is_guess))
            self._add_class_uses(step, calls)
            for function, reach in step.items():
                self._add_uses(reach, calls[function])
            done = {(function.segment, function.number) for function in seen}
            fresh = ((reach, place) for place, reach in self._next.items() if place not in done)
            strongest = {place: reach for reach, place in nlargest(_FOLLOWED, fresh) if reach.strength >= _LEAST}
            wanted = defaultdict(list)
            for index, number in strongest:
                wanted[index].append(number)
            table.load_numbers(wanted)
            step, self._next = {table.numbered(*place): reach for place, reach in strongest.items()}, {}
            seen.update(step)
        return self._files

    def _add_class_uses(self, step: Iterable[Function], calls: dict[Function, list[tuple[Reference, bool]]]) -> None:
        """A method that only a framework calls, such as a pattern's `matchAndRewrite`, runs where its class is used."""
        classes = {
            function: Symbol(function.scopes[-1], "::".join(function.scopes), "type", symbol.path)
            for function in step
            if (symbol := function.symbol) and symbol.kind == "method" and function.scopes
            if function.name not in _CALLED_ON_OPERATIONS and all(is_guess for _, is_guess in calls[function])
        }
        users = Users(self._stepper.source, {each.name for each in classes.values()})
        for function, owner in classes.items():
            uses = users.of(owner, without_calls=False)
            # A large class would fill the step with its other methods.
            if uses and len(uses) <= _FOLLOWED:
                calls[function] = [(use, False) for use in uses]

    def warnings(self) -> list[str]:
        names = examples(f"{name} ({count})" for name, count in self._widespread.items())
        return [f"almost any test may reach what is used this widely, so run them all: {names}"] if names else []
