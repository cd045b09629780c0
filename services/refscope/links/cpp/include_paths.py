"""Guesses which file an `#include` means, from the layout of the tree alone.

A build would list its include roots. Without one, a file whose path ends in the spelled name is a candidate, and the
rest of its path is its root. The search climbs from the includer's folder to the top, so the candidate with the longest
common prefix wins. At each folder it tries as a root:

1. the folder itself;
2. its `include/`;
3. any `include/` further below, for a name with a folder of its own, such as "gtest/gtest.h".

A header of the standard library or the system is only sought by the second rule. So a C++ library in the tree finds its
own `<vector>`, and its neighbours do not. A quoted name that is still missing gets a second climb, which takes a
candidate with any root if it is the only one below the folder. Nothing in a folder of tests is seen from outside that.
"""

import posixpath
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_ROOT_NAMES = frozenset({"include", "includes", "inc"})
_TEST_FOLDERS = frozenset({"test", "tests", "unittests", "testsuite", "testdata", "fixtures"})
_SYSTEM_FOLDERS = ("sys/", "bits/", "asm/", "linux/", "net/", "netinet/", "arpa/", "ext/", "experimental/")
_SYSTEM_STEMS = """
    assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign stdarg stdatomic
    stdbit stdbool stdckdint stddef stdint stdio stdlib stdnoreturn string tgmath threads time uchar wchar wctype
    alloca dirent dlfcn elf endian fcntl features glob grp io link malloc memory netdb poll process pthread pwd regex
    sched search semaphore spawn strings syslog termios unistd windows
"""
_SYSTEM_HEADERS = frozenset(f"{stem}.h" for stem in _SYSTEM_STEMS.split())


class _Candidates(NamedTuple):
    """For one name: each folder, with what an includer below it finds. In `sole`, None stands for several."""

    likely: dict[str, str]
    sole: dict[str, str | None]


class IncludePaths:
    """Later groups of files are only searched for what the earlier ones lack."""

    def __init__(self, *groups: Iterable[str]) -> None:
        self._groups = [_Group(paths) for paths in groups]
        self._found: dict[tuple[str, str], str | None] = {}
        self._base_names: set[str] = set()

    def has_sought(self, paths: Iterable[str]) -> bool:
        """If not, no answer so far depends on whether these files exist."""
        return not self._base_names.isdisjoint(map(posixpath.basename, paths))

    def among(self, *groups: Iterable[str]) -> "IncludePaths":
        """For other files. It counts as having sought what this has."""
        other = IncludePaths(*groups)
        other._base_names = self._base_names.copy()
        return other

    def find(self, includer: str, spelled: str) -> str | None:
        """`spelled` has its delimiters: `"a/b.h"` or `<vector>`."""
        key = includer[: includer.rfind("/") + 1], spelled
        if key not in self._found:
            self._found[key] = self._search(*key)
        return self._found[key]

    def _search(self, folder: str, spelled: str) -> str | None:
        name, is_quoted = posixpath.normpath(spelled[1:-1]), spelled.startswith('"')
        beside = posixpath.normpath(folder + name) if name.startswith("../") else folder + name
        self._base_names.add(posixpath.basename(name))
        # A name that climbs may start from any root, so only its end says which file is meant.
        name = name.rpartition("../")[2]
        for group in self._groups:
            if is_quoted and beside in group.paths:
                return beside
            if likely := group.candidates(name).likely:
                for above in _climb(folder):
                    if above in likely:
                        return likely[above]
        for group in self._groups if is_quoted else ():
            if sole := group.candidates(name).sole:
                for above in _climb(folder):
                    if above in sole:
                        return sole[above]
        return None


class _Group:
    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = set(paths)
        self._by_base_name: dict[str, list[str]] = {}
        for path in self.paths:
            self._by_base_name.setdefault(path[path.rfind("/") + 1 :], []).append(path)
        self._by_name: dict[str, list[str]] = {}
        self._candidates: dict[str, _Candidates] = {}

    def candidates(self, name: str) -> _Candidates:
        if name not in self._candidates:
            self._candidates[name] = _rank(name, self._ending_in(name))
        return self._candidates[name]

    def _ending_in(self, name: str) -> list[str]:
        """The files of one base name are listed under all their endings at once, as thousands may share it."""
        for path in self._by_base_name.pop(name[name.rfind("/") + 1 :], ()):
            for folder in _climb(path[: path.rfind("/") + 1]):
                self._by_name.setdefault(path[len(folder) :], []).append(path)
        return self._by_name.get(name, [])


def _rank(name: str, paths: list[str]) -> _Candidates:
    is_system = name in _SYSTEM_HEADERS or name.startswith(_SYSTEM_FOLDERS) or not ("." in name or "/" in name)
    likely: dict[str, str] = {}
    sole: dict[str, str | None] = {}
    # The shallowest root comes first, which gives the order of the three rules.
    for path in sorted(paths, key=lambda path: (path.count("/"), path)):
        root = path[: -len(name)]
        folders = list(_seeing(root))
        if _last_name(root) not in _ROOT_NAMES:
            reach = 0 if is_system else 1
        else:
            reach = 2 if is_system or "/" not in name else len(folders)
        for folder in folders[:reach]:
            likely.setdefault(folder, path)
        for folder in () if is_system else folders:
            sole[folder] = None if folder in sole else path
    return _Candidates(likely, sole)


def _climb(folder: str) -> Iterator[str]:
    """The folder and those above it. Each ends in a slash, but for the top, which is empty."""
    while folder:
        yield folder
        folder = folder[: folder.rfind("/", 0, -1) + 1]
    yield ""


def _seeing(root: str) -> Iterator[str]:
    for folder in _climb(root):
        yield folder
        if _last_name(folder) in _TEST_FOLDERS:
            return


def _last_name(folder: str) -> str:
    return folder[folder.rfind("/", 0, -1) + 1 : -1].lower()
