"""`make run` and `make cluster`: from a folder of code to an answer, without servers and with them."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NoReturn
from urllib.parse import urlencode

from deploy.local import services
from deploy.local.daemon import HOST, Daemon, answers, fetch, free_port
from refscope.ingest.workers import live_workers
from refscope.settings import Settings
from refscope.store.opening import open_store

QUERY = "all addUse in legalize* functions"

_REFSCOPE = Path(sys.executable).with_name("refscope")
_EXAMPLE_TREE = services.CHECKOUT / "examples/tree"
_EXAMPLE_SOURCE = "refscope-example"
_WORKERS = 2
_START_SECONDS = 120


def run(tree: str, port: int) -> NoReturn:
    """Keeps to a store inside the checkout unless the environment names one."""
    store = os.environ.get("REFSCOPE_STORE") or str(services.CHECKOUT / ".local/store")
    environment = {**os.environ, "REFSCOPE_STORE": store, "REFSCOPE_SERVER": ""}
    _ingest(tree, environment)
    print(f"\n$ refscope find {shlex.quote(QUERY)}", flush=True)
    # As with grep, 1 only means that nothing matched.
    if (status := subprocess.run([_REFSCOPE, "find", QUERY], env=environment).returncode) not in (0, 1):
        sys.exit(status)
    port = _usable_port(port)
    url = f"http://{HOST}:{port}"
    print(f"\nThe search page is at {url}/ and the API at {url}/docs. Ctrl-C stops them.")
    print(f"In another shell: REFSCOPE_SERVER={url} .venv/bin/refscope find QUERY\n", flush=True)
    os.execve(_REFSCOPE, ["refscope", "serve", "--host", HOST, "--port", str(port)], environment)


def start_cluster(tree: str, port: int) -> None:
    """Restarts the API and the workers, so that they run the present code."""
    stop_cluster()
    environment = {**os.environ, **services.start(), "REFSCOPE_SERVER": ""}
    concurrency = str(max(1, (os.cpu_count() or 1) // _WORKERS))
    api, *workers = _daemons()
    for worker in workers:
        worker.spawn([_REFSCOPE, "worker", "--concurrency", concurrency], environment)
    port = _usable_port(port)
    url = f"http://{HOST}:{port}"
    api.spawn([_REFSCOPE, "serve", "--host", HOST, "--port", str(port)], environment)
    api.wait_until(lambda: answers(f"{url}/readyz"), _START_SECONDS)
    for worker in workers:
        worker.wait_until(partial(_has_joined, worker, environment), _START_SECONDS)
    _ingest(tree, {**os.environ, "REFSCOPE_SERVER": url})
    _show_curl(url, {"format": "listing", "limit": "1000"})
    _show_curl(url, {"limit": "1"})
    print(f"\nThe API and {_WORKERS} workers keep running, with the search page at {url}/.")
    print(f"Their logs are in {api.folder.parent}. `make cluster-stop` ends everything.")


def stop_cluster() -> None:
    for daemon in _daemons():
        daemon.stop()


def _daemons() -> list[Daemon]:
    names = ["api", *(f"worker-{number + 1}" for number in range(_WORKERS))]
    return [Daemon(services.CHECKOUT / ".local/cluster" / name) for name in names]


def _has_joined(worker: Daemon, environment: Mapping[str, str]) -> bool:
    process = worker.process()
    with closing(open_store(Settings.from_environment(environment))) as store:
        return process is not None and any(alive.lease.pid == process.pid for alive in live_workers(store))


def _ingest(tree: str, environment: Mapping[str, str]) -> None:
    given = ["--", os.path.expanduser(tree)] if tree else ["--source", _EXAMPLE_SOURCE, "--", str(_EXAMPLE_TREE)]
    if status := subprocess.run([_REFSCOPE, "ingest", *given], env=environment).returncode:
        sys.exit(status)
    if tree:
        # What an earlier trial left would be mixed into every answer about real code.
        subprocess.run([_REFSCOPE, "remove", _EXAMPLE_SOURCE], env=environment, capture_output=True)


def _usable_port(port: int) -> int:
    if (free := free_port(port)) != port and port:
        print(f"Port {port} is taken, so {free} is used.", file=sys.stderr)
    return free


def _show_curl(url: str, options: Mapping[str, str]) -> None:
    """The answer is fetched here, since the machine may have no curl."""
    search = f"{url}/api/v1/search"
    command = f"curl -G {search} --data-urlencode {shlex.quote(f'q={QUERY}')} -d {shlex.quote(urlencode(options))}"
    headers = {}
    if token := os.environ.get("REFSCOPE_READ_TOKEN"):
        headers["Authorization"] = f"Bearer {token}"
        command += ' -H "Authorization: Bearer $REFSCOPE_READ_TOKEN"'
    print(f"\n$ {command}\n{fetch(f'{search}?' + urlencode({'q': QUERY, **options}), headers).rstrip()}")
