"""Walks a folder as git sees it: ignore rules hold, except for the files that a checkout tracks."""

import os
import stat
import struct
import time
from bisect import bisect_left
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from refscope.errors import InputError
from refscope.inputs import git
from refscope.inputs.decoding import decode
from refscope.inputs.disk import SETTLING_SECONDS
from refscope.inputs.gitignore import IgnoreFile
from refscope.inputs.paths import folder_source_name, printable
from refscope.inputs.selection import LINK, SPECIAL, Selection, check_file_count, oversize_reason
from refscope.inputs.types import Input, InputFile
from refscope.model import Skipped
from refscope.settings import Settings

VERSION_CONTROL = frozenset({".git", ".hg", ".svn"})
IGNORED = "ignored by"

_STAMP = struct.Struct("<QQdd")
_MAX_IGNORE_FILE_BYTES = 1 << 20


class Checkout:
    """The files that git tracks below a folder. Git is asked only once some rule has matched."""

    def __init__(self, folder: str, warnings: list[str]) -> None:
        self._folder = folder
        self._warnings = warnings

    @cached_property
    def _tracked(self) -> list[str]:
        try:
            return sorted(git.tracked_paths(self._folder))
        except InputError as error:
            self._warnings.append(f"files that git tracks may be among those ignored: {error}")
            return []

    def refresh(self) -> set[str]:
        """Asks git again, and returns the locations that it has begun or ceased to track."""
        if (before := vars(self).pop("_tracked", None)) is None:
            return set()
        return {self._folder + path for path in set(before).symmetric_difference(self._tracked)}

    def tracks(self, location: str, is_folder: bool) -> bool:
        path = location[len(self._folder) :]
        for wanted in (path, path + "/") if is_folder else (path,):
            index = bisect_left(self._tracked, wanted)
            found = self._tracked[index] if index < len(self._tracked) else ""
            if found == wanted or (wanted.endswith("/") and found.startswith(wanted)):
                return True
        return False


class IgnoreRules(NamedTuple):
    """The rules in force in one folder.

    `files` are innermost first. Each comes with the offset at which a location becomes relative to that file's folder.
    """

    files: tuple[tuple[int, IgnoreFile], ...] = ()
    checkout: Checkout | None = None
    inherited: str | None = None  # why this folder, entered only for its tracked files, is ignored

    def reason_to_ignore(self, location: str, name: str, is_folder: bool) -> str | None:
        if self.inherited:
            return self.inherited
        for start, file in self.files:
            if rule := file.deciding_rule(location[start:], name, is_folder):
                return None if rule.negated else printable(f"{IGNORED} '{rule.text}' in {file.label}")
        return None


class Listing(NamedTuple):
    """What one folder holds. `folders` are the locations of those to visit, each with the rules that it inherits."""

    files: list[InputFile]
    skipped: list[Skipped]
    folders: dict[str, IgnoreRules]


def read_folder(folder: str, selection: Selection, settings: Settings, *, no_ignore: bool = False) -> Input:
    walk, listings, count = FolderWalk(folder, selection, settings, no_ignore), [], 0
    pending = [(walk.root, walk.rules_from_above())]
    while pending:
        listings.append(listing := walk.visit(*pending.pop()))
        pending += listing.folders.items()
        check_file_count(count := count + len(listing.files), settings)
    return walk.tree_of(listings)


