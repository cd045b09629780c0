"""Finds what depends on the TableGen that a patch touches: the records that name it, and those that are made from it.

The link step stored each generated name with the chain of places that make it. So a multiclass or a defm makes the
names whose chains pass through it. A class is in no chain: its records come from the statements that have it as a
parent, or a class derived from it. A record that one of those statements writes out is not generated, and counts as it
is.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from refscope.cost import keep
from refscope.features.impact.touching import Edit
from refscope.features.impact.types import Named
from refscope.features.source_view import SourceView
from refscope.index import tables
from refscope.index.analysis import DEF, USE
from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK, holding
from refscope.index.globs import Glob
from refscope.index.names import Pattern
from refscope.languages.tablegen.masking import mask
from refscope.links.tablegen.lookup import Stretch, generated_at
from refscope.matching.budget import Budget
from refscope.matching.finders import occurrences_of
from refscope.model import LANGUAGES

_ARGUMENTS = re.compile(rb"<[^<>]*>")
_BEFORE_PARENT = re.compile(rb"\b(?:defm?|class)\b[^:;]*+:[\w\s,]*+\Z")
_RECORD_BYTES = 300


class _Use(NamedTuple):
    """A name in a scope, which is the class, multiclass or record around it. `statement` ends at its line."""

    path: str
    column: int
    scope: Named | None
    keyword: bytes
    statement: Stretch


class Records:
    def __init__(self, source: SourceView, budget: Budget) -> None:
        self._source, self._budget = source, budget
        self._segments = source.snapshot.segments
        self._files = {}
        self._scope = cache(self._read_scope)
        for index, segment in enumerate(self._segments):
            live, layout = source.snapshot.live_files(index), segment.layout
            files = (
                (layout.languages == LANGUAGES.index("tablegen")) & ~layout.partial & (True if live is None else live)
            )
            if files.any():
                self._files[index] = files

    def fill(self, edits: Sequence[Edit], limit: int) -> list[list[Named]]:
        """Fills in the rows of the edits, and gives all the records of each that has any."""
        stretches: dict[int, Collection[Stretch]] = {}
        made: dict[int, set[Named]] = {}
        for number, (row, _, _, _, stored) in enumerate(edits):
            if not stored or row.kind not in ("record", "class", "multiclass"):
                continue
            uses = self._uses_of({(row.name, row.path)}) if re.fullmatch(r"\w+", row.name) else []
            users = {
                use.scope or use.statement: Named(use.scope.name if use.scope else None, use.path, use.statement.last)
                for use in uses
            }
            if row.kind == "class":
                stretches[number], made[number] = self._derived(row.name, row.path, uses)
            else:
                lines = [
                    line for at in stored.outline.rows(stored.part.span) if (line := stored.outline.lines[at].stored)
                ]
                stretches[number], made[number] = [Stretch(row.path, lines[0], lines[-1])], set()
            # A record that a class makes is listed as that.
            others = [user for scope, user in users.items() if scope not in made[number]]
            row.users, row.user_count = (row.users + others)[:limit], row.user_count + len(others)
        for number, (name, (place,)) in generated_at(self._source.snapshot, stretches):
            keep(_RECORD_BYTES)
            made[number].add(Named(name, place.path, place.line))
        records = {number: sorted(some, key=attrgetter("path", "line", "name")) for number, some in made.items()}
        for number, some in records.items():
            edits[number].row.records, edits[number].row.record_count = some[:limit], len(some)
        return list(records.values())

    def _derived(self, name: str, path: str, uses: list[_Use]) -> tuple[set[Stretch], set[Named]]:
        stretches: set[Stretch] = set()
        written, seen = set(), {(name, path)}
        while uses:
            classes = set()
            for use in filter(self._is_parent, uses):
                if use.keyword == b"class" and use.scope and use.scope.name:
                    classes.add((use.scope.name, use.path))
                    continue
                stretches.add(use.statement)
                if use.keyword == b"def" and use.scope and re.fullmatch(r"\w+", use.scope.name or ""):
                    written.add(use.scope)
            fresh = classes - seen
            seen |= fresh
            uses = self._uses_of(fresh)
        return stretches, written

    def _is_parent(self, use: _Use) -> bool:
        """Whether it stands among a definition's parents, and not in an argument, a type or a body."""
        rows = self._source.file(use.path).rows[use.statement.first - 1 : use.statement.last]
        before = "\n".join(rows[:-1]).encode() + b"\n" + rows[-1].encode()[: use.column]
        head, changes = mask(before).syntax, 1
        while changes:
            head, changes = _ARGUMENTS.subn(b"", head)
        return bool(_BEFORE_PARENT.search(head))

    def _uses_of(self, definitions: Collection[tuple[str, str]]) -> list[_Use]:
        """Each definition is a name and its path. Targets reuse names, so a use means the nearest in the tree."""
        homes: defaultdict[str, set[str]] = defaultdict(set)
        found = []
        for name, role, use in self._occurrences({name for name, _ in definitions}):
            if role == DEF and use.scope and use.scope.name == name:
                homes[name].add(use.path)
            elif role == USE:
                found.append((name, use))

        @cache
        def is_meant(name: str, path: str) -> bool:
            nearness = {home: len(os.path.commonpath((home, path))) for home in homes[name]}
            return any((name, home) in definitions for home, near in nearness.items() if near == max(nearness.values()))

        return sorted((use for name, use in found if is_meant(name, use.path)), key=lambda use: use.statement)

    def _occurrences(self, names: Collection[str]) -> Iterator[tuple[str, int, _Use]]:
        keys = {index: self._segments[index].key(tables.SYMBOLS) for index in self._files}
        search = self._source.reader.term_search(list(keys.values()), [Pattern(Glob.of(name)) for name in names])
        for index, key in keys.items() if names else ():
            if not (postings := search.postings(key)).terms:
                continue
            segment, found = self._segments[index], occurrences_of(postings, has_qualifiers=False)
            found = found.take(self._files[index][segment.layout.files_at(found.positions)]).sorted()
            layout, starts = segment.layout, segment.statements.starts
            files = layout.files_at(found.positions)
            heads = starts[holding(starts, found.positions)]
            lines = ((each >> COLUMN_BITS) - layout.file_lines[files] + 1 for each in (heads, found.positions))
            columns = found.name_numbers, found.roles, files, layout.functions_at(found.positions), *lines
            columns += (found.positions & COLUMN_MASK,)
            keep(found.size * _RECORD_BYTES)
            for name, role, file, number, first, line, column in np.column_stack(columns).tolist():
                path = segment.paths[file]
                scope, keyword = self._scope(path, number) if number >= 0 else (None, b"")
                statement = Stretch(path, first, line)
                yield postings.terms[name], role, _Use(path, column, scope, keyword, statement)

    def _read_scope(self, path: str, number: int) -> tuple[Named, bytes]:
        """With the keyword that defines it."""
        self._budget.check_time()
        file = self._source.file(path)
        start = file.segment.functions.name_spans(np.array([number]))[0].item()
        row = (start >> COLUMN_BITS) - file.first_line
        words = file.rows[row].encode()[: start & COLUMN_MASK].split()
        return Named(file.segment.function_names()[number], path, row + 1), words[-1] if words else b""
