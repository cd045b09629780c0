"""Query speed on the monorepo against ripgrep, and whether the answers agree."""

import json
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from bench.processes import Api, Finished, Refscope, run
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
_Replies = tuple[list[float], list[tuple[object, object]]]  # how long each first page took; its total and hits


def percentile_95(times: list[float]) -> float:
    return quantiles(times, n=20)[-1]


class Queries:
    """One set of queries for every store. `warm` asks others, so that no measured query repeats."""

    def __init__(self, embedded: Refscope, source: str) -> None:
        with closing(open_store(embedded.settings)) as store:
            reader = IndexReader(store)
            measured, warming = Workload(reader, source, 19), Workload(reader, source, 7)
            self.by_kind, self.texts = measured.symbol_queries(), measured.text_queries(40)
            self.typed, self.paths = measured.typed_prefixes(200), measured.paths
            self.resolved, self.called = measured.resolved_symbols(40), measured.resolved_symbols(40)
            self.overridden = measured.overridden_methods(40)
            self.symbols = [query for queries in self.by_kind.values() for query in queries]
            others = [query for queries in warming.symbol_queries().values() for query in queries]
            self._warming = [q for q in others if q not in self.symbols] + [t.query for t in warming.text_queries(20)]
            self._warming_typed = warming.typed_prefixes(30)
        self.source, self.scope = source, f" source:{source}"

    def warm(self, api: Api, scope: str | None = None) -> None:
        for query in self._warming:
            api.get(SEARCH, q=query + (self.scope if scope is None else scope))
        for typed in self._warming_typed:
            api.get("/api/v1/suggest", q=typed)

    def ask_symbols(self, api: Api) -> _Replies:
        return self.ask_symbols_in_turn(api)[0]

    def ask_symbols_in_turn(self, *apis: Api) -> list[_Replies]:
        """Each query goes to every API before the next is asked, so that the machine's drift falls on all."""
        rounds = [[api.get(SEARCH, q=query + self.scope) for api in apis] for query in self.symbols]
        return [
            ([seconds for seconds, _ in replies], [(page["total"], page["hits"]) for _, page in replies])
            for replies in zip(*rounds, strict=True)
        ]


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
        resolved = self._queries.resolved[:_CHECKED_QUERIES]
        pairs = (self._both(refscope, f"symbol:{name}", ("-w", name.rpartition("::")[2])) for name in resolved)
        within = all(ours and ours <= theirs for ours, theirs in pairs)
        report.check(f"The same holds for {len(resolved)} resolved symbols", within)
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


def measure_names(
    report: Report, name: str, refscope: Refscope, queries: Queries, ripgrep: Ripgrep, targets: tuple[float, float]
) -> list[tuple[object, object]]:
    """`targets` are for the median and the 95th percentile. Returns the answers, to compare between stores."""
    before = ripgrep.word_times()
    with refscope.serving() as api:
        times, answers = queries.ask_symbols(api)
    with refscope.serving() as api:
        typed = [api.get("/api/v1/suggest", q=prefix)[0] for prefix in queries.typed]
    word, time_of = median(before + ripgrep.word_times()), dict(zip(queries.symbols, times, strict=True))
    report.ratio(f"{name}: {len(times)} queries by name, median", median(times), word, "s", "`rg -nw`", targets[0])
    report.ratio(f"{name}: the same, 95th percentile", percentile_95(times), word, "s", "`rg -nw`", targets[1])
    report.ratio(
        f"{name}: the same, slowest (`{max(time_of, key=time_of.__getitem__)}`)", max(times), word, "s", "`rg -nw`"
    )
    for kind, some in queries.by_kind.items():
        report.ratio(f"{name}: {kind}, median", median(time_of[query] for query in some), word, "s", "`rg -nw`")
    report.check(f"{name}: every such query's totals are exact", all(total["exact"] for total, _ in answers))
    report.ratio(f"{name}: `suggest`, 95th percentile", percentile_95(typed), word, "s", "`rg -nw`", 1 / 50)
    return answers


def measure_resolved(
    report: Report, name: str, refscope: Refscope, queries: Queries, ripgrep: Ripgrep, target: float | None
) -> None:
    asked = {
        "`symbol:`": [(SEARCH, {"q": f"symbol:{each}{queries.scope}"}) for each in queries.resolved],
        "`overrides:`": [(SEARCH, {"q": f"overrides:{each}{queries.scope}"}) for each in queries.overridden],
        "`callers`": [("/api/v1/callers", {"name": each, "source": queries.source}) for each in queries.called],
    }
    for kind, requests in asked.items():
        before = ripgrep.word_times()
        with refscope.serving() as api:
            times, answers = zip(*(api.get(route, **parameters) for route, parameters in requests), strict=True)
        word, title = median(before + ripgrep.word_times()), f"{name}: {len(times)} queries for {kind}"
        report.ratio(f"{title}, median", median(times), word, "s", "`rg -nw`", target)
        report.ratio(f"{name}: the same, 95th percentile", percentile_95(list(times)), word, "s", "`rg -nw`")
        report.check(f"{name}: each has hits", all(answer.get("hits") or answer.get("sites") for answer in answers))


def measure_command(report: Report, refscope: Refscope, tree: Path, queries: Queries, ripgrep: Ripgrep) -> None:
    with refscope.serving() as api:
        client = Refscope(refscope.settings.store, server=api.url)
        for where, command, target in ("on the store", refscope, 1 / 4), ("as a client of a server", client, 1 / 10):
            theirs, ours = ripgrep.word_times(), []
            for _ in range(_COMMAND_ROUNDS):
                ours += [command("find", MISSION + queries.scope).seconds for _ in range(10)]
                theirs += ripgrep.word_times()
            title = f"`refscope find` with the mission's query, as a whole process {where}"
            report.ratio(title, median(ours), median(theirs), "s", "`rg -nw`", target)
    scan = run(["rg", "--no-config", "-nw", "i32", "."], cwd=tree, keep_output=False)

    def print_rows(name: str, *limit: str, keep_output: bool = False) -> Finished:
        return refscope("find", name + queries.scope, "--format", "grep", *limit, keep_output=keep_output)

    printed = print_rows("i32")
    report.ratio("Printing every hit of `i32`", printed.seconds, scan.seconds, "s", "`rg -nw`", 3)
    # With a limit, whole hits are built. The segment with the most matches sets the peak, and the first few miss it.
    few, million, every = (print_rows("i32", "--limit", str(limit)) for limit in (10**5, 10**6, 10**9))
    report.ratio("The same from whole hits", every.seconds, scan.seconds, "s", "`rg -nw`")
    report.ratio("Peak memory for that", every.peak_bytes, few.peak_bytes, "bytes", "the first 100,000 hits")
    report.ratio("Peak memory for that", every.peak_bytes, million.peak_bytes, "bytes", "the first million", 1.2)
    report.ratio("Peak memory for plain rows", printed.peak_bytes, million.peak_bytes, "bytes", "the same", 1.2)
    plain, whole = (print_rows("getOpcode", *limit, keep_output=True).output for limit in ((), ("--limit", str(10**9))))
    report.check("Both ways print the same rows for `getOpcode`", plain == whole != b"")
