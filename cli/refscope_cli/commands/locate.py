"""`refscope locate`."""

import sys
from collections.abc import Iterator

from refscope.features.locate import LOCATE
from refscope.features.locate.types import Candidate, Located, RowPlace
from refscope_cli.arguments import format_option
from refscope_cli.feature_command import feature_command
from refscope_cli.terminal import Screen, counted, tell, warn, write_jsonl, write_lines


def _row(place: RowPlace) -> str:
    remark = {
        "elsewhere": f"  [now {f'in {place.now_function}()' if place.now_function else 'outside functions'}]",
        "changed": f"  [now: {(place.now_text or '').strip()}]",
        "missing": "  [missing]",
    }.get(place.status, "")
    if place.now_path:
        remark = f"  [now in {place.now_path}]{remark if place.status == 'changed' else ''}"
    return f"  {place.line:>6} -> {place.now_line or '?':<6} {place.text.strip()}{remark}"


def _lines(candidates: list[Candidate]) -> Iterator[str]:
    """Every candidate, and the rows of the best one for each file of the listing, in each source that has its path."""
    screen = Screen(sys.stdout)
    origins: dict[str, str] = {}
    for candidate in candidates:
        score = f"{candidate.matched:,} of {counted(candidate.rows, 'row')}, {candidate.same_line:,} on the same line"
        yield f"{screen.show(f'{candidate.source}/{candidate.path}', 'path')}: {score}"
        if origins.setdefault(candidate.listing, candidate.path) == candidate.path:
            yield from (screen.show(_row(place)) for place in candidate.places)


@feature_command(LOCATE)
@format_option("text", "jsonl")
def locate_command(located: Located, output: str) -> int:
    """Find where a listing came from, and where its rows are now.

    A LISTING of - is standard input. Exits with 1 if no file is a credible match.
    """
    if output == "jsonl":
        write_jsonl(located.candidates)
    else:
        write_lines(_lines(located.candidates))
    warn(located.warnings)
    if not located.candidates:
        tell(f"no file is a credible match for the listing's {counted(located.rows, 'row')}")
    return 0 if located.candidates else 1
