"""Finds the ways in which a patch's paths may map to a source's, when one is rooted deeper than the other."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from refscope.index.globs import Glob
from refscope.index.names import Pattern
from refscope.index.reader import Snapshot
from refscope.inputs.patches.types import FileDiff

_FILES_ASKED, _ROOTS_TRIED = 32, 8


class Root(NamedTuple):
    """A patch's paths lose the folders `dropped`, and gain `added`. At least one of these is empty."""

    dropped: str = ""
    added: str = ""

    def __call__(self, path: str) -> str | None:
        """None for a path that lies outside the source."""
        return self.added + path.removeprefix(self.dropped) if path.startswith(self.dropped) else None


def possible_roots(snapshot: Snapshot, diffs: Sequence[FileDiff]) -> list[Root]:
    """Those under which most of the patch's files are found."""
    paths = list(dict.fromkeys(path for diff in diffs for path in (diff.new_path, diff.old_path)))
    votes = Counter[Root]()
    for path in paths[:: len(paths) // _FILES_ASKED + 1]:
        name = Pattern(Glob.of(path.rpartition("/")[2]))
        for index, segment in enumerate(snapshot.segments):
            numbers, live = segment.paths.file_names.matching(name), snapshot.live_files(index)
            for stored in segment.paths.pick(numbers if live is None else numbers[live[numbers]]):
                if stored.endswith("/" + path):
                    votes[Root(added=stored.removesuffix(path))] += 1
                elif path.endswith("/" + stored):
                    votes[Root(dropped=path.removesuffix(stored))] += 1
    return sorted(votes, key=lambda root: (-votes[root], len("".join(root)), root))[:_ROOTS_TRIED]
