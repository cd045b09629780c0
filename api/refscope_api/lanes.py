"""Shares a process among requests, so that heavy ones delay only each other and their memory has a sum.

What a request will cost is not known until it runs. So each starts in the first lane, which has many seats and allows
little memory and processor time. One that outgrows its lane moves to a later one, which has fewer seats and allows
more. If no seat is free there, the request drops its work, so that it holds no memory while it waits, and starts again
when it has the seat. Features only read, so that is safe, and it loses at most what the earlier lane allowed.
"""

import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from math import inf
from typing import TypeVar

from refscope.cost import Meter, MustWaitError, metered, out_of_time
from refscope.errors import RefscopeError, UnavailableError
from refscope.settings import Settings
from refscope_api.heap import Sweeper

T = TypeVar("T")

# The lanes' seats and queues take at most 236 of these, so the rest are always there for health checks and jobs.
THREADS = 272

_LONGEST_FIRST_QUEUE, _LONGEST_HEAVY_QUEUE = 128, 32
_WAIT_SECONDS = 30
# A feature that has run out of time gets this long to finish its step and give a short answer.
_GRACE_SECONDS = 5
# How often a request looks at its processor time and at its client.
_LOOK_SECONDS = 0.02
_WAITING_LOOK_SECONDS = 0.2


class ClientGoneError(RefscopeError):
    """Only the log and the metrics see it. The status is the one that nginx uses."""

    status = 499

    def __init__(self) -> None:
        super().__init__("the client closed its connection, so the work was stopped")


class _Lane:
    """Seats are given in the order in which they were asked for."""

    def __init__(self, seats: int, memory: float, seconds: float, longest_queue: int) -> None:
        self.memory, self.seconds = memory, seconds
        self._free, self._longest_queue = seats, longest_queue
        self._queue: deque[threading.Event] = deque()
        self._lock = threading.Lock()

    def enter_if_free(self) -> bool:
        with self._lock:
            is_free = self._free > 0
            self._free -= is_free
            return is_free

    def enter(self, is_gone: Callable[[], bool]) -> None:
        busy = UnavailableError("the server is busy with other heavy requests; try again, or narrow this one")
        seated, deadline = threading.Event(), time.monotonic() + _WAIT_SECONDS
        with self._lock:
            if self._free:
                self._free -= 1
                return
            if len(self._queue) >= self._longest_queue:
                raise busy
            self._queue.append(seated)
        while not seated.wait(_WAITING_LOOK_SECONDS):
            if (gone := is_gone()) or time.monotonic() > deadline:
                with self._lock:
                    if not seated.is_set():
                        self._queue.remove(seated)
                        raise ClientGoneError if gone else busy

    def leave(self) -> None:
        with self._lock:
            if self._queue:
                self._queue.popleft().set()
            else:
                self._free += 1


class _OutgrownError(MustWaitError):
    def __init__(self, lane: _Lane) -> None:
        self.lane = lane


class _Seat(Meter):
    def __init__(self, settings: Settings, lanes: list[_Lane], lane: _Lane, is_gone: Callable[[], bool]) -> None:
        super().__init__(settings)
        self.lane, self._lanes, self._is_gone = lane, lanes, is_gone
        self._started, self._seconds = time.thread_time(), 0.0
        self._next_look = time.monotonic() + _LOOK_SECONDS
        self._seated = time.monotonic()

    def check(self, more: int) -> None:
        super().check(more)
        if (now := time.monotonic()) >= self._next_look:
            self._next_look, self._seconds = now + _LOOK_SECONDS, time.thread_time() - self._started
            # A client that has closed only its sending side looks gone too, and it still gets a cheap answer.
            if self.lane is not self._lanes[0] and self._is_gone():
                raise ClientGoneError
            if self.lane is self._lanes[-1] and now > self._seated + self.time_limit + _GRACE_SECONDS:
                raise out_of_time(self.time_limit)
        if not self._fits(self.lane):
            lane = next(filter(self._fits, self._lanes[self._lanes.index(self.lane) :]))
            if not lane.enter_if_free():
                raise _OutgrownError(lane)
            self.lane.leave()
            self.lane = lane

    def _fits(self, lane: _Lane) -> bool:
        return self.peak <= lane.memory and self._seconds <= lane.seconds


class Lanes:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._sweeper = settings, Sweeper()
        self._lanes = [
            _Lane(seats=8, memory=8 << 20, seconds=0.1, longest_queue=_LONGEST_FIRST_QUEUE),
            _Lane(seats=2, memory=24 << 20, seconds=0.5, longest_queue=_LONGEST_HEAVY_QUEUE),
            _Lane(seats=1, memory=64 << 20, seconds=3, longest_queue=_LONGEST_HEAVY_QUEUE),
            _Lane(seats=1, memory=inf, seconds=inf, longest_queue=_LONGEST_HEAVY_QUEUE),
        ]

    def run(self, work: Callable[[], T], is_gone: Callable[[], bool]) -> T:
        """`work` may be started once for each lane."""
        lane = self._lanes[0]
        while True:
            lane.enter(is_gone)
            seat = _Seat(self._settings, self._lanes, lane, is_gone)
            try:
                with metered(seat):
                    return work()
            except _OutgrownError as outgrown:
                lane = outgrown.lane
            except RefscopeError as error:
                # Its frames would keep the request's memory after the seat is given to another.
                traceback.clear_frames(error.__traceback__)
                raise
            finally:
                self._sweeper.note_freed(seat.peak)
                seat.lane.leave()
