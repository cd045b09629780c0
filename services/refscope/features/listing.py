"""Writes hits as an OpenGrok listing, which can be ingested again."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from refscope.model import Hit, Line


def listing_lines(hits: Iterable[Hit]) -> Iterator[str]:
    """Lines without their newlines. A line of context is printed once, and never in place of a hit."""
    for (source, path), hits_in_file in groupby(hits, key=lambda hit: (hit.source, hit.path)):
        yield f"xref: /{source}/{path}"
        printed = 0
        after: tuple[Line, ...] = ()
        for hit in hits_in_file:
            for line in after + (hit.before or ()):
                if printed < line.line < hit.line:
                    printed = line.line
                    yield f"{line.line} {line.text}"
            yield f"{hit.line} {hit.text}  in {hit.function}()" if hit.function else f"{hit.line} {hit.text}"
            printed, after = hit.line, hit.after or ()
        yield from (f"{line.line} {line.text}" for line in after)
