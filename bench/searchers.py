"""The indexed text searchers: Debian's `codesearch`, and Zoekt. Each leaves out some files, which it can list."""

import base64
import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from bench.processes import Api, free_port, run, waiting
from bench.trees import Corpus

Lines = set[tuple[str, int]]

# refscope's first page has as many, with the totals of all.
_PAGE_LINES = 100
_NO_LIMIT = 2**30


class Built(NamedTuple):
    seconds: float
    bytes: int


class Searcher(Protocol):
    name: str
    built: Built

    def index_files(self) -> list[Path]: ...

    def seconds(self, regex: str) -> float: ...

    def lines(self, regex: str) -> Lines: ...

    def files(self) -> set[str]:
        """Those whose text it has indexed."""


class Csearch:
    """It has no server, so it is timed as a whole process that prints every line."""

    name = "`csearch`"

    def __init__(self, tree: Corpus, index: Path) -> None:
        self._env, self._prefix = os.environ | {"CSEARCHINDEX": str(index)}, os.fsencode(f"{tree.folder.absolute()}/")
        self.built = Built(run(["cindex", tree.folder], env=self._env).seconds, index.stat().st_size)

    def index_files(self) -> list[Path]:
        return [Path(self._env["CSEARCHINDEX"])]

    def seconds(self, regex: str) -> float:
        return run(["csearch", "-n", "--", regex], env=self._env, keep_output=False).seconds

    def lines(self, regex: str) -> Lines:
        files, lines = set(self._rows("-l", "--", regex)), set()
        for row in self._rows("-n", "--", regex):
            # A path may hold a colon.
            end = next(at for at, byte in enumerate(row) if byte == ord(":") and row[:at] in files)
            lines.add((os.fsdecode(row[:end]), int(row[end + 1 :].partition(b":")[0])))
        return lines

    def files(self) -> set[str]:
        return set(map(os.fsdecode, self._rows("-l", "^")))

    def _rows(self, *arguments: str) -> list[bytes]:
        # The row for a file's last line lacks its newline if the line does.
        output = run(["csearch", *arguments], env=self._env).output
        return [row.removesuffix(b"\n") for row in output.split(self._prefix)[1:]]


class Zoekt:
    """Asked over HTTP, as refscope is, for a first page and a count of all."""

    name = "Zoekt"
    PROGRAMS = ("zoekt-index", "zoekt-webserver")

    def __init__(self, tree: Corpus, folder: Path) -> None:
        self._folder = folder
        limits = ["-file_limit", str(_NO_LIMIT), "-max_trigram_count", str(_NO_LIMIT)]
        seconds = run(["zoekt-index", "-index", folder, "-disable_ctags", *limits, tree.folder]).seconds
        self.built = Built(seconds, sum(file.stat().st_size for file in folder.iterdir()))

    def index_files(self) -> list[Path]:
        return list(self._folder.iterdir())

    @classmethod
    def is_installed(cls) -> bool:
        return all(map(shutil.which, cls.PROGRAMS))

    @contextmanager
    def serving(self) -> Iterator[None]:
        port = free_port()
        command = ["zoekt-webserver", "-index", self._folder, "-listen", f"127.0.0.1:{port}", "-rpc"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                self._api = Api(port)
                for _ in waiting("Zoekt"):
                    # It answers before it has loaded its shards, and counts those that are missing as crashes.
                    with suppress(OSError):
                        if not self._search("f:README", _PAGE_LINES)["Crashes"]:
                            break
                yield
            finally:
                process.terminate()

    def seconds(self, regex: str) -> float:
        started = time.perf_counter()
        self._search(_query(regex), _PAGE_LINES)
        return time.perf_counter() - started

    def lines(self, regex: str) -> Lines:
        files = self._search(_query(regex), _NO_LIMIT)["Files"] or ()
        return {(file["FileName"], line["LineNumber"]) for file in files for line in file["LineMatches"]}

    def files(self) -> set[str]:
        every, skipped = (self._search(query, _NO_LIMIT)["Files"] or () for query in ("f:.", '"NOT-INDEXED: "'))
        marked = (file for file in skipped if base64.b64decode(file["LineMatches"][0]["Line"]).startswith(b"NOT-IND"))
        return {file["FileName"] for file in every} - {file["FileName"] for file in marked}

    def _search(self, query: str, shown: int) -> Any:
        options = {"ShardMaxMatchCount": _NO_LIMIT, "TotalMaxMatchCount": _NO_LIMIT, "MaxMatchDisplayCount": shown}
        return self._api.post("/api/search", {"Q": query, "Opts": options})["Result"]


def _query(regex: str) -> str:
    return f"case:yes content:{json.dumps(regex)}"
