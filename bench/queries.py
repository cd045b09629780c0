"""Query speed on the monorepo against ripgrep, and whether the answers agree."""

import json
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles

from bench.processes import Api, Refscope, run
from bench.report import Report
from bench.workload import Workload
from refscope.index.reader import IndexReader
from refscope.store.opening import open_store

MISSION = "all addUse in legalize* functions"
SEARCH = "/api/v1/search"
# ripgrep reads every file whatever it looks for, so a few runs give its time.
_RIPGREP_RUNS = 8
_RIPGREP = ("rg", "--no-config", "--no-ignore", "--hidden", "--no-heading", "--null", "-n")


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

    def warm(self, api: Api) -> None:
        for query in self._warming:
            api.get(SEARCH, q=query + self.scope)
        for typed in self._warming_typed:
            api.get("/api/v1/suggest", q=typed)

    def ask_symbols(self, api: Api) -> tuple[list[float], list[tuple[object, object]]]:
        """How long each first page took, and its total and hits."""
        replies = [api.get(SEARCH, q=query + self.scope) for query in self.symbols]
        return [seconds for seconds, _ in replies], [(page["total"], page["hits"]) for _, page in replies]


class Ripgrep:
    """Its times, and the checks of refscope's answers against its own."""

    def __init__(self, report: Report, tree: Path, queries: Queries, refscope: Refscope) -> None:
        words = queries.by_kind["rare"][: _RIPGREP_RUNS // 2] + queries.by_kind["common"][: _RIPGREP_RUNS // 2]
        run([*_RIPGREP, "-w", "addUse", "."], cwd=tree)
        runs = [run([*_RIPGREP, "-w", "-F", "-e", word, "."], cwd=tree) for word in words]
        self.word_seconds = median(done.seconds for done in runs)
        within = [
            _our_lines(refscope, word + queries.scope)
            <= _lines(done.output) | _unreadable(tree, refscope, word + queries.scope)
            for word, done in zip(words, runs, strict=True)
        ]
        report.check(f"Every reference to {len(words)} symbols is on a line that `rg -w` finds", all(within))

        texts = queries.texts[:_RIPGREP_RUNS]
        runs = [run([*_RIPGREP, *text.ripgrep_arguments, "."], cwd=tree) for text in texts]
        self.text_seconds = median(done.seconds for done in runs)
        same = [
            _our_lines(refscope, text.query + queries.scope)
            == _lines(done.output) | _unreadable(tree, refscope, text.query + queries.scope)
            for text, done in zip(texts, runs, strict=True)
        ]
        report.check(f"{len(texts)} text and regex queries give exactly the lines that `rg` gives", all(same))


def _lines(ripgrep_output: bytes) -> set[tuple[str, int]]:
    rows = (row.partition(b"\0") for row in ripgrep_output.split(b"\n") if b"\0" in row)
    return {(path[2:].decode(), int(rest.partition(b":")[0])) for path, _, rest in rows}


def _our_lines(refscope: Refscope, query: str) -> set[tuple[str, int]]:
    hits = map(json.loads, refscope("find", query, "--format", "jsonl").output.splitlines())
    return {(hit["path"], hit["line"]) for hit in hits}


def _unreadable(tree: Path, refscope: Refscope, query: str) -> set[tuple[str, int]]:
    """Our hits in files with a stray NUL, which ripgrep takes for binary."""
    lines = _our_lines(refscope, query)
    binary = {path for path in {path for path, _ in lines} if b"\0" in (tree / path).read_bytes()}
    return {line for line in lines if line[0] in binary}


def measure_api(
    report: Report, name: str, refscope: Refscope, queries: Queries, ripgrep: Ripgrep, median_target: float
) -> list[tuple[object, object]]:
    """Returns the symbol queries' answers, to compare between stores."""
    with refscope.serving() as api:
        queries.warm(api)
        times, answers = queries.ask_symbols(api)
        texts = [api.get(SEARCH, q=text.query + queries.scope) for text in queries.texts]
        typed = [api.get("/api/v1/suggest", q=prefix)[0] for prefix in queries.typed]
    word, time_of = ripgrep.word_seconds, dict(zip(queries.symbols, times, strict=True))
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
    report.ratio(title, median(text_times), ripgrep.text_seconds, "s", "`rg -n`", 1 / 5)
    report.ratio(f"{name}: the same, 95th percentile", percentile_95(text_times), ripgrep.text_seconds, "s", "`rg -n`")
    report.ratio(f"{name}: `suggest`, 95th percentile", percentile_95(typed), word, "s", "`rg -nw`", 1 / 50)
    return answers


def measure_command(report: Report, refscope: Refscope, tree: Path, queries: Queries, ripgrep: Ripgrep) -> None:
    seconds = median(refscope("find", MISSION + queries.scope).seconds for _ in range(11))
    report.ratio(
        "`refscope find`, whole process, the mission's query", seconds, ripgrep.word_seconds, "s", "`rg -nw`", 1 / 5
    )
    few, many = (
        refscope("find", "i32" + queries.scope, "--limit", str(n), keep_output=False) for n in (300_000, 3_000_000)
    )
    report.ratio(
        "Peak memory printing 3 million hits of `i32`", many.peak_bytes, few.peak_bytes, "bytes", "300,000:", 1.5
    )
    theirs = run([*_RIPGREP, "-w", "i32", "."], cwd=tree, keep_output=False)
    ours = refscope("find", "i32" + queries.scope, "--format", "grep", keep_output=False)
    report.ratio("Printing every hit of `i32`", ours.seconds, theirs.seconds, "s", "`rg -nw`")
