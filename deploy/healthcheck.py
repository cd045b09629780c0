"""A container's health check: `healthcheck.py api [PORT]` or `healthcheck.py worker`. Exits with 0 if it is well."""

import http.client
import socket
import sys
from contextlib import closing

from refscope.errors import RefscopeError
from refscope.settings import Settings


def api_is_ready(port: int) -> bool:
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=8)) as connection:
        connection.request("GET", "/readyz")
        return connection.getresponse().status == 200


def worker_is_alive() -> bool:
    """A worker on this host keeps renewing its lease in the store."""
    from refscope.ingest.workers import live_workers
    from refscope.store.opening import open_store

    with closing(open_store(Settings.from_environment())) as store:
        return any(worker.lease.machine.split()[0] == socket.gethostname() for worker in live_workers(store))


def main(role: str, port: str = "8000") -> str | None:
    try:
        is_well = worker_is_alive() if role == "worker" else api_is_ready(int(port))
    except (OSError, http.client.HTTPException, RefscopeError) as error:
        return str(error)
    return None if is_well else f"the {role} is not ready"


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
