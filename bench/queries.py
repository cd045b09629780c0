"""Query speed on the monorepo against ripgrep, and whether the answers agree."""

import json
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from bench.processes import Api, Refscope, run
from bench.report import Report
from bench.workload import Workload
from refscope.index.reader import IndexReader
from refscope.store.opening import open_store

MISSION = "all addUse in legalize* functions"
SEARCH = "/api/v1/search"
_CHECKED_QUERIES = 8
# ripgrep reads every file whatever it looks for, so a few runs give its time.
_TIMED_QUERIES = 4
_COMMAND_ROUNDS = 3
_READING_EVERY_FILE = ("rg", "--no-config", "--no-ignore", "--hidden", "--no-heading", "--null", "-n")

_Lines = set[tuple[str, int]]


def percentile_95(times: list[float]) -> float:
    return quantiles(times, n=20)[-1]


class Queries:
    """One set of queries for every store. Another seed warms the server's tables, so no measured query repeats."""

    def __init__(self, embedded: Refscope, source: str) -> None:
        with closing(open_store(embedded.settings)) as store:
            snapshot = IndexReader(store).source(source)
            measured, warming = Workload(snapshot, 19), Workload(snapshot, 7)
            self.by_kind, self.texts = measured.symbol_queries(), measured.text_queries(40)
            self.typed = measured.typed_prefixes(200)
            self.symbols = [query for queries in self.by_kind.values() for query in queries]
            others = [query for queries in warming.symbol_queries().values() for query in queries]
            self._warming = [q for q in others if q not in self.symbols] + [t.query for t in warming.text_queries(20)]
            self._warming_typed = warming.typed_prefixes(30)
        self.scope = f" source:{source}"

    def warm(self, api: Api, scope: str | None = None) -> None:
        for query in self._warming:
            api.get(SEARCH, q=query + (self.scope if scope is None else scope))
        for typed in self._warming_typed:
            api.get("/api/v1/suggest", q=typed)

    def ask_symbols(self, api: Api) -> tuple[list[float], list[tuple[object, object]]]:
        """How long each first page took, and its total and hits."""
        replies = [api.get(SEARCH, q=query + self.scope) for query in self.symbols]
        return [seconds for seconds, _ in replies], [(page["total"], page["hits"]) for _, page in replies]


class Ripgrep:
    """A machine's speed drifts, so ripgrep is timed just before and after each thing that it is compared with."""

    def __init__(self, tree: Path, queries: Queries) -> None:
        self._tree, self._queries = tree, queries
        pairs = zip(queries.by_kind["rare"], queries.by_kind["common"], strict=False)
        self._words = [word for pair in pairs for word in pair]

    def word_times(self) -> list[float]:
        return self._times([("-nw", word) for word in self._words[:_TIMED_QUERIES]])

    def text_times(self) -> list[float]:
        return self._times([("-n", *text.ripgrep_arguments) for text in self._queries.texts[:_TIMED_QUERIES]])

    def _times(self, searches: list[tuple[str, ...]]) -> list[float]:
        """The first run only warms the page cache."""
        return [run(["rg", "--no-config", *each, "."], cwd=self._tree).seconds for each in searches[:1] + searches][1:]

    def check_answers(self, report: Report, refscope: Refscope) -> None:
        words, texts = self._words[:_CHECKED_QUERIES], self._queries.texts[:_CHECKED_QUERIES]
        pairs = (self._both(refscope, word, ("-w", word)) for word in words)
        within = all(ours and ours <= theirs for ours, theirs in pairs)
        report.check(f"Every written reference to {len(words)} symbols is on a line that `rg -w` finds", within)
        pairs = (self._both(refscope, text.query, text.ripgrep_arguments) for text in texts)
        same = all(ours == theirs for ours, theirs in pairs)
        report.check(f"{len(texts)} text and regex queries give exactly the lines that `rg` gives", same)

    def _both(self, refscope: Refscope, query: str, arguments: tuple[str, ...]) -> tuple[_Lines, _Lines]:
        """Our lines and ripgrep's, outside files with a stray NUL, which it takes for binary."""
        hits = map(json.loads, refscope("find", query + self._queries.scope, "--format", "jsonl").output.splitlines())
        ours = {(hit["path"], hit["line"]) for hit in hits if not _is_pasted(hit)}
        theirs = _lines(run([*_READING_EVERY_FILE, *arguments, "."], cwd=self._tree).output)
        binary = {path for path in {path for path, _ in ours ^ theirs} if b"\0" in (self._tree / path).read_bytes()}
        return {line for line in ours if line[0] not in binary}, {line for line in theirs if line[0] not in binary}


