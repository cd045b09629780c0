"""Hits as rows of text."""

import sys
from collections.abc import Iterable, Iterator

from msgspec import structs

from refscope.model import Hit
from refscope_cli.terminal import Screen


def marked_text(hit: Hit, screen: Screen) -> str:
    """The hit's text with its matches, which may overlap, in colour."""
    pieces, shown = [], 0
    for match in sorted(hit.matches, key=lambda match: match.start):
        if (start := max(match.start, shown)) < match.end:
            pieces += [screen.show(hit.text[shown:start]), screen.show(hit.text[start : match.end], "match")]
            shown = match.end
    return "".join(pieces) + screen.show(hit.text[shown:])


def for_screen(hits: Iterable[Hit]) -> Iterable[Hit]:
    """For a terminal, copies of the hits in which all that is printed is coloured and made safe."""
    screen = Screen(sys.stdout)
    if not screen.is_terminal:
        return hits
    return (
        structs.replace(
            hit,
            source=screen.show(hit.source, "path"),
            path=screen.show(hit.path, "path"),
            text=marked_text(hit, screen),
            function=hit.function and screen.show(hit.function, "function"),
        )
        for hit in hits
    )


def grep_lines(hits: Iterable[Hit]) -> Iterator[str]:
    return (f"{hit.path}:{hit.line}:{hit.matches[0].start + 1 if hit.matches else 1}:{hit.text}" for hit in hits)
