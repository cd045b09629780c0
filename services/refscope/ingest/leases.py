"""A lease says which process is doing something, and until when others must believe it."""

import os
import socket
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
import psutil

from refscope.settings import Settings


class Lease(msgspec.Struct):
    token: str
    machine: str
    pid: int
    taken: float
    until: float

    @classmethod
    def take(cls, seconds: float) -> "Lease":
        now = time.time()
        return cls(os.urandom(8).hex(), _machine(), os.getpid(), now, now + seconds)

    def lapsed(self) -> bool:
        """On the holder's own machine its death is seen at once; elsewhere, only when the lease runs out."""
        return self.until < time.time() or (self.machine == _machine() and self._process() is None)

    def abandoned(self) -> bool:
        """Stricter than `lapsed`: a process that can be seen may be merely suspended."""
        if not self.lapsed():
            return False
        process = self._process() if self.machine == _machine() else None
        with suppress(psutil.Error):
            return process is None or process.create_time() > self.taken + 1
        return True

    def _process(self) -> psutil.Process | None:
        try:
            process = psutil.Process(self.pid)
            return None if process.status() == psutil.STATUS_ZOMBIE else process
        except psutil.NoSuchProcess:
            return None


def heartbeat_seconds(settings: Settings) -> float:
    """How often leases are renewed and checked: several renewals can fail before one lapses."""
    return settings.lease_seconds / 10


@cache
def _machine() -> str:
    """Equal only where process ids mean the same, so that containers with one host name stay apart."""
    parts = [socket.gethostname()]
    with suppress(OSError):
        parts.append(Path("/proc/sys/kernel/random/boot_id").read_text().strip())
        parts.append(os.readlink("/proc/self/ns/pid"))
    with suppress(AttributeError):
        # A system may hide other users' processes.
        parts.append(str(os.getuid()))
    return " ".join(parts)
