"""Works out a file's text before and after a patch, from a text that may be either, or any step of a series."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from refscope.inputs.patches.applying import Fit, TextLine, apply_hunks
from refscope.inputs.patches.types import FileDiff

Lines = list[TextLine] | None


class Sides(NamedTuple):
    """A side is None where the file does not exist. `applied` counts the diffs that the known text already holds."""

    old: Lines
    new: Lines
    applied: int
    fit: Fit


def both_sides(known: Lines, diffs: Sequence[FileDiff], steps: Sequence[int], check: Callable[[], None]) -> Sides:
    """`diffs` change one file in turn, and `steps` say how many of them `known` may hold, likeliest first."""
    return min(_readings(known, diffs, steps, check), key=lambda sides: sides.fit.cost)


def _readings(
    known: Lines, diffs: Sequence[FileDiff], steps: Sequence[int], check: Callable[[], None]
) -> Iterator[Sides]:
    for applied in steps:
        fit, old, new = Fit(), known, known
        for diff in reversed(diffs[:applied]):
            old = _apply(old, diff, fit, check, backwards=True)
        for diff in diffs[applied:]:
            new = _apply(new, diff, fit, check, backwards=False)
        yield Sides(old, new, applied, fit)


def _apply(lines: Lines, diff: FileDiff, fit: Fit, check: Callable[[], None], *, backwards: bool) -> Lines:
    creates, deletes = ("deleted", "added") if backwards else ("added", "deleted")
    if (lines is None) != (diff.status == creates):
        fit.failed += diff.hunks
        fit.doubt += 1
        return lines
    failures = len(fit.failed)
    after = apply_hunks(lines or [], [hunk.reversed() for hunk in diff.hunks] if backwards else diff.hunks, fit, check)
    return None if diff.status == deletes and len(fit.failed) == failures else after
