"""The embedded store's folder: what it lies on, and the lock that its writers share."""

import fcntl
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "afs", "afp", "9p", "sshfs", "ceph", "glusterfs", "lustre")
_NEARLY_FULL_BYTES = 1 << 20
_POLL_SECONDS = (0.001, 0.02)


def network_file_system(folder: Path) -> str | None:
    """Its kind, if the folder is on one."""
    device = folder.stat().st_dev
    # A folder on a block device is local, which spares most commands a slow import.
    if os.path.exists(f"/sys/dev/block/{os.major(device)}:{os.minor(device)}"):
        return None
    import psutil

    mounts = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    folder = folder.resolve()
    kind = next((mounts[above] for above in (folder, *folder.parents) if above in mounts), "")
    return kind if kind.removeprefix("fuse.").startswith(_NETWORK_FILE_SYSTEMS) else None


def is_nearly_full(folder: Path) -> bool:
    try:
        disk = os.statvfs(folder if folder.exists() else folder.parent)
    except OSError:
        return False
    # Root may use the blocks that are reserved, and some file systems report no size at all.
    free = disk.f_bavail if os.geteuid() else disk.f_bfree
    return disk.f_blocks > 0 and free * disk.f_frsize < _NEARLY_FULL_BYTES


def sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # Some file systems cannot sync a folder.
        with suppress(OSError):
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def while_locked(folder: Path, seconds: float, work: Callable[[], T]) -> T:
    """Calls `work` with this machine's other threads and processes shut out, or raises TimeoutError.

    It is no context manager, as Ctrl-C can strike within `__enter__` or `__exit__`. The lock would then still be held
    when the interrupted ingest writes that it is cancelled.
    """
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        deadline, pause = time.monotonic() + seconds, _POLL_SECONDS[0]
        while not _try_to_lock(descriptor):
            if time.monotonic() >= deadline:
                raise TimeoutError
            time.sleep(pause)
            pause = min(pause * 2, _POLL_SECONDS[1])
        return work()
    finally:
        try:
            # Closing would not do it if a child was forked meanwhile.
            fcntl.flock(descriptor, fcntl.LOCK_UN)
        finally:
            os.close(descriptor)


def _try_to_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