def _is_pasted(hit: dict[str, Any]) -> bool:
    """A macro makes the name from the part that the line has, so ripgrep cannot find it."""
    parts = ((hit["text"][match["start"] : match["end"]], match["symbol"] or "") for match in hit["matches"])
    return all(part and part != name and part in name for part, name in parts)


def _lines(ripgrep_output: bytes) -> _Lines:
    rows = (row.partition(b"\0") for row in ripgrep_output.split(b"\n") if b"\0" in row)
    return {(path[2:].decode(), int(rest.partition(b":")[0])) for path, _, rest in rows}


def measure_api(
    report: Report, name: str, refscope: Refscope, queries: Queries, ripgrep: Ripgrep, median_target: float
) -> list[tuple[object, object]]:
    """Returns the symbol queries' answers, to compare between stores."""
    with refscope.serving() as api:
        queries.warm(api)
        before = ripgrep.word_times()
        times, answers = queries.ask_symbols(api)
        typed = [api.get("/api/v1/suggest", q=prefix)[0] for prefix in queries.typed]
        word, before = median(before + ripgrep.word_times()), ripgrep.text_times()
        texts = [api.get(SEARCH, q=text.query + queries.scope) for text in queries.texts]
        text_seconds = median(before + ripgrep.text_times())
    time_of = dict(zip(queries.symbols, times, strict=True))
    report.ratio(f"{name}: {len(times)} symbol queries, median", median(times), word, "s", "`rg -nw`", median_target)
    report.ratio(f"{name}: the same, 95th percentile", percentile_95(times), word, "s", "`rg -nw`", 1 / 10)
    report.ratio(
        f"{name}: the same, slowest (`{max(time_of, key=time_of.__getitem__)}`)", max(times), word, "s", "`rg -nw`"
    )
    for kind, some in queries.by_kind.items():
        report.ratio(f"{name}: {kind}, median", median(time_of[query] for query in some), word, "s", "`rg -nw`")
    report.check(f"{name}: every symbol query's totals are exact", all(total["exact"] for total, _ in answers))
    text_times, exact = [seconds for seconds, _ in texts], sum(page["total"]["exact"] for _, page in texts)
    title = f"{name}: {len(texts)} text and regex queries ({exact} with exact totals), median"
    report.ratio(title, median(text_times), text_seconds, "s", "`rg -n`", 1 / 5)
    report.ratio(f"{name}: the same, 95th percentile", percentile_95(text_times), text_seconds, "s", "`rg -n`")
    report.ratio(f"{name}: `suggest`, 95th percentile", percentile_95(typed), word, "s", "`rg -nw`", 1 / 50)
    return answers


def measure_command(report: Report, refscope: Refscope, tree: Path, queries: Queries, ripgrep: Ripgrep) -> None:
    theirs, ours = ripgrep.word_times(), []
    for _ in range(_COMMAND_ROUNDS):
        ours += [refscope("find", MISSION + queries.scope).seconds for _ in range(10)]
        theirs += ripgrep.word_times()
    title = "`refscope find`, whole process, the mission's query"
    report.ratio(title, median(ours), median(theirs), "s", "`rg -nw`", 1 / 5)
    scan = run(["rg", "--no-config", "-nw", "i32", "."], cwd=tree, keep_output=False)
    printed, few, million = (
        refscope("find", "i32" + queries.scope, "--format", "grep", *limit, keep_output=False)
        for limit in ((), ("--limit", "100000"), ("--limit", "1000000"))
    )
    report.ratio("Printing every hit of `i32`", printed.seconds, scan.seconds, "s", "`rg -nw`")
    # The segment with the most matches sets the peak, and the first few hits do not reach it.
    report.ratio("Peak memory for that", printed.peak_bytes, few.peak_bytes, "bytes", "the first 100,000 hits")
    report.ratio("Peak memory for that", printed.peak_bytes, million.peak_bytes, "bytes", "the first million", 1.2)
