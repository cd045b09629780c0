"""Times `breaks` on a whole large target, on the store and through a server."""

import json
from pathlib import Path

from bench.processes import Refscope
from bench.report import Report

_TARGET = "llvm/lib/Target/AMDGPU"


def measure_breaks(report: Report, refscope: Refscope, earlier: Path, later: Path, core_seconds: float) -> None:
    """The later release has its own copy of the target, as it would in real use."""
    for name, tree in (("old", earlier), ("new", later)):
        refscope("ingest", tree, "--source", name, "--include=llvm/include/*", f"--include={_TARGET}/*")
    ran = refscope("breaks", "old", "old", "new", "--path", _TARGET, "--format", "jsonl")
    rows = [json.loads(line) for line in ran.output.splitlines()]
    against = "the core corpus's ingest"
    report.ratio(f"`breaks` on all of AMDGPU: {len(rows):,} rows", ran.seconds, core_seconds, "s", against, 1)
    with refscope.serving() as api:
        seconds, answer = api.get("/api/v1/breaks", fork="old", old="old", new="new", path=_TARGET)
    report.ratio("The same through a server", seconds, core_seconds, "s", against, 1)
    report.check("Both give the same rows, and there are some", bool(rows) and answer["rows"] == rows)
    same = refscope("breaks", "new", "new", "new", "--path", _TARGET, "--format", "jsonl")
    report.check("AMDGPU has no break on its own release", not same.output)
