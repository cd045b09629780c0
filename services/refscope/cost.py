"""Bounds the memory that one request works with, and the bytes of its answer.

Code that is about to make something large says so with `need`, `keep` or `hold`. The sizes are estimates, so the same
request is refused, or not, on every machine. Each of those calls is also a point at which a server may stop it.
Outside `metered`, as in a local command, they do nothing.
"""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import msgspec

from refscope.errors import LimitError
from refscope.settings import Settings

# Anything smaller costs more to track than to ignore.
_LEAST_HELD = 1 << 15
# The share of an answer that its list may take. The rest is for its totals, its cursor and its warnings.
_LIST_SHARE = 15 / 16


class MustWaitError(Exception):
    """A server's meter raises it to have the request wait and start again. Only optional work may catch it."""


class Meter:
    """For one request, on one thread."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.held = self.peak = 0
        self.time_limit = settings.query_seconds

    def check(self, more: int) -> None:
        """Raises unless the request may go on, with this many bytes beyond those that it holds."""
        if self.held + more > self.settings.max_query_bytes:
            raise LimitError(
                f"this needs more than {self.settings.max_query_bytes:,} bytes of memory (REFSCOPE_MAX_QUERY_BYTES)",
                "narrow it with path:, source:, fewer wildcards or a longer literal, or ask for fewer lines",
            )
        self.peak = max(self.peak, self.held + more)

    def release(self, size: int) -> None:
        self.held -= size


_meter: ContextVar[Meter | None] = ContextVar("meter", default=None)


@contextmanager
def metered(meter: Meter) -> Iterator[None]:
    token = _meter.set(meter)
    try:
        yield
    finally:
        _meter.reset(token)


def need(size: int = 0) -> None:
    """For memory that is freed before much else is made."""
    if meter := _meter.get():
        meter.check(size)


def keep(size: int) -> None:
    """For memory that stays until the request ends."""
    if meter := _meter.get():
        meter.check(size)
        meter.held += size


def hold(owner: object, size: int) -> None:
    """For memory that stays as long as `owner` does."""
    if size >= _LEAST_HELD and (meter := _meter.get()):
        keep(size)
        weakref.finalize(owner, meter.release, size)


def allow_longer(times: int) -> None:
    """For a feature that cannot give a short answer, and whose ordinary work is long."""
    if meter := _meter.get():
        meter.time_limit = times * meter.settings.query_seconds


class AnswerRoom:
    """What is left of an answer, for one that can end early and say so."""

    def __init__(self) -> None:
        meter = _meter.get()
        self._left = meter.settings.max_answer_bytes * _LIST_SHARE if meter else None
        self._undeclared = 0

    def admits(self, item: object) -> bool:
        if self._left is None:
            return True
        size = len(msgspec.json.encode(item)) + 1
        self._left -= size
        self._undeclared += size
        if self._undeclared >= _LEAST_HELD:
            keep(self._undeclared)
            self._undeclared = 0
        return self._left >= 0


def too_large(what: str, settings: Settings, remedy: str) -> LimitError:
    return LimitError(f"{what} takes more than {settings.max_answer_bytes:,} bytes (REFSCOPE_MAX_ANSWER_BYTES)", remedy)


def out_of_time(seconds: float) -> LimitError:
    return LimitError(
        f"the query ran past the limit of {seconds:g} seconds (REFSCOPE_QUERY_SECONDS)",
        "narrow it with path: or a longer literal",
    )
