"""What one query may spend."""

import time

from refscope.cost import need, out_of_time
from refscope.errors import LimitError


class Budget:
    def __init__(self, seconds: float, names: int) -> None:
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

    def spend_names(self, count: int) -> None:
        self._names_used += count
        if self._names_used > self._names:
            raise LimitError(
                f"the query's wildcards match more than {self._names:,} names (REFSCOPE_MAX_EXPANSION)",
                "narrow it with path:, source: or a longer literal",
            )
