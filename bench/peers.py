"""cscope and GNU Global on the core corpus."""

import json
import os
from pathlib import Path
from statistics import median

from bench.processes import Refscope, run
from bench.report import Report
from bench.trees import Tree

_SYMBOL = "addUse"
BUILDS = 3


class Peers:
    def __init__(self, core: Tree, folder: Path) -> None:
        self._core, self._folder = core, folder
        folder.mkdir()
        listing = folder.with_suffix(".files")
        listing.write_text("".join(f"{path}\n" for path in core.paths))
        self._cscope = ["cscope", "-q", "-k", "-f", folder / "cscope.out"]
        builds = [run([*self._cscope, "-b", "-u", "-i", listing], cwd=core.folder) for _ in range(BUILDS)]
        self.cscope_seconds = median(build.seconds for build in builds)
        self._global = os.environ | {"GTAGSROOT": str(core.folder), "GTAGSDBPATH": str(folder), "GTAGSFORCECPP": "1"}
        self.global_seconds = run(["gtags", "-f", listing, folder], cwd=core.folder, env=self._global).seconds

    def compare(self, report: Report, refscope: Refscope, ingest_seconds: float) -> None:
        report.ratio("Embedded ingest", ingest_seconds, self.global_seconds, "s", "`gtags`")
        for name, files in (("cscope", "cscope.out*"), ("Global", "G*")):
            size = sum(file.stat().st_size for file in self._folder.glob(files))
            report.ratio("Embedded store, with the text", refscope.stored_bytes(), size, "bytes", f"{name}, without,")

        ours = [refscope("find", _SYMBOL, "--format", "jsonl") for _ in range(5)]
        lines = {(hit["path"], hit["line"]) for hit in map(json.loads, ours[0].output.splitlines())}
        lookups = (
            ("cscope", [*self._cscope, "-d", "-L", "-0", _SYMBOL], (0, 2)),
            ("Global", ["global", "-rx", _SYMBOL], (2, 1)),
        )
        for name, command, (path, line) in lookups:
            theirs = [run(command, cwd=self._core.folder, env=self._global) for _ in range(5)]
            seconds = [median(done.seconds for done in runs) for runs in (ours, theirs)]
            report.ratio(f"`refscope find {_SYMBOL}`, whole process", seconds[0], seconds[1], "s", name)
            found = {(row[path], int(row[line])) for row in map(str.split, theirs[0].output.decode().splitlines())}
            report.check(
                f"Our {len(lines)} lines hold all {len(found)} that {name} finds", bool(found) and found <= lines
            )
