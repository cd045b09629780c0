"""Scores `impact`'s order of tests on real commits, with the tests that each one changed held out as the answer.

python -m bench.impact_accuracy SOURCE FOLDER_OF_PATCHES

A patch counts if it changes a test that the source has, and if some of its other hunks apply. The baseline is what one
would run without refscope: the tests under the folder named like the changed file or its folder, in a random order.
"""

import argparse
import re
import statistics
import time
from collections.abc import Iterator
from math import comb
from pathlib import Path
from typing import NamedTuple

from refscope.errors import RefscopeError
from refscope.features.impact.assessing import assess
from refscope.features.impact.likely.layout import project_of
from refscope.features.impact.likely.suite import Suite
from refscope.features.source_view import open_sources
from refscope.index.reader import IndexReader
from refscope.settings import Settings
from refscope.store.opening import open_store

CUTS = (1, 10, 50, 500)
_TEST = re.compile(r"/(?:unit)?tests?/")


class Result(NamedTuple):
    """`rank` is that of the best of the answers, and `baseline` the chance of one within each of CUTS."""

    name: str
    holds: str
    rank: int | None
    listed: int
    baseline: list[float]
    seconds: float


def held_out(patch: bytes) -> tuple[bytes, set[str]]:
    """The patch without its message and its tests, and the paths of those."""
    code, tests = [], set()
    for diff in re.split(rb"(?m)^(?=diff --git )", patch)[1:]:
        path = diff.split(b"\n")[0].rpartition(b" b/")[2].decode(errors="replace").strip()
        if _TEST.search(path):
            tests.add(path)
        else:
            code.append(diff)
    return b"".join(code), tests


def baseline(suite: Suite, paths: list[str], answers: set[str]) -> list[float]:
    pool: set[str] = set()
    for path in paths:
        own = [test for test in suite.paths if test.startswith(project_of(path))]
        names = reversed(path.rpartition(".")[0].removeprefix(project_of(path)).split("/")[1:])
        pool.update(next(filter(None, ([test for test in own if f"/{name}/" in test] for name in names)), ()))
    size, misses = len(pool), len(pool - answers)
    return [1 - comb(misses, min(cut, size)) / comb(size, min(cut, size)) for cut in CUTS]


def results(reader: IndexReader, source: str, patches: list[Path]) -> Iterator[Result]:
    suite = Suite(open_sources(reader, [source])[0])
    for path in patches:
        code, tests = held_out(path.read_bytes())
        if not code or not (answers := tests & suite.by_path.keys()):
            continue
        started = time.process_time()
        try:
            impact = assess(reader, code, source, 1, 20, len(suite.paths))
        except RefscopeError as error:
            print(f"{path.name}: {error}")
            continue
        seconds = time.process_time() - started
        if files := [file for file in impact.files if any(each.path == file.path for each in impact.touched)]:
            rank = next((at for at, test in enumerate(impact.tests, 1) if test.path in answers), None)
            chances = baseline(suite, [file.path for file in files], answers)
            yield Result(path.name, files[0].holds, rank, impact.test_count, chances, seconds)


def report(label: str, some: list[Result]) -> None:
    ours = " ".join(f"{statistics.mean(0 < (each.rank or 0) <= cut for each in some):4.0%}" for cut in CUTS)
    theirs = " ".join(f"{statistics.mean(each.baseline[at] for each in some):4.0%}" for at in range(len(CUTS)))
    listed = f"{statistics.mean(bool(each.rank) for each in some):.0%}"
    size, seconds = (statistics.median(getattr(each, name) for each in some) for name in ("listed", "seconds"))
    print(f"{label}: {len(some)} patches; within {CUTS}: {ours}; baseline {theirs}; ", end="")
    print(f"listed at all {listed}, among a median of {size:.0f}; median {seconds:.2f} CPU s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("folder", type=Path)
    arguments, settings = parser.parse_args(), Settings.from_environment()
    found = []
    for each in results(
        IndexReader(open_store(settings), settings), arguments.source, sorted(arguments.folder.iterdir())
    ):
        print(f"{each.name}\t{each.holds}\t{each.rank}\t{each.listed}\t{each.seconds:.2f}", flush=True)
        found.append(each)
    for side in sorted({each.holds for each in found}):
        report(f"the source holds the {side} side", [each for each in found if each.holds == side])
    report("all", found)


if __name__ == "__main__":
    main()
