"""A Pebble process pool that starts no more processes than there are calls, and leaves none behind.

Pebble fails only the call whose process died or timed out. The standard pools fail every call. Pebble does so too
when a process dies with no call under way. That is no call's fault, so they all start again in a new pool.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import Any, TypeVar

from pebble import CONSTS, ProcessExpired, ProcessPool

from refscope.errors import RefscopeError, UnavailableError
from refscope.settings import Settings

K = TypeVar("K")
T = TypeVar("T")

CHILD_ENVIRONMENT = {
    # The working directory may be the very tree being ingested, so it stays off the import path.
    "PYTHONSAFEPATH": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # glibc would hand each large temporary array back to the system, and fault its pages in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}
# A pool's processes keep even a batch's largest arrays. Celery's do not, as they outlive even a large job.
_POOL_ENVIRONMENT = CHILD_ENVIRONMENT | {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
}
_POLL_SECONDS = 0.25
_MOST_BREAKS_IN_A_ROW = 5

_spawn_lock = threading.Lock()
# Closing a pool waits out this pause, whose default would show in a small ingest.
CONSTS.sleep_unit = 0.02


class CrashError(Exception):
    """A call ended its process, ran out of time, or raised something that is no fault of the user or the store."""


def crash_of(error: Exception) -> CrashError:
    return error if isinstance(error, CrashError) else CrashError(f"it raised {type(error).__name__}: {error}"[:300])


def python_command(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", module]


def relax_garbage_collector() -> None:
    """Analysis makes millions of objects and hardly a cycle."""
    gc.freeze()
    gc.set_threshold(100_000)


def collect_after_job() -> None:
    """For a process that runs one job after another. A relaxed collector would let their garbage pile up."""
    gc.collect()
    gc.freeze()


def leave_lost_folder() -> None:
    """`spawn` enters the working directory by its path, which fails if that was deleted or is another user's."""
    try:
        os.chdir(os.getcwd())
    except OSError:
        os.chdir("/")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """With a size of 0, calls run in this process."""

    def __init__(self, size: int, settings: Settings) -> None:
        self.size, self._seconds = size, settings.task_seconds
        self._pool: ProcessPool | None = None
        self._started = 0
        self.is_busy = False

    def reserve(self, calls: int) -> None:
        """Starts processes for that many calls. No call may be under way."""
        wanted = min(calls, self.size)
        if wanted > (self._started if self._pool and self._pool.active else 0):
            self.close()
            with _interrupts_deferred():
                with _spawning():
                    resource_tracker.ensure_running()
                self._pool, self._started = ProcessPool(wanted, initializer=_prepare_child, context=_Context()), wanted
                self._pool.schedule(int)  # Pebble starts its processes at the first call

    def as_completed(
        self,
        calls: Mapping[K, Callable[[], T]],
        on_wait: Callable[[], object] = lambda: None,
        *,
        is_small: bool = False,
    ) -> Iterator[tuple[K, T | CrashError]]:
        """Yields each call's key and result as it ends. `on_wait` runs a few times a second, and may raise.

        Calls that are small in all start no more than one process.
        """
        undone, breaks = dict(calls), 0
        while undone:
            try:
                self.reserve(1 if is_small else len(undone))
                for key, result in self._run(undone.copy(), on_wait):
                    del undone[key]
                    breaks = 0
                    yield key, result
            except BrokenProcessPool as error:
                self.close()
                if (breaks := breaks + 1) == _MOST_BREAKS_IN_A_ROW:
                    cause = error.__cause__ or "they keep dying before they take any work"
                    raise UnavailableError(f"cannot run processes for the ingest: {cause}") from None

    def map(
        self, function: Callable[[Any], T], items: Iterable[Any], on_wait: Callable[[], object] = lambda: None
    ) -> Iterator[T]:
        """Yields in order. An item that crashes gets one more try."""
        calls = dict(enumerate(partial(function, item) for item in items))
        results = dict(self.as_completed(calls, on_wait))
        results.update(self.as_completed({n: calls[n] for n in calls if isinstance(results[n], CrashError)}, on_wait))
        for number in calls:
            if isinstance(result := results.pop(number), CrashError):
                raise result
            yield result

    def keep_one(self) -> None:
        """Leaves one process ready. With just one, each small job finds what the last has left in it."""
        if self._started > 1:
            self.close()
        self.reserve(1)

    def close(self) -> None:
        """Ends the processes, and the calls that they are running."""
        pool, self._pool, self.is_busy = self._pool, None, False
        if pool:
            pool.stop()  # type: ignore[no-untyped-call]
            pool.join()

    def _run(
        self, calls: Mapping[K, Callable[[], T]], on_wait: Callable[[], object]
    ) -> Iterator[tuple[K, T | CrashError]]:
        if not self._pool:
            yield from ((key, self._outcome(call)) for key, call in calls.items())
            return
        futures: dict[Future[T], K]
        self.is_busy = True
        try:
            with _interrupts_deferred():
                futures = {self._pool.schedule(call, timeout=self._seconds): key for key, call in calls.items()}
        except RuntimeError as error:
            raise BrokenProcessPool from error
        while futures:
            with _interrupts_deferred():
                done = wait(futures, _POLL_SECONDS, FIRST_COMPLETED).done
            for future in done:
                yield futures.pop(future), self._outcome(future.result)
            # A broken pool never settles the calls that it had not yet sent.
            if futures and not self._pool.active:
                raise BrokenProcessPool
            on_wait()
        self.is_busy = False

    def _outcome(self, call: Callable[[], T]) -> T | CrashError:
        try:
            return call()
        except (RefscopeError, BrokenProcessPool):
            raise
        except TimeoutError:
            return CrashError(f"it took more than {self._seconds:g} seconds")
        except ProcessExpired as error:
            if (code := error.exitcode) < 0:
                return CrashError(f"its process was ended by signal {-code} ({signal.strsignal(-code)})")
            return CrashError(f"its process exited with status {code}")
        except Exception as error:
            return crash_of(error)


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Queues and futures keep their locks if interrupted, and closing the pool would then wait for ever.

    Blocking the signals would not do: another thread takes them, and Python still runs the handler in the main one.
    """
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: handler for number in numbers if callable(handler := signal.getsignal(number))}
    received: list[int] = []
    try:
        for number in handlers:
            signal.signal(number, lambda number, frame: received.append(number))
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for deferred in received:
            signal.raise_signal(deferred)


@contextmanager
def _spawning() -> Iterator[None]:
    """What a process started in this block inherits. Ctrl-C is blocked, as only the parent decides when it ends."""
    with _spawn_lock:
        leave_lost_folder()
        added = {name: value for name, value in _POOL_ENVIRONMENT.items() if name not in os.environ}
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        os.environ.update(added)
        try:
            yield
        finally:
            for name in added:
                del os.environ[name]
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class _Process(SpawnProcess):
    def start(self) -> None:
        with _spawning():
            super().start()


class _Context(SpawnContext):
    Process = _Process


def _prepare_child() -> None:
    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    os.setsid()  # a signal for the whole process group is the parent's to act on
    # Pebble's own handler would have to wait for compiled code to return.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # Loaded before the first batch arrives, while the parent is still planning.
    from refscope.ingest import steps  # noqa: F401

    relax_garbage_collector()
