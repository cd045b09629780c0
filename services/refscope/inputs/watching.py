"""A working tree as a series of inputs: first all of it, and then what changes."""

import math
import os
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

from msgspec.structs import replace

from refscope.errors import InputError
from refscope.inputs import checkouts, git
from refscope.inputs.disk import mark_folder
from refscope.inputs.events import FolderEvents, Names
from refscope.inputs.folders import FolderWalk
from refscope.inputs.live_tree import LiveTree
from refscope.inputs.opening import checked_tree, finished
from refscope.inputs.paths import printable
from refscope.inputs.selection import Selection, check_file_count
from refscope.inputs.types import Input
from refscope.model import Origin, TreeOptions
from refscope.settings import Settings

# Past this, asking git about the whole tree is no slower.
_MOST_PATHSPECS = 100
# So long after the last change comes an empty update, which compacts the source.
_QUIET_SECONDS = 20


class WatchedFolder:
    """Each input must have been published before the next is asked for. After a failure, start with a new one.

    `is_own` tells the locations that the watcher itself writes to, whose changes would otherwise never end.
    """

    def __init__(
        self,
        location: str,
        options: TreeOptions,
        settings: Settings,
        warn: Callable[[str], None],
        is_own: Callable[[str], bool] = lambda location: False,
        *,
        poll: bool = False,
    ) -> None:
        if not os.path.isdir(location) or git.is_bare_repository(location):
            raise InputError(f"{printable(location)} is not a folder of files, so it cannot be watched")
        self._options, self._settings, self._is_own = options, settings, is_own
        self._selection = Selection(options.include, options.exclude)
        self._walk = FolderWalk(location, self._selection, settings, options.no_ignore)
        self._events = FolderEvents(self._walk.root, warn, poll=poll)
        self._tree = LiveTree(self._walk, self._events)
        self._origin = Origin(options, watcher=os.urandom(8).hex())
        self._untidy_since = math.inf
        self._differing: set[str] = set()
        # Git's own files and the rules from outside the tree are few, so they are polled.
        self._outside: dict[str, object] = {}

    def whole(self) -> Input:
        root = self._walk.root
        try:
            self._origin = replace(self._origin, folder=mark_folder(root))
        except OSError as error:
            raise InputError(f"cannot read {printable(root)}: {error.strerror}") from None
        self._note_outside()
        self._refresh(None)
        self._ask_git()
        found = checked_tree(self._walk.tree_of(self._tree.listings.values()), printable(root), self._selection)
        found.origin = self._origin
        return finished(found, self._options.encoding)

    def changes(self) -> Input | None:
        """Waits a moment for some. None if nothing has changed that bears on the source."""
        names, origin = self._events.wait(), self._origin
        if not origin.folder or _signature(self._walk.root)[:1] != (origin.folder.inode,):
            return self.whole()
        is_git_changed = any(_signature(file) != known for file, known in self._outside.items())
        if is_git_changed := is_git_changed or any(".git" in each for each in (names or {}).values()):
            retracked = self._note_outside()
            names = None if names is None else self._with_folders_above(names, retracked)
        changed = {path for path in self._refresh(names) if not self._is_own(self._walk.root + path)}
        # Which of two such names is stored under which path depends on the rest of the tree.
        if any(not path.isprintable() or "%" in path for path in changed):
            return self.whole()
        if is_git_changed or changed:
            self._ask_git(None if is_git_changed or len(changed) > _MOST_PATHSPECS else changed)
        if changed or self._origin != origin:
            self._untidy_since = time.monotonic()
        elif time.monotonic() > self._untidy_since + _QUIET_SECONDS:
            self._untidy_since = math.inf
        else:
            return None
        return self._update(changed)

    def close(self) -> None:
        self._events.close()

    def _refresh(self, names: Names | None) -> set[str]:
        known = len(self._walk.checkouts), len(self._walk.outside_files)
        changed = self._tree.refresh(names)
        check_file_count(len(self._tree.files), self._settings)
        if known != (len(self._walk.checkouts), len(self._walk.outside_files)):
            # They may have changed since the walk read them, so the next round looks again.
            self._outside |= dict.fromkeys(self._outside_files() - self._outside.keys())
        return changed

    def _update(self, changed: set[str]) -> Input:
        files, root = self._tree.files, self._walk.root
        removed = changed - files.keys()
        folders = {os.path.join(root, os.path.dirname(path), "") for path in removed} & self._tree.listings.keys()
        skipped = [file for folder in folders for file in self._tree.listings[folder].skipped if file.path in removed]
        written = [files[path] for path in sorted(changed - removed)]
        found = Input("update", "", written, skipped=skipped, removed=sorted(removed), origin=self._origin)
        return finished(found, self._options.encoding)

    def _ask_git(self, only: Collection[str] | None = None) -> None:
        root, revision = self._walk.root, self._origin.revision
        if only is None:
            revision, self._differing = checkouts.revision_of(root, self._selection)
        elif revision:
            # Should git fail, they count as changed.
            self._differing.update(only)
            with suppress(InputError):
                differing = checkouts.differing_paths(root, self._selection, sorted(only))
                self._differing = self._differing.difference(only) | differing
        self._origin = replace(self._origin, revision=revision, modified=bool(self._differing))

    def _outside_files(self) -> set[str]:
        states = (file for folder in {self._walk.root, *self._walk.checkouts} for file in checkouts.state_files(folder))
        return {*self._walk.outside_files, *states, f"{self._walk.root}.git/HEAD"}

    def _note_outside(self) -> set[str]:
        """Returns the locations that git has begun or ceased to track."""
        self._outside = {file: _signature(file) for file in self._outside_files()}
        return {location for checkout in self._walk.checkouts.values() for location in checkout.refresh()}

    def _with_folders_above(self, names: Names, locations: Iterable[str]) -> Names:
        """Also each folder where a checkout begins, as its `info/exclude` is read there."""
        for folder in (self._walk.root, *self._walk.checkouts):
            names.setdefault(folder, set())
        for location in locations:
            while len(location := os.path.dirname(location)) >= len(self._walk.root):
                names.setdefault(f"{location}/", set())
        return names


def _signature(location: str) -> tuple[int, ...]:
    try:
        status = os.stat(location)
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_ctime_ns
