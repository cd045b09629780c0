"""Counts a query's lines by file or by a facet, a stretch at a time. No hit is rendered."""

from collections import Counter
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from refscope.cost import AnswerRoom, keep
from refscope.features.counting.types import CountsPage, FileCount, FilesPage, ValueCount
from refscope.features.facets import facet_counts, facet_plan
from refscope.features.remarks import remarks, texts_of
from refscope.features.search import on_cursor_content
from refscope.index.arrays import COLUMN_BITS
from refscope.index.reader import IndexReader
from refscope.matching.cursor import FIRST_LINE, Position, make_cursor, read_cursor
from refscope.matching.pager import Pager, steps
from refscope.matching.plan import QueryPlan
from refscope.matching.run import Run, on_present_content
from refscope.model import Total
from refscope.query.parser import parse
from refscope.query.planning import plan_of
from refscope.query.syntax import Query

T = TypeVar("T")

# What a value takes in memory, and well over what it takes in an answer.
_VALUE_BYTES = 400
# A batch may overfill a page, so it has only one line for this many of the page's values.
_VALUES_A_LINE = 4
_NO_TOTAL = Total(0, 0, 0, exact=False)


def files_page(reader: IndexReader, text: str, limit: int, cursor: str | None) -> FilesPage:
    query = parse(text, reader.settings)
    plan = plan_of(query)
    return FilesPage(plan.query, *_page(reader, query, plan, "files", cursor, lambda run, at: _files(run, at, limit)))


def counts_page(reader: IndexReader, text: str, by: str, cursor: str | None) -> CountsPage:
    query = parse(text, reader.settings)
    plan = facet_plan(query, by)
    found, following, warnings = _page(reader, query, plan, f"by {by}", cursor, lambda run, at: _counts(run, at, by))
    return CountsPage(plan.query, *found, following, warnings)


def _page(
    reader: IndexReader,
    query: Query,
    plan: QueryPlan,
    kind: str,
    cursor: str | None,
    gather: Callable[[Run, Position], tuple[T, Position | None]],
) -> tuple[T, str | None, list[str]]:
    """What `gather` found, the next cursor, and the warnings. A cursor is good only for its own `kind` of page."""
    asked = f"{kind}\n{plan.query}"
    earlier = read_cursor(cursor, asked) if cursor else None

    def page(run: Run) -> tuple[T, str | None, list[str]]:
        found, following = gather(run, Position(0, earlier.run, earlier.line) if earlier else FIRST_LINE)
        said = earlier.warnings if earlier else texts_of(remarks(run, query))
        warnings = list(dict.fromkeys(run.warnings + said))
        if following:
            run.pin(following.target)
        return found, following and make_cursor(asked, run.targets, following, _NO_TOTAL, warnings), warnings

    if earlier:
        return on_cursor_content(reader, plan, earlier, page)
    return on_present_content(reader, plan, reader.settings.query_seconds, page)


def _files(run: Run, start: Position, limit: int) -> tuple[list[FileCount], Position | None]:
    """A file's hits may come in several steps, and a page ends only between files."""
    rows, room = list[FileCount](), AnswerRoom()
    last_file_end = start
    for place, found in steps(run, start):
        if run.budget.overdue and place > start and place >= last_file_end:
            return rows, place
        if not found.occurrences.size:
            continue
        layout, heads = found.segment.layout, found.occurrences.positions[found.occurrences.line_heads()]
        files, firsts, counts = np.unique(layout.files_at(heads), return_index=True, return_counts=True)
        for file, line, lines in zip(
            files.tolist(), (heads[firsts] >> COLUMN_BITS).tolist(), counts.tolist(), strict=True
        ):
            first_hit = place._replace(line=line)
            if first_hit < last_file_end:
                lines += rows.pop().lines
            row = FileCount(found.source, found.segment.paths[file], lines)
            if first_hit >= last_file_end and (len(rows) == limit or not room.admits(row)) and rows:
                return rows, first_hit
            rows.append(row)
            last_file_end = place._replace(line=layout.file_lines.item(file + 1))
    return rows, None


def _counts(run: Run, start: Position, by: str) -> tuple[tuple[int, list[ValueCount]], Position | None]:
    most = run.reader.settings.max_answer_bytes // _VALUE_BYTES
    pager, totals, all_lines = Pager(run, start), Counter[tuple[str, str]](), 0
    while True:
        known = len(totals)
        for found in pager.take(most // _VALUES_A_LINE + 1):
            all_lines += len(found.occurrences.line_heads())
            for value, lines in facet_counts(found, by):
                totals[found.source, value] += lines
        keep((len(totals) - known) * _VALUE_BYTES)
        if pager.place is None or run.budget.overdue or len(totals) >= most:
            return (all_lines, [ValueCount(*key, lines) for key, lines in totals.items()]), pager.place
