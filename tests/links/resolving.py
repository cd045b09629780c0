"""Drives the resolver on files given as {path: text}, and reprints a file with each of its names labelled."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from refscope.index.symbols import MARK_BITS, PASTED, VIRTUAL, FileSymbols, Symbol
from refscope.links.cpp.fragments import is_fragment
from refscope.links.cpp.sema.resolver import Resolver

SAMPLES = Path(__file__).with_name("samples")
_LABELS = re.compile(r"^ *//> .*\n", re.MULTILINE)
_INCLUDE = re.compile(r'^#include "(.*)"', re.MULTILINE)


class Tree:
    """One resolver over one folder, whose files include each other by name."""

    def __init__(self, files: Mapping[str, str]) -> None:
        self.files = files
        self.resolver = Resolver(lambda path: files[path].encode(), self._includes)

    def _includes(self, path: str) -> dict[str, str]:
        return {f'"{name}"': name for name in _INCLUDE.findall(self.files[path]) if name in self.files}

    def resolve(self, path: str) -> FileSymbols:
        includers = (other for other in sorted(self.files) if path in self._includes(other).values())
        includer = next((other for other in includers if not is_fragment(other)), None) if is_fragment(path) else None
        return self.resolver.resolve(path, includer)

    def labels(self, path: str) -> dict[int, list[str]]:
        """By line, counted from 0."""
        found, text = self.resolve(path), self.files[path].encode()
        assert found.starts == sorted(found.starts)
        lines, line_starts = defaultdict(list), [each.end() for each in re.finditer(b"\n", text)]
        for number, start, end, marks in zip(found.numbers, found.starts, found.ends, found.marks, strict=True):
            symbol = found.symbols[number]
            assert marks & PASTED or text[start:end].decode() == symbol.name
            lines[bisect(line_starts, start)].append(_label(symbol, marks, path))
        for each in found.inheritance:
            verb = "derives from" if each.symbol.kind == "type" else "overrides"
            verb = verb if each.depth else "stands for"
            label = f"({verb} {_name(each.ancestor, path)}{f' at depth {each.depth}' * (each.depth > 1)})"
            lines[bisect(line_starts, each.start)].append(label)
        return lines

    def reprint(self, path: str) -> str:
        labels, printed = self.labels(path), []
        for number, line in enumerate(self.files[path].splitlines()):
            printed.append(f"{line}\n")
            if number in labels:
                printed.append(f"{' ' * (len(line) - len(line.lstrip()))}//> {', '.join(labels[number])}\n")
        return "".join(printed)


def read_samples() -> dict[str, str]:
    """Without their labels."""
    return {file.name: _LABELS.sub("", file.read_text()) for file in sorted(SAMPLES.iterdir()) if file.suffix != ".md"}


def _name(symbol: Symbol, path: str) -> str:
    overload = {0: "", -1: "#?"}.get(symbol.overload, f"#{symbol.overload}")
    return symbol.qualified_name + overload + (f" in {symbol.path}" if symbol.path not in ("", path) else "")


def _label(symbol: Symbol, marks: int, path: str) -> str:
    if symbol.kind == "local":
        return f"local {symbol.name}" + (f"^{marks >> MARK_BITS}" if marks >> MARK_BITS else "")
    words = ["pasted" * bool(marks & PASTED), "virtual" * bool(marks & VIRTUAL), symbol.kind or "UNRESOLVED"]
    return " ".join([*filter(None, words), _name(symbol, path)])
