"""`--include` and `--exclude`, and the limits on what one input may hold."""

import fnmatch
import re
from collections.abc import Iterable, Sequence

from refscope.errors import TooLargeError
from refscope.settings import Settings

_WILDCARD = re.compile(r"[*?\[]")

LINK = "a symbolic link, which is never followed"
SPECIAL = "not an ordinary file (a pipe, socket or device)"


class Selection:
    """A glob matches a whole path, and `*` crosses `/`. One that ends in a plain name also matches all below it."""

    def __init__(self, include: Sequence[str] = (), exclude: Sequence[str] = ()) -> None:
        self._given = include
        included, excluded = _expand(include), _expand(exclude)
        self._include = _compile(included)
        self._exclude = _compile(excluded)
        self._exclude_all_below = _compile([glob for glob in excluded if glob.endswith("*")])
        self._prefixes = [_WILDCARD.split(glob, maxsplit=1)[0] for glob in included]
        self.is_everything = not include and not exclude

    def takes(self, path: str) -> bool:
        if self._include and not self._include.match(path):
            return False
        return not (self._exclude and self._exclude.match(path))

    def enters(self, folder: str) -> bool:
        """False only if nothing below the folder, whose path ends in `/`, can be taken."""
        if self._exclude_all_below and self._exclude_all_below.match(folder):
            return False
        return not self._prefixes or any(folder.startswith(p) or p.startswith(folder) for p in self._prefixes)

    def unmatched_includes(self, paths: Sequence[str]) -> list[str]:
        """The `--include` globs that match none of these paths."""
        return [glob for glob in self._given if not any(map(Selection([glob]).takes, paths))]


def _expand(globs: Iterable[str]) -> list[str]:
    expanded = []
    for given in globs:
        glob = given.removeprefix("./").strip("/")
        if not given.endswith("/"):
            expanded.append(glob)
        if given.endswith("/") or not _WILDCARD.search(glob.rpartition("/")[2]):
            expanded.append(f"{glob}/*" if glob else "*")
    return expanded


def _compile(globs: Sequence[str]) -> re.Pattern[str] | None:
    return re.compile("|".join(map(fnmatch.translate, globs))) if globs else None


def check_file_count(count: int, settings: Settings) -> None:
    if count > settings.max_files:
        raise TooLargeError(f"the input holds more than {settings.max_files:,} files (REFSCOPE_MAX_FILES)")


def check_unpacked_size(size: int, settings: Settings) -> None:
    if size > settings.max_unpacked_bytes:
        limit = settings.max_unpacked_bytes
        raise TooLargeError(f"the input unpacks to more than {limit:,} bytes (REFSCOPE_MAX_UNPACKED_BYTES)")


def oversize_reason(settings: Settings) -> str:
    return f"larger than {settings.max_file_bytes:,} bytes (REFSCOPE_MAX_FILE_BYTES)"
