"""Ties a source to the folder that it was read from, to tell later which of its files have changed there."""

import os
import time
from binascii import crc32
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from refscope.model import Folder

# A file can change again within one tick of its file system's clock, and keep the same times.
SETTLING_SECONDS = 2.0


@cache
def this_machine() -> str:
    """It outlasts a restart, differs between containers, and does not give the machine's own id away."""
    name = os.fsencode(os.uname().nodename)
    with suppress(OSError), open("/etc/machine-id", "rb") as file:
        name += file.read()
    # Loading hashlib would slow every `find`.
    return f"{crc32(name):08x}{crc32(name[::-1]):08x}"


def mark_folder(location: str) -> Folder:
    """Call it before any of the folder is read."""
    path = os.path.realpath(location)
    return Folder(this_machine(), os.fsencode(path), os.stat(path).st_ino, time.time() - SETTLING_SECONDS)


def location_in(folder: Folder, path: str) -> str:
    """A stored path is UTF-8, whatever the locale."""
    return os.fsdecode(folder.path + b"/" + path.encode())


def touched(folder: Folder, paths: Iterable[str]) -> list[str]:
    """The paths whose content may have changed, by `stat` alone.

    Any write to a file moves its status time. A file also changes when a folder above it is swapped for another, which
    moves only that folder's time. The top folder's moves too often to be of use, so it is known by its inode.
    """

    @cache
    def is_touched(path: str) -> bool:
        try:
            status = os.lstat(location_in(folder, path))
        except OSError:
            return True
        if not path:
            return status.st_ino != folder.inode
        return status.st_ctime >= folder.listed or is_touched(path.rpartition("/")[0])

    return [path for path in paths if path not in folder.added and is_touched(path)]
