"""What one query may spend."""

import time

from refscope.cost import keep, need, out_of_time
from refscope.errors import LimitError


class Budget:
    def __init__(self, seconds: float, names: int, spare_bytes: int = 0) -> None:
        self._spare_bytes = spare_bytes
        self._seconds, self._names, self._names_used = seconds, names, 0
        self.started = time.monotonic()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    @property
    def overdue(self) -> bool:
        return self.elapsed > self._seconds

    def check_time(self) -> None:
        """For work that cannot stop half-way and still give a right answer."""
        need()
        if self.overdue:
            raise out_of_time(self._seconds)

    def may_keep(self, size: int) -> bool:
        """Takes this much of the memory for matches that are kept only to spare work, if so much is left."""
        if size > self._spare_bytes:
            return False
        self._spare_bytes -= size
        keep(size)
        return True

    def spend_names(self, count: int) -> None:
        self._names_used += count
        if self._names_used > self._names:
            raise LimitError(
                f"the query's wildcards match more than {self._names:,} names (REFSCOPE_MAX_EXPANSION)",
                "narrow it with path:, source: or a longer literal",
            )
