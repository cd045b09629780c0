"""Each collector gathers one kind of fact from a segment's files, by byte offset, and then encodes it by position."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from refscope.index import tables
from refscope.index.analysis import Declaration, Function, Ints, Labelled, References, Statements
from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK, array_of, holding, line_starts, pack_positions
from refscope.index.codec import Array, Int64s, to_planes
from refscope.index.names import frame
from refscope.index.numbering import NumberedText, Numbering
from refscope.index.regions import flatten
from refscope.index.terms import build_terms
from refscope.index.written import Written
from refscope.store.protocol import Blob


class Lines:
    """Turns offsets into the segment's text into positions."""

    def __init__(self, text: bytes) -> None:
        self.starts = line_starts(text)

    def positions(self, offsets: NDArray[Any]) -> Int64s:
        lines = holding(self.starts, offsets)
        positions: Int64s = lines << COLUMN_BITS | (offsets - self.starts[lines])
        return positions

    def ends(self, offsets: NDArray[Any]) -> Int64s:
        """For exclusive ends, which stay on the line of their last byte."""
        return self.positions(offsets - 1) + 1


def _joined(parts: Sequence[NDArray[Any]], dtype: type[np.integer[Any]]) -> NDArray[Any]:
    return np.concatenate(parts, dtype=dtype, casting="unsafe") if parts else np.empty(0, dtype)


def _one_line(name: str) -> bytes:
    return name.replace("\n", " ").encode()


class OccurrenceCollector:
    """Names that are `Written` get their numbers only at the end, from the segment's text."""

    def __init__(self, name: str) -> None:
        self._name, self.numbering = name, Numbering()
        self._offsets: list[NDArray[Any]] = []
        self._lengths: list[NDArray[Any]] = []
        self._roles: list[NDArray[Any]] = []
        self._named_rows: list[NDArray[Any]] = []
        self._named_as: list[NDArray[Any]] = []
        self._bound_rows: list[NDArray[Any]] = []
        self._bound_to: list[NDArray[Any]] = []
        self._rows = 0

    def add(self, base: int, references: References, bindings: Ints | None = None) -> None:
        names, starts, ends, roles = references
        if not (count := len(starts)):
            return
        listed = names.implied if isinstance(names, Written) else names
        named_rows = np.arange(count - len(listed), count)
        if (starts[1:] < starts[:-1]).any():
            order = starts.argsort(kind="stable")
            starts, ends, roles = starts[order], ends[order], roles[order]
            bindings = None if bindings is None else bindings[order]
            named_rows = order.argsort()[named_rows] if listed else named_rows
        offsets = starts.astype(np.int32)
        self._lengths.append(ends.astype(np.int32) - offsets)
        self._offsets.append(offsets + base)
        self._roles.append(roles)
        if listed:
            self._named_rows.append(named_rows + self._rows)
            self._named_as.append(self.numbering.number(listed))
        if bindings is not None:
            bound = np.flatnonzero(bindings >= 0)
            self._bound_rows.append(bound + self._rows)
            self._bound_to.append(bindings[bound].astype(np.int64) + base)
        self._rows += count

    def finish(self, segment: str, lines: Lines, text: NumberedText | None = None) -> list[Blob]:
        """If any names were `Written`, it needs the text, numbered with this collector's `numbering`."""
        offsets, details = _joined(self._offsets, np.int32), _joined(self._lengths, np.int32)
        named_rows, named_as = _joined(self._named_rows, np.int64), _joined(self._named_as, np.int32)
        assert text or len(named_rows) == len(offsets)
        numbers = text.number_spans(offsets, details) if text else np.empty(len(offsets), np.int32)
        numbers[named_rows] = named_as
        terms = self.numbering.terms()
        if self._name in (tables.QUALIFIED, tables.OPCODES):
            terms = [tables.qualified_term(term) for term in terms]
            name_lengths = np.fromiter((term.index(b"\t") for term in terms), np.int32, len(terms))
        else:
            # Names that came as lists were numbered first.
            name_lengths = np.fromiter(map(len, terms), np.int32, named_as.max(initial=-1) + 1)
        lengths = details[named_rows]
        details.fill(0)
        details[named_rows] = np.where(lengths == name_lengths[named_as], 0, lengths << tables.ROLE_BITS)
        details |= _joined(self._roles, np.uint8)
        for parts in (self._offsets, self._lengths, self._roles):
            parts.clear()

        starts = lines.starts.astype(np.int32)
        per_line = np.diff(offsets.searchsorted(starts))
        line_numbers = np.arange(len(per_line), dtype=np.int32).repeat(per_line)
        offsets -= starts[:-1].repeat(per_line)

        bindings = np.zeros(len(offsets), np.int32)
        bound = _joined(self._bound_rows, np.int64)
        above = line_numbers[bound] - holding(lines.starts, _joined(self._bound_to, np.int64))
        bindings[bound] = np.where(above >= 0, 2 * above + 1, -2 * above)
        return build_terms(f"{segment}/{self._name}", terms, numbers, (line_numbers, offsets, details, bindings))


