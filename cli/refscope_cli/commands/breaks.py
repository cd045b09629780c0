"""`refscope breaks`."""

import sys
from collections.abc import Iterator
from itertools import groupby

import click

from refscope.features.breaks import BREAKS
from refscope.features.breaks.types import Breaks, Cause, Place
from refscope.features.breaks.wording import coverage_text
from refscope_cli.arguments import format_option
from refscope_cli.feature_command import feature_command, print_answer
from refscope_cli.terminal import Screen, counted, tell, warn, write_lines


def _declaration(label: str, text: str | None, place: Place | None, screen: Screen) -> Iterator[str]:
    if text:
        where = f"  ({place.path}:{place.line})" if place and place.path != text else ""
        yield f"  {label}: {screen.show(text)}{screen.show(where, 'path')}"


def _heading(cause: Cause, screen: Screen) -> Iterator[str]:
    severity = screen.show(f"{cause.severity}:", cause.severity)
    yield f"{severity} {screen.show(cause.message)} [{counted(cause.lines, 'line')}]"
    yield from _declaration("was", cause.was, cause.was_at, screen)
    yield from _declaration("now", cause.now, cause.now_at, screen)
    yield from _declaration("use", cause.replacement, None, screen)


def _lines(found: Breaks, summary: bool) -> Iterator[str]:
    screen = Screen(sys.stdout)
    for number, rows in groupby(found.rows, lambda row: row.cause):
        yield from _heading(found.causes[number], screen)
        for row in () if summary else rows:
            place = f"{screen.show(row.path, 'path')}:{row.line}:{row.matches[0].start + 1}"
            yield f"{place}: {screen.show(row.text.strip())}"
        yield ""


@feature_command(BREAKS)
@click.option("--summary", is_flag=True, help="In text, list the causes without their lines.")
@format_option("text", "jsonl", "sarif")
def breaks_command(found: Breaks, summary: bool, output: str) -> int:
    """Say what in a fork stops building on a new base.

    Lines are grouped by cause, the most lines first. Exits with 1 if there are errors.

    \b
    refscope breaks fork llvm-16 llvm-19
    refscope breaks llvm-16 llvm-16 llvm-19 --path llvm/lib/Target/Lanai
    """
    if output == "text":
        write_lines(_lines(found, summary))
        warn(found.warnings)
    else:
        print_answer(BREAKS, found, output)
    tell(
        f"{found.fork}, from {found.old} to {found.new}: {counted(found.error_lines, 'line')} with errors "
        f"and {found.warning_lines:,} with warnings, from {counted(len(found.causes), 'cause')}"
    )
    for coverage in found.coverage:
        tell(coverage_text(coverage))
    return 1 if found.error_lines else 0
