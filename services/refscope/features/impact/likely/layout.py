"""Clues from where a file lies in LLVM's tree: its target, the test folders named after it, and its tool."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np

from refscope.features.impact.likely.clues import Clue, Family
from refscope.features.impact.likely.suite import Hits, Suite, hits_of
from refscope.index.codec import Int64s
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern

_PROJECT = re.compile(r"(.*?)(?<![^/])(?:lib|include|tools|utils|(?:unit)?tests?)/(.*)")
_TARGET = re.compile(r"(?<!mlir/)(?:lib/Target/(\w+)/|/Targets/(\w+)\.|/Arch/(\w+)\.|/(?:Intrinsics|Builtins)(\w+)\.)")
# How triples start, where that is not the target's name in lower case.
_TRIPLES = {
    "AArch64": ("aarch64", "arm64"),
    "AMDGPU": ("amdgcn", "r600"),
    "ARM": ("arm-", "armv", "armeb", "thumb"),
    "PowerPC": ("powerpc", "ppc"),
    "PPC": ("powerpc", "ppc"),
    "SystemZ": ("s390x",),
    "VE": ("ve-",),
    "WebAssembly": ("wasm32", "wasm64"),
    "X86": ("x86_64", "i386", "i686"),
}
# The first that matches a path gives the word on the RUN lines that reach such code.
_TOOLS = (
    (r"/(?:GISel|GlobalISel)/|(?:InstructionSelector|LegalizerInfo|CallLowering|RegisterBankInfo)\.", "global-isel"),
    (r"FastISel\.", "fast-isel"),
    (r"/(?:MC|MCTargetDesc|Disassembler)/|/Target/\w+/AsmParser/", "llvm-mc"),
    (r"TargetTransformInfo\.", "opt"),
    (r"(?<!clang/)(?<!mlir/)(?<!flang/)lib/(?:Target|CodeGen)/", "llc"),
    (r"mlir/lib/Target/", "mlir-translate"),
    (r"/StaticAnalyzer/", "clang_analyze_cc1"),
    (r"clang/lib/CodeGen/", "emit-llvm"),
    (r"/(?:Sema|Parse|Lex)/", "verify"),
    (r"(?<![^/])tools/([\w-]+)/", r"\1"),
)
# MLIR calls a dialect's hooks only from generated code, so their names must say what runs them.
_DIALECT = re.compile(r"/Dialect/.*(?:/IR/|Ops\.|Dialect\.)")
_HOOKS = {
    **dict.fromkeys(("fold", "canonicalize", "getCanonicalizationPatterns", "matchAndRewrite"), "canonicalize"),
    **dict.fromkeys(("verify", "verifyRegions"), "verify-diagnostics"),
}
_SHORTEST_PREFIX = 4


def project_of(path: str) -> str:
    """The folder that holds both the file's code and its tests, with its slash."""
    found = _PROJECT.match(path)
    return found[1] if found else path[: path.find("/") + 1]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


class Layout:
    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        by_folder: defaultdict[str, list[int]] = defaultdict(list)
        for number, path in enumerate(suite.paths):
            by_folder[path[: path.rfind("/") + 1]].append(number)
        # By project and by the plain name of a folder: that name as written, and the tests in or under such folders.
        self._folders: defaultdict[str, dict[str, tuple[str, list[Int64s]]]] = defaultdict(dict)
        self._projects: defaultdict[str, list[Int64s]] = defaultdict(list)
        for folder, numbers in by_folder.items():
            project, tests = project_of(folder), np.array(numbers)
            self._projects[project].append(tests)
            for name in dict.fromkeys(folder.removeprefix(project).split("/")[1:-1]):
                self._folders[project].setdefault(_plain(name), (name, []))[1].append(tests)
        self._running = cache(self._run_by)

    def tests_of(self, project: str) -> Int64s:
        return hits_of(self._projects.get(project, ())).tests

    def target_tests(self, target: str, project: str | None = None) -> Hits:
        """By default among LLVM's own."""
        project = next((each for each in self._projects if each.endswith("llvm/")), "") if project is None else project
        return self._running(project, _TRIPLES.get(target, (target.lower(),)), target)

    def clues(self, path: str, strength: float) -> Iterator[Clue]:
        project = project_of(path)
        yield from self._folder_clues(project, path, strength)
        if (target := _TARGET.search(path)) and not project.endswith("mlir/"):
            name = target[target.lastindex or 0]
            yield Clue(Family.TARGET, f"is for the target {name}", self.target_tests(name, project), strength)
        for pattern, word in _TOOLS:
            if found := re.search(pattern, path):
                tool = found.expand(word)
                yield Clue(
                    Family.TOOL,
                    f"has {tool} on a RUN line",
                    self._running(project, (tool,), None),
                    strength,
                    word != tool,
                )
                break

    def hook_clues(self, path: str, function: str) -> Iterator[Clue]:
        hook = function.rpartition("::")[2]
        if hook in _HOOKS and _DIALECT.search(path):
            hits = self._running(project_of(path), (_HOOKS[hook],), None)
            yield Clue(Family.PASS, f"runs {_HOOKS[hook]}, which calls {hook}", hits, 1, subject=_HOOKS[hook])

    def _folder_clues(self, project: str, path: str, strength: float) -> Iterator[Clue]:
        """The innermost of the file's folders, or its own name, that tests are filed under admits them."""
        *folders, file_name = path.removeprefix(project).split("/")
        # `include/llvm/IR` is as `lib/IR`.
        folders, admits = folders[2 if folders[:1] == ["include"] else 1 :], True
        for name in dict.fromkeys(map(_plain, [file_name.partition(".")[0], *reversed(folders)])):
            # `Sema` also has `SemaCXX`, and `LoopUnrollPass.cpp` has `LoopUnroll`.
            for plain, (written, tests) in self._folders[project].items() if name else ():
                is_kin = min(len(plain), len(name)) >= _SHORTEST_PREFIX and (
                    plain.startswith(name) or name.startswith(plain)
                )
                if plain == name or is_kin:
                    closeness = 1 if plain == name else 0.7
                    yield Clue(Family.FOLDER, f"is under {written}/", hits_of(tests), strength * closeness, admits)
            admits &= name not in self._folders[project] or name in ("transforms", "ir", "utils")

    def _run_by(self, project: str, words: tuple[str, ...], target: str | None) -> Hits:
        """The project's tests with one of these on a RUN line. A target's are prefixes, and its folders count too."""
        globs = [join_globs(word, Wild.ANY) if target else Glob.of(word) for word in words]
        tests = self._suite.matching(list(map(Pattern, globs)), in_run_lines=True).tests
        filed = self._folders[project].get(_plain(target), ("", []))[1] if target else []
        return hits_of([np.union1d(np.intersect1d(tests, self.tests_of(project)), hits_of(filed).tests)])
