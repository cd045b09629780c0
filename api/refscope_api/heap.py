"""Makes a serving process give back the memory of the requests that have ended."""

import ctypes
import gc
from functools import cache
from typing import Any

_M_ARENA_MAX = -8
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
