"""A limit on each client's request rate, shared by the processes that are forked after it is made.

Flask-Limiter cannot share a count without Redis, Memcached or MongoDB, and `refscope serve` must need none of them.
In memory it counts in each process apart: two processes with a limit of 5 a minute admitted 10 requests.
"""

import math
import mmap
import time

from refscope_api.problems import TooManyRequestsError

_SLOTS = 1 << 16
_MINUTE = 60.0


class RateLimit:
    """A token bucket for each client, which holds one minute's requests (the generic cell rate algorithm).

    A bucket is stored as one number: the time at which it will be full again. Each request moves that time on by
    one request's share of a minute. A request that would move it more than a minute ahead finds the bucket empty,
    and the excess is how long the client must wait.

    Clients hash into a fixed table in shared memory, so memory is bounded. There is no lock: a race lets one more
    request through.
    """

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._full_at = memoryview(mmap.mmap(-1, _SLOTS * 8)).cast("d")

    def admit(self, client: str) -> None:
        if not self._per_minute:
            return
        slot, now = hash(client) % _SLOTS, time.monotonic()
        refill_seconds = max(self._full_at[slot] - now, 0) + _MINUTE / self._per_minute
        if refill_seconds > _MINUTE:
            raise TooManyRequestsError(
                f"more than {self._per_minute:,} requests a minute from one address (REFSCOPE_MAX_REQUESTS_PER_MINUTE)",
                retry_seconds=math.ceil(refill_seconds - _MINUTE),
            )
        self._full_at[slot] = now + refill_seconds
