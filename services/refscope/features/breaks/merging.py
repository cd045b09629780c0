"""Works out what a rebase would make of an upstream file that the fork has edited.

Each side's edits are stretches of the old file's lines, with what takes their place. Edits that overlap form a cluster.
A cluster with edits of one side is applied. One with both is a conflict, for which the fork's lines are taken, since
those are the ones to be checked and they must stand in the code that they were written for. Where both sides only add
lines at one point, as in a list of enumerators, both are kept.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from refscope.cost import need


class Edit(NamedTuple):
    """The old lines first..end become a side's lines `lines`. All count from 0."""

    first: int
    end: int
    is_fork_s: bool
    lines: range


class Merged(NamedTuple):
    """`origins` gives, for each line of `text` that the fork wrote, its line in the fork. All count from 0.

    `conflicts` has a line of the fork for each conflict.
    """

    text: bytes
    origins: dict[int, int]
    conflicts: list[int]


def edits(old: list[bytes], edited: list[bytes], is_fork_s: bool) -> list[Edit]:
    need()
    opcodes = SequenceMatcher(None, old, edited).get_opcodes()
    return [
        Edit(first, end, is_fork_s, range(start, stop)) for tag, first, end, start, stop in opcodes if tag != "equal"
    ]


def merge(old_text: bytes, fork_text: bytes, new_text: bytes) -> Merged:
    old, fork, new = (text.split(b"\n") for text in (old_text, fork_text, new_text))
    lines: list[bytes] = []
    origins: dict[int, int] = {}
    conflicts, done = [], 0
    for cluster in _clusters(sorted(edits(old, fork, True) + edits(old, new, False), key=lambda edit: edit[:3])):
        ours = [edit for edit in cluster if edit.is_fork_s]
        if 0 < len(ours) < len(cluster):
            if _is_same_edit(cluster, fork, new):
                cluster = [edit for edit in cluster if not edit.is_fork_s]
            elif any(edit.first < edit.end for edit in cluster):
                conflicts.append(min(ours[0].lines.start, max(len(fork) - 2, 0)))
                cluster = ours
        for edit in cluster:
            lines += old[done : edit.first]
            if edit.is_fork_s:
                origins.update(enumerate(edit.lines, len(lines)))
            lines += (fork if edit.is_fork_s else new)[edit.lines.start : edit.lines.stop]
            done = edit.end
    return Merged(b"\n".join(lines + old[done:]), origins, conflicts)


def _clusters(ordered: list[Edit]) -> Iterator[list[Edit]]:
    cluster: list[Edit] = []
    end = 0
    for edit in ordered:
        if cluster and edit.first >= end and edit[:2] != cluster[-1][:2]:
            yield cluster
            cluster = []
        cluster.append(edit)
        end = max(end, edit.end)
    if cluster:
        yield cluster


def _is_same_edit(cluster: list[Edit], fork: list[bytes], new: list[bytes]) -> bool:
    """As when the fork has picked a commit from upstream."""
    made = {(*edit[:2], *((fork if edit.is_fork_s else new)[line] for line in edit.lines)) for edit in cluster}
    return len(cluster) == 2 and len(made) == 1
