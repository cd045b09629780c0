"""Compares the two sides of a file, part by part.

Parts whose names stand on a line that both sides share are the same part. The others are paired by name, those with
the same text first, so that overloads keep their partners. A pair is touched if its texts differ. Which lines the hunks
happen to mark does not decide, so a function beside a new one is not blamed for a brace that the diff gave to either.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from refscope.features.impact.changes import ChangedFile
from refscope.features.impact.outlines import Outline, Part
from refscope.features.impact.types import Touched
from refscope.languages.detection import language_of

_NO_CODE = b"{}; \t\n\f"
_LONGEST_NAME = 80


class Version(NamedTuple):
    """A part on one side. `changed` has the rows in it, or around it, that the other side lacks."""

    outline: Outline
    part: Part
    changed: list[int]

    @property
    def name_row(self) -> int:
        return self.outline.row(self.part.name_start)


class Edit(NamedTuple):
    """`stored` is the version that the source has, if it has one."""

    row: Touched
    file: ChangedFile
    old: Version | None
    new: Version | None
    stored: Version | None


class _Side:
    def __init__(self, outline: Outline, other: Outline) -> None:
        self.outline = outline
        shared = set(other.lines)
        self.changed = np.array([row for row, line in enumerate(outline.lines) if line not in shared], np.int64)
        self.unpaired = dict(zip(outline.parts, outline.name_rows(), strict=True))

    def version(self, part: Part | None) -> Version | None:
        if part is None:
            return None
        changed: list[int] = []
        for rows in map(self.outline.rows, (*part.around, part.span)):
            changed += self.changed[slice(*self.changed.searchsorted((rows.start, rows.stop)))].tolist()
        return Version(self.outline, part, changed)

    def loose_lines(self) -> Iterator[Part]:
        """Each run of changed code that lies in no part."""
        outline = self.outline
        steps = np.zeros(len(outline.text) + 1, np.int32)
        for start, end in {span for part in outline.parts for span in (*part.around, part.span)}:
            steps[start] += 1
            steps[end] -= 1
        covered = np.maximum.reduceat(steps.cumsum(), outline.starts[:-1]) if outline.lines else steps
        rows = [row for row in self.changed.tolist() if not covered[row]]
        code = outline.without_comments() if rows else b""
        rows = [row for row in rows if code[slice(*outline.starts[row : row + 2])].strip(_NO_CODE)]
        for _, group in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            run = [row for _, row in group]
            span = outline.starts.item(run[0]), outline.starts.item(run[-1] + 1)
            yield Part("lines", outline.lines[run[0]].text.strip()[:_LONGEST_NAME], span[0], span)


def edits_of(file: ChangedFile) -> tuple[list[Edit], list[str]]:
    """In the order of their lines. Also gives the warnings."""
    before, after = file.sides.old or [], file.sides.new or []
    head = "\n".join(line.text for line in (after or before)[:3]).encode()
    if before == after or language_of(file.path, head) not in ("cpp", "tablegen"):
        return [], []
    outlines = Outline(file.path, before), Outline(file.path, after)
    old, new = _Side(*outlines), _Side(*outlines[::-1])
    pairs: list[tuple[Part | None, Part | None]] = []
    for was, now in _paired(old, new, lambda side, part, row: side.outline.lines[row]):
        if old.outline.text_of(was) != new.outline.text_of(now):
            pairs.append((was, now))
    # A function that only moved does the same as before. A declaration's place matters.
    moved = _paired(old, new, lambda side, part, row: tuple(side.outline.text_of(part)))
    pairs += [pair for pair in moved if pair[0].kind == "declaration"]
    pairs += _paired(old, new, lambda side, part, row: side.outline.lines[row].text)
    pairs += _paired(old, new, lambda side, part, row: None)
    pairs += [(part, None) for part in (*old.unpaired, *old.loose_lines())]
    pairs += [(None, part) for part in (*new.unpaired, *new.loose_lines())]
    edits = [_edit(file, old.version(was), new.version(now)) for was, now in pairs]
    problems = {outline.analysis.problem for outline in outlines if outline.analysis.problem}
    return sorted(edits, key=lambda edit: edit.row.line), [f"{file.path} was {problem}" for problem in sorted(problems)]


def _paired(old: _Side, new: _Side, key: Callable[[_Side, Part, int], Hashable]) -> list[tuple[Part, Part]]:
    """Takes the unpaired parts that agree in kind, name and key, in order."""
    waiting: defaultdict[Hashable, deque[Part]] = defaultdict(deque)
    for part, row in old.unpaired.items():
        waiting[part.kind, part.name, key(old, part, row)].append(part)
    pairs = []
    for part, row in list(new.unpaired.items()):
        if partners := waiting.get((part.kind, part.name, key(new, part, row))):
            pairs.append((partners.popleft(), part))
            del old.unpaired[pairs[-1][0]], new.unpaired[part]
    return pairs


def _edit(file: ChangedFile, old: Version | None, new: Version | None) -> Edit:
    versions = [each for each in (new, old) if each]
    stored = next((each for each in versions if each.outline.lines[each.name_row].stored), None)
    shown = stored or versions[0]
    row = Touched(
        name=shown.part.name,
        kind=shown.part.kind,
        change="changed" if old and new else "added" if new else "removed",
        path=(stored and file.stored_path) or (file.path if new else file.old_path),
        line=shown.outline.lines[shown.name_row].stored or shown.name_row + 1,
        in_source=bool(stored),
    )
    return Edit(row, file, old, new, stored)
