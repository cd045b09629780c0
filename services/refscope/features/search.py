"""Answers a query: a page at a time with totals, or as a stream of every hit."""

from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import chain
from math import inf
from typing import TypeVar

from msgspec.structs import replace

from refscope.errors import ContentGoneError, CursorExpiredError, RefscopeError
from refscope.features.remarks import advice_of, remarks, texts_of
from refscope.index.catalog import read_catalog
from refscope.index.reader import IndexReader
from refscope.matching.ahead import map_ahead
from refscope.matching.cursor import (
    FIRST_LINE,
    FIRST_MERGED_ROW,
    Cursor,
    MergedPosition,
    Position,
    make_cursor,
    read_cursor,
)
from refscope.matching.found import Found
from refscope.matching.merging import MergingPager
from refscope.matching.pager import Pager
from refscope.matching.plain_lines import plain_lines
from refscope.matching.plan import QueryPlan
from refscope.matching.render import render
from refscope.matching.run import Run, on_present_content
from refscope.matching.tally import Tally
from refscope.model import MAX_CONTEXT, PAGE_IS_FULL, PAGE_TIMED_OUT, TOTALS_ARE_BOUNDS, Hit, Page, PlainLines, Total
from refscope.query.parser import parse
from refscope.query.planning import plan_of
from refscope.query.syntax import Query

T = TypeVar("T")

MAX_LIMIT = 1000
_STREAM_BATCH, _PLAIN_BATCH = 1000, 4000


def search(
    reader: IndexReader,
    text: str,
    limit: int = 100,
    cursor: str | None = None,
    context: int = 0,
    exact: bool = False,
    merge: bool = False,
) -> Page:
    """With `exact`, counting may take all of the query's time, not just `count_seconds`.

    With `merge`, a line that several sources have is one hit. A cursor carries on as its first page began.
    """
    if not 0 <= limit <= MAX_LIMIT:
        raise RefscopeError(f"limit must be between 0 and {MAX_LIMIT}")
    if not 0 <= context <= MAX_CONTEXT:
        raise RefscopeError(f"context must be between 0 and {MAX_CONTEXT}")
    query = parse(text, reader.settings)
    plan, settings = plan_of(query), reader.settings
    if cursor:
        return _later_page(reader, plan, read_cursor(cursor, plan.query), limit, context)

    def first_page(run: Run) -> Page:
        tally = Tally()
        run.observe = tally.add
        pager = _pager(run, FIRST_MERGED_ROW if merge and len(run.targets) > 1 else FIRST_LINE)
        batch = pager.take(limit)
        seconds = settings.query_seconds if exact else min(settings.count_seconds, settings.query_seconds)
        is_exact = pager.place is None or run.observe_the_rest(
            pager.place.target, inf if run.plan.is_always_counted else seconds
        )
        said, hits = remarks(run, query), pager.hits(batch, context)
        total, warnings = tally.total(exact=is_exact), run.warnings + texts_of(said)
        if not is_exact:
            warnings.append(TOTALS_ARE_BOUNDS)
        page = _page(run, hits, limit, pager.place, total, warnings)
        return replace(page, advice=advice_of(said))

    return on_present_content(reader, plan, settings.query_seconds, first_page)


def _pager(run: Run, start: Position | MergedPosition) -> Pager | MergingPager:
    return MergingPager(run, start) if isinstance(start, MergedPosition) else Pager(run, start)


def _later_page(reader: IndexReader, plan: QueryPlan, cursor: Cursor, limit: int, context: int) -> Page:
    def page(run: Run) -> Page:
        pager = _pager(run, cursor.place)
        hits = pager.hits(pager.take(limit), context)
        warnings = list(dict.fromkeys(cursor.warnings + run.warnings))
        return _page(run, hits, limit, pager.place, Total(*cursor.total), warnings)

    return on_cursor_content(reader, plan, cursor, page)