class FunctionCollector:
    def __init__(self) -> None:
        self._functions: list[Function] = []
        self._bases: list[int] = []
        self.file_starts = [0]

    def add(self, base: int, functions: list[Function]) -> None:
        self._functions += functions
        self._bases += [base] * len(functions)
        self.file_starts.append(len(self._functions))

    def names(self, *, qualified: bool) -> bytes:
        return frame(_one_line(each.qualified_name if qualified else each.name) for each in self._functions)

    def finish(self, lines: Lines) -> tuple[tables.FunctionsTable, Int64s, Int64s]:
        """The table, and the regions' starts and functions."""
        functions, bases = self._functions, np.array(self._bases, np.int64)
        spans = [(f.start, f.end, f.name_start, f.name_end) for f in functions]
        starts, ends, name_starts, name_ends = np.array(spans, np.int64).reshape(-1, 4).T + bases
        others = [(number, *stretch) for number, function in enumerate(functions) for stretch in function.also]
        owners, other_starts, other_ends = np.array(others, np.int64).reshape(-1, 3).T
        owners = np.concatenate((np.arange(len(functions)), owners))
        all_starts = np.concatenate((starts, other_starts + bases[owners[len(functions) :]]))
        all_ends = np.concatenate((ends, other_ends + bases[owners[len(functions) :]]))
        # A stretch is at least a byte long, so that an empty row of a listing keeps its function.
        opening, closing = lines.positions(all_starts), lines.ends(np.maximum(all_ends, all_starts + 1))

        names = lines.positions(name_starts)
        name_lines = names >> COLUMN_BITS
        table = tables.FunctionsTable(
            name_lines=to_planes(name_lines),
            name_columns=to_planes(names & COLUMN_MASK),
            name_lengths=to_planes(name_ends - name_starts),
            lines_above=to_planes(np.maximum(name_lines - (opening[: len(functions)] >> COLUMN_BITS), 0)),
            lines_below=to_planes(np.maximum((closing[: len(functions)] >> COLUMN_BITS) - name_lines, 0)),
            file_local=bytes(function.file_local for function in functions),
        )
        return table, *flatten(opening, closing, owners)


class StatementCollector:
    def __init__(self) -> None:
        self._offsets: list[NDArray[Any]] = []
        self._back: list[NDArray[Any]] = []

    def add(self, base: int, statements: Statements | None) -> None:
        # Every file opens a piece, so that no statement runs on from the file before.
        self._offsets.append(np.array([base]))
        self._back.append(np.array([statements is not None]))
        if statements is not None:
            self._offsets.append(statements.starts.astype(np.int64) + base)
            self._back.append(np.arange(1, len(statements.heads) + 1) - statements.heads)

    def finish(self, lines: Lines) -> tables.StatementsTable:
        starts = lines.positions(_joined(self._offsets, np.int64))
        return tables.StatementsTable(pack_positions(starts), to_planes(_joined(self._back, np.int64)))


class StretchCollector:
    def __init__(self) -> None:
        self._stretches: list[tuple[int, int, tuple[str, ...]]] = []

    def add(self, base: int, stretches: list[Labelled]) -> None:
        self._stretches += [(base + start, base + end, labels) for start, end, labels in stretches if start < end]

    def finish(self, lines: Lines) -> tables.StretchesTable:
        self._stretches.sort()
        spans = [(start, end, len(labels)) for start, end, labels in self._stretches]
        start_offsets, end_offsets, counts = np.array(spans, np.int64).reshape(-1, 3).T
        starts, ends = lines.positions(start_offsets), lines.ends(end_offsets)
        return tables.StretchesTable(
            starts=pack_positions(starts),
            end_lines_below=to_planes((ends >> COLUMN_BITS) - (starts >> COLUMN_BITS)),
            end_columns=to_planes(ends & COLUMN_MASK),
            counts=to_planes(counts),
            labels=frame(_one_line(label) for _, _, labels in self._stretches for label in labels),
        )


class DeclarationCollector:
    def __init__(self) -> None:
        self._parts: list[Array] = [np.empty((0, len(Declaration._fields)), np.int64)]

    def add(self, base: int, declarations: list[Declaration]) -> None:
        if declarations:
            self._parts.append(array_of([*chain(*declarations)]).reshape(len(declarations), -1) + base)

    def finish(self, lines: Lines) -> tables.DeclarationsTable:
        rows = np.concatenate(self._parts)
        name, start, end, comment_start, comment_end = rows[rows[:, 0].argsort(kind="stable")].T
        names = lines.positions(name)
        name_lines = names >> COLUMN_BITS
        # No comment is stored as an empty one at the start of the name's line, which is all zeros.
        comment = np.where(
            comment_start < comment_end,
            (lines.positions(comment_start), lines.ends(comment_end)),
            name_lines << COLUMN_BITS,
        )
        edges = lines.positions(start), lines.ends(end), *comment
        distances = [(edge >> COLUMN_BITS) - name_lines for edge in edges]
        return tables.DeclarationsTable(
            names=pack_positions(names),
            lines=[to_planes(np.where(below >= 0, 2 * below, -2 * below - 1)) for below in distances],
            columns=[to_planes(edge & COLUMN_MASK) for edge in edges],
        )
