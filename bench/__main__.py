"""`make bench`. It exits with 1 if a target is missed or an answer is wrong.

A target is the last argument of `Report.ratio`, and is printed beside its measure. Several are missed today, and
docs/performance.md says which and why.
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from statistics import median

import psutil
from redis import Redis

from bench.branches import measure_changes, measure_many_branches
from bench.breaks import measure_breaks
from bench.compiler import measure_clang
from bench.documents import measure_documents, measure_ranking
from bench.load import measure_load
from bench.peers import Peers
from bench.processes import Refscope
from bench.queries import Queries
from bench.race import Race
from bench.release import RELEASE, Release
from bench.report import Report
from bench.saves import core_checkout, measure_embedded, measure_saves
from bench.trees import Tree, core_corpus, regular_files
from tests.support.servers import private_cluster, private_redis

PARTS = ("core", "saves", "monorepo", "breaks", "cluster")
_SOURCE = "llvm"
_BUILDS = 3
_MEMORY_TARGET = 3e9
_LOAD_SECONDS = 120


class Benchmark:
    def __init__(self, llvm: Path, earlier: Path | None, work: Path, with_server: bool) -> None:
        self._earlier = earlier
        self.report, self._llvm, self._work, self._with_server = Report(), llvm, work, with_server
        self._paths = regular_files(llvm)
        self._core = Tree(llvm, core_corpus(self._paths), work / "core")
        self._peers = Peers(self._core, work / "peers")
        stores, builds = [Refscope(work / f"core-store-{number}") for number in range(_BUILDS)], []
        for store in stores:
            self._peers.time_cscope()
            builds.append(store("ingest", self._core.folder, "--source", _SOURCE).seconds)
        self._core_seconds = median(builds)
        self._core_store, self._core_twin, self._core_bytes = stores[0], stores[1], stores[0].stored_bytes()

    @cached_property
    def _core_queries(self) -> Queries:
        return Queries(self._core_store, _SOURCE)

    @contextmanager
    def _search_server(self) -> Iterator[tuple[str, str]]:
        with private_cluster(size=1, heap="2g") as (node,), private_redis() as redis:
            yield node.url, redis.url

    def core(self) -> None:
        report, core, peers = self.report, self._core, self._peers
        report.section(f"The core corpus: {len(core.paths):,} files, {core.bytes / 1e6:.0f} MB")
        report.ratio("Embedded ingest", self._core_seconds, peers.cscope_seconds, "s", "`cscope -b -q`", 3)
        report.ratio("Embedded: the store, with the text", self._core_bytes, core.bytes, "bytes", "source", 0.8)
        peers.compare(report, self._core_store, self._core_seconds)
        measure_clang(report, self._llvm, core, self._work / "generated", self._core_seconds)
        measure_ranking(report, "Embedded", self._core_store, _SOURCE)
        queries = self._core_queries
        measure_many_branches(report, "Embedded", self._core_store, self._core_twin, core, queries, self._core_seconds)
        if not self._with_server:
            return
        with self._search_server() as (url, broker):
            two, one = Refscope(f"{url}/two", broker=broker), Refscope(f"{url}/one", broker=broker)
            with two.working(2):
                seconds = two("ingest", core.folder, "--source", _SOURCE).seconds
                report.ratio("Ingest by two Celery workers", seconds, peers.cscope_seconds, "s", "`cscope -b -q`", 6)
                measure_ranking(report, "Search server", two, _SOURCE)
                twin = Refscope(f"{url}/twin")
                twin("ingest", core.folder, "--source", _SOURCE)
                measure_many_branches(report, "Search server", two, twin, core, queries, seconds)
            warm = Refscope(f"{url}/warm", broker=broker)
            timings = []
            for refscope, workers in ((warm, 2), (one, 1)):
                with refscope.working(workers):
                    timings.append(refscope("ingest", core.folder, "--source", _SOURCE).seconds)
            report.ratio("The same once the server is warm", timings[0], timings[1], "s", "one worker")

    def saves(self) -> None:
        tree = core_checkout(self._llvm, self._paths, self._work / "watched")
        measure_embedded(self.report, Refscope(self._work / "watched-store"), tree)
        if self._with_server:
            with self._search_server() as (url, _):
                measure_saves(self.report, "Search server", Refscope(url), tree)

    def monorepo(self) -> None:
        report, tree = self.report, Tree(self._llvm, self._paths, self._work / "monorepo")
        report.section(f"The monorepo: {len(tree.paths):,} files, {tree.bytes / 1e6:,.0f} MB")
        release, embedded = Release(self._work / "release"), Refscope(self._work / "monorepo-store")
        first = embedded("ingest", tree.folder, "--source", _SOURCE)
        report.ratio("Embedded: ingest", first.seconds, release.embedded_seconds(tree), "s", RELEASE, 1)
        paces = first.seconds / tree.bytes * 1e8, self._core_seconds / self._core.bytes * 1e8
        report.ratio("Embedded: ingest of 100 MB", *paces, "s", "core corpus", 1.5)
        report.ratio("Embedded: peak memory of all processes", first.peak_bytes, _MEMORY_TARGET, "bytes", "limit", 1)
        report.ratio("Embedded: the store, with the text", embedded.stored_bytes(), tree.bytes, "bytes", "source", 0.6)
        race = Race(report, embedded, tree, _SOURCE, self._work / "searchers")
        race.compare_indexes(first.seconds)
        answers = race.on_embedded_store()
        measure_load(embedded.settings.store, _LOAD_SECONDS, report)
        measure_changes(report, "Embedded", embedded, tree, _SOURCE, first.seconds)
        if not self._with_server:
            return
        with self._search_server() as (url, broker):
            release_seconds = release.served_seconds(url, broker, tree)
        with self._search_server() as (url, broker):
            served = Refscope(url, broker=broker)
            with served.working(2):
                first = served("ingest", tree.folder, "--source", _SOURCE)
                name = "Search server"
                report.ratio(f"{name}: ingest with documents", first.seconds, release_seconds, "s", RELEASE, 1.75)
                report.ratio(f"{name}: ingest of 100 MB", first.seconds / tree.bytes * 1e8, paces[0], "s", "embedded")
                report.ratio(
                    f"{name}: peak memory of ours and Redis", first.peak_bytes, _MEMORY_TARGET, "bytes", "limit", 1
                )
                with Redis.from_url(broker) as redis:
                    report.ratio(
                        f"{name}: Redis's peak", redis.info()["used_memory_peak"], tree.bytes, "bytes", "source"
                    )
                report.ratio(f"{name}: the store, unmerged", served.stored_bytes(), tree.bytes, "bytes", "source")
                same = race.on_search_server(served) == answers
                report.check("Both stores give the same totals and first pages", same)
                measure_documents(report, served, _SOURCE)
                measure_changes(report, name, served, tree, _SOURCE, first.seconds)

    def breaks(self) -> None:
        self.report.section("A fork: LLVM 16's AMDGPU on 19")
        store = Refscope(self._work / "breaks-store")
        measure_breaks(self.report, store, self._earlier or _default_llvm(16), self._llvm, self._core_seconds)

    def cluster(self) -> None:
        self.report.section("Two nodes, four shards, one replica: the core corpus")
        with self._core_store.serving() as api:
            expected = self._core_queries.ask_symbols(api)[1]
        with private_cluster(size=2) as nodes, private_redis() as redis:
            refscope = Refscope(nodes[0].url, broker=redis.url, store_shards=4, store_replicas=1)
            with refscope.working(2):
                refscope("ingest", self._core.folder, "--source", _SOURCE)
            for when in ("with both nodes", "after one node is stopped"):
                with refscope.serving() as api:
                    answers = self._core_queries.ask_symbols(api)[1]
                self.report.check(
                    f"{len(expected)} queries answer as the embedded store does, {when}", answers == expected
                )
                nodes[1].stop()


def _default_llvm(release: int) -> Path:
    fetcher = Path(__file__).resolve().parents[2] / "shared/bin/llvm-source"
    if not fetcher.exists():
        raise SystemExit(f"name a checkout of LLVM {release}: `make bench LLVM=folder LLVM_16=folder`, or see --help")
    return Path(subprocess.check_output([fetcher, str(release)], text=True).strip())


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--llvm", type=Path, default=os.environ.get("LLVM") or None, help="the monorepo's folder")
    parser.add_argument(
        "--llvm-16", type=Path, default=os.environ.get("LLVM_16") or None, help="the same, for `breaks`"
    )
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part; may be repeated")
    parser.add_argument("--embedded", action="store_true", help="start no search server")
    arguments = parser.parse_args()
    if missing := [name for name in ("rg", "cscope", "gtags", "csearch") if not shutil.which(name)]:
        raise SystemExit(f"{', '.join(missing)} not found; on Debian: apt-get install ripgrep cscope global codesearch")
    memory = psutil.virtual_memory().total / 2**30
    print(f"{os.cpu_count()} cores ({platform.machine()}), {memory:.0f} GiB, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory(prefix="refscope-bench-") as work:
        benchmark = Benchmark(
            arguments.llvm or _default_llvm(19), arguments.llvm_16, Path(work), not arguments.embedded
        )
        for part in arguments.only or (PARTS[:-1] if arguments.embedded else PARTS):
            try:
                getattr(benchmark, part)()
            except (Exception, SystemExit):  # The parts stand alone, and the others take an hour or more.
                traceback.print_exc()
                benchmark.report.check(f"The part `{part}` ran to its end", False)
    for failure in benchmark.report.failures:
        print(f"missed: {failure}", file=sys.stderr)
    return bool(benchmark.report.failures)


if __name__ == "__main__":
    sys.exit(main())
