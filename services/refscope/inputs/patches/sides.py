"""Works out a file's text before and after a patch, from a text that may be either, or any step of a series.

Git names each version of a file by a hash, which settles it where the text is exactly one of them. Otherwise the patch
is applied from the first and from the last step, and the better fit wins. If neither is sure, the steps between
are ranked by the two diffs beside each, and only the best few are tried in full, as each costs the whole series.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from heapq import nsmallest
from itertools import pairwise
from typing import NamedTuple

from refscope.inputs.patches.applying import Fit, TextLine, apply_hunks
from refscope.inputs.patches.types import FileDiff

Lines = list[TextLine] | None

_STEPS_TRIED = 3


class Sides(NamedTuple):
    """A side is None where the file does not exist. `applied` counts the diffs that the known text already holds."""

    old: Lines
    new: Lines
    applied: int
    fit: Fit


def both_sides(known: Lines, diffs: Sequence[FileDiff], steps: Sequence[int], check: Callable[[], None]) -> Sides:
    """`diffs` change one file in turn, and `steps` say how many of them `known` may hold, in ascending order."""

    def best(some: Sequence[int]) -> Sides:
        return min((_reading(known, diffs, step, check) for step in some), key=lambda sides: sides.fit.cost)

    if named := [step for step in _named_steps(known, diffs) if step in steps]:
        found = best(named)
        return found._replace(fit=replace(found.fit, is_exact=True, doubt=0, guessed=[]))
    found = best(sorted({steps[0], steps[-1]}))
    if steps[2:] and (found.fit.failed or found.fit.guessed):
        near = {step: _reading(known, diffs[step - 1 : step + 1], 1, check).fit.cost for step in steps[1:-1]}
        between = best(nsmallest(_STEPS_TRIED, near, key=near.__getitem__))
        return min(found, between, key=lambda sides: sides.fit.cost)
    return found


def _named_steps(known: Lines, diffs: Sequence[FileDiff]) -> list[int]:
    """The steps whose hash is the text's, if each diff starts where the one before it ended."""
    # A mere rename or change of mode has no hashes.
    named = [diff for diff in diffs if diff.hunks]
    if known is None or not named or not all(diff.old_blob for diff in named):
        return []
    if not all(one.new_blob.startswith(other.old_blob[: len(one.new_blob)]) for one, other in pairwise(named)):
        return []
    blobs = [named[0].old_blob]
    for diff in diffs:
        blobs.append(diff.new_blob or blobs[-1])
    texts = ("".join(line.text + end for line in known).encode() for end in ("\n", "\r\n"))
    own = [hashlib.sha1(b"blob %d\0%b" % (len(text), text), usedforsecurity=False).hexdigest() for text in texts]
    return [step for step, blob in enumerate(blobs) if any(each.startswith(blob) for each in own)]


def _reading(known: Lines, diffs: Sequence[FileDiff], applied: int, check: Callable[[], None]) -> Sides:
    fit, old, new = Fit(), known, known
    for diff in reversed(diffs[:applied]):
        old = _apply(old, diff, fit, check, backwards=True)
    for diff in diffs[applied:]:
        new = _apply(new, diff, fit, check, backwards=False)
    return Sides(old, new, applied, fit)


def _apply(lines: Lines, diff: FileDiff, fit: Fit, check: Callable[[], None], *, backwards: bool) -> Lines:
    creates, deletes = ("deleted", "added") if backwards else ("added", "deleted")
    if (lines is None) != (diff.status == creates):
        fit.failed += diff.hunks
        fit.doubt += 1
        return lines
    failures = len(fit.failed)
    after = apply_hunks(lines or [], [hunk.reversed() for hunk in diff.hunks] if backwards else diff.hunks, fit, check)
    return None if diff.status == deletes and len(fit.failed) == failures else after
