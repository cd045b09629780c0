"""Runs refscope and its peers as a user would: as whole processes."""

import http.client
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import psutil

from refscope.ingest.workers import live_workers
from refscope.settings import Settings
from refscope.store.database import FILE_NAME
from refscope.store.opening import open_store
from tests.support.editor import Editor, editing

_SAMPLE_SECONDS = 0.25
_START_SECONDS = 120
_IDLE_SECONDS = 60  # the server closes a connection that has been idle a little longer
_PACKAGE_FOLDERS = ("services", "api", "worker", "cli")


class Finished(NamedTuple):
    seconds: float
    output: bytes
    peak_bytes: int


def run(
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: dict[str, str] | None = None,
    keep_output: bool = True,
) -> Finished:
    """Exit code 1 passes, as it means "no hits". The peak covers every process that the benchmark has below it."""
    started, peak, over = time.perf_counter(), [0], threading.Event()

    def watch() -> None:
        while not over.wait(_SAMPLE_SECONDS):
            peak[0] = max(peak[0], _resident_bytes())

    watcher = threading.Thread(target=watch)
    watcher.start()
    output = subprocess.PIPE if keep_output else subprocess.DEVNULL
    done = subprocess.run(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE)
    seconds = time.perf_counter() - started
    over.set()
    watcher.join()
    if done.returncode not in (0, 1) or b"Traceback" in done.stderr:
        raise SystemExit(f"{command[:2]} failed: {done.stderr.decode(errors='replace')[-2000:]}")
    return Finished(seconds, done.stdout or b"", peak[0])


def page_in(files: Iterable[Path]) -> None:
    """A machine may drop idle files from its page cache. ripgrep is timed warm, so every index is too."""
    for path in files:
        with path.open("rb") as file:
            while file.read(1 << 20):
                pass


def _resident_bytes() -> int:
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += 0 if process.name() == "java" else process.memory_info().rss
    return total


class Api:
    """One kept-alive connection, opened anew after a long pause."""

    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)
        self._last_used = time.monotonic()
        self.url = f"http://127.0.0.1:{port}"

    def get(self, route: str, **parameters: str | int) -> tuple[float, Any]:
        started = time.perf_counter()
        body = self._exchange("GET", f"{route}?{urlencode(parameters)}")
        return time.perf_counter() - started, json.loads(body)

    def post(self, route: str, value: object) -> Any:
        return json.loads(self._exchange("POST", route, json.dumps(value).encode()))

    def _exchange(self, method: str, target: str, sent: bytes | None = None) -> bytes:
        if time.monotonic() - self._last_used > _IDLE_SECONDS:
            self._connection.close()
        try:
            self._connection.request(method, target, sent)
            response = self._connection.getresponse()
            body = response.read()
        except OSError:
            self._connection.close()
            raise
        self._last_used = time.monotonic()
        if response.status != 200:
            raise ConnectionError(f"{target} gave {response.status}: {body[:300]!r}")
        return body


class Refscope:
    """The command, pointed at one store. With `checkout`, that folder's code runs in place of ours."""

    def __init__(self, store: str | Path, checkout: Path | None = None, **settings: str | int) -> None:
        self.settings = Settings(store=str(store))
        ignored = ("REFSCOPE_", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
        self._env = {name: value for name, value in os.environ.items() if not name.startswith(ignored)}
        self._env |= {f"REFSCOPE_{name.upper()}": str(value) for name, value in (settings | {"store": store}).items()}
        if checkout:
            self._env["PYTHONPATH"] = os.pathsep.join(str(checkout / name) for name in _PACKAGE_FOLDERS)
        self._program = Path(sys.executable).with_name("refscope")

    def __call__(self, *arguments: str | Path, keep_output: bool = True) -> Finished:
        return run([self._program, *arguments], env=self._env, keep_output=keep_output)

    def stored_bytes(self) -> int:
        store = open_store(self.settings)
        store.settle()
        size = int(store.describe()["bytes"])
        store.close()
        return size

    @contextmanager
    def serving(self) -> Iterator[Api]:
        self._page_in()
        port = free_port()
        with self._background("serve", "--port", str(port)):
            api = Api(port)
            for _ in waiting("the API"):
                with suppress(OSError):
                    api.get("/readyz")
                    break
            yield api

    @contextmanager
    def working(self, workers: int) -> Iterator[None]:
        """Each worker has one process."""
        store = open_store(self.settings)
        with ExitStack() as stack:
            stack.callback(store.close)
            for _ in range(workers):
                stack.enter_context(self._background("worker", "--concurrency", "1"))
            for _ in waiting("the workers"):
                if len(live_workers(store)) >= workers:
                    break
            yield

    @contextmanager
    def watching(self, folder: Path, source: str) -> Iterator[None]:
        """The block begins once the first ingest is over."""
        command = [self._program, "watch", folder, "--source", source]
        with subprocess.Popen(command, env=self._env, stderr=subprocess.PIPE, text=True) as process:
            try:
                assert process.stderr
                if not any(line.startswith("watching") for line in process.stderr):
                    raise SystemExit("`refscope watch` did not start")
                yield
            finally:
                process.terminate()
                process.communicate()

    def editing(self, folder: Path, source: str) -> AbstractContextManager[Editor]:
        self._page_in()
        return editing(folder, self._env, "--source", source)

    def _page_in(self) -> None:
        """It does nothing for a search server."""
        page_in(Path(self.settings.store).glob(FILE_NAME))

    @contextmanager
    def _background(self, *arguments: str) -> Iterator[None]:
        with tempfile.TemporaryFile() as log:
            process = subprocess.Popen([self._program, *arguments], env=self._env, stdout=log, stderr=log)
            try:
                yield
            finally:
                process.terminate()
                process.wait()


def free_port() -> int:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return int(free.getsockname()[1])


def waiting(what: str) -> Iterator[None]:
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(0.2)
    raise SystemExit(f"{what} did not start")
