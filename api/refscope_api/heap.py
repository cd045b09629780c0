"""Makes a serving process reuse a little of the memory of the requests that have ended, and give back the rest."""

import ctypes
import gc
from functools import cache
from typing import Any

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LARGEST_REUSED_BYTES, _FREE_BYTES_KEPT = 8 << 20, 32 << 20
_BYTES_BETWEEN_SWEEPS = 64 << 20


@cache
def _glibc() -> Any:
    """None with another C library."""
    library = ctypes.CDLL(None)
    return library if hasattr(library, "gnu_get_libc_version") else None


def prepare_heap() -> None:
    """Call it once the app is loaded, before any thread starts."""
    # A sweep then skips the modules.
    gc.freeze()
    if glibc := _glibc():
        # With an arena for each thread, every thread would keep as much as its largest request took.
        glibc.mallopt(_M_ARENA_MAX, 1)
        # By default a query's arrays go back to the system as they are freed, and each page then faults again.
        glibc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED_BYTES)
        glibc.mallopt(_M_TRIM_THRESHOLD, _FREE_BYTES_KEPT)


class Sweeper:
    """Python collects cycles by counting objects, so it overlooks a few large arrays."""

    def __init__(self) -> None:
        self._unswept = 0

    def note_freed(self, size: int) -> None:
        self._unswept += size
        if self._unswept > _BYTES_BETWEEN_SWEEPS:
            self._unswept = 0
            gc.collect()
            if glibc := _glibc():
                glibc.malloc_trim(0)
