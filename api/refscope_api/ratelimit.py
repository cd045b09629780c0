"""A limit on each client's request rate, shared by the processes that are forked after it is made."""

import math
import mmap
import time

from refscope_api.problems import TooManyRequestsError

_SLOTS = 1 << 16
_MINUTE = 60.0


class RateLimit:
    """A token bucket that holds one minute's requests, kept as the time at which it will be full again.

    Clients hash into a fixed table, so memory is bounded. There is no lock: a race lets one more request through.
    """

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._full_at = memoryview(mmap.mmap(-1, _SLOTS * 8)).cast("d")

    def admit(self, client: str) -> None:
        if not self._per_minute:
            return
        slot, now = hash(client) % _SLOTS, time.monotonic()
        wait = max(self._full_at[slot] - now, 0) + _MINUTE / self._per_minute
        if wait > _MINUTE:
            raise TooManyRequestsError(
                f"more than {self._per_minute:,} requests a minute from one address (REFSCOPE_MAX_REQUESTS_PER_MINUTE)",
                retry_seconds=math.ceil(wait - _MINUTE),
            )
        self._full_at[slot] = now + wait
