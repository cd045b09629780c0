"""Which file each `#include` means in a tree, worked out only for the files that the fork's own code reaches."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache

from refscope.cost import need
from refscope.features.breaks.tree import Tree
from refscope.index.reader import IndexReader
from refscope.languages.cpp.syntax.lexer import lex
from refscope.links.cpp.fragments import GENERATED, is_compiled_alone
from refscope.links.cpp.include_paths import IncludePaths
from refscope.links.cpp.sema.files import directives_in


class IncludeGraph:
    """`fallback` is given an includer and a name that the tree lacks, and gives the file to read in its place."""

    def __init__(
        self, reader: IndexReader, tree: Tree, fallback: Callable[[str, str], str | None] = lambda path, name: None
    ) -> None:
        self._tree, self._fallback, self._segment = tree, fallback, cache(reader.segment)
        generated = [path.removeprefix(GENERATED) for path in tree.made if path.startswith(GENERATED)]
        self._paths = IncludePaths(tree.files, generated)
        self.includes: dict[str, dict[str, str]] = {}

    def find(self, includer: str, spelled: str) -> str | None:
        path = self._paths.find(includer.removeprefix(GENERATED), spelled)
        return path if path is None or path in self._tree.files else GENERATED + path

    def spelled_in(self, path: str) -> list[str]:
        if path not in self._tree.made:
            file = self._tree.files[path]
            return list(self._segment(file.segment).includes(file.number).includes)
        content = self._tree.text(path).content
        return (
            [each.header for each in directives_in(lex(content).tokens) if each.header] if b"include" in content else []
        )

    def explore(self, starts: Iterable[str]) -> None:
        pending = list(starts)
        while pending:
            if (path := pending.pop()) not in self.includes:
                need()
                found = {name: self.find(path, name) or self._fallback(path, name) for name in self.spelled_in(path)}
                self.includes[path] = {name: target for name, target in found.items() if target}
                pending += self.includes[path].values()
        self._tree.fetch(self.includes)


def preludes(graph: Mapping[str, Mapping[str, str]], own: Iterable[str]) -> dict[str, list[str]]:
    """For each own header, what all of the fork's translation units have included by the time that they reach it.

    A header may rely on those without including them, and still build.
    """
    wanted, found = set(own), dict[str, list[str]]()
    for unit in sorted(filter(is_compiled_alone, wanted)):
        need()
        seen, finished = {unit}, dict[str, None]()
        trail = [(unit, iter(graph[unit].values()))]
        while trail:
            target = next((each for each in trail[-1][1] if each not in seen), None)
            if target is None:
                finished[trail.pop()[0]] = None
                continue
            seen.add(target)
            if target in wanted and not is_compiled_alone(target):
                found[target] = [each for each in found.get(target, finished) if each in finished]
            trail.append((target, iter(graph[target].values())))
    return found
