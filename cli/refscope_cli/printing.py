"""How `find` was asked to print, and its printing of hits. `tallies.py` prints files and counts."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby, islice, tee
from typing import NamedTuple

from msgspec import structs

from refscope.features.listing import listing_lines, with_context
from refscope.model import Hit, Line, PlainLines, Total
from refscope_cli.client import IndexClient
from refscope_cli.freshness import PrintedFiles
from refscope_cli.terminal import Screen, counted, write_jsonl, write_lines, write_pieces

GREP_FORMATS = ("grep", "vimgrep")


class Printing:
    def __init__(self, client: IndexClient, output: str, limit: int | None, relative: bool) -> None:
        self.output, self.limit = output, limit
        self.printed = PrintedFiles()
        self.relative = None
        if relative:
            from refscope_cli.relative import RelativePaths

            self.relative = RelativePaths(client)

    def path(self, source: str, path: str) -> str:
        return self.relative.path(source, path) if self.relative else path


class Summary(NamedTuple):
    """`query` is as it was understood. `totals` is None if it has no hits."""

    query: str
    totals: str | None
    warnings: list[str]


def print_hits(client: IndexClient, query: str, context: int, how: Printing) -> Summary:
    hits = client.find(query, how.limit, context)
    if how.output == "count":
        total = hits.count()
        write_lines([str(min(total.lines, how.limit or total.lines))])
        return Summary(hits.query, _describe(total), hits.warnings)
    if how.output == "grep" and not (context or how.limit or sys.stdout.isatty()):
        with closing(hits.plain_lines()) as pieces:
            write_pieces(_grep_rows(lines, how) for lines in how.printed.noting(pieces))
        return Summary(hits.query, _describe(hits.count()), hits.warnings)
    remaining = iter(hits)
    shown = how.printed.noting(islice(remaining, how.limit))
    if how.relative:
        shown = how.relative.hits(shown)
    if how.output == "jsonl":
        write_jsonl(shown)
    elif how.output == "listing":
        write_lines(listing_lines(_for_screen(shown)))
    else:
        rows = _for_vim(shown) if how.output == "vimgrep" else _for_screen(shown)
        write_lines((_grep_lines_with_context if context else _grep_lines)(rows))
    if next(remaining, None) is None:
        totals = _describe(hits.count())
    else:
        totals = f"stopped after {counted(how.limit or 0, 'line')}, and there are more"
    return Summary(hits.query, totals, hits.warnings)


def _describe(total: Total) -> str | None:
    if not total.lines:
        return None
    functions = f"{'' if total.exact else 'at least '}{counted(total.functions, 'function')}"
    return f"{counted(total.lines, 'line')} in {functions}, {counted(total.files, 'file')}"


def _marked_text(hit: Hit, screen: Screen) -> str:
    """The hit's text with its matches, which may overlap, in colour."""
    pieces, shown = [], 0
    for match in sorted(hit.matches, key=lambda match: match.start):
        if (start := max(match.start, shown)) < match.end:
            pieces += [screen.show(hit.text[shown:start]), screen.show(hit.text[start : match.end], "match")]
            shown = match.end
    return "".join(pieces) + screen.show(hit.text[shown:])


def _for_screen(hits: Iterable[Hit]) -> Iterable[Hit]:
    """For a terminal, copies of the hits in which all that is printed is coloured and made safe."""
    screen = Screen(sys.stdout)
    if not screen.is_terminal:
        return hits
    return (
        structs.replace(
            hit,
            source=screen.show(hit.source, "path"),
            path=screen.show(hit.path, "path"),
            text=_marked_text(hit, screen),
            function=hit.function and screen.show(hit.function, "function"),
            before=hit.before and tuple(Line(each.line, screen.show(each.text)) for each in hit.before),
            after=hit.after and tuple(Line(each.line, screen.show(each.text)) for each in hit.after),
        )
        for hit in hits
    )


def _for_vim(hits: Iterable[Hit]) -> Iterator[Hit]:
    """As `_for_screen`, but with only the first match, whose start counts bytes."""
    stored, copies = tee(hits)
    for hit, shown in zip(stored, _for_screen(copies), strict=True):
        first = (structs.replace(match, start=len(hit.text[: match.start].encode())) for match in hit.matches[:1])
        yield structs.replace(shown, matches=tuple(first))


def _grep_lines(hits: Iterable[Hit]) -> Iterator[str]:
    return (f"{hit.path}:{hit.line}:{hit.matches[0].start + 1 if hit.matches else 1}:{hit.text}" for hit in hits)


def _grep_rows(lines: PlainLines, how: Printing) -> bytes:
    """As `_grep_lines`, for a pipe that may be given millions."""
    path = how.path(lines.source, lines.path).encode(errors="surrogateescape") + b":"
    return path + lines.rows[:-1].replace(b"\n", b"\n" + path) + b"\n"


def _grep_lines_with_context(hits: Iterable[Hit]) -> Iterator[str]:
    """As ripgrep prints them, with `--` wherever lines are left out."""
    last = None
    for (source, path), hits_in_file in groupby(hits, key=lambda hit: (hit.source, hit.path)):
        for row in with_context(hits_in_file):
            if last and last != (source, path, row.line - 1):
                yield "--"
            last = source, path, row.line
            yield from _grep_lines([row]) if isinstance(row, Hit) else [f"{path}-{row.line}-{row.text}"]
