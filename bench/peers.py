"""cscope and GNU Global on the core corpus."""

import json
import os
from pathlib import Path
from statistics import median

from bench.processes import Refscope, run
from bench.report import Report
from bench.trees import Tree

_SYMBOL = "addUse"


class Peers:
    def __init__(self, core: Tree, folder: Path) -> None:
        self._core, self._folder = core, folder
        folder.mkdir()
        listing = folder.with_suffix(".files")
        listing.write_text("".join(f"{path}\n" for path in core.paths))
        self._cscope = ["cscope", "-q", "-k", "-f", folder / "cscope.out"]
        self._listing, self._builds = listing, list[float]()
        self._global = os.environ | {"GTAGSROOT": str(core.folder), "GTAGSDBPATH": str(folder), "GTAGSFORCECPP": "1"}

    def time_cscope(self) -> None:
        self._builds.append(run([*self._cscope, "-b", "-u", "-i", self._listing], cwd=self._core.folder).seconds)

    @property
    def cscope_seconds(self) -> float:
        return median(self._builds)

    def compare(self, report: Report, refscope: Refscope, ingest_seconds: float) -> None:
        gtags = run(["gtags", "-f", self._listing, self._folder], cwd=self._core.folder, env=self._global)
        report.ratio("Embedded ingest", ingest_seconds, gtags.seconds, "s", "`gtags`")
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
