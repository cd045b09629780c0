"""Turns matches into hits, reading only the text that they show."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from refscope.cost import need
from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK, NOTHING, distinct, holding, newlines, spread
from refscope.index.codec import Int64s, decompress
from refscope.index.segment import TEXT_COPIES, Segment
from refscope.index.symbols import Symbol
from refscope.index.tables import ROLE_BITS, ROLE_MASK
from refscope.matching.found import Found
from refscope.matching.meanings import CPP, Meanings, Meant
from refscope.matching.occurrences import Name, spelling
from refscope.model import LANGUAGES, ROLES, Hit, Line, Match
from refscope.store.protocol import Store

# The memory that a match takes while it is rendered.
_MATCH_BYTES = 500
# Each line of a fall-through is in every arm above it, so with no bound the labels grow as the square of the text.
MOST_ARMS = 500
_ARMS_ARE_CUT = (
    f"a hit in more than {MOST_ARMS} switch arms lists the labels of only the nearest {MOST_ARMS}; "
    "under: and its facet see them all"
)
_NO_LABELS: tuple[str, ...] = ()
# A match's column, detail, binding, name and symbol.
_Mark = tuple[int, int, int, Name, Symbol | None]


def render(store: Store, batch: Sequence[Found], warnings: dict[str, None], context: int = 0) -> Iterator[Hit]:
    """Reads the text of the whole batch in one request, and each source's symbols in another.

    Text is unpacked, and `warnings` added to, only as hits are taken. A line that sources share is rendered once.
    """
    if all(found.source == batch[0].source for found in batch):
        return render_distinct(store, batch, warnings, context)
    seen: set[tuple[Meanings, int, int]] = set()
    fresh, order = [], []
    for found in batch:
        lines = [(found.meanings, found.segment_index, line) for line in found.occurrences.lines.tolist()]
        if not seen.issuperset(lines):
            fresh.append(found._replace(occurrences=found.occurrences.take(np.array([x not in seen for x in lines]))))
            seen.update(lines)
        order += [(found.source, line) for line in dict.fromkeys(lines)]
    return _repeated(render_distinct(store, fresh, warnings, context), order)


def _repeated(hits: Iterator[Hit], order: Sequence[tuple[str, Hashable]]) -> Iterator[Hit]:
    """`order` has each hit's source and line. `hits` has only the first of each line."""
    rendered: dict[Hashable, Hit] = {}
    for source, line in order:
        if line not in rendered:
            rendered[line] = next(hits)
        yield replace(rendered[line], source=source)


def render_distinct(store: Store, batch: Sequence[Found], warnings: dict[str, None], context: int) -> Iterator[Hit]:
    """As `render`, where no line comes twice."""
    need(sum(found.occurrences.size for found in batch) * _MATCH_BYTES)
    parts = [_Part(found, warnings, context) for found in batch]
    blobs, meant = _read_text(store, parts), _read_symbols(batch)
    return (hit for part, each in zip(parts, meant, strict=True) for hit in part.hits(blobs, each))


def appearances(store: Store, batch: Sequence[Found]) -> Iterator[Iterator[Hashable]]:
    """For each line of each file's matches, what its hit shows apart from the source and the file's line numbers."""
    parts = [_Part(found, {}, 0) for found in batch]
    blobs, meant = _read_text(store, parts), _read_symbols(batch)
    return (part.appearances(blobs, each) for part, each in zip(parts, meant, strict=True))


def _read_text(store: Store, parts: "Sequence[_Part]") -> dict[str, bytes]:
    keys = {part.segment.chunk_key(number) for part in parts for number in part.chunk_numbers()}
    return store.get_blobs(keys) if keys else {}


def _read_symbols(batch: Sequence[Found]) -> list[Meant | None]:
    numbers: defaultdict[Meanings, list[int]] = defaultdict(list)
    for number, found in enumerate(batch):
        numbers[found.meanings].append(number)
    meant: dict[int, Meant | None] = {}
    for meanings, some in numbers.items():
        asked = [(batch[number].segment_index, batch[number].occurrences) for number in some]
        meant.update(zip(some, meanings.of(asked), strict=True))
    return [meant[number] for number in range(len(batch))]


