"""Compares the MLIR analyser with what `mlir-opt` parses: each operation's name and function, and each argument.

python -m bench.mlir_accuracy ~/llvm-project/mlir/test [--sample N] [--seed S] [--skip N] [--generic]
"""

import argparse
import random
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from refscope.index.analysis import DEF
from refscope.languages.analysing import analyse

_OPTIONS = ("--allow-unregistered-dialect", "--mlir-print-op-generic", "--mlir-print-local-scope")
_OPERATION = re.compile(r'( *)(?:%[^"]* = )?"([\w.$]+)"\(')
_PLACE = re.compile(r'loc\("(?:within split at <stdin>:(\d+) offset |<stdin>)":(\d+):(\d+)\)')
_NAME = re.compile(r'sym_name = "([^"]*)"')
_SYMBOL_TABLES = ("module", "function_library", "irdl.dialect", "llvm.comdat")


class Parsed(NamedTuple):
    """An operation, or with no name an argument. `function` is the nearest symbol around it that is no module."""

    name: str
    line: int
    column: int
    function: str | None


def printed(text: bytes, *options: str) -> str:
    """The parts that `mlir-opt` rejects are left out."""
    command = ["mlir-opt-19", "--split-input-file", *_OPTIONS, *options]
    return subprocess.run(command, input=text, capture_output=True, check=False).stdout.decode(errors="replace")


def parsed(text: bytes) -> Iterator[Parsed]:
    """An operation's place, and the name of one that has no properties, come on its last line, so read upwards."""
    ends: dict[int, str] = {}
    inside: dict[int, list[Parsed]] = {0: []}
    for line in reversed(printed(text, "--mlir-print-debuginfo").splitlines()):
        indent = len(line) - len(line.lstrip())
        if line.lstrip().startswith("})"):
            ends[indent] = line
        elif line.lstrip().startswith("^"):
            inside.setdefault(indent + 2, []).extend(_placed("", place) for place in _PLACE.finditer(line))
        elif operation := _OPERATION.match(line):
            whole, name = line + ends.pop(indent, ""), operation[2]
            place, named = _PLACE.match(whole, whole.rfind("loc(")), _NAME.search(whole)
            has_body = indent + 2 in inside
            together = [*inside.pop(indent + 2, []), *([_placed(name, place)] if place else [])]
            if named and has_body and not name.endswith(_SYMBOL_TABLES):
                together = [each._replace(function=each.function or named[1]) for each in together]
            inside.setdefault(indent, []).extend(together)
    return iter(inside[0])


def _placed(name: str, place: re.Match[str]) -> Parsed:
    return Parsed(name, int(place[1] or 1) - 1 + int(place[2]), int(place[3]) - 1, None)


def compare(path: Path, text: bytes, counts: Counter[str]) -> None:
    analysis = analyse("a.mlir", text)[1]
    names, starts, _, roles = analysis.references
    found, defined = set(zip(names, starts.tolist(), strict=True)), set(starts[roles == DEF].tolist())
    line_starts = [0, *(newline.end() for newline in re.finditer(b"\n", text))]
    # What a parser adds by itself, such as a terminator, has the place of the operation around it, which comes later.
    by_place = {line_starts[each.line - 1] + each.column: each for each in parsed(text) if each.column >= 0}

    def count(what: str, is_right: bool, each: Parsed) -> None:
        counts[what] += 1
        if not is_right:
            counts[f"{what}, wrong"] += 1
            print(f"{path}:{each.line}: {what}: {each.name} in {each.function}")

    for offset, each in by_place.items():
        if each.name:
            count("operations", (each.name.encode(), offset + text.startswith(b'"', offset)) in found, each)
            around = [function.name for function in analysis.functions if function.start <= offset < function.end]
            count("functions", (around or [None])[-1] == each.function, each)
        elif text.startswith(b"%", offset):
            count("arguments", offset + 1 in defined, each)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, help="how many files to take")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--skip", type=int, default=0, help="how many files to pass over first")
    parser.add_argument("--generic", action="store_true", help="first print each file in the generic form")
    given = parser.parse_args()
    paths = sorted(given.folder.rglob("*.mlir"))
    random.Random(given.seed).shuffle(paths)
    counts = Counter[str]()
    for path in paths[given.skip :][: given.sample]:
        text = path.read_bytes()
        compare(path, printed(text).encode() if given.generic else text, counts)
    print(dict(sorted(counts.items())))


if __name__ == "__main__":
    main()
