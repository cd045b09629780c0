"""One execution of a query: the content that it sees, its matchers, and the warnings that it owes."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from math import inf
from typing import TypeVar

from refscope.errors import ContentGoneError, UnavailableError
from refscope.index.catalog import Catalog, pin, read_catalog
from refscope.index.reader import IndexReader
from refscope.index.union import Union, Unions
from refscope.languages.version import OLDEST_SOUND_VERSION
from refscope.matching.budget import Budget
from refscope.matching.conditions import Target
from refscope.matching.found import Shared
from refscope.matching.matcher import Matcher, Step, files_in_scope
from refscope.matching.plan import QueryPlan

T = TypeVar("T")

_ATTEMPTS = 4
# A count that has run this long is given up if, at its pace, it could not finish in time.
_PACE_SECONDS = 0.2
# One byte in this many of a query's memory may keep one source's matches for the next. The rest are found again.
_SPARE_SHARE = 32


class Run:
    """`targets` are sources with their snapshots, in name order; by default, the present ones that the query names."""

    def __init__(
        self,
        reader: IndexReader,
        plan: QueryPlan,
        seconds: float,
        targets: list[tuple[str, str]] | None = None,
        catalog: Catalog | None = None,
    ) -> None:
        self.reader, self.plan = reader, plan
        self.budget = Budget(seconds, reader.settings.max_expansion, reader.settings.max_query_bytes // _SPARE_SHARE)
        self.catalog = catalog or read_catalog(reader.store)
        self.targets = _choose_sources(self.plan, self.catalog) if targets is None else targets
        self.observe: Callable[[Shared], None] | None = None
        self._unions = Unions(reader, [snapshot for _, snapshot in self.targets])
        # By the last of their targets.
        self._matchers: dict[int, Matcher] = {}
        self._source_notes: list[dict[str, None]] = [{} for _ in self.targets]
        self.notes: dict[str, None] = {}
        self._pinned_until = 0.0

    def again(self, plan: QueryPlan) -> "Run":
        """A run of another query on the same content."""
        return Run(self.reader, plan, self.reader.settings.query_seconds, self.targets, self.catalog)

    def _matcher(self, target: int) -> Matcher:
        """It serves every source that can be matched together with this one."""

        def start(union: Union, group: list[int]) -> None:
            sources, notes = [self.targets[each][0] for each in group], [self._source_notes[each] for each in group]
            together = Target(sources, union, self.budget, notes, partial(files_in_scope, union, self.plan.files))
            self._matchers[group[-1]] = Matcher(together, self.plan, self.observe)

        if self._unions.group(target)[-1] not in self._matchers:
            self._unions.open(target, start)
        return self._matchers[self._unions.group(target)[-1]]

    def scan(self, target: int, first_run: int = 0, first_line: int = 0) -> Iterator[Step]:
        """One source's hits, in order. A matcher is freed once its last source has been read to its end."""
        yield from self._matcher(target).scan(self._unions.group(target).index(target), first_run, first_line)
        self._matchers.pop(target, None)

    def matchers(self) -> list[Matcher]:
        """Those of all the sources."""
        return list(dict.fromkeys(map(self._matcher, range(len(self.targets)))))

    def observe_the_rest(self, first_target: int, seconds: float) -> bool:
        """Says whether it finished within this time."""
        started = self.budget.elapsed
        for done in self._progress(first_target):
            spent = self.budget.elapsed - started
            too_slow = bool(self.plan.texts) and spent > _PACE_SECONDS and spent > seconds * done
            is_late = spent > seconds or (self.budget.overdue and seconds < inf)
            if is_late or (too_slow and seconds < self.reader.settings.query_seconds):
                return False
        return True

    def _progress(self, first_target: int) -> Iterator[float]:
        left = set(range(first_target, len(self.targets)))
        whole = len(left)
        while left:
            matcher, group = self._matcher(min(left)), self._unions.group(min(left))
            before, share = whole - len(left), len(left.intersection(group))
            for done in matcher.observe_the_rest():
                yield (before + share * done) / whole
            left.difference_update(group)
            del self._matchers[group[-1]], matcher

    def pin(self, first_target: int = 0) -> None:
        """Keeps this content readable for a cursor's lifetime from now."""
        now, seconds = time.time(), self.reader.settings.cursor_seconds
        snapshots = [snapshot for _, snapshot in self.targets[first_target:]]
        if all(max(self.catalog.pins.get(s, 0), self._pinned_until) >= now + seconds for s in snapshots):
            return
        try:
            pin(self.reader.store, snapshots, seconds)
        except ContentGoneError:
            raise
        except UnavailableError:
            # A full or read-only store can still be searched. If the content is replaced, its reader is told so.
            pass
        self._pinned_until = now + seconds * 5 / 4

    @property
    def warnings(self) -> list[str]:
        warnings = [] if self.catalog.sources else ["nothing is ingested yet; start with `refscope ingest FOLDER`"]
        warnings += self.plan.warnings
        for source, snapshot in self.targets:
            published = self.catalog.sources.get(source)
            if published is None or published.snapshot != snapshot:
                continue
            if published.summary.analyser_version < OLDEST_SOUND_VERSION:
                warnings.append(f"{source} was analysed by an older refscope; `refscope reindex {source}` renews it")
            if published.summary.partial_files and (terms := self.plan.needs_whole_files):
                warnings.append(
                    f"{source} has files known only from listings; there, {' and '.join(terms)} can see only the "
                    "listed rows, so hits may be missing or wrong"
                )
        return warnings + [note for notes in (*self._source_notes, self.notes) for note in notes]


def on_present_content(reader: IndexReader, plan: QueryPlan, seconds: float, work: Callable[[Run], T]) -> T:
    """Starts again, this time holding on to the content, if a source is replaced and collected under `work`."""
    for attempt in range(_ATTEMPTS):
        with suppress(ContentGoneError):
            run = Run(reader, plan, seconds)
            if attempt:
                run.pin()
            return work(run)
    raise ContentGoneError(
        "part of the stored content is missing, or keeps being replaced; try again, or run `refscope doctor`"
    )


def _choose_sources(plan: QueryPlan, catalog: Catalog) -> list[tuple[str, str]]:
    names = set(catalog.sources)
    for clause in plan.sources:
        named = clause.condition.names(catalog)
        names = names - named if clause.negated else names & named
    return [(name, catalog.sources[name].snapshot) for name in sorted(names)]
