"""Asks git which commit a folder has checked out, and how it differs from that."""

import os
import re
from collections.abc import Sequence

from refscope.errors import InputError
from refscope.inputs import git
from refscope.inputs.selection import Selection

_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")


def revision_of(folder: str, selection: Selection) -> tuple[str | None, set[str]]:
    """The commit, and the selected paths that differ from it. A folder that is in no commit has none."""
    try:
        commit = git.run(folder, "rev-parse", "HEAD", "HEAD:./").decode().split()[0]
        return commit, differing_paths(folder, selection)
    except InputError:
        return None, set()


def differing_paths(folder: str, selection: Selection, among: Sequence[str] = (".",)) -> set[str]:
    """Those that `git status` lists, relative to the folder. It changes nothing in the repository."""
    prefix = os.fsdecode(git.run(folder, "rev-parse", "--show-prefix")).removesuffix("\n")
    flags = ("--no-optional-locks", "--literal-pathspecs", *_without_filters(folder))
    rows = os.fsdecode(git.run(folder, *flags, *_STATUS, "--", *among)).split("\0")[:-1]
    return set(filter(selection.takes, (row[len("XY ") + len(prefix) :] for row in rows)))


def _without_filters(folder: str) -> list[str]:
    """To compare a file, git would run the filter that the repository's own configuration names for it."""
    keys = os.fsdecode(git.run(folder, "config", "--list", "--name-only", "-z")).split("\0")
    filters = [key for key in keys if re.fullmatch(r"filter\..*\.(clean|process|required)", key)]
    if any("=" in key for key in filters):
        raise InputError("the repository has a filter that cannot be turned off")
    return [word for key in filters for word in ("-c", f"{key}=")]


def state_files(folder: str) -> list[str]:
    """The files that git rewrites when HEAD moves, or when it starts or stops tracking a file. Some may not exist."""
    try:
        branch = os.fsdecode(git.run(folder, "branch", "--show-current")).removesuffix("\n")
        names = ("HEAD", "index", "packed-refs", "reftable/tables.list", *([f"refs/heads/{branch}"] if branch else []))
        paths = git.run(folder, "rev-parse", *(word for name in names for word in ("--git-path", name)))
    except InputError:
        return []
    return [os.path.join(folder, os.fsdecode(path)) for path in paths.splitlines()]
