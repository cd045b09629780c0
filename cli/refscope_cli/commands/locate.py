"""`refscope locate`."""

import os
import sys
from collections.abc import Iterator
from typing import BinaryIO

import click

from refscope.errors import InputError, TooLargeError
from refscope.features.locate.types import Candidate, RowPlace
from refscope.inputs.paths import printable
from refscope_api.schemas import LARGEST_LISTING
from refscope_cli.arguments import TEXT, Count, format_option
from refscope_cli.client import open_index
from refscope_cli.terminal import Screen, counted, tell, warn, write_jsonl, write_lines


def _row(place: RowPlace) -> str:
    remark = {
        "elsewhere": f"  [now {f'in {place.now_function}()' if place.now_function else 'outside functions'}]",
        "changed": f"  [now: {(place.now_text or '').strip()}]",
        "missing": "  [missing]",
    }.get(place.status, "")
    return f"  {place.line:>6} -> {place.now_line or '?':<6} {place.text.strip()}{remark}"


def _lines(candidates: list[Candidate]) -> Iterator[str]:
    """Every candidate, and the rows of the best one for each file of the listing."""
    screen, shown = Screen(sys.stdout), set()
    for candidate in candidates:
        score = f"{candidate.matched:,} of {counted(candidate.rows, 'row')}, {candidate.same_line:,} on the same line"
        yield f"{screen.show(f'{candidate.source}/{candidate.path}', 'path')}: {score}"
        if candidate.listing not in shown:
            shown.add(candidate.listing)
            yield from (screen.show(_row(place)) for place in candidate.places)


@click.command("locate")
@click.argument("listing", type=click.File("rb"))
@click.option("--source", "sources", multiple=True, type=TEXT, metavar="S", help="Look only here. Repeatable.")
@click.option("--limit", type=Count(1000), default=10, metavar="N", help="The most candidates (10).")
@format_option("text", "jsonl")
def locate_command(listing: BinaryIO, sources: tuple[str, ...], limit: int, output: str) -> int:
    """Find where a listing came from, and where its rows are now.

    A LISTING of - is standard input. Exits with 1 if no file is a credible match.
    """
    raw = listing.read(LARGEST_LISTING + 1)
    if not raw:
        raise InputError("the listing is empty")
    if len(raw) > LARGEST_LISTING:
        raise TooLargeError(f"the listing is larger than {LARGEST_LISTING:,} bytes")
    name = "" if listing is sys.stdin.buffer else printable(os.path.basename(listing.name))
    with open_index() as index:
        located = index.locate(raw, name, sources, limit)
    if output == "jsonl":
        write_jsonl(located.candidates)
    else:
        write_lines(_lines(located.candidates))
    warn(located.warnings)
    if not located.candidates:
        tell(f"no file is a credible match for the listing's {counted(located.rows, 'row')}")
    return 0 if located.candidates else 1
