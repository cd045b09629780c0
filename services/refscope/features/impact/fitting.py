"""Chooses the source and the root that a patch fits best, and says what did not fit."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from refscope.features.impact.changes import ChangedFile, changed_files
from refscope.features.impact.rooting import Root, possible_roots
from refscope.features.source_view import SourceView
from refscope.inputs.patches.types import FileDiff, Hunk
from refscope.matching.budget import Budget


class Fitted(NamedTuple):
    source: SourceView
    root: Root
    files: list[ChangedFile]

    @property
    def cost(self) -> tuple[int, int, int]:
        """A new file applies anywhere, so only hunks in stored files count."""
        stored = [file for file in self.files if file.stored_path]
        fitting = sum(max(file.hunks, 1) - len(file.sides.fit.failed) for file in stored)
        return -fitting, -sum(file.sides.fit.is_exact for file in stored), sum(file.sides.fit.doubt for file in stored)


def fit(sources: Sequence[SourceView], diffs: Sequence[FileDiff], budget: Budget) -> tuple[Fitted, list[str]]:
    """Also gives the warnings."""
    best = min((_fit_to(source, diffs, budget) for source in sources), key=lambda each: each.cost)
    warnings = [warning for file in best.files for warning in _warnings(best.source.name, file)]
    if best.root != Root():
        how = f"without {best.root.dropped}" if best.root.dropped else f"under {best.root.added}"
        warnings.insert(0, f"the patch's paths were found {how} in {best.source.name}")
    if len(sources) > 1:
        warnings.insert(0, f"no source fits the patch better than {best.source.name}; --source chooses another")
    return best, warnings


def _fit_to(source: SourceView, diffs: Sequence[FileDiff], budget: Budget) -> Fitted:
    plain = Fitted(source, Root(), changed_files(source, diffs, Root(), budget))
    if plain.cost[0] and not any(file.sides.fit.failed for file in plain.files):
        return plain
    others = (
        Fitted(source, root, changed_files(source, diffs, root, budget))
        for root in possible_roots(source.snapshot, diffs)
    )
    return min((plain, *others), key=lambda each: each.cost)


def _warnings(source: str, file: ChangedFile) -> Iterator[str]:
    failed = file.sides.fit.failed
    if file.holds == "neither" and not file.stored_path and not any(diff.is_binary for diff in file.diffs):
        left_out = f", so these hunks are left out: {_listed(failed)}" if failed else ""
        yield f"{source} has no file {file.old_path}{left_out}"
    elif failed:
        yield f"{file.path}: left out, as they do not apply, {len(failed):,} of {file.hunks:,} hunks: {_listed(failed)}"
    if file.sides.fit.fuzzed:
        yield f"{file.path}: applied only with less context: {_listed(file.sides.fit.fuzzed)}"
    if file.sides.fit.guessed:
        yield f"{file.path}: too little context to be sure of the place: {_listed(file.sides.fit.guessed)}"
    if cut := [hunk for diff in file.diffs for hunk in diff.hunks if hunk.is_cut]:
        yield f"{file.path}: shorter than its header says, so the patch may be cut off: {_listed(cut)}"


def _listed(hunks: list[Hunk]) -> str:
    ordered = sorted(hunks, key=lambda hunk: hunk.patch_line)
    return ", ".join(f"{hunk.header} (line {hunk.patch_line} of the patch)" for hunk in ordered)
