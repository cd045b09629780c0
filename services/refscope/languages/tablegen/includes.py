"""The preprocessor: which files a root reads, in which order, and which parts of each are switched off."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from refscope.languages.tablegen.masking import PreprocessorDirective

_MAX_INCLUDE_DEPTH = 100
_END_OF_FILE = 1 << 40


class Visit(NamedTuple):
    """One reading of a file. `position` gives the offsets of the includes that led to it."""

    path: str
    switched_off: tuple[tuple[int, int], ...]
    position: tuple[int, ...]


class IncludeGraph:
    """Resolves includes among a source's own files, since no build is there to give the search path."""

    def __init__(self, directives: Mapping[str, Sequence[PreprocessorDirective]]) -> None:
        self._directives = directives
        self._by_file_name: defaultdict[str, list[str]] = defaultdict(list)
        for path in sorted(directives):
            self._by_file_name[posixpath.basename(path)].append(path)
        self._resolved: dict[tuple[str, str], str | None] = {}
        # The included name -> the first file that wanted it.
        self.missing: dict[str, str] = {}

    def resolve(self, includer: str, name: str) -> str | None:
        key = posixpath.dirname(includer), name
        if key not in self._resolved:
            self._resolved[key] = self._nearest(key[0], posixpath.normpath(name.replace("\\", "/")))
        return self._resolved[key]

    def _nearest(self, folder: str, name: str) -> str | None:
        beside = posixpath.normpath(posixpath.join(folder, name))
        if beside in self._directives:
            return beside
        same_name = self._by_file_name.get(posixpath.basename(name), [])
        ending = "/" + name.replace("../", "")
        # The source may also have been cut below the include path: `IR/Intrinsics.td` for `llvm/IR/Intrinsics.td`.
        candidates = [path for path in same_name if f"/{path}".endswith(ending)] or [
            path for path in same_name if ending.endswith(f"/{path}")
        ]

        def closeness(path: str) -> tuple[int, bool, int]:
            pairs = zip(folder.split("/"), path.split("/")[:-1], strict=False)
            shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
            return shared, f"/{path}".endswith("/include" + ending), -len(path)

        return max(candidates, key=closeness, default=None)

    def included(self) -> set[str]:
        """The files that another names in an include, whether or not it is switched off."""
        return {
            target
            for path, directives in self._directives.items()
            for directive in directives
            if directive.kind == "include" and (target := self.resolve(path, directive.argument)) and target != path
        }

    def visits(self, root: str) -> list[Visit]:
        """Each distinct reading once, a file after those that it includes."""
        preprocessor = _Preprocessor(self, self._directives)
        preprocessor.read(root, ())
        return list(preprocessor.visits.values())


class _Preprocessor:
    def __init__(self, graph: IncludeGraph, directives: Mapping[str, Sequence[PreprocessorDirective]]) -> None:
        self._graph, self._directives = graph, directives
        self._macros: set[str] = set()
        self._started: set[tuple[str, frozenset[str]]] = set()
        self.visits: dict[tuple[str, tuple[tuple[int, int], ...]], Visit] = {}

    def read(self, path: str, position: tuple[int, ...]) -> None:
        directives = self._directives[path]
        # Reading a file again tells nothing new unless a macro that it tests has changed. This also ends cycles.
        tested = frozenset(each.argument for each in directives if each.kind != "include") & self._macros
        if (path, tested) in self._started or len(position) > _MAX_INCLUDE_DEPTH:
            return
        self._started.add((path, tested))

        switched_off = []
        depth = off_depth = off_start = 0
        for kind, argument, start, end in directives:
            if kind in ("ifdef", "ifndef"):
                depth += 1
                if not off_depth and (argument in self._macros) != (kind == "ifdef"):
                    off_depth, off_start = depth, start
            elif kind in ("else", "endif") and depth:
                if off_depth == depth:
                    switched_off.append((off_start, end))
                    off_depth = 0
                elif kind == "else" and not off_depth:
                    off_depth, off_start = depth, start
                depth -= kind == "endif"
            elif kind == "define" and not off_depth:
                self._macros.add(argument)
            elif kind == "include" and not off_depth:
                if target := self._graph.resolve(path, argument):
                    self.read(target, (*position, start))
                else:
                    self._graph.missing.setdefault(argument, path)
        if off_depth:
            switched_off.append((off_start, _END_OF_FILE))
        self.visits.setdefault((path, tuple(switched_off)), Visit(path, tuple(switched_off), position))
