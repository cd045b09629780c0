"""What exact answers cost: Clang's front end on a sample of the core corpus."""

import random
import subprocess
import time
from pathlib import Path
from statistics import mean

from bench.clang_flags import INSTALLED, flags_for
from bench.report import Report
from bench.trees import Tree
from refscope.ingest.pool import usable_cores

_SAMPLE = 20


def measure_clang(report: Report, llvm: Path, core: Tree, scratch: Path, ingest_seconds: float) -> None:
    """Clang is given every core, and the generating of its headers for nothing. A file that it rejects is left out."""
    clang = INSTALLED / "bin/clang++"
    if not (clang.exists() and (INSTALLED / "include/llvm").exists()):
        report.skip("Clang's `-fsyntax-only`", "it needs Debian's clang-19 and llvm-19-dev")
        return
    units, times = [path for path in core.paths if path.endswith(".cpp")], []
    for path in random.Random(19).sample(units, _SAMPLE):
        command = [clang, "-fsyntax-only", *flags_for(path, llvm, INSTALLED, scratch), llvm / path]
        started = time.perf_counter()
        if subprocess.run(command, capture_output=True).returncode == 0:
            times.append(time.perf_counter() - started)
    report.check(f"Clang accepts {len(times)} of {_SAMPLE} sampled files, which is most", len(times) > _SAMPLE / 2)
    if times:
        against = f"`clang++ -fsyntax-only` on {len(units):,} files, at {mean(times):.1f} s each on a core,"
        report.ratio("Embedded ingest", ingest_seconds, mean(times) * len(units) / usable_cores(), "s", against)
