"""A declaration's signature and comment, cut from the stored text."""

import re
from textwrap import dedent

from refscope.features.diff.normalising import mask, on_one_line
from refscope.features.source_view import Reference, SourceView
from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK

# A variable's declaration takes in its initialiser, which may be a table of any size.
_MOST_LINES, _MOST_CHARACTERS = 60, 2000
_COMMENT_MARKS = re.compile(r"^[ \t]*(?://[/!]*<?|/\*(?:\*(?!/)|!)*<?|\*(?=\s|$))|\*+/[ \t]*$", re.MULTILINE)


def signature_of(source: SourceView, declared: Reference) -> str:
    """A local or a macro has no stored extent, so its line stands for it."""
    segment, line = source.snapshot.segments[declared.segment], declared.position >> COLUMN_BITS
    if extent := segment.declaration(declared.position):
        text = segment.text_between(extent.start, min(extent.end, (line + _MOST_LINES) << COLUMN_BITS))
    else:
        text = segment.text(line, line + 1)[max((declared.position & COLUMN_MASK) - _MOST_CHARACTERS // 2, 0) :]
    rows = text[: 4 * _MOST_CHARACTERS].decode(errors="ignore").split("\n")
    signature = on_one_line(" ".join(mask(row, "cpp") for row in rows)).rstrip(" ;,")
    return signature if len(signature) <= _MOST_CHARACTERS else signature[:_MOST_CHARACTERS] + "…"


def comment_of(source: SourceView, declared: Reference) -> str | None:
    segment = source.snapshot.segments[declared.segment]
    extent = segment.declaration(declared.position)
    return without_marks(segment.text_between(extent.comment_start, extent.comment_end).decode()) if extent else None


def without_marks(comment: str) -> str | None:
    first, *rest = map(str.rstrip, _COMMENT_MARKS.sub("", comment).split("\n"))
    # In a block comment with no star on each line, the later lines are indented to the first one's place in the file.
    lines = [first.strip(), dedent("\n".join(rest))] if comment.startswith("/*") else [first, *rest]
    return dedent("\n".join(lines)).strip() or None
