"""Many clients mix the heaviest requests with ordinary ones, while the server's memory and health are watched.

`python -m bench.load STORE [--seconds N]` runs it alone, on a store of LLVM, and exits with 1 if a promise is broken.
"""

import argparse
import http.client
import random
import socket
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import urlencode

import psutil

from bench.processes import Refscope
from bench.report import Report
from refscope.index.catalog import read_catalog
from refscope.store.opening import open_store

_CLIENTS = 32
_HEAVY_SHARE, _HANGING_UP_SHARE = 0.3, 0.3
# docs/operations.md promises this much beyond the cache and one query.
_BASE_BYTES = 450e6
_HEALTH_SECONDS = 1.0
_SAMPLE_SECONDS = 0.05
_TIMEOUT_SECONDS = 180
_NAMES = ("addUse", "getOpcode", "BuildMI", "createReg", "G_FADD", "isImm", "getSubtarget", "eraseFromParent")


def _url(route: str, **parameters: str | int) -> str:
    return f"/api/v1/{route}?{urlencode(parameters)}"


def _heavy_requests(sources: list[str]) -> list[str]:
    return [
        _url("callers", name="size"),
        _url("callers", name="size", limit=1_000_000),
        _url("callees", name="runOnMachineFunction", depth=5, limit=1_000_000),
        _url("search", q="*e* *a* *i* *o* *t* *s* *n* *r*"),
        _url("search", q=" ".join("*" * 15)),
        _url("search", q="*", exact="true"),
        _url("search", q="const", limit=1000, context=100),
        _url("search", q="/./", limit=1),
        _url("search", q=r"/\w+\s\w+\s\d{9}/", exact="true"),
        _url("search", q="symbol:MachineInstr::*"),
        _url("facets", q="*", by="symbol", exact="true"),
        _url("diff", q="def:*", old=sources[0], new=sources[-1]),
    ]


def _ordinary_requests() -> list[str]:
    return [
        url
        for name in _NAMES
        for url in (
            _url("search", q=name),
            _url("search", q=f"{name} in:legalize*"),
            _url("facets", q=name, by="directory"),
            _url("suggest", q=name[:4]),
        )
    ]


class _Outcome(NamedTuple):
    """The status is 0 if no answer came."""

    status: int
    seconds: float
    size: int


@dataclass
class _Record:
    ordinary: list[_Outcome] = field(default_factory=list)
    heavy: list[_Outcome] = field(default_factory=list)
    health: list[_Outcome] = field(default_factory=list)
    peaks: Counter[int] = field(default_factory=Counter)  # by process


def _get(port: int, url: str) -> _Outcome:
    started, status, size = time.perf_counter(), 0, 0
    with (
        closing(http.client.HTTPConnection("127.0.0.1", port, timeout=_TIMEOUT_SECONDS)) as connection,
        suppress(OSError, http.client.HTTPException),
    ):
        connection.request("GET", url)
        response = connection.getresponse()
        size, status = len(response.read()), response.status
    return _Outcome(status, time.perf_counter() - started, size)


def _hang_up(port: int, url: str, seconds: float) -> None:
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(f"GET {url} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        time.sleep(seconds)


def _client(port: int, seed: int, heavy: list[str], deadline: float, record: _Record) -> None:
    chance, ordinary = random.Random(seed), _ordinary_requests()
    while time.monotonic() < deadline:
        if chance.random() > _HEAVY_SHARE:
            record.ordinary.append(_get(port, chance.choice(ordinary)))
        elif chance.random() > _HANGING_UP_SHARE:
            record.heavy.append(_get(port, chance.choice(heavy)))
        else:
            _hang_up(port, chance.choice(heavy), chance.random())


@contextmanager
def _serving(refscope: Refscope) -> Iterator[tuple[int, psutil.Process]]:
    """The port, and the server's first process."""
    earlier = set(psutil.Process().children())
    with refscope.serving():
        (server,) = set(psutil.Process().children()) - earlier
        yield next(each.laddr.port for each in server.net_connections() if each.status == psutil.CONN_LISTEN), server


def _peak_bytes(process: psutil.Process) -> int:
    """Linux keeps the peak itself, so nothing is missed between samples."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    return int(process.memory_info().rss)


def _run(refscope: Refscope, seconds: float) -> tuple[_Record, bool]:
    """Also says whether every process of the server lasted."""
    with closing(open_store(refscope.settings)) as store:
        heavy = _heavy_requests(sorted(read_catalog(store).sources))
    record = _Record()
    with _serving(refscope) as (port, server), ThreadPoolExecutor(_CLIENTS) as pool:
        deadline = time.monotonic() + seconds
        clients = [pool.submit(_client, port, seed, heavy, deadline, record) for seed in range(_CLIENTS)]
        while not all(client.done() for client in clients):
            record.health.append(_get(port, "/healthz"))
            for process in server.children():
                with suppress(psutil.Error):
                    record.peaks[process.pid] = max(record.peaks[process.pid], _peak_bytes(process))
            time.sleep(_SAMPLE_SECONDS)
        for client in clients:
            client.result()
        return record, set(record.peaks) == {process.pid for process in server.children()}


def measure_load(store: str | Path, seconds: float, report: Report | None = None) -> Report:
    """Clients start requests for this long, and the last of them may end a minute later."""
    report, refscope = report or Report(), Refscope(store)
    (record, lasted), settings = _run(refscope, seconds), refscope.settings
    name = f"{_CLIENTS} clients for {seconds:g} s"
    promised = settings.cache_bytes + settings.max_query_bytes + _BASE_BYTES
    report.ratio(f"{name}: the largest server process", max(record.peaks.values()), promised, "bytes", "limit", 1)
    slowest = max(each.seconds for each in record.health)
    report.ratio(f"{name}: the slowest `/healthz`", slowest, _HEALTH_SECONDS, "s", "limit", 1)
    largest = max(each.size for each in record.heavy + record.ordinary)
    report.ratio(f"{name}: the largest answer", largest, settings.max_answer_bytes, "bytes", "limit", 1)
    if record.heavy and record.ordinary:
        ordinary, heavy = (median(each.seconds for each in some) for some in (record.ordinary, record.heavy))
        report.ratio(f"{name}: the median ordinary request", ordinary, heavy, "s", "a heavy one")
    report.check(f"{name}: no server process ended", lasted)
    for kind, outcomes, allowed in (
        ("health checks", record.health, {200}),
        ("ordinary requests", record.ordinary, {200}),
        ("heavy requests", record.heavy, {200, 422, 503}),
    ):
        statuses = Counter(each.status for each in outcomes)
        counts = ", ".join(f"{count:,} of {status}" for status, count in sorted(statuses.items()))
        report.check(f"{name}: {kind} got only statuses that they may ({counts})", statuses.keys() <= allowed)
    return report


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.load", description=__doc__)
    parser.add_argument("store", help="a folder or a search server's URL")
    parser.add_argument("--seconds", type=float, default=120)
    arguments, report = parser.parse_args(), Report()
    report.section("Under load")
    return bool(measure_load(arguments.store, arguments.seconds, report).failures)


if __name__ == "__main__":
    sys.exit(main())
