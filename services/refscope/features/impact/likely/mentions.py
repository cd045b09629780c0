"""Collects what the touched code mentions, each with a strength that falls with its distance from a changed line."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from refscope.features.impact.outlines import Outline
from refscope.features.impact.touching import Edit, Version
from refscope.features.impact.types import Named
from refscope.index.analysis import References
from refscope.index.arrays import holding, where

# The strength halves at this many lines from a change. Beyond the second, nothing counts.
_HALF_LINES, _FURTHEST_LINES = 4, 40
_LABEL_STRENGTH, _RECORD_STRENGTH = 0.8, 0.7
_MOST_RECORDS = 24
# Adjacent literals are one string. Those that only an assertion or a debug build prints are in no test.
_STRINGS = re.compile(
    rb"""//[^\n]*+|'\\?.'|\b(?:assert|LLVM_DEBUG|llvm_unreachable)\([^;]*+|#\s*+include.*+|((?>"(?>[^"\\\n]|\\.)*+"\s*+)++)"""
)
_LITERAL = re.compile(rb'"((?>[^"\\\n]|\\.)*+)"')


class Strengths(dict[str, float]):
    def note(self, key: str, strength: float) -> None:
        self[key] = max(self.get(key, 0), strength)

    def strongest(self, count: int) -> list[tuple[str, float]]:
        return sorted(self.items(), key=lambda pair: (-pair[1], pair[0]))[:count]


class Mentions:
    """`names` are as written, with any qualifier. `registered` are options and passes, as commands name them."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        self.names, self.strings, self.registered = Strengths(), Strengths(), Strengths()
        # For each name that TableGen mentions, a file that does.
        self.tablegen: dict[str, str] = {}
        self._options: dict[Outline, dict[str, str]] = {}
        for edit in edits:
            for version in filter(None, (edit.old, edit.new)):
                self._read(version)

    def add_records(self, records: Sequence[Named]) -> None:
        """A class may make thousands, so an even sample stands for them."""
        for record in records[:: len(records) // _MOST_RECORDS + 1]:
            self.names.note(record.name or "", _RECORD_STRENGTH)
            self.tablegen[record.name or ""] = record.path

    def _read(self, version: Version) -> None:
        outline, part, changed = version
        if part.kind == "record":
            self.names.note(part.name, 1)
            self.tablegen[part.name] = outline.path
        if not changed:
            return
        analysis, rows = outline.analysis, np.array(sorted(changed))

        def strengths(offsets: Sequence[int]) -> list[float]:
            at = holding(outline.starts, np.array(offsets, np.int64))
            after = rows.searchsorted(at).clip(max=len(rows) - 1)
            distances = np.minimum(abs(rows[after] - at), abs(rows[(after - 1).clip(0)] - at))
            found: list[float] = np.where(distances > _FURTHEST_LINES, 0, 1 / (1 + distances / _HALF_LINES)).tolist()
            return found

        start, end = part.span
        names = dict(_within(analysis.references, start, end)) | dict(_within(analysis.qualified, start, end))
        options = self._options_of(outline)
        for name, strength in zip(names.values(), strengths(list(names)), strict=True):
            if strength:
                self.names.note(name, strength)
                if outline.language == "tablegen":
                    self.tablegen[name] = outline.path
                if name in options:
                    self.registered.note(options[name], strength)
        for _, name in _within(analysis.registered, start, end):
            self.registered.note(name, 1)
        strings = [found for found in _STRINGS.finditer(outline.text, start, end) if found[1]]
        for found, strength in zip(strings, strengths([found.start() for found in strings]), strict=True):
            if strength:
                self.strings.note(joined_literals(found[1]), strength)
        offsets = outline.starts[rows + 1]
        for arm_start, arm_end, labels in analysis.arms:
            if start <= arm_start < end and offsets.searchsorted(arm_start, "right") < offsets.searchsorted(
                arm_end + 1, "right"
            ):
                for label in labels:
                    self.names.note(label, _LABEL_STRENGTH / len(labels) ** 0.25)

    def _options_of(self, outline: Outline) -> dict[str, str]:
        """The file's variables that hold an option, with the option's name."""
        if outline not in self._options:
            declarations = [part for part in outline.parts if part.kind == "declaration"]
            starts = np.array([part.name_start for part in declarations], np.int64)
            found = self._options[outline] = {}
            for offset, name in _within(outline.analysis.registered, 0, len(outline.text)) if declarations else ():
                part = declarations[starts.searchsorted(offset) - 1]
                if part.span[0] <= offset < part.span[1]:
                    found[part.name] = name
        return self._options[outline]


def joined_literals(text: bytes) -> str:
    return b"".join(_LITERAL.findall(text)).decode(errors="replace")


def _within(references: References, start: int, end: int) -> Iterator[tuple[int, str]]:
    for at in where((start <= references.starts) & (references.starts < end)).tolist():
        yield references.starts.item(at), references.names[at].decode()
