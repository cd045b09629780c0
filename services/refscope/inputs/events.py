"""Tells which names have changed in a set of folders.

The two libraries that serve every system were tried on Linux. watchfiles 1.3 says nothing when the kernel's queue
overflows, as it may in a switch of branch, so a write that follows is lost. watchdog 7.1 either watches a whole tree,
build folders included, or starts a thread for each folder: 104 threads for 100 folders, and LLVM has thousands. So this
asks inotify, and where that cannot be had it says every second that anything may have changed.
"""

import errno
import math
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from inotify_simple import INotify, flags

from refscope.store.folder import network_file_system

# For each folder's location, the names in it.
Names = dict[str, set[str]]

_MASK = (
    *(flags.CREATE, flags.DELETE, flags.MOVED_FROM, flags.MOVED_TO),
    *(flags.MODIFY, flags.CLOSE_WRITE, flags.ATTRIB, flags.ONLYDIR, flags.DONT_FOLLOW),
)
_LIMITS = {errno.ENOSPC: "fs.inotify.max_user_watches", errno.EMFILE: "fs.inotify.max_user_instances"}
_IDLE_SECONDS = 0.25
_POLL_SECONDS = 1.0
# A save or a checkout is over once no new name has come for the first time, and is waited for up to the second.
_BURST_SECONDS = (0.05, 5.0)


class FolderEvents:
    def __init__(self, root: str, warn: Callable[[str], None], *, poll: bool) -> None:
        self._root, self._warn = root, warn
        self._inotify: INotify | None = None
        self._folders: dict[int, str] = {}
        self._watches: dict[str, int] = {}
        if poll or sys.platform != "linux":
            return
        if kind := network_file_system(Path(root)):
            self._give_up(f"{kind} does not report what other machines change")
            return
        try:
            self._inotify = INotify()
        except OSError as error:
            self._give_up(_explain(error))

    def add(self, folder: str) -> None:
        """Call it before listing the folder, and again if another may have taken its place."""
        if not self._inotify:
            return
        try:
            watch = self._inotify.add_watch(folder, sum(_MASK))
        except OSError as error:
            self.remove(folder)
            # Any other error is that it has gone or cannot be read, and the folder above will report a change in that.
            if error.errno in (errno.ENOSPC, errno.ENOMEM):
                self._give_up(_explain(error))
            return
        if self._watches.get(folder) != watch:
            self.remove(folder)
        # A folder that has moved keeps its watch.
        self._watches.pop(self._folders.get(watch, ""), None)
        self._folders[watch], self._watches[folder] = folder, watch

    def remove(self, folder: str) -> None:
        if self._inotify and (watch := self._watches.pop(folder, None)):
            del self._folders[watch]
            # A deleted folder has lost its watch already.
            with suppress(OSError):
                self._inotify.rm_watch(watch)

    def wait(self) -> Names | None:
        """Returns soon even if nothing has happened. None says that anything may have."""
        if not self._inotify:
            time.sleep(_POLL_SECONDS)
            return None
        names: Names = {}
        is_whole, quiet = True, time.monotonic() + _IDLE_SECONDS
        latest = quiet + _BURST_SECONDS[1]
        while True:
            for event in self._inotify.read(max(0, math.ceil((quiet - time.monotonic()) * 1000))):
                folder = self._folders.get(event.wd)
                # No folder above reports what becomes of the root itself.
                if event.mask & (flags.Q_OVERFLOW | flags.UNMOUNT) or (folder == self._root and not event.name):
                    is_whole, quiet = False, time.monotonic() + _BURST_SECONDS[0]
                elif folder and event.name and event.name not in names.get(folder, ()):
                    names.setdefault(folder, set()).add(event.name)
                    quiet = time.monotonic() + _BURST_SECONDS[0]
            if time.monotonic() >= min(quiet, latest):
                return names if is_whole else None

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()
        self._inotify = None

    def _give_up(self, cause: str) -> None:
        self.close()
        self._warn(f"{cause}, so the whole folder is checked every second instead")


def _explain(error: OSError) -> str:
    if limit := _LIMITS.get(error.errno or 0):
        return f"this user has reached the limit {limit} (`sysctl` raises it)"
    return f"inotify failed ({error.strerror})"
