"""What the checks find, and how that becomes rows, grouped by cause."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from msgspec import structs

from refscope.cost import keep
from refscope.features.breaks.fork import Fork
from refscope.features.breaks.types import Break, Cause
from refscope.features.files import outline_of
from refscope.model import Match, OutlineEntry

_ROW_BYTES = 1500


class Issue(NamedTuple):
    """`start` and `end` are offsets in the fork's file."""

    path: str
    start: int
    end: int
    cause: Cause


def grouped(fork: Fork, issues: Iterable[Issue]) -> tuple[list[Cause], list[Break]]:
    by_cause: defaultdict[Cause, defaultdict[tuple[str, int], set[tuple[int, int]]]]
    by_cause = defaultdict(lambda: defaultdict(set))
    for path, start, end, cause in issues:
        by_cause[cause][path, fork.text(path).line_of(start)].add((start, end))
    ordered = sorted(by_cause, key=lambda c: (c.severity != "error", -len(by_cause[c]), min(by_cause[c]), c.message))
    outline = cache(lambda path: outline_of(fork.source.snapshot, path))
    keep(_ROW_BYTES * sum(map(len, by_cause.values())))
    rows = [
        _row(fork, path, line, sorted(spans), outline(path), cause, number)
        for number, cause in enumerate(ordered)
        for (path, line), spans in sorted(by_cause[cause].items())
    ]
    return [structs.replace(cause, lines=len(by_cause[cause])) for cause in ordered], rows


def _row(
    fork: Fork,
    path: str,
    line: int,
    spans: list[tuple[int, int]],
    outline: list[OutlineEntry],
    cause: Cause,
    number: int,
) -> Break:
    text, base = fork.text(path).line(line), fork.text(path).start_of(line)
    matches = []
    for start, end in spans:
        before, name = (
            text[: start - base].decode(errors="ignore"),
            text[start - base : end - base].decode(errors="ignore"),
        )
        matches.append(Match(name if name.isidentifier() else None, len(before), len(before) + len(name), None))
    function = next((entry for entry in reversed(outline) if entry.start <= line + 1 <= entry.end), None)
    return Break(
        source=fork.source.name,
        path=path,
        line=line + 1,
        text=text.decode(),
        language=fork.source.files[path].language,
        partial=False,
        function=function.name if function else None,
        qualified_function=function.qualified_name if function else None,
        matches=tuple(matches),
        severity=cause.severity,
        change=cause.change,
        symbol=cause.symbol,
        message=cause.message,
        was=cause.was,
        now=cause.now,
        replacement=cause.replacement,
        cause=number,
    )
