"""Finds the breaks in a fork's C++.

The resolver checks each of the fork's files on the new base, and then on the old one. Its checks are not the whole of
C++, so a fault counts only if the same check of the same place passes on the old base. Whatever the resolver gets wrong
it gets wrong on both, and a fork has no break against its own base. Only one resolver is in memory at a time.
"""

from collections.abc import Callable
from typing import NamedTuple

from refscope.features.breaks.conditions import weighed_by_conditions
from refscope.features.breaks.cpp_causes import CppCauses
from refscope.features.breaks.cpp_comparison import Comparison, Outcome
from refscope.features.breaks.cpp_sides import Checked, CppSide
from refscope.features.breaks.fork import Fork
from refscope.features.breaks.include_graph import IncludeGraph
from refscope.features.breaks.includes import broken_includes, mended_includes
from refscope.features.breaks.issues import Issue
from refscope.features.breaks.quotes import Quotes
from refscope.features.breaks.types import Coverage


class CppBreaks(NamedTuple):
    """`mended` counts the lines that build only on the new base. `read` has the files in sight on the old one."""

    issues: list[Issue]
    coverage: Coverage
    warnings: list[str]
    mended: int
    read: set[str]


def cpp_breaks(fork: Fork) -> CppBreaks:
    own = [path for path in fork.own if fork.source.files[path].language == "cpp"]
    paths = {now: path for path in own if (now := fork.path_now(path))}
    old = CppSide(fork.old_tree, IncludeGraph(fork.reader, fork.old_tree), own)
    new = CppSide(fork.new_tree, IncludeGraph(fork.reader, fork.new_tree, _following_moves(fork, old)), list(paths))
    quotes = Quotes(fork, fork.new_tree)
    after = {
        paths[each.path]: _on_new(fork, paths[each.path], each, quotes)
        for each in new.check({now: set() for now in paths})
    }

    before, names = {}, 0
    for each in old.check({path: _offsets(after[path]) if path in after else set() for path in own}):
        counted = [start for start in _starts(each, lambda kind: kind != "local") if fork.owns(each.path, start)]
        names += len(counted)
        before[each.path] = _on_old(each, set(counted), after.get(each.path))

    comparison = Comparison(fork, old, new, CppCauses(fork, old, new, quotes))
    issues, unresolved, mended = list[Issue](), 0, 0
    for now, path in paths.items():
        found = list(broken_includes(fork, path, old.graph, new.graph))
        mended += mended_includes(fork, path, old.graph, new.graph)
        if path in before and path in after:
            found += comparison.issues(path, now, before[path], after[path])
            was, still = before[path].unresolved, after[path].unresolved
            unresolved += len(was | still - _reported(found, after[path]))
            mended += len({fork.text(path).line_of(at) for at in before[path].mended if fork.owns(path, at)})
        issues += weighed_by_conditions(fork, path, found)
    unresolved += sum(len(before[path].unresolved) for path in before.keys() - after.keys())
    spelled = {name for path in own for name in old.graph.spelled_in(path) if name not in old.graph.includes[path]}
    coverage = Coverage("cpp", len(own), names, unresolved, sorted(name[1:-1] for name in spelled if name[0] == '"'))
    warnings = list(dict.fromkeys(old.warnings + new.warnings))
    return CppBreaks(issues, coverage, warnings, mended, set(old.graph.includes))


def _following_moves(fork: Fork, old: CppSide) -> Callable[[str, str], str | None]:
    """A header that moved is read from its new place, or all that it declares would be reported too."""

    def follow(includer: str, name: str) -> str | None:
        was = old.graph.find(includer, name)
        return fork.path_now(was) if was else None

    return follow


def _starts(checked: Checked, is_wanted: Callable[[str], bool]) -> list[int]:
    symbols = checked.symbols
    wanted = [is_wanted(symbol.kind) for symbol in symbols.symbols]
    return [start for start, number in zip(symbols.starts, symbols.numbers, strict=True) if wanted[number]]


def _reported(issues: list[Issue], outcome: Outcome) -> set[int]:
    """The row of a call may point at an argument, and stands for the function's name too."""
    starts = {issue.start for issue in issues}
    return starts | {offset for (offset, _), fault in outcome.checks.items() if fault.start in starts}


def _offsets(outcome: Outcome) -> set[int]:
    return {offset for offset, _ in outcome.checks} | outcome.uses.keys()


def _on_new(fork: Fork, path: str, checked: Checked, quotes: Quotes) -> Outcome:
    outcome = Outcome({}, {}, set(), set(), {})
    for (offset, check), finding in checked.findings.checks.items():
        own = fork.offset_before_rebase(path, offset)
        if own is not None and finding.is_fault:
            start = fork.offset_before_rebase(path, finding.start) or own
            finding.start, finding.end = start, start + finding.end - finding.start
            outcome.checks[own, check] = finding
    deprecated = set(filter(quotes.is_deprecated, set(checked.findings.uses.values())))
    for offset, use in checked.findings.uses.items() if deprecated else ():
        if use in deprecated and (own := fork.offset_before_rebase(path, offset)) is not None:
            outcome.uses[own] = use
    unresolved = (fork.offset_before_rebase(path, start) for start in _starts(checked, lambda kind: not kind))
    outcome.unresolved.update(offset for offset in unresolved if offset is not None)
    return outcome


def _on_old(checked: Checked, counted: set[int], after: Outcome | None) -> Outcome:
    """Of a file that the new base cannot check, every name counts as unresolved."""
    if after is None:
        return Outcome({}, {}, counted, set(), {})
    findings, symbols = checked.findings, checked.symbols
    checks = {key: finding for key, finding in findings.checks.items() if key in after.checks}
    uses = {offset: findings.uses[offset] for offset in findings.asked if offset in findings.uses}
    macros = {
        start: symbols.symbols[number]
        for start, number in zip(symbols.starts, symbols.numbers, strict=True)
        if start in after.unresolved and symbols.symbols[number].kind == "macro" and symbols.symbols[number].path
    }
    unresolved = counted.intersection(_starts(checked, lambda kind: not kind))
    sure = (key for key, each in findings.checks.items() if each.is_fault and not each.is_doubtful)
    mended = {offset for offset, check in sure if (offset, check) not in after.checks} - after.unresolved
    return Outcome(checks, uses, unresolved, mended, macros)