class _Part:
    def __init__(self, found: Found, warnings: dict[str, None], context: int) -> None:
        self._warnings = warnings
        self._source, self.segment, self._occurrences = found.source, found.segment, found.occurrences
        self._linked = found.meanings.linked_files(found.segment_index)
        self._helper_opcodes = found.helper_opcodes
        self._context, layout = context, self.segment.layout
        self._heads = self._occurrences.line_heads()
        self._positions = self._occurrences.positions[self._heads]
        self._lines = self._shown = self._positions >> COLUMN_BITS
        self._files = holding(layout.file_lines, self._lines)
        if context:
            first = np.maximum(self._lines - context, layout.file_lines[self._files])
            end = np.minimum(self._lines + context + 1, layout.file_lines[self._files + 1])
            self._shown = distinct(np.sort(spread(first, end - first)))
        self._chunks = holding(layout.chunk_lines, self._shown)

    def chunk_numbers(self) -> list[int]:
        return list(set(self._chunks.tolist()))

    def _texts(self, blobs: dict[str, bytes]) -> Iterator[tuple[int, bytes]]:
        """Each line that is shown, in order."""
        current, text, ends, size = -1, b"", NOTHING, 0
        chunks, within = self._chunks.tolist(), (self._shown - self.segment.layout.chunk_lines[self._chunks]).tolist()
        for line, chunk, row in zip(self._shown.tolist(), chunks, within, strict=True):
            if chunk != current:
                text = decompress(blobs[self.segment.chunk_key(chunk)])
                need((size + len(text)) * TEXT_COPIES)
                current, ends = chunk, newlines(text)
            shown = text[ends.item(row - 1) + 1 if row else 0 : ends.item(row)]
            size += len(shown)
            yield line, shown

    def hits(self, blobs: dict[str, bytes], meant: Meant | None) -> Iterator[Hit]:
        segment, layout, found = self.segment, self.segment.layout, self._occurrences
        texts, unread, last_read = dict[int, bytes](), self._texts(blobs), -1
        marks = self._marks(meant, found.bindings.tolist())
        rows = zip(
            self._lines.tolist(),
            self._files.tolist(),
            pairwise([*self._heads.tolist(), found.size]),
            _function_names(segment, layout.functions_at(self._positions)),
            *self._labels(),
            strict=True,
        )
        current, linked = -1, self._linked
        for line, file, (first, end), (function, qualified), builds, under in rows:
            if file != current:
                current, path, numbering = file, segment.paths[file], LineNumbering(segment, file)
                language, partial = LANGUAGES[layout.languages.item(file)], layout.partial.item(file)
            while last_read < line + self._context and (shown := next(unread, None)):
                last_read, texts[shown[0]] = shown
            raw, before, after = texts[line], None, None
            if self._context:
                before = numbering.around(line, range(line - self._context, line), self._context, texts)
                after = numbering.around(line, range(line + 1, line + self._context + 1), self._context, texts)
            own = marks[first:end]
            matches = _matches(raw, _pasted_first(raw, own) if linked[file] else own, line, numbering)
            yield Hit(
                self._source, path, numbering.number(line), raw.decode(), language, partial,
                function, qualified, matches, builds, under, before, after,
            )  # fmt: skip

    def appearances(self, blobs: dict[str, bytes], meant: Meant | None) -> Iterator[Hashable]:
        size, file = self._occurrences.size, self._files.item(0)
        need(size * _MATCH_BYTES)
        # A binding is shown as a line number, so it is left out.
        marks, numbering, is_linked = (
            self._marks(meant, [0] * size),
            LineNumbering(self.segment, file),
            self._linked[file],
        )
        for (line, raw), (first, end), function, builds, under in zip(
            self._texts(blobs),
            pairwise([*self._heads.tolist(), size]),
            _function_names(self.segment, self.segment.layout.functions_at(self._positions)),
            *self._labels(),
            strict=True,
        ):
            own = _pasted_first(raw, marks[first:end]) if is_linked else marks[first:end]
            yield raw, function, builds, under, _matches(raw, own, line, numbering)

    def _marks(self, meant: Meant | None, bindings: list[int]) -> list[_Mark]:
        found = self._occurrences
        return list(
            zip(
                (found.positions & COLUMN_MASK).tolist(),
                found.details.tolist(),
                bindings,
                [found.names[number] for number in found.name_numbers.tolist()],
                meant.one_each(found.size) if meant else [None] * found.size,
                strict=True,
            )
        )

    def _labels(self) -> tuple[list[tuple[str, ...]], list[tuple[str, ...]]]:
        if not (self.segment.layout.languages[self._files] == CPP).any():
            return [_NO_LABELS] * len(self._files), [_NO_LABELS] * len(self._files)
        labels, positions = self.segment.labels, self._occurrences.positions
        arms, is_cut = labels.arms.labels_on(positions, self._heads, MOST_ARMS)
        if is_cut:
            self._warnings[_ARMS_ARE_CUT] = None
        builds = labels.builders.labels_on(positions, self._heads)[0]
        if (helped := self._helper_opcodes.among(set(self._files.tolist()))).files:
            more = helped.builders.labels_on(positions, self._heads)[0]
            builds = [
                tuple(dict.fromkeys(own + other)) if other else own for own, other in zip(builds, more, strict=True)
            ]
        return builds, arms