def on_cursor_content(reader: IndexReader, plan: QueryPlan, cursor: Cursor, work: Callable[[Run], T]) -> T:
    """Runs `work` on the content that the cursor's first page saw."""
    run = Run(reader, plan, reader.settings.query_seconds, cursor.targets)
    snapshots = {snapshot for _, snapshot in cursor.targets}
    expired = CursorExpiredError("the cursor has expired and its content was replaced; start from the first page")
    if not snapshots <= run.catalog.snapshots():
        raise expired
    try:
        return work(run)
    except ContentGoneError:
        if snapshots <= read_catalog(reader.store).snapshots():
            raise
        raise expired from None


def _page(
    run: Run,
    hits: list[Hit],
    limit: int,
    following: Position | MergedPosition | None,
    total: Total,
    warnings: list[str],
) -> Page:
    understood, cursor = run.plan.query, None
    if following:
        run.pin(following.target)
        cursor = make_cursor(understood, run.targets, following, total, warnings)
        if run.budget.overdue:
            warnings = [*warnings, PAGE_TIMED_OUT]
        elif len(hits) < limit:
            warnings = [*warnings, PAGE_IS_FULL]
    return Page(understood, total, hits, cursor, warnings, round(run.budget.elapsed * 1000, 2))


class HitStream:
    """Every hit of a query, with no deadline. `warnings` is complete once the hits have been read or counted."""

    def __init__(self, reader: IndexReader, query: Query, context: int = 0) -> None:
        self._reader, self._query, self._plan, self._context = reader, query, plan_of(query), context
        self.query = self._plan.query
        self._run = Run(reader, self._plan, inf)
        self._total: Total | None = None
        self._remarks: list[str] = []

    @property
    def warnings(self) -> list[str]:
        return self._run.warnings + self._remarks

    def count(self) -> Total:
        """Always exact. After the hits have been read, it counts those, at no cost."""

        def count_all(run: Run) -> Total:
            self._run, tally = run, Tally()
            self._remarks = texts_of(remarks(run, self._query))
            run.observe = tally.add
            return tally.total(exact=run.observe_the_rest(0, inf))

        return self._total or on_present_content(self._reader, self._plan, inf, count_all)

    def __iter__(self) -> Iterator[Hit]:
        def show(batch: list[Found]) -> list[Hit]:
            return list(render(self._reader.store, batch, self._run.notes, self._context))

        return self._stream(_STREAM_BATCH, show, map)

    def plain_lines(self) -> Generator[PlainLines, None, None]:
        """The same hits, with no context. A file's may come in pieces. Threads read the store until it is closed."""
        return self._stream(_PLAIN_BATCH, partial(plain_lines, self._reader.store), map_ahead)

    def _stream(
        self, size: int, show: Callable[[list[Found]], list[T]], mapping: Callable[..., Iterator[list[T]]]
    ) -> Generator[T, None, None]:
        def next_batch(pager: Pager) -> list[Found]:
            batch = pager.take(size)
            if pager.place:
                self._run.pin(pager.place.target)
            return batch

        def later_batches(pager: Pager) -> Iterator[list[Found]]:
            while pager.place:
                yield next_batch(pager)

        def begin(run: Run) -> tuple[Pager, Tally, list[T]]:
            self._run, pager, tally = run, Pager(run, FIRST_LINE), Tally()
            self._remarks = texts_of(remarks(run, self._query))
            run.observe = tally.add
            return pager, tally, show(next_batch(pager))

        pager, tally, first = on_present_content(self._reader, self._plan, inf, begin)
        yield from first
        if pager.place:
            yield from chain.from_iterable(mapping(show, later_batches(pager)))
        self._total = tally.total(exact=True)


def find(reader: IndexReader, query: str | Query, context: int = 0) -> HitStream:
    """A bad query or an unknown source is refused here, before any hit is asked for."""
    return HitStream(reader, parse(query, reader.settings) if isinstance(query, str) else query, context)
