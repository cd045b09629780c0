"""Text and regex queries on the monorepo, beside ripgrep and the indexed searchers."""

import json
from collections.abc import Sequence
from statistics import median

from bench.processes import Refscope, page_in
from bench.queries import SEARCH, Queries, Ripgrep, percentile_95
from bench.report import Report
from bench.searchers import Searcher

_CHECKED_QUERIES = 8


def measure_texts(
    report: Report,
    name: str,
    refscope: Refscope,
    queries: Queries,
    ripgrep: Ripgrep,
    searchers: dict[Searcher, float | None],
    p95_target: float | None,
) -> None:
    """Each searcher comes with the target against it. All take each query in turn, so drift falls on all."""
    before, replies, theirs = ripgrep.text_times(), [], {searcher: list[float]() for searcher in searchers}
    page_in(file for searcher in searchers for file in searcher.index_files())
    with refscope.serving() as api:
        for text in queries.texts:
            replies.append(api.get(SEARCH, q=text.query + queries.scope))
            for searcher, times in theirs.items():
                times.append(searcher.seconds(text.regex))
    scan = median(before + ripgrep.text_times())
    ours, exact = [seconds for seconds, _ in replies], sum(page["total"]["exact"] for _, page in replies)
    title = f"{name}: {len(ours)} text and regex queries ({exact} with exact totals), median"
    report.ratio(title, median(ours), scan, "s", "`rg -n`", 1 / 5)
    for searcher, target in searchers.items():
        report.ratio(f"{name}: the same", median(ours), median(theirs[searcher]), "s", searcher.name, target)
    title = f"{name}: the same, 95th percentile"
    report.ratio(title, percentile_95(ours), scan, "s", "`rg -n`", p95_target)
    for searcher, times in theirs.items():
        report.ratio(title, percentile_95(ours), percentile_95(times), "s", searcher.name)


def check_texts(report: Report, refscope: Refscope, queries: Queries, searchers: Sequence[Searcher]) -> None:
    texts, ours = queries.texts[:_CHECKED_QUERIES], []
    for text in texts:
        rows = refscope("find", text.query + queries.scope, "--format", "jsonl").output.splitlines()
        ours.append({(hit["path"], hit["line"]) for hit in map(json.loads, rows)})
    for searcher in searchers:
        common = searcher.files() & queries.paths
        same = all(
            {line for line in lines if line[0] in common} == {x for x in searcher.lines(text.regex) if x[0] in common}
            for text, lines in zip(texts, ours, strict=True)
        )
        lost = sum(path not in common for lines in ours for path, _ in lines)
        report.check(
            f"{len(texts)} text and regex queries give exactly {searcher.name}'s lines in the {len(common):,} files "
            f"that both hold; {lost:,} more of ours are in the {len(queries.paths - common):,} that it leaves out",
            same and bool(common),
        )
