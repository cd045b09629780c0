"""Every query on the monorepo, against its peers. `python -m bench.race STORE LLVM` runs it on a store that has it.

Each kind of query has a server of its own, which has just started.
"""

import argparse
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

from bench.editor import measure_editor
from bench.processes import Refscope
from bench.queries import Queries, Ripgrep, measure_command, measure_names, measure_resolved
from bench.report import Report
from bench.searchers import Csearch, Searcher, Zoekt
from bench.texts import check_texts, measure_texts
from bench.trees import Corpus, regular_files

Answers = list[tuple[object, object]]


class Race:
    """The indexed searchers build their indexes in `work`."""

    def __init__(self, report: Report, embedded: Refscope, tree: Corpus, source: str, work: Path) -> None:
        self._report, self._embedded, self._tree = report, embedded, tree
        self._queries = Queries(embedded, source)
        self._ripgrep = Ripgrep(tree.folder, self._queries)
        work.mkdir()
        self._csearch = Csearch(tree, work / "csearch")
        self._zoekt = Zoekt(tree, work / "zoekt") if Zoekt.is_installed() else None
        self._searchers: list[Searcher] = [self._csearch, *([self._zoekt] if self._zoekt else [])]
        if not self._zoekt:
            report.skip("Zoekt", f"{' and '.join(Zoekt.PROGRAMS)} are not on PATH")

    def compare_indexes(self, ingest_seconds: float) -> None:
        for searcher in self._searchers:
            seconds, size = searcher.built
            self._report.ratio("Embedded: ingest", ingest_seconds, seconds, "s", searcher.name)
            self._report.ratio("Embedded: the store", self._embedded.stored_bytes(), size, "bytes", searcher.name)

    def on_embedded_store(self) -> Answers:
        report, refscope, queries, ripgrep = self._report, self._embedded, self._queries, self._ripgrep
        answers = measure_names(report, "Embedded", refscope, queries, ripgrep, (1 / 150, 1 / 20))
        measure_resolved(report, "Embedded", refscope, queries, ripgrep, 1 / 50)
        with self._zoekt.serving() if self._zoekt else nullcontext():
            targets = {each: 0.5 if each is self._csearch else None for each in self._searchers}
            measure_texts(report, "Embedded", refscope, queries, ripgrep, targets, 0.4)
            check_texts(report, refscope, queries, self._searchers)
        ripgrep.check_answers(report, refscope)
        measure_command(report, refscope, self._tree.folder, queries, ripgrep)
        measure_editor(report, refscope, self._tree.folder, queries.source, ripgrep.word_times)
        return answers

    def on_search_server(self, refscope: Refscope) -> Answers:
        name, report, queries, ripgrep = "Search server", self._report, self._queries, self._ripgrep
        answers = measure_names(report, name, refscope, queries, ripgrep, (1 / 30, 1 / 10))
        measure_resolved(report, name, refscope, queries, ripgrep, None)
        measure_texts(report, name, refscope, queries, ripgrep, {self._csearch: None}, None)
        return answers


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.race", description=__doc__)
    parser.add_argument("store", help="an embedded store that has the monorepo")
    parser.add_argument("llvm", type=Path, help="the monorepo's folder")
    parser.add_argument("--source", default="llvm", help="its name in the store")
    arguments, report = parser.parse_args(), Report()
    with tempfile.TemporaryDirectory(prefix="refscope-bench-") as work:
        tree = Corpus(arguments.llvm, regular_files(arguments.llvm))
        report.section("Queries on the monorepo")
        Race(report, Refscope(arguments.store), tree, arguments.source, Path(work, "searchers")).on_embedded_store()
    return bool(report.failures)


if __name__ == "__main__":
    sys.exit(main())
