"""`refscope diff`."""

import sys
from collections.abc import Iterator
from itertools import groupby

import click
from msgspec import UNSET

from refscope.features.diff import DIFF
from refscope.features.diff.types import Change, Diff
from refscope_cli.arguments import format_option
from refscope_cli.feature_command import feature_command
from refscope_cli.terminal import Screen, Style, counted, tell, warn, write_jsonl, write_lines, write_table

_SIGNS: dict[str, tuple[str, Style]] = {"added": ("+", "added"), "removed": ("-", "removed"), "moved": (">", "warning")}
_TALLIES = ("OLD", "NEW", "ADDED", "REMOVED", "MOVED")


def _row(change: Change, screen: Screen) -> str:
    sign, style = _SIGNS[change.change]
    row = screen.show(f"{sign} {change.line} {change.text}", style)
    if origin := change.moved_from:
        function = f" in {origin.function}()" if origin.function else ""
        row += screen.show(f"  (from {origin.path}:{origin.line}{function})")
    return row


def _change_lines(found: Diff) -> Iterator[str]:
    screen = Screen(sys.stdout)
    for (path, function), changes in groupby(found.changes, lambda change: (change.path, change.qualified_function)):
        yield screen.show(path, "path") + (f"  in {screen.show(function, 'function')}()" if function else "")
        for change in changes:
            yield _row(change, screen)
            if change.signature and change.change == "added":
                yield screen.show(f"  signature was: {change.signature.old}")
                yield screen.show(f"  signature now: {change.signature.new}")


def _print_summary(found: Diff, by: str) -> None:
    if by == "symbol" and found.symbols:
        rows = [(s.symbol, s.old_lines, s.new_lines, s.added, s.removed, s.moved) for s in found.symbols]
        write_table(("SYMBOL", *_TALLIES), rows)
    elif by == "function" and found.functions:
        write_table(
            ("FUNCTION", *_TALLIES, "LEFT", "PATH"),
            [
                (
                    f.qualified_function or "-",
                    f.old_lines,
                    f.new_lines,
                    f.added,
                    f.removed,
                    f.moved,
                    f.moved_out,
                    f.path,
                )
                for f in found.functions
            ],
        )


@feature_command(DIFF, limit=UNSET, only=None)
@click.option(
    "--by",
    type=click.Choice(["line", "function", "symbol"]),
    default="line",
    show_default=True,
    help="List each change, or sum them up.",
)
@format_option("text", "jsonl")
def diff_command(found: Diff, by: str, output: str) -> None:
    """Compare a query's hits between two sources.

    Lines are compared by function and content, so shifted and reformatted lines are no change.

    \b
    refscope diff llvm-16 llvm-19 'G_* role:case in:spvSelect' --by symbol
    """
    if output == "jsonl":
        write_jsonl(found.changes if by == "line" else found.functions if by == "function" else found.symbols)
    elif by == "line":
        write_lines(_change_lines(found))
    else:
        _print_summary(found, by)
    warn(found.warnings)
    total = found.total
    tell(
        f"{found.query}: {counted(total.old_lines, 'line')} in {found.old}, {total.new_lines:,} in {found.new}; "
        f"{total.added:,} added, {total.removed:,} removed, {total.moved:,} moved"
    )
