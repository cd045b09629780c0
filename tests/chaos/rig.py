"""Real refscope processes around one store, and a reader that checks every answer it gets."""

import io
import json
import os
import re
import subprocess
import sys
import tarfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import urllib3

from refscope.ingest.workers import live_workers
from refscope.settings import Settings
from refscope.store.opening import open_store
from tests.ingest.harness import Files, Traps, cpp_files, eventually, expected_rows, leftovers, trapped, write_tree

OLD = cpp_files("old", 24)
# It shares some files with OLD, and its analysis stops at the gate until the test opens that.
NEW = trapped(OLD | cpp_files("new", 20), "GATE")


class Rig:
    """`settings` are REFSCOPE_* variables for every process. `store` goes around any relay that they use."""

    def __init__(self, folder: Path, store: str, settings: dict[str, object]) -> None:
        (folder / "traps").mkdir()
        self.folder, self.traps = folder, Traps(folder / "traps")
        self.store = open_store(Settings(store=store))
        self.settings = {"store": store, "batch_bytes": 2500, "lease_seconds": 10, "ingest_processes": 2} | settings
        self.url = ""
        self.workers: list[subprocess.Popen] = []
        self._http = urllib3.PoolManager(maxsize=40, retries=False, timeout=120)
        self._logs: dict[subprocess.Popen, Path] = {}

    def launch(self, workers: int, content: Files | None = None, api_processes: int = 1) -> "Rig":
        self.workers = [self.start("worker", "--concurrency", 1) for _ in range(workers)]
        self.api = self.start_api(api_processes)
        eventually(lambda: len(live_workers(self.store)) == workers)
        if content:
            self.publish(content)
        return self

    def start(self, *arguments: object, module: str = "refscope_cli", **variables: str) -> subprocess.Popen:
        environment = {f"REFSCOPE_{name.upper()}": str(value) for name, value in self.settings.items()}
        log = self.folder / f"{len(self._logs)}-{arguments[0]}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", module, *map(str, arguments)],
                env=os.environ | environment | self.traps.environment | variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._logs[process] = log
        return process

    def log(self, process: subprocess.Popen) -> str:
        return self._logs[process].read_text()

    def start_api(self, processes: int = 1) -> subprocess.Popen:
        process = self.start("serve", "--port", self.url.rpartition(":")[2] or 0, "--processes", processes)
        self.url = self._await_log(process, r"serving on (http://[\d.:]+)")[1]
        return process

    def start_worker(self, **variables: str) -> subprocess.Popen:
        process = self.start("worker", "--concurrency", 1, **variables)
        eventually(lambda: any(worker.lease.pid == process.pid for worker in live_workers(self.store)))
        return process

    def kill(self, process: subprocess.Popen) -> None:
        """With all its descendants, as when a machine loses power."""
        with suppress(psutil.NoSuchProcess):
            for member in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()

    def close(self) -> None:
        self.traps.open_gate()
        for process in self._logs:
            if process.poll() is None:
                self.kill(process)
        self._http.clear()
        self.store.close()

    def tree(self, files: Files, name: str = "tree") -> Path:
        return write_tree(self.folder / name / "main", files)

    def request(self, method: str, route: str, **options: object) -> tuple[int, dict]:
        response = self._http.request(method, f"{self.url}/api/v1/{route}", **options)
        return response.status, json.loads(response.data or b"{}")

    def post(self, files: Files, source: str = "main") -> str:
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for path, text in files.items():
                member = tarfile.TarInfo(f"top/{path}")
                member.size = len(text)
                tar.addfile(member, io.BytesIO(text.encode()))
        status, job = self.request("POST", f"ingest?source={source}", body=archive.getvalue())
        assert status == 202, job
        return job["id"]

    def job(self, job_id: str) -> dict:
        return self.request("GET", f"jobs/{job_id}")[1]

    def outcome(self, job_id: str, seconds: float = 240) -> dict:
        def ended() -> dict | None:
            time.sleep(0.1)
            job = self.job(job_id)
            return job if job.get("state") in ("done", "failed", "cancelled") else None

        return eventually(ended, seconds)

    def publish(self, files: Files) -> None:
        self.expect_done(self.post(files), files)

    def page(self, **fields: object) -> tuple[int, dict]:
        return self.request("GET", "search", fields={"q": "probe", "limit": 1000, **fields})

    def expect(self, files: Files) -> None:
        """The store has exactly this content and, once the workers have tidied up, nothing else."""
        assert rows_of(self.page()[1]) == expected_rows(files)
        eventually(lambda: not leftovers(self.store))

    def expect_done(self, job_id: str, files: Files) -> None:
        job = self.outcome(job_id)
        assert (job["state"], job["error"], job["skipped"]) == ("done", None, [])
        self.expect(files)

    @contextmanager
    def reading(self, *versions: Files, may_be_down: bool = False) -> Iterator[Counter]:
        """Queries throughout the block. Each answer must be one of these versions in full, or a 503."""
        allowed = [expected_rows(files) for files in versions]
        seen: Counter[int | str] = Counter()
        stop = threading.Event()

        def read() -> None:
            while not stop.wait(0.05) or not seen:
                try:
                    status, page = self.page()
                except urllib3.exceptions.HTTPError as error:
                    seen["down" if may_be_down else repr(error)] += 1
                    continue
                is_whole = status == 200 and rows_of(page) in allowed and page["total"]["lines"] == len(page["hits"])
                is_clear = status == 503 and page.get("detail")
                seen[status if is_whole or is_clear else f"{status} {page}"] += 1

        reader = threading.Thread(target=read)
        reader.start()
        try:
            eventually(lambda: seen)
            yield seen
        finally:
            stop.set()
            reader.join()
        assert seen.keys() <= {200, 503, "down"}
        assert seen[200]

    def _await_log(self, process: subprocess.Popen, pattern: str) -> re.Match:
        def found() -> re.Match | None:
            assert process.poll() is None, self.log(process)
            return re.search(pattern, self.log(process))

        return eventually(found)


def rows_of(page: dict) -> list[tuple[str, int, str]]:
    return [(hit["path"], hit["line"], hit["text"]) for hit in page["hits"]]
