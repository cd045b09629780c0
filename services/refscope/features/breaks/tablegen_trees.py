"""The roots that read the fork's TableGen files in a tree, as one would give them to llvm-tblgen."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import PurePosixPath

from refscope.cost import need
from refscope.features.breaks.fork import Fork
from refscope.features.breaks.tree import Tree
from refscope.languages.density import is_too_dense
from refscope.languages.tablegen.includes import IncludeGraph, Visit
from refscope.languages.tablegen.masking import PreprocessorDirective, read_directives
from refscope.languages.tablegen.outline import FileOutline, RecordDefinition
from refscope.languages.tablegen.statements import parse
from refscope.links.tablegen.linker import includable, stored_directives
from refscope.links.tablegen.units import Root, find_roots, plan_units

# For one root. The largest of LLVM's take a part of them.
MOST_STEPS = 40_000_000

Directives = Mapping[str, Sequence[PreprocessorDirective]]


class _FollowingGraph(IncludeGraph):
    """Reads a file that moved from its new place, or all that it defines would be reported too."""

    def __init__(self, directives: Directives, fallback: Callable[[str, str], str | None]) -> None:
        super().__init__(directives)
        self._paths, self._fallback = directives.keys(), fallback

    def as_written(self, includer: str, name: str) -> str | None:
        return super().resolve(includer, name)

    def resolve(self, includer: str, name: str) -> str | None:
        path = self.as_written(includer, name) or self._fallback(includer, name)
        return path if path in self._paths else None


class TableGenTree:
    """`before` is given for the new base's tree, and is the old one's."""

    def __init__(self, fork: Fork, tree: Tree, before: "TableGenTree | None" = None) -> None:
        self.tree, self._fork, self._before = tree, fork, before
        changed = before.changed if before else _changed(fork)
        self.changed: set[str] = {now for path in changed if (now := fork.path_now(path))} if before else changed
        self.directives = self._directives() if self.changed else {}
        self.graph = _FollowingGraph(self.directives, self._moved)
        visits = find_roots(self.graph, [path for path in self.directives if tree.files[path].language == "tablegen"])
        units = plan_units(visits, {path: tree.files[path].size for path in self.directives})
        self.roots = [root for unit in units for root in unit.roots if self.changed_in(root)]
        tree.fetch({visit.path for root in self.roots for visit in root.visits})
        # For each set of files that has been run, where each of its records is defined.
        self.generated: dict[frozenset[FileOutline], dict[str, RecordDefinition]] = before.generated if before else {}
        self._parse: Callable[[bytes, str, tuple[tuple[int, int], ...]], FileOutline]
        self._parse = before._parse if before else cache(_parse)

    def changed_in(self, root: Root) -> list[Visit]:
        """A file that every target reads counts for one root only."""
        return [
            visit
            for visit, wanted in zip(root.visits, root.wanted, strict=True)
            if wanted and visit.path in self.changed
        ]

    def outline(self, visit: Visit) -> FileOutline:
        return self._parse(self.tree.text(visit.path).content, visit.path, visit.switched_off)

    def _moved(self, includer: str, name: str) -> str | None:
        was = self._before.graph.resolve(includer, name) if self._before else None
        return self._fork.path_now(was) if was else None

    def _directives(self) -> Directives:
        fork, tree, known = self._fork, self.tree, dict[bytes, list[PreprocessorDirective]]()
        for side in {fork.source, fork.new if self._before else fork.old}:
            known |= stored_directives(fork.reader.store, side.snapshot.manifest.derived)
        files = includable(list(tree.files.values()))
        unread = {path for path, file in files.items() if path in tree.made or file.digest not in known}
        tree.fetch(unread)
        return {
            path: read_directives(tree.text(path).content) if path in unread else known[file.digest]
            for path, file in files.items()
        }


def _changed(fork: Fork) -> set[str]:
    """The fork's TableGen files that may matter to its own code: among headers, or in a folder around that code."""
    around = {str(folder) for path in fork.own for folder in PurePosixPath(path).parents}
    paths = (path for path in fork.whole | fork.edited if fork.source.files[path].language == "tablegen")
    return {path for path in paths if "/include/" in f"/{path}" or str(PurePosixPath(path).parent) in around}


def _parse(content: bytes, path: str, switched_off: tuple[tuple[int, int], ...]) -> FileOutline:
    need()
    return parse(path, b"" if is_too_dense(content) else content, switched_off)
