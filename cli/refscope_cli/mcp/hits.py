"""Hits as compact rows: each file and function is named once."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from refscope.model import Hit, Line
from refscope_cli.mcp.tool import clipped

_LINE_CHARACTERS, _BEFORE_MATCH = 300, 80
_NAME_CHARACTERS = 200


def hit_rows(hits: Iterable[Hit]) -> Iterator[str]:
    """`LINE:COLUMN: text` for a hit and `LINE- text` for context, which is given once and never in a hit's place."""
    for (source, path), hits_in_file in groupby(hits, key=lambda hit: (hit.source, hit.path)):
        yield f"{path}  ({source})"
        printed, function = 0, None
        after: tuple[Line, ...] = ()
        for hit in hits_in_file:
            yield from (_context(line) for line in after if line.line < hit.line)
            printed = after[-1].line if after else printed
            if (name := hit.qualified_function or hit.function) != function:
                yield f" in {clipped(name, _NAME_CHARACTERS)}" if name else " in no function"
            yield from (_context(line) for line in hit.before or () if printed < line.line)
            start = hit.matches[0].start if hit.matches else 0
            yield f"  {hit.line}:{start + 1}: {_excerpt(hit.text, start)}"
            printed, function, after = hit.line, name, hit.after or ()
        yield from map(_context, after)


def _context(line: Line) -> str:
    return f"  {line.line}- {_excerpt(line.text, 0)}".rstrip()


def _excerpt(text: str, match: int) -> str:
    if len(text.strip()) <= _LINE_CHARACTERS:
        return text.strip()
    start = max(match - _BEFORE_MATCH, len(text) - len(text.lstrip()))
    end = min(start + _LINE_CHARACTERS, len(text))
    return f"{text[start:end]} [cut: columns {start + 1}-{end} of {len(text)}; read gives the whole line]"
