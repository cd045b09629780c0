"""Keeps a folder's listing up to date, visiting again only the folders in which something has happened.

A visit is the same as a fresh walk's, so the two cannot disagree. What it finds is compared with the last visit. A
folder below is visited too if it is new, if the rules that it inherits differ, or if an event named it, since another
may then have taken its place. Events from within such a folder may be lost, so its files are judged by their stamps.
"""

from collections.abc import Collection
from typing import NamedTuple

from refscope.inputs.events import FolderEvents, Names
from refscope.inputs.folders import IGNORED, FolderWalk, IgnoreRules, Listing
from refscope.inputs.types import InputFile

_NOTHING = Listing([], [], {})


class _Visit(NamedTuple):
    """`names` are the entries that events named. None says that there is no telling."""

    folder: str
    rules: IgnoreRules
    names: Collection[str] | None


def _unindexed(listing: Listing) -> set[tuple[str, str]]:
    """Links and the like. Unlike what is ignored, they are reported, and count as changes to the checkout."""
    return {(file.path, file.reason) for file in listing.skipped if not file.reason.startswith(IGNORED)}


class LiveTree:
    def __init__(self, walk: FolderWalk, events: FolderEvents) -> None:
        self._walk, self._events = walk, events
        self._rules: dict[str, IgnoreRules] = {}
        self.listings: dict[str, Listing] = {}
        self.files: dict[str, InputFile] = {}

    def refresh(self, names: Names | None) -> set[str]:
        """Returns the paths that may have changed, appeared or gone. With None, it visits every folder."""
        changed, root = set[str](), self._walk.root
        if names is None or root in names:
            self._rules[root] = self._walk.rules_from_above()
        # Folders come before those within them, which may be gone by their turn.
        for folder in [root] if names is None else sorted(names):
            if folder in self._rules:
                pending = [_Visit(folder, self._rules[folder], None if names is None else names[folder])]
                while pending:
                    pending += self._visit(pending.pop(), changed)
        return changed

    def _visit(self, visit: _Visit, changed: set[str]) -> list[_Visit]:
        folder, rules, names = visit
        if names is None:
            self._events.add(folder)
        before, now = self.listings.get(folder, _NOTHING), self._walk.visit(folder, rules)
        self.listings[folder], self._rules[folder] = now, rules
        for file in now.files:
            known = self.files.get(file.path)
            is_suspect = file.stamp is None if names is None else file.location[len(folder) :] in names
            if is_suspect or known is None or (known.stamp != file.stamp and (known.stamp or names is None)):
                changed.add(file.path)
                self.files[file.path] = file
        for path in {file.path for file in before.files} - {file.path for file in now.files}:
            changed.add(path)
            del self.files[path]
        changed.update(path for path, _ in _unindexed(before) ^ _unindexed(now))
        for gone in before.folders.keys() - now.folders.keys():
            self._forget(gone, changed)
        below = []
        for inner, inherited in now.folders.items():
            if names is None or inner[len(folder) : -1] in names or inner not in before.folders:
                below.append(_Visit(inner, inherited, None))
            elif inherited != before.folders[inner]:
                below.append(_Visit(inner, inherited, ()))
        return below

    def _forget(self, top: str, changed: set[str]) -> None:
        pending = [top]
        while pending:
            folder = pending.pop()
            self._events.remove(folder)
            del self._rules[folder]
            listing = self.listings.pop(folder)
            pending += listing.folders
            changed.update(path for path, _ in _unindexed(listing))
            for file in listing.files:
                changed.add(file.path)
                del self.files[file.path]
