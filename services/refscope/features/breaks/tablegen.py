"""Finds the breaks in a fork's TableGen: what its files name, but only the old base declares in that way."""

from collections.abc import Iterator
from typing import NamedTuple

from refscope.cost import need
from refscope.features.breaks.fork import Fork
from refscope.features.breaks.includes import missing_file
from refscope.features.breaks.issues import Issue
from refscope.features.breaks.tablegen_causes import TableGenCauses
from refscope.features.breaks.tablegen_checks import FileChecks
from refscope.features.breaks.tablegen_names import RootNames
from refscope.features.breaks.tablegen_trees import TableGenTree
from refscope.features.breaks.types import Coverage


class TableGenBreaks(NamedTuple):
    """`mended` counts the lines that build only on the new base, in the files that have no break.

    `read` has the files in sight on the old base.
    """

    issues: list[Issue]
    coverage: Coverage
    mended: int
    read: set[str]


def tablegen_breaks(fork: Fork, before: TableGenTree, after: TableGenTree) -> TableGenBreaks:
    own = {path for path in fork.own if fork.source.files[path].language == "tablegen"}
    issues = [issue for path in sorted(own) for issue in _broken_includes(fork, path, before, after)]
    pending, names, unresolved, read = set(own), 0, 0, set[str]()
    mended: list[Issue] = []
    for root in before.roots:
        visits = [visit for visit in before.changed_in(root) if visit.path in pending]
        root_now = fork.path_now(root.visits[-1].path)
        if not visits or not root_now:
            continue
        pending -= {visit.path for visit in visits}
        old, new = RootNames(fork, before, root.visits), RootNames(fork, after, after.graph.visits(root_now))
        causes, backwards = TableGenCauses(fork, old, new), TableGenCauses(fork, new, old)
        read.update(visit.path for visit in root.visits)
        for visit in visits:
            need()
            checks = FileChecks(before.outline(visit), old, new, causes)
            issues += (found := list(checks.issues()))
            mended += [] if found else FileChecks(before.outline(visit), new, old, backwards).issues()
            parents = [parent for start, parent in checks.parents.items() if fork.owns(visit.path, start)]
            names, unresolved = names + len(parents), unresolved + sum(not old.has(True, each.name) for each in parents)
    missing = {
        each.argument
        for path in own
        for each in before.directives[path]
        if each.kind == "include" and not before.graph.resolve(path, each.argument)
    }
    issues = [issue for issue in issues if fork.owns(issue.path, issue.start)]
    lines = {(path, fork.text(path).line_of(start)) for path, start, _, _ in mended if fork.owns(path, start)}
    coverage = Coverage("tablegen", len(own), names, unresolved, sorted(missing))
    return TableGenBreaks(issues, coverage, len(lines), read)


def _broken_includes(fork: Fork, path: str, before: TableGenTree, after: TableGenTree) -> Iterator[Issue]:
    for kind, name, start, end in before.directives[path]:
        was = before.graph.resolve(path, name) if kind == "include" else None
        if was and not after.graph.as_written(fork.path_now(path) or path, name):
            yield Issue(path, start, end, missing_file(fork, f'"{name}"', was, "include"))
