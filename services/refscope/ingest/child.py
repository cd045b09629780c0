"""The program that a pool's child runs: calls come in over a socket, and results go back."""

import os
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection


def main() -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # Loaded before the first call arrives, while the parent is still planning.
    from refscope.ingest import batch, pool  # noqa: F401

    pool.relax_garbage_collector()
    connection = Connection(int(sys.argv[1]))
    with suppress(EOFError, ConnectionError):
        while True:
            function, arguments = connection.recv()
            connection.send(pool.attempt(function, *arguments))


def _exit_with_parent() -> None:
    """The parent never writes to this pipe, which closes however it ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    main()
