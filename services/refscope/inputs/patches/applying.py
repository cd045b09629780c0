"""Applies one file's hunks to its lines.

A hunk is looked for by its rarest line, and goes to the match nearest to where its header says, allowing for how far
the hunk before it had moved. White space does not count, as a paste changes it. If it fits nowhere, up to two lines of
context are dropped from each end, as `patch` does. Each way of fitting has a doubt, by which a caller can tell which
side of the patch a text holds: even a hunk with no context fits one side better than the other.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from refscope.inputs.patches.types import Hunk

_MOST_FUZZ = 2
# A hunk has moved, differs in white space, has nothing to match, fits in several places, or lost context.
_MOVED, _RESPACED, _UNCHECKED, _AMBIGUOUS, _FUZZED = 1, 2, 3, 4, 10


@dataclass(eq=False, slots=True)
class TextLine:
    """A line that no hunk changes is the same object on both sides. One that a hunk made has no `stored` number."""

    text: str
    stored: int | None = None


@dataclass
class Fit:
    """How well some hunks applied. Too little in the `guessed` ones says where they go.

    `is_exact` says that the text is the very one that the patch was made from or led to.
    """

    failed: list[Hunk] = field(default_factory=list)
    fuzzed: list[Hunk] = field(default_factory=list)
    guessed: list[Hunk] = field(default_factory=list)
    is_exact: bool = False
    doubt: int = 0
    matched_lines: int = 0

    @property
    def cost(self) -> tuple[int, bool, int, int]:
        return len(self.failed), not self.is_exact, self.doubt, -self.matched_lines


class _Place(NamedTuple):
    """`rows` are the hunk's, less `dropped` lines of leading context and perhaps some trailing ones."""

    row: int
    rows: list[str]
    dropped: int
    doubt: int
    is_guess: bool


def apply_hunks(lines: list[TextLine], hunks: Sequence[Hunk], fit: Fit, check: Callable[[], None]) -> list[TextLine]:
    """Leaves out the hunks that do not apply, and notes them in `fit`. `check` is called often, and may raise."""
    finder, result, done, drift = _Finder(lines, check), [], 0, 0
    for hunk in hunks:
        if not (place := finder.find(hunk, hunk.old_row + drift, done)):
            fit.failed.append(hunk)
            continue
        result += lines[done : place.row]
        done, drift = place.row, place.row - place.dropped - hunk.old_row
        for row in place.rows:
            if row[0] != "-":
                result.append(lines[done] if row[0] == " " else TextLine(row[1:]))
            done += row[0] != "+"
        fit.doubt += place.doubt
        fit.matched_lines += done - place.row
        if len(place.rows) < len(hunk.rows):
            fit.fuzzed.append(hunk)
        elif place.is_guess and lines:
            fit.guessed.append(hunk)
    return result + lines[done:]


def _key(text: str) -> str:
    return "".join(text.split()).lstrip("\ufeff")


class _Finder:
    def __init__(self, lines: list[TextLine], check: Callable[[], None]) -> None:
        self._lines, self._check = lines, check
        self._keys = [_key(line.text) for line in lines]
        self._rows: defaultdict[str, list[int]] = defaultdict(list)
        for row, key in enumerate(self._keys):
            self._rows[key].append(row)

    def find(self, hunk: Hunk, expected: int, first: int) -> _Place | None:
        marks = "".join(row[0] for row in hunk.rows)
        leading, trailing = len(marks) - len(marks.lstrip(" ")), len(marks) - len(marks.rstrip(" "))
        if leading == len(marks):
            return None
        for fuzz in range(_MOST_FUZZ + 1):
            # One line of context stays on each side that has any.
            head, tail = (max(min(fuzz, context - 1), 0) for context in (leading, trailing))
            rows = hunk.rows[head : len(marks) - tail]
            found = self._nearest([row[1:] for row in rows if row[0] != "+"], expected + head, first)
            if found is None:
                continue
            row, doubt = found
            # What little context is left, such as a brace and an empty line, must not fit just anywhere.
            if not (fuzz and doubt >= _AMBIGUOUS):
                is_guess = doubt >= (_AMBIGUOUS if " " in marks else _MOVED)
                return _Place(row, rows, head, doubt + fuzz * _FUZZED, is_guess)
        return None

    def _nearest(self, texts: list[str], expected: int, first: int) -> tuple[int, int] | None:
        """The row and its doubt."""
        self._check()
        if not texts:
            return (expected, _UNCHECKED) if first <= expected <= len(self._keys) else None
        keys = list(map(_key, texts))
        if expected >= first and self._keys[expected : expected + len(keys)] == keys:
            row, doubt = expected, 0
        else:
            rarest = min(range(len(keys)), key=lambda at: len(self._rows.get(keys[at], ())))
            starts = (row - rarest for row in self._rows.get(keys[rarest], ()))
            if not (matches := [start for start in starts if start >= first and self._matches(start, keys)]):
                return None
            row, doubt = min(matches, key=lambda start: abs(start - expected)), _AMBIGUOUS if matches[1:] else _MOVED
        return row, doubt + _RESPACED * ([line.text for line in self._lines[row : row + len(texts)]] != texts)

    def _matches(self, start: int, keys: list[str]) -> bool:
        self._check()
        return self._keys[start : start + len(keys)] == keys
