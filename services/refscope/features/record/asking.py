"""Answers `record`. Fields are evaluated when they are asked for, as LLVM's would take a gigabyte to store."""

import time
from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from refscope.errors import InputError
from refscope.features.record.describing import chain_of, describe, warnings_on
from refscope.features.record.files import TableGenFiles
from refscope.features.record.finding import Candidate, find
from refscope.features.record.misses import lost_names, suggestions, what_else
from refscope.features.record.types import Namesake, Record, Records
from refscope.features.source_view import open_sources
from refscope.index.globs import Glob
from refscope.index.reader import IndexReader, again_if_gone
from refscope.languages.tablegen.inspection import inspect
from refscope.languages.tablegen.program import FAILURES, reason_for
from refscope.languages.tablegen.values import OutOfStepsError
from refscope.links.tablegen.facts import predates_patterns
from refscope.links.tablegen.units import Root, Unit
from refscope.model import Hit
from refscope.query.terms.files import path_test

_PLACES_NAMED = 5
_ROOTS_TRIED = 4


class _Choice(NamedTuple):
    """A record, and the roots to try it in."""

    files: TableGenFiles
    candidate: Candidate
    roots: list[tuple[Unit, Root]]

    @property
    def namesake(self) -> Namesake:
        outermost = self.candidate.chain[0]
        return Namesake(self.candidate.name, self.files.source.name, outermost.path, outermost.line)


def find_records(reader: IndexReader, name: str, source: str | None, path: str | None, limit: int) -> Records:
    name = name.strip()
    if not name or "*" in name or "?" in name:
        raise InputError(f"record takes one whole name; to list the names that match, search for def:{name or 'NAME*'}")
    return again_if_gone(lambda: _Question(name, path).answer(reader, source, limit))


class _Question:
    def __init__(self, name: str, path: str | None) -> None:
        self._name, self._path = name, path
        self._warnings: list[str] = []

    def answer(self, reader: IndexReader, source: str | None, limit: int) -> Records:
        sources, every, others = self._sources(reader, source), list[_Choice](), list[Hit]()
        for files in sources:
            found = find(files, Glob.of(self._name))
            every += [_Choice(files, each, files.roots_reading(each.chain[0].path)) for each in found.candidates]
            others += found.others
        every.sort(key=lambda choice: "/test/" in f"/{choice.namesake.path}")
        chosen = _narrowed(every, path_test(self._path)) if self._path else every
        deadline = time.monotonic() + reader.settings.query_seconds
        timely = takewhile(lambda choice: choice is chosen[0] or time.monotonic() < deadline, chosen[:limit])
        evaluated = list(map(self._evaluated, timely))
        records, rest = list(filter(None, evaluated)), chosen[len(evaluated) :] if chosen else every
        offers = [] if every or not limit else self._offers(sources, others)
        if every and not chosen:
            self._warnings.append(f"no record named {self._name} is in {self._path}; it is at {_places(every)}")
        elif limit and rest:
            remedy = "choose by path or source, or raise the limit"
            self._warnings.append(f"{self._name} is also at {_places(rest)}; {remedy}")
        return Records(records, [choice.namesake for choice in rest], offers, list(dict.fromkeys(self._warnings)))

    def _sources(self, reader: IndexReader, source: str | None) -> list[TableGenFiles]:
        views = open_sources(reader, [source] if source else [])
        for view in views:
            if predates_patterns(view.snapshot.manifest.derived):
                self._warnings.append(
                    f"an older release linked the TableGen of {view.name}, so its records cannot be evaluated; "
                    f"`refscope reindex {view.name}` will mend that"
                )
        return [TableGenFiles(view) for view in views if not predates_patterns(view.snapshot.manifest.derived)]

    def _evaluated(self, choice: _Choice) -> Record | None:
        """A file's `#ifdef`s and `if`s may fall otherwise in each root, so one root may lack what another has."""
        place, reason = choice.namesake, "an `if` or `#ifdef` around it does not hold"
        if len(choice.roots) > _ROOTS_TRIED:
            reason += f" in {_ROOTS_TRIED} of the {len(choice.roots):,} roots that include it; choose another by path"
        for unit, root in choice.roots[:_ROOTS_TRIED]:
            program = choice.files.program(unit, root)
            try:
                record = program.record(place.name.encode().decode("latin-1"))
                if record and (chain_of(record)[0].path, chain_of(record)[0].line) == (place.path, place.line):
                    inspection = inspect(program, record)
                    described = describe(record, inspection, place.source, root.visits[-1].path)
                    self._warnings += warnings_on(described, inspection)
                    return described
                reason = next((problem.reason for problem in program.problems.values()), reason)
            except (*FAILURES, OutOfStepsError) as error:
                reason = reason_for(error)
                break
        self._warnings.append(f"{place.name} at {place.path}:{place.line} cannot be evaluated: {reason}")
        return None

    def _offers(self, sources: list[TableGenFiles], others: list[Hit]) -> list[str]:
        offers = next(filter(None, (suggestions(files, Glob.of(self._name)) for files in sources)), [])
        said = next(what_else(self._name, others), f"no TableGen record is named {self._name}")
        self._warnings.append(said + f"; did you mean {', '.join(offers)}?" * bool(offers))
        if not others:
            is_wanted = path_test(self._path or "*")
            self._warnings += [warning for files in sources for warning in lost_names(files, is_wanted)]
        return offers


def _narrowed(choices: list[_Choice], matches: Callable[[str], bool]) -> list[_Choice]:
    """Those with a link in such a file; else, as `COPY` is for each target, those that such a root includes."""
    by_link, by_root = [], []
    for choice in choices:
        roots = [(unit, root) for unit, root in choice.roots if matches(root.visits[-1].path)]
        if any(matches(link.path) for link in choice.candidate.chain):
            by_link.append(choice._replace(roots=roots + [each for each in choice.roots if each not in roots]))
        elif roots:
            by_root.append(choice._replace(roots=roots))
    return by_link or by_root


def _places(choices: list[_Choice]) -> str:
    places = [choice.namesake for choice in choices]
    named = [f"{place.path}:{place.line} in {place.source}" for place in places[:_PLACES_NAMED]]
    return ", ".join(named) + f" and {len(places) - _PLACES_NAMED:,} more" * (len(places) > _PLACES_NAMED)
