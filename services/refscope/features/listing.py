"""Writes hits as an OpenGrok listing, which can be ingested again."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from refscope.model import Hit, Line


def listing_lines(hits: Iterable[Hit]) -> Iterator[str]:
    """Lines without their newlines."""
    for (source, path), hits_in_file in groupby(hits, key=lambda hit: (hit.source, hit.path)):
        yield f"xref: /{source}/{path}"
        for row in with_context(hits_in_file):
            function = isinstance(row, Hit) and row.function
            yield f"{row.line} {row.text}  in {function}()" if function else f"{row.line} {row.text}"


def with_context(hits_in_file: Iterable[Hit]) -> Iterator[Hit | Line]:
    """A line of context comes once, and never in place of a hit."""
    given = 0
    after: tuple[Line, ...] = ()
    for hit in hits_in_file:
        for line in after + (hit.before or ()):
            if given < line.line < hit.line:
                given = line.line
                yield line
        yield hit
        given, after = hit.line, hit.after or ()
    yield from after