class FolderWalk:
    """Visits one folder at a time, carrying down the ignore rules of the folders above.

    A `.git` starts the rules afresh, and a `.gitignore` adds to them. An ignored entry is listed as skipped, unless git
    tracks it. An ignored folder with tracked files in it is entered, and all else in it inherits the folder's reason.
    """

    def __init__(self, folder: str, selection: Selection, settings: Settings, no_ignore: bool) -> None:
        self.root = os.path.join(os.path.realpath(folder), "")
        self._selection = selection
        self._settings = settings
        self._no_ignore = no_ignore
        self._ignored_unchecked: set[str] = set()
        self._name = folder_source_name(folder)
        self._warnings: list[str] = []
        # All that the rules depend on, besides the `.gitignore` files in the folders visited.
        self.checkouts: dict[str, Checkout] = {}
        self.outside_files: set[str] = set()

    def tree_of(self, listings: Collection[Listing]) -> Input:
        files = [file for listing in listings for file in listing.files]
        skipped = [file for listing in listings for file in listing.skipped]
        found = Input("tree", self._name, files, skipped=skipped, warnings=list(self._warnings))
        if self._ignored_unchecked:
            found.warnings.append(
                f".gitignore left out {len(self._ignored_unchecked):,} files or folders. This is not a git checkout, "
                "so some may be sources that git tracked in spite of it; --no-ignore reads them"
            )
        return found

    def visit(self, folder: str, rules: IgnoreRules) -> Listing:
        """`folder` is a location that ends in `/`."""
        found, settled = Listing([], [], {}), time.time() - SETTLING_SECONDS
        try:
            with os.scandir(folder) as scan:
                entries = {entry.name: entry for entry in scan}
        except OSError as error:
            if folder == self.root:
                raise InputError(f"cannot read {printable(folder)}: {error.strerror}") from None
            found.skipped.append(Skipped(folder[len(self.root) :], f"unreadable: {error.strerror}"))
            return found
        if not self._no_ignore:
            if ".git" in entries:
                rules = self._repository_rules(folder, folder)
            if ".gitignore" in entries:
                rules = self._with_ignore_file(rules, folder, ".gitignore")
        for name, entry in entries.items():
            if name in VERSION_CONTROL:
                continue
            location = entry.path
            path = location[len(self.root) :]
            is_folder = entry.is_dir(follow_symlinks=False)
            if not (self._selection.enters(path + "/") if is_folder else self._selection.takes(path)):
                if entry.is_symlink() and self._selection.enters(path + "/") and os.path.isdir(location):
                    found.skipped.append(Skipped(path, LINK))
                continue
            reason = rules.reason_to_ignore(location, name, is_folder)
            if reason and not (rules.checkout and rules.checkout.tracks(location, is_folder)):
                found.skipped.append(Skipped(path + "/" * is_folder, reason))
                if rules.checkout is None:
                    self._ignored_unchecked.add(path)
            elif is_folder:
                found.folders[location + "/"] = rules._replace(inherited=reason) if reason else rules
            elif isinstance(file := self._take(location, path, settled), InputFile):
                found.files.append(file)
            else:
                found.skipped.append(Skipped(path, file))
        return found

    def _take(self, location: str, path: str, settled: float) -> InputFile | str:
        """The file, or why it is skipped. It has a stamp only if it last changed before the time `settled`."""
        try:
            status = os.lstat(location)
        except OSError as error:
            return f"unreadable: {error.strerror}"
        if not stat.S_ISREG(status.st_mode):
            return LINK if stat.S_ISLNK(status.st_mode) else SPECIAL
        if status.st_size > self._settings.max_file_bytes:
            return oversize_reason(self._settings)
        if status.st_mode & 0o444 != 0o444 and not os.access(location, os.R_OK):
            return "unreadable: Permission denied"
        stamp = _STAMP.pack(status.st_ino, status.st_size, status.st_mtime, status.st_ctime)
        return InputFile(path, status.st_size, location, None, stamp if status.st_ctime < settled else None)

    def rules_from_above(self) -> IgnoreRules:
        """The rules of the checkout around the root, unless they ignore the root, which was asked for by name."""
        if self._no_ignore:
            return IgnoreRules()
        folder, names = self.root, list[str]()
        while not os.path.lexists(folder + ".git"):
            if folder == "/":
                return IgnoreRules()
            parent, name = os.path.split(folder[:-1])
            folder = os.path.join(parent, "")
            names.append(name)
        rules = self._repository_rules(folder, self.root)
        for name in reversed(names):
            self.outside_files.add(folder + ".gitignore")
            rules = self._with_ignore_file(rules, folder, ".gitignore")
            if rules.reason_to_ignore(folder + name, name, True):
                return IgnoreRules(checkout=rules.checkout)
            folder += name + "/"
        return rules

    def _repository_rules(self, top: str, walked: str) -> IgnoreRules:
        rules = IgnoreRules(checkout=self.checkouts.setdefault(walked, Checkout(walked, self._warnings)))
        repository = ".git"
        if os.path.isfile(top + repository):
            # A linked worktree or a submodule, whose repository is elsewhere.
            with suppress(InputError):
                repository = os.path.relpath(git.repository_folder(top), top)
        self.outside_files.add(f"{top}{repository}/info/exclude")
        return self._with_ignore_file(rules, top, f"{repository}/info/exclude")

    def _with_ignore_file(self, rules: IgnoreRules, folder: str, name: str) -> IgnoreRules:
        try:
            text = decode(InputFile(name, _MAX_IGNORE_FILE_BYTES, folder + name, 0).read())
        except OSError:
            return rules
        file = IgnoreFile(os.path.relpath(folder + name, self.root), (text or b"").decode())
        return rules._replace(files=((len(folder), file), *rules.files))
