"""Runs requests apart from the loop that reads messages, so that a slow one can be cancelled and delays no other."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack
from typing import TypeVar

from refscope.cost import Meter, metered
from refscope.settings import Settings
from refscope_cli.client import IndexClient
from refscope_cli.opening import open_client

T = TypeVar("T")

_MOST_AT_ONCE = 4


class _Cancellable(Meter):
    """Work on a local store stops at its next check. A server's is left to end by itself."""

    is_cancelled = False

    def check(self, more: int) -> None:
        if self.is_cancelled:
            raise CancelledError
        super().check(more)


class Workers:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._turns = settings, threading.Semaphore(_MOST_AT_ONCE)
        # A server's client serves one request at a time. A store's is shared, and so is its cache.
        self._idle: list[IndexClient] = []
        # They stay open until the process ends, when one may still be in use.
        self._opened, self._lock = ExitStack(), threading.Lock()

    async def run(self, work: Callable[[IndexClient], T]) -> T:
        future, meter = Future[T](), _Cancellable(self._settings)
        # An executor would wait for its threads when the process ends.
        threading.Thread(target=self._work, args=(work, future, meter), daemon=True).start()
        try:
            return await asyncio.wrap_future(future)
        finally:
            meter.is_cancelled = True

    def _work(self, work: Callable[[IndexClient], T], future: Future[T], meter: Meter) -> None:
        with self._turns:
            if not future.set_running_or_notify_cancel():
                return
            try:
                future.set_result(self._with_client(work, meter))
            except Exception as error:
                future.set_exception(error)

    def _with_client(self, work: Callable[[IndexClient], T], meter: Meter) -> T:
        with self._lock:
            if not self._idle:
                self._idle.append(self._opened.enter_context(open_client(self._settings)))
            client = self._idle.pop() if self._settings.server else self._idle[0]
        try:
            with metered(meter):
                return work(client)
        finally:
            if self._settings.server:
                self._idle.append(client)
