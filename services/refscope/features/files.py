"""Shows a stored file: its lines, its outline, and the statement and function around a place."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import numpy as np

from refscope.cost import keep
from refscope.errors import NotFoundError
from refscope.index.arrays import COLUMN_BITS, holding
from refscope.index.manifest import StoredFile
from refscope.index.reader import IndexReader, Snapshot
from refscope.index.segment import Segment
from refscope.model import Extent, FileView, Line, OutlineEntry

# The memory that a line and a function of the outline take, without their text.
_LINE_BYTES, _ENTRY_BYTES = 200, 600


class _OpenFile:
    def __init__(self, snapshot: Snapshot, source: str, path: str) -> None:
        stored = snapshot.find(path)
        if stored is None:
            raise NotFoundError(f"{source} has no file {path!r}")
        self.stored: StoredFile = stored
        self.segment: Segment = snapshot.reader.segment(stored.segment)
        self.first_line = self.segment.layout.file_lines.item(stored.number)
        # The number of each stored line.
        self.numbers: Sequence[int] = (
            self.segment.excerpts[stored.number].lines if stored.partial else range(1, stored.lines + 1)
        )

    def number(self, segment_line: int) -> int:
        return self.numbers[min(segment_line - self.first_line, len(self.numbers) - 1)]

    def rows(self, first: int, end: int) -> list[str]:
        keep((end - first) * _LINE_BYTES)
        return self.segment.text(self.first_line + first, self.first_line + end).decode().split("\n")[:-1]

    def outline(self) -> list[OutlineEntry]:
        layout, table = self.segment.layout, self.segment.functions
        functions = np.arange(*layout.file_functions[self.stored.number : self.stored.number + 2].tolist())
        keep(len(functions) * _ENTRY_BYTES)
        starts, named, ends = ([self.number(line) for line in lines.tolist()] for lines in table.lines(functions))
        names = self.segment.function_names().pick(functions)
        if self.stored.partial:
            last_rows = dict(zip(self.segment.excerpts[self.stored.number].functions, self.numbers, strict=True))
            ends = [last_rows[name] for name in names]
        local = table.file_local[functions].tolist()
        qualified_names = self.segment.function_names(qualified=True).pick(functions)
        entries = map(OutlineEntry, names, qualified_names, starts, ends, named, local)
        return sorted(entries, key=lambda entry: (entry.start, -entry.end))


def view_file(
    reader: IndexReader, source: str, path: str, start: int = 1, end: int | None = None, outline: bool = True
) -> FileView:
    """The lines numbered `start` to `end`, both included, and the outline of the whole file."""
    return reader.on_source(source, lambda each: _view(_OpenFile(each, source, path), source, start, end, outline))


def outline_of(snapshot: Snapshot, path: str) -> list[OutlineEntry]:
    return _OpenFile(snapshot, "the source", path).outline()


def _view(file: _OpenFile, source: str, start: int, end: int | None, outline: bool) -> FileView:
    first = bisect_left(file.numbers, start)
    past = len(file.numbers) if end is None else max(first, bisect_right(file.numbers, end))
    lines = list(map(Line, file.numbers[first:past], file.rows(first, past)))
    last_line = file.numbers[-1] if file.numbers else 0
    stored, entries = file.stored, file.outline() if outline else []
    return FileView(source, stored.path, stored.language, stored.partial, last_line, lines, entries)


def extent(reader: IndexReader, source: str, path: str, line: int, column: int = 0) -> Extent:
    """`column` counts code points from 0; in the indentation, it stands for the line's first word."""
    return reader.on_source(source, lambda snapshot: _extent(_OpenFile(snapshot, source, path), line, column))


def _extent(file: _OpenFile, line: int, column: int) -> Extent:
    row = bisect_left(file.numbers, line)
    if row == len(file.numbers) or file.numbers[row] != line:
        raise NotFoundError(f"line {line} of {file.stored.path!r} is not stored")
    text = file.rows(row, row + 1)[0]
    column = max(column, len(text) - len(text.lstrip()))
    position = np.array([(file.first_line + row) << COLUMN_BITS | len(text[:column].encode())])

    function = None
    if (number := file.segment.layout.functions_at(position).item()) >= 0:
        name = file.segment.function_names(qualified=True)[number]
        named_line = file.number(file.segment.functions.lines(np.array([number]))[1].item())
        function = next((e.start, e.end) for e in file.outline() if (e.qualified_name, e.line) == (name, named_line))
    return Extent(_statement_lines(file, position.item()) or (line, line), function)


def _statement_lines(file: _OpenFile, position: int) -> tuple[int, int] | None:
    statements = file.segment.statements
    head = statements.heads.item(holding(statements.starts, np.array([position])).item())
    if head < 0 or file.stored.partial:
        return None
    after = head + np.flatnonzero(statements.heads[head:] == head).item(-1) + 1
    start, end = statements.starts.item(head), (file.first_line + len(file.numbers)) << COLUMN_BITS
    if after < len(statements.starts):
        end = min(end, statements.starts.item(after))

    # The stored range runs up to the next statement, so trim blank lines and comments from its ends.
    first_row = (start >> COLUMN_BITS) - file.first_line
    end_row = min((end >> COLUMN_BITS) - file.first_line, len(file.numbers) - 1)
    at = (position >> COLUMN_BITS) - file.first_line
    rows = [at]
    for row, text in enumerate(file.rows(first_row, end_row + 1), first_row):
        base = (file.first_line + row) << COLUMN_BITS
        code = text.encode()[max(start - base, 0) : end - base].strip()
        if code and not code.startswith((b"//", b"/*", b"* ", b"*/")):
            rows.append(row)
    return file.numbers[min(rows)], file.numbers[max(rows)]