def _function_names(segment: Segment, functions: Int64s) -> list[tuple[str | None, str | None]]:
    numbers = functions.tolist()
    names: dict[int, tuple[str | None, str | None]] = {-1: (None, None)}
    if wanted := set(numbers) - {-1}:
        plain, qualified = segment.function_names(), segment.function_names(qualified=True)
        names.update((number, (plain[number], qualified[number])) for number in wanted)
    return [names[number] for number in numbers]


class LineNumbering:
    """Turns a segment's lines into one file's line numbers."""

    def __init__(self, segment: Segment, file: int) -> None:
        layout = segment.layout
        self._first, self._end = layout.file_lines.item(file), layout.file_lines.item(file + 1)
        self._numbers = (
            segment.excerpts[file].lines if layout.partial.item(file) else range(1, self._end - self._first + 1)
        )

    def number(self, line: int) -> int:
        return self._numbers[line - self._first]

    def around(self, line: int, others: range, distance: int, texts: dict[int, bytes]) -> tuple[Line, ...]:
        numbered = ((self.number(other), other) for other in others if self._first <= other < self._end)
        return tuple(Line(n, texts[other].decode()) for n, other in numbered if abs(n - self.number(line)) <= distance)


def _matches(raw: bytes, marks: list[_Mark], line: int, numbering: LineNumbering) -> tuple[Match, ...]:
    # How many code points start before each byte.
    points = None if raw.isascii() else np.concatenate(([0], (np.frombuffer(raw, np.uint8) >> 6 != 2).cumsum()))
    matches: dict[tuple[int, int, str | None], Match] = {}
    for start, detail, binding, name, meaning in marks:
        symbol, chain = (name, None) if isinstance(name, str) else (spelling(name), getattr(name, "chain", None))
        if isinstance(name, Symbol) and name.kind:
            meaning = name
        end = min(start + (detail >> ROLE_BITS or (len(symbol.encode()) if symbol else 0)), len(raw))
        if points is not None:
            start, end = points.item(start), points.item(end)
        # Several terms may have found the same occurrence.
        if chain or (start, end, symbol) not in matches:
            role = None if symbol is None else ROLES[detail & ROLE_MASK]
            bound_line = line - binding // 2 if binding % 2 else line + binding // 2
            definition = numbering.number(bound_line) if binding else None
            qualified, kind = (meaning.qualified_name or None, meaning.kind) if meaning else (None, None)
            matches[start, end, symbol] = Match(symbol, start, end, role, definition, chain, qualified, kind)
    return tuple(matches.values())


def _pasted_first(raw: bytes, marks: list[_Mark]) -> list[_Mark]:
    """Among the C++ names that start at one place, those that are not the text there come first."""
    if len(marks) < 2 or len({mark[0] for mark in marks}) == len(marks):
        return marks

    def order(mark: _Mark) -> tuple[int, bool]:
        start, detail, _, name, _ = mark
        written = (spelling(name) or "").encode()
        return start, raw[start : start + (detail >> ROLE_BITS or len(written))] == written or not written

    return sorted(marks, key=order)
