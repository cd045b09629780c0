"""Finds where a file of the old base went, if the new base has none at its path."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property

from refscope.features.breaks.tree import Contents
from refscope.index.manifest import StoredFile

# The share of its lines that a file keeps: under its own name in another folder, and under another name in its own.
_KEPT_IF_MOVED, _KEPT_IF_RENAMED = 0.2, 0.6
_MOST_FORWARDING_LINES = 5


class Moves:
    def __init__(self, old: Mapping[str, StoredFile], new: Mapping[str, StoredFile], contents: Contents) -> None:
        self._old, self._new, self._contents = old, new, contents
        self.new_path = cache(self._find)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self._new:
            by_name[posixpath.basename(path)].append(path)
        return by_name

    @cached_property
    def _arrivals(self) -> dict[str, list[str]]:
        by_folder = defaultdict(list)
        for path in sorted(self._new.keys() - self._old.keys()):
            by_folder[posixpath.dirname(path)].append(path)
        return by_folder

    def _find(self, path: str) -> str | None:
        was, namesakes = self._lines(self._old[path]), self._by_name.get(posixpath.basename(path), [])
        # For one release, a header is often left behind that only includes its new self.
        for line in sorted(was) if len(was) <= _MOST_FORWARDING_LINES else ():
            included = line.decode(errors="replace").removeprefix("#include").strip(' "<>')
            if forwarded := [each for each in namesakes if f"/{each}".endswith(f"/{included}")]:
                return min(forwarded, key=len)
        moved = [each for each in namesakes if each not in self._old]
        renamed = self._arrivals.get(posixpath.dirname(path), [])
        # A file that was rewritten as it moved is still the only new one of its name in its project's headers.
        nearby = [each for each in moved if each.split("/")[:2] == path.split("/")[:2]]
        rewritten = nearby[0] if len(nearby) == 1 else None
        return self._likest(was, moved, _KEPT_IF_MOVED) or self._likest(was, renamed, _KEPT_IF_RENAMED) or rewritten

    def _likest(self, was: set[bytes], paths: list[str], least: float) -> str | None:
        self._contents.fetch(self._new[each] for each in paths)
        kept = {each: len(was & self._lines(self._new[each])) for each in paths}
        best = max(paths, key=kept.__getitem__, default=None)
        return best if best and kept[best] > len(was) * least else None

    def _lines(self, file: StoredFile) -> set[bytes]:
        """Short lines and comments, such as the licence, are alike in any two files."""
        lines = map(bytes.strip, self._contents.of(file).content.split(b"\n"))
        return {line for line in lines if len(line) > 8 and not line.startswith(b"//")}
