"""How soon a saved file can be searched while `refscope watch` runs. `python -m bench.saves LLVM` runs this alone."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

from bench.processes import Api, Refscope
from bench.queries import SEARCH
from bench.report import Report
from bench.trees import Tree, core_corpus, regular_files

_SOURCE = "watched"
_TARGET_SECONDS = 2
_SAVES = 40
_POLL_SECONDS, _PAUSE_SECONDS, _PATIENCE_SECONDS = 0.025, 0.5, 900
# Only the header says what `size` is here, so a hit shows that the file was resolved.
_ADDED = '\n#include "llvm/ADT/StringRef.h"\nunsigned {name}(llvm::StringRef text) {{ return text.size(); }}\n'


def core_checkout(llvm: Path, paths: Sequence[str], folder: Path) -> Tree:
    """A git checkout, as each save then also asks git whether the tree is modified."""
    tree = Tree(llvm, core_corpus(paths), folder)
    for command in ("init -q", "add -A", "-c user.name=bench -c user.email=bench@example.invalid commit -qm core"):
        subprocess.run(["git", "-C", folder, *command.split()], check=True)
    return tree


def measure_saves(report: Report, name: str, refscope: Refscope, tree: Tree, *, through_server: bool = False) -> None:
    sources = [path for path in tree.paths if path.endswith(".cpp")]
    largest = max(sources, key=lambda path: (tree.folder / path).stat().st_size)
    with refscope.serving() as api:
        watcher = Refscope(refscope.settings.store, server=api.url) if through_server else refscope
        with watcher.watching(tree.folder, _SOURCE):
            first, *others = (_time_save(api, tree, path) for path in random.Random(1).sample(sources, _SAVES + 1))
            times = {
                "the first": first,
                f"median of the next {_SAVES}": median(others),
                "the slowest of those": max(others),
                f"the largest, `{Path(largest).name}`": _time_save(api, tree, largest),
            }
    for title, seconds in times.items():
        report.ratio(f"{name}: from a save to its symbols, {title}", seconds, _TARGET_SECONDS, "s", "limit", 1)


def _time_save(api: Api, tree: Tree, path: str) -> float:
    name, file = f"saved{time.time_ns()}", tree.folder / path
    query = f"symbol:llvm::StringRef::size in:{name} source:{_SOURCE}"
    # As an editor saves. It also leaves the original alone, of which the file is a hard link.
    draft = tree.folder.with_name("draft")
    draft.write_bytes(file.read_bytes() + _ADDED.format(name=name).encode())
    time.sleep(_PAUSE_SECONDS)
    draft.replace(file)
    return _time_until(lambda: api.get(SEARCH, q=query, explain="false")[1]["total"]["lines"] == 1)


def _time_until(holds: Callable[[], bool]) -> float:
    started = time.perf_counter()
    while not holds():
        if time.perf_counter() > started + _PATIENCE_SECONDS:
            raise SystemExit("a saved file never became searchable")
        time.sleep(_POLL_SECONDS)
    return time.perf_counter() - started


def measure_embedded(report: Report, refscope: Refscope, tree: Tree) -> None:
    report.section("Saves in the core corpus, with `refscope watch`")
    measure_saves(report, "Embedded", refscope, tree)
    measure_saves(report, "Embedded, through a server", refscope, tree, through_server=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.saves", description=__doc__)
    parser.add_argument("llvm", type=Path, help="the monorepo's folder")
    parser.add_argument("--store", help="use this store, which spares the ingest if it has the core corpus")
    arguments, report = parser.parse_args(), Report()
    with tempfile.TemporaryDirectory(prefix="refscope-bench-") as work:
        tree = core_checkout(arguments.llvm, regular_files(arguments.llvm), Path(work, "watched"))
        measure_embedded(report, Refscope(arguments.store or Path(work, "store")), tree)
    return bool(report.failures)


if __name__ == "__main__":
    sys.exit(main())
