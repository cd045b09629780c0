"""Files and counts, for `find` and the tool `count`. Both follow the cursors to the end, past any time limit."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TypeVar

from msgspec.structs import replace

from refscope.features.counting import COUNTS, FILES, MAX_FILES, CountsParameters, FilesParameters
from refscope.features.counting.types import CountsPage, FilesPage
from refscope.features.feature import Feature, P
from refscope.model import FacetValue
from refscope_cli.client import IndexClient
from refscope_cli.printing import GREP_FORMATS, Printing, Summary
from refscope_cli.terminal import Screen, counted, write_jsonl, write_lines

Page = TypeVar("Page", FilesPage, CountsPage)


def _pages(client: IndexClient, feature: Feature[P, Page], params: P) -> Iterator[Page]:
    yield (page := client.run(feature, params))
    while page.next_cursor:
        yield (page := client.run(feature, replace(params, cursor=page.next_cursor)))


def print_files(client: IndexClient, query: str, how: Printing) -> Summary:
    screen, files, lines, is_cut = Screen(sys.stdout), 0, 0, False
    for page in _pages(client, FILES, FilesParameters(query, min((how.limit or MAX_FILES) + 1, MAX_FILES))):
        rows = page.files[: how.limit and how.limit - files]
        files, lines = files + len(rows), lines + sum(row.lines for row in rows)
        shown = (replace(row, path=how.path(row.source, row.path)) for row in how.printed.noting(rows))
        if how.output == "jsonl":
            write_jsonl(shown)
        elif how.output != "count":
            write_lines(screen.show(row.path, "path") for row in shown)
        if is_cut := len(rows) < len(page.files):
            break
    if how.output == "count":
        write_lines([str(files)])
    said = f"{counted(lines, 'line')} in {counted(files, 'file')}"
    if is_cut:
        said = f"stopped after {counted(files, 'file')}, and there are more"
    return Summary(page.query, said if lines else None, page.warnings)


def count_by(
    client: IndexClient,
    query: str,
    by: str,
    limit: int | None = None,
    rename: Callable[[str, str], str] = lambda source, value: value,
) -> tuple[list[tuple[str, int]], Summary]:
    """The values with their lines, most first."""
    totals, sources, lines = Counter[str](), set[str](), 0
    for page in _pages(client, COUNTS, CountsParameters(query, by)):
        lines += page.lines
        for row in page.values:
            sources.add(row.source)
            # The top folder's path is empty.
            totals[rename(row.source, row.value) or "."] += row.lines
    values = sorted(totals.items(), key=lambda item: (-item[1], item[0]))[:limit]
    said = f"{counted(lines, 'line')}, with {counted(len(totals), 'value')} of {by}"
    if len(sources) > 1 and by != "source":
        said += f"; {len(sources):,} sources are added up"
    if len(values) < len(totals):
        said += f"; stopped after {len(values):,}"
    if totals.total() < lines:
        said += f"; lines with no {by} are left out"
    elif totals.total() > lines:
        said += "; a line counts once for each value that it has, and not at all if it has none"
    return values, Summary(page.query, said if lines else None, page.warnings)


def print_counts(client: IndexClient, query: str, by: str, how: Printing) -> Summary:
    values, summary = count_by(client, query, by, how.limit, how.path)
    show = Screen(sys.stdout).show
    if how.output == "jsonl":
        write_jsonl(FacetValue(*each) for each in values)
    elif how.output == "count":
        write_lines([str(len(values))])
    else:
        row_format = "{0}:{1}" if how.output in GREP_FORMATS else "{1}\t{0}"
        write_lines(row_format.format(show(value), count) for value, count in values)
    return summary
