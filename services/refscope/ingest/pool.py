"""Child processes that each run one call at a time, so that a death names the call that caused it.

The standard pools fail every call when one child dies, and start children by forking a threaded process or by
importing the main script again.
"""

import gc
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple, TypeVar

from refscope.errors import RefscopeError
from refscope.settings import Settings

T = TypeVar("T")

_POLL_SECONDS = 0.25
_CHILD_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    # glibc would hand each large temporary array back to the system, and fault its pages in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}


class CrashError(Exception):
    """A call ended its process, ran out of time, or raised something that is no fault of the user or the store."""


class Outcome(NamedTuple):
    tag: Any
    value: Any
    error: RefscopeError | CrashError | None


def attempt(function: Callable[..., Any], *arguments: Any) -> tuple[Any, RefscopeError | CrashError | None]:
    try:
        return function(*arguments), None
    except RefscopeError as error:
        return None, error
    except Exception as error:
        return None, crash_of(error)


def crash_of(error: Exception) -> CrashError:
    return error if isinstance(error, CrashError) else CrashError(f"it raised {type(error).__name__}: {error}"[:300])


def python_command(module: str) -> list[str]:
    # -P keeps the working directory, which may be the very tree being ingested, off the import path.
    return [sys.executable, "-P", "-m", module]


def relax_garbage_collector() -> None:
    """Analysis makes millions of objects and hardly a cycle."""
    gc.freeze()
    gc.set_threshold(100_000)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(eq=False)
class _Child:
    process: subprocess.Popen[bytes]
    connection: Connection
    tag: Hashable = None
    deadline: float = 0

    def end(self) -> None:
        self.process.kill()
        self.process.communicate()
        self.connection.close()


class Pool:
    """Starts children as they are needed. With a size of 0, calls run in this process."""

    def __init__(self, size: int, settings: Settings) -> None:
        self.size, self._settings = size, settings
        self._idle: list[_Child] = []
        self._busy: list[_Child] = []
        self._outcomes: list[Outcome] = []

    @property
    def running(self) -> int:
        return len(self._busy) + len(self._outcomes)

    @property
    def has_room(self) -> bool:
        return self.running < max(1, self.size)

    def warm_up(self) -> None:
        """Lets the first child load its modules while this process does something else."""
        if self.size and not self._idle and not self._busy:
            self._idle.append(self._spawn())

    def start(self, tag: Hashable, function: Callable[..., Any], *arguments: Any) -> None:
        if not self.size:
            self._outcomes.append(Outcome(tag, *attempt(function, *arguments)))
            return
        child = self._idle.pop() if self._idle else self._spawn()
        child.tag, child.deadline = tag, time.monotonic() + self._settings.task_seconds
        self._busy.append(child)
        # If the child is dead, `finished` finds that out.
        with suppress(OSError):
            child.connection.send((function, arguments))

    def finished(self) -> list[Outcome]:
        """Waits a moment for calls to end, and may return none."""
        outcomes, self._outcomes = self._outcomes, []
        readable = wait([child.connection for child in self._busy], _POLL_SECONDS) if self._busy else []
        for child in list(self._busy):
            if child.connection in readable or child.deadline < time.monotonic():
                outcomes.append(self._receive(child, child.connection in readable))
                self._busy.remove(child)
        return outcomes

    def map(self, function: Callable[[Any], T], items: Iterable[Any]) -> Iterator[T]:
        """Yields in order. An item whose process dies gets one more try."""
        waiting = enumerate(items)
        running: dict[int, Any] = {}
        results: dict[int, T] = {}
        retried: set[int] = set()
        position = 0
        try:
            while True:
                for number, item in islice(waiting, max(1, self.size) - self.running):
                    running[number] = item
                    self.start(number, function, item)
                while position in results:
                    yield results.pop(position)
                    position += 1
                if not running:
                    return
                for number, value, error in self.finished():
                    if error is None:
                        results[number] = value
                        del running[number]
                    elif isinstance(error, RefscopeError) or number in retried:
                        raise error
                    else:
                        retried.add(number)
                        self.start(number, function, running[number])
        finally:
            self.abandon_calls()

    def close(self) -> None:
        self.abandon_calls()
        while self._idle:
            self._idle.pop().end()

    def abandon_calls(self) -> None:
        self._outcomes.clear()
        while self._busy:
            self._busy.pop().end()

    def _spawn(self) -> _Child:
        ours, theirs = socket.socketpair()
        with theirs:
            # In a session of its own, a child does not get the terminal's Ctrl-C: this process decides when it ends.
            process = subprocess.Popen(
                [*python_command("refscope.ingest.child"), str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
                env=_CHILD_ENVIRONMENT | os.environ,
            )
        return _Child(process, Connection(ours.detach()))

    def _receive(self, child: _Child, readable: bool) -> Outcome:
        reason = f"it took more than {self._settings.task_seconds:g} seconds"
        if readable:
            try:
                outcome = Outcome(child.tag, *child.connection.recv())
            except (EOFError, OSError):
                reason = _describe_exit(child.process.wait())
            else:
                self._idle.append(child)
                return outcome
        child.end()
        return Outcome(child.tag, None, CrashError(reason))


def _describe_exit(code: int) -> str:
    if code < 0:
        return f"its process was ended by signal {-code} ({signal.strsignal(-code)})"
    return f"its process exited with status {code}"
