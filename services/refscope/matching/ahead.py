"""Works on the next pieces of a stream in other threads, which pays where the work frees the interpreter's lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# More would only queue for the lock.
_THREADS = 2


def map_ahead(work: Callable[[T], R], pieces: Iterable[T]) -> Iterator[R]:
    """As `map`. Unlike `Executor.map`, it takes only a few pieces before their results are asked for."""
    # It is slow to import, and a short answer never needs it.
    from concurrent.futures import Future, ThreadPoolExecutor

    begun = deque[Future[R]]()
    with ThreadPoolExecutor(_THREADS, thread_name_prefix="ahead") as pool:
        for piece in pieces:
            begun.append(pool.submit(work, piece))
            if len(begun) > _THREADS:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
