"""Walks a folder as git sees it: ignore rules hold, except for the files that a checkout tracks."""

import os
import stat
import struct
import time
from bisect import bisect_left
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from refscope.errors import InputError
from refscope.inputs import git
from refscope.inputs.decoding import decode
from refscope.inputs.gitignore import IgnoreFile
from refscope.inputs.paths import printable, source_name
from refscope.inputs.selection import LINK, SPECIAL, Selection, check_file_count, oversize_reason
from refscope.inputs.types import Input, InputFile
from refscope.model import Skipped
from refscope.settings import Settings

VERSION_CONTROL = frozenset({".git", ".hg", ".svn"})

_STAMP = struct.Struct("<QQdd")
# A file this new gets no stamp: it could change again within one tick of the clock, and keep the same times.
_SETTLING_SECONDS = 2.0
_MAX_IGNORE_FILE_BYTES = 1 << 20


class _Checkout:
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

    def tracks(self, location: str, is_folder: bool) -> bool:
        path = location[len(self._folder) :]
        for wanted in (path, path + "/") if is_folder else (path,):
            index = bisect_left(self._tracked, wanted)
            found = self._tracked[index] if index < len(self._tracked) else ""
            if found == wanted or (wanted.endswith("/") and found.startswith(wanted)):
                return True
        return False


class _IgnoreRules(NamedTuple):
    """The rules in force in one folder.

    `files` are innermost first. Each comes with the offset at which a location becomes relative to that file's folder.
    """

    files: tuple[tuple[int, IgnoreFile], ...] = ()
    checkout: _Checkout | None = None
    inherited: str | None = None  # why this folder, entered only for its tracked files, is ignored

    def reason_to_ignore(self, location: str, name: str, is_folder: bool) -> str | None:
        if self.inherited:
            return self.inherited
        for start, file in self.files:
            if rule := file.deciding_rule(location[start:], name, is_folder):
                return None if rule.negated else printable(f"ignored by '{rule.text}' in {file.label}")
        return None


def read_folder(folder: str, selection: Selection, settings: Settings, *, no_ignore: bool = False) -> Input:
    return _FolderWalk(folder, selection, settings, no_ignore).run()


class _FolderWalk:
    """Visits one folder at a time, carrying down the ignore rules of the folders above.

    A `.git` starts the rules afresh, and a `.gitignore` adds to them. An ignored entry is listed as skipped, unless git
    tracks it. An ignored folder with tracked files in it is entered, and all else in it inherits the folder's reason.
    """

    def __init__(self, folder: str, selection: Selection, settings: Settings, no_ignore: bool) -> None:
        self._root = os.path.join(os.path.realpath(folder), "")
        self._selection = selection
        self._settings = settings
        self._no_ignore = no_ignore
        self._settled = time.time() - _SETTLING_SECONDS
        self._ignored_unchecked = 0
        self._found = Input("tree", source_name(os.path.basename(os.path.abspath(folder))))

    def run(self) -> Input:
        pending = [(self._root, _IgnoreRules() if self._no_ignore else self._rules_from_above())]
        while pending:
            pending += self._visit(*pending.pop())
            check_file_count(len(self._found.files), self._settings)
        if self._ignored_unchecked:
            self._found.warnings.append(
                f".gitignore left out {self._ignored_unchecked:,} files or folders. This is not a git checkout, so "
                "some may be sources that git tracked in spite of it; --no-ignore reads them"
            )
        return self._found

    def _visit(self, folder: str, rules: _IgnoreRules) -> list[tuple[str, _IgnoreRules]]:
        """Takes the folder's files, and returns the folders in it that are to be visited."""
        try:
            with os.scandir(folder) as scan:
                entries = {entry.name: entry for entry in scan}
        except OSError as error:
            if folder == self._root:
                raise InputError(f"cannot read {printable(folder)}: {error.strerror}") from None
            self._skip(folder, f"unreadable: {error.strerror}")
            return []
        if not self._no_ignore:
            if ".git" in entries:
                rules = self._repository_rules(folder, folder)
            if ".gitignore" in entries:
                rules = self._with_ignore_file(rules, folder, ".gitignore")
        below = []
        for name, entry in entries.items():
            if name in VERSION_CONTROL:
                continue
            location = entry.path
            path = location[len(self._root) :]
            is_folder = entry.is_dir(follow_symlinks=False)
            if not (self._selection.enters(path + "/") if is_folder else self._selection.takes(path)):
                if entry.is_symlink() and self._selection.enters(path + "/") and os.path.isdir(location):
                    self._skip(location, LINK)
                continue
            reason = rules.reason_to_ignore(location, name, is_folder)
            if reason and not (rules.checkout and rules.checkout.tracks(location, is_folder)):
                self._skip(location + "/" * is_folder, reason)
                self._ignored_unchecked += rules.checkout is None
            elif is_folder:
                below.append((location + "/", rules._replace(inherited=reason) if reason else rules))
            else:
                self._take(location, path)
        return below

    def _take(self, location: str, path: str) -> None:
        try:
            status = os.lstat(location)
        except OSError as error:
            self._skip(location, f"unreadable: {error.strerror}")
            return
        if not stat.S_ISREG(status.st_mode):
            self._skip(location, LINK if stat.S_ISLNK(status.st_mode) else SPECIAL)
        elif status.st_size > self._settings.max_file_bytes:
            self._skip(location, oversize_reason(self._settings))
        elif status.st_mode & 0o444 != 0o444 and not os.access(location, os.R_OK):
            self._skip(location, "unreadable: Permission denied")
        else:
            stamp = _STAMP.pack(status.st_ino, status.st_size, status.st_mtime, status.st_ctime)
            is_settled = status.st_ctime < self._settled
            self._found.files.append(InputFile(path, status.st_size, location, None, stamp if is_settled else None))

    def _skip(self, location: str, reason: str) -> None:
        self._found.skipped.append(Skipped(location[len(self._root) :], reason))

    def _rules_from_above(self) -> _IgnoreRules:
        """The rules of the checkout around the root, unless they ignore the root, which was asked for by name."""
        folder, names = self._root, list[str]()
        while not os.path.lexists(folder + ".git"):
            if folder == "/":
                return _IgnoreRules()
            parent, name = os.path.split(folder[:-1])
            folder = os.path.join(parent, "")
            names.append(name)
        rules = self._repository_rules(folder, self._root)
        for name in reversed(names):
            rules = self._with_ignore_file(rules, folder, ".gitignore")
            if rules.reason_to_ignore(folder + name, name, True):
                return _IgnoreRules(checkout=rules.checkout)
            folder += name + "/"
        return rules

    def _repository_rules(self, top: str, walked: str) -> _IgnoreRules:
        rules = _IgnoreRules(checkout=_Checkout(walked, self._found.warnings))
        repository = ".git"
        if os.path.isfile(top + repository):
            # A linked worktree or a submodule, whose repository is elsewhere.
            with suppress(InputError):
                repository = os.path.relpath(git.repository_folder(top), top)
        return self._with_ignore_file(rules, top, f"{repository}/info/exclude")

    def _with_ignore_file(self, rules: _IgnoreRules, folder: str, name: str) -> _IgnoreRules:
        try:
            text = decode(InputFile(name, _MAX_IGNORE_FILE_BYTES, folder + name, 0).read())
        except OSError:
            return rules
        file = IgnoreFile(os.path.relpath(folder + name, self._root), (text or b"").decode())
        return rules._replace(files=((len(folder), file), *rules.files))
