"""Applies a patch to a source, which gives each file's text on both sides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from refscope.cost import keep
from refscope.features.impact.rooting import Root
from refscope.features.impact.types import FailedHunk, Held, PatchedFile
from refscope.features.source_view import SourceView
from refscope.inputs.patches.applying import TextLine
from refscope.inputs.patches.sides import Lines, Sides, both_sides
from refscope.inputs.patches.types import FileDiff, Status
from refscope.matching.budget import Budget

_LINE_BYTES = 300


@dataclass
class ChangedFile:
    """The net effect of the diffs that change one file in turn. `stored_path` is None if the source lacks it."""

    diffs: list[FileDiff]
    sides: Sides
    stored_path: str | None

    @property
    def old_path(self) -> str:
        return self.diffs[0].old_path

    @property
    def path(self) -> str:
        return self.diffs[-1].new_path

    @property
    def hunks(self) -> int:
        return sum(len(diff.hunks) for diff in self.diffs)

    @property
    def status(self) -> Status:
        if self.diffs[-1].status == "deleted":
            return "deleted"
        if self.diffs[0].status in ("added", "copied"):
            return self.diffs[0].status
        return "modified" if self.path == self.old_path else "renamed"

    @property
    def holds(self) -> Held:
        is_missing = self.sides.old is None and self.sides.new is None and self.diffs[0].status != "added"
        if is_missing or 0 < self.hunks == len(self.sides.fit.failed):
            return "neither"
        return "new" if self.sides.applied == len(self.diffs) else "between" if self.sides.applied else "old"

    def row(self) -> PatchedFile:
        failed = [FailedHunk(hunk.header, hunk.patch_line) for hunk in self.sides.fit.failed]
        return PatchedFile(
            self.path,
            None if self.old_path == self.path else self.old_path,
            self.status,
            any(diff.is_binary for diff in self.diffs),
            self.holds,
            self.hunks,
            sorted(failed, key=lambda hunk: hunk.patch_line),
        )


def changed_files(source: SourceView, diffs: Sequence[FileDiff], root: Root, budget: Budget) -> list[ChangedFile]:
    rooted = [_rooted(source, diff, root) for diff in diffs]
    series = _series(rooted)
    files = _applied(source, series, budget)
    # Nothing marks the order of `git log --reverse` or `--oneline`, or of patches that were joined by hand.
    if any(_misfit(files)) and (backwards := _series(rooted[::-1])[::-1]) != series:
        return min(files, _applied(source, backwards, budget), key=_misfit)
    return files


def _misfit(files: list[ChangedFile]) -> tuple[int, int]:
    fits = [file.sides.fit for file in files]
    return sum(len(fit.failed) for fit in fits), sum(len(fit.fuzzed) + len(fit.guessed) for fit in fits)


def _rooted(source: SourceView, diff: FileDiff, root: Root) -> FileDiff:
    old, new = (root(path) or "../" * root.dropped.count("/") + path for path in (diff.old_path, diff.new_path))
    if diff.status == "modified":
        old = new = old if source.snapshot.place(old) and not source.snapshot.place(new) else new
    return replace(diff, old_path=old, new_path=new)


def _series(diffs: Sequence[FileDiff]) -> list[list[FileDiff]]:
    """The diffs of each file, which is followed through its renames."""
    series: list[list[FileDiff]] = []
    latest: dict[str, list[FileDiff]] = {}
    for diff in diffs:
        if not (earlier := [] if diff.status == "copied" else latest.pop(diff.old_path, [])):
            series.append(earlier)
        earlier.append(diff)
        latest[diff.new_path] = earlier
    return series


def _applied(source: SourceView, series: list[list[FileDiff]], budget: Budget) -> list[ChangedFile]:
    files, taken = [], set[str | None]()
    for diffs in series:
        readings = list(_readings(source, diffs, budget))
        if diffs[0].status == "added" and diffs[0].new_path in taken:
            # What the source has at that path may be the file that the patch renames to make way for this one.
            readings.append(ChangedFile(diffs, both_sides(None, diffs, [0], budget.check_time), None))
        files.append(found := min(readings, key=lambda each: each.sides.fit.cost))
        taken.add(found.stored_path)
        keep(len(found.sides.new or found.sides.old or ()) * _LINE_BYTES)
    return files


def _readings(source: SourceView, diffs: list[FileDiff], budget: Budget) -> Iterator[ChangedFile]:
    """One for each path that the file has in the course of its diffs."""
    paths = [diffs[0].old_path, *(diff.new_path for diff in diffs)]
    is_copy = diffs[0].status == "copied"
    # The original of a copy is there on both sides, so it says nothing once the copy is there too.
    first = int(is_copy and any(map(source.snapshot.place, paths[1:])))
    # Where both fit, the later path wins, as another file may have taken the earlier one.
    for path in dict.fromkeys(reversed(paths[first:])):
        known = _stored_lines(source, path)
        sides = both_sides(known, diffs, [step for step, each in enumerate(paths) if each == path], budget.check_time)
        if is_copy:
            sides = sides._replace(old=None)
        if is_copy and path == paths[0]:
            known, sides = None, sides._replace(new=sides.new and [TextLine(line.text) for line in sides.new])
        yield ChangedFile(diffs, sides, None if known is None else path)


def _stored_lines(source: SourceView, path: str) -> Lines:
    if not source.snapshot.place(path) or (file := source.file(path)).stored.partial:
        return None
    return list(map(TextLine, file.rows, range(1, len(file.rows) + 1)))
