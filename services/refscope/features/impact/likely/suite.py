"""A source's tests, and the ways to ask which of them have something. A set of tests is an array of their numbers."""

import re
from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from refscope.cost import keep
from refscope.features.folders_of_tests import in_tests
from refscope.features.impact.changes import ChangedFile
from refscope.features.impact.types import TestKind
from refscope.features.source_view import SourceView, literal_term
from refscope.index import tables
from refscope.index.analysis import RUN
from refscope.index.arrays import COLUMN_BITS, NOTHING, where
from refscope.index.codec import Int64s
from refscope.index.globs import Glob
from refscope.index.names import Pattern
from refscope.matching.run import Run
from refscope.query.planning import plan_of
from refscope.query.syntax import Query

_UNIT_TEST = re.compile(r"(?:(?:^|/)unittests/.*|[^/]_test)\.(?:cpp|cc|mm)$")
# libc++'s tests are run by lit, but their names say how, in place of a RUN line.
_NAMED_LIT_TEST = re.compile(r"\.(?:pass|verify|fail)\.(?:cpp|c|mm)$")
_TEST_BYTES = 200


def kind_of(path: str, has_run_line: bool) -> TestKind | None:
    if not in_tests(path) or "/Inputs/" in path:
        return None
    return "lit" if has_run_line or _NAMED_LIT_TEST.search(path) else "unit" if _UNIT_TEST.search(path) else None


def kind_of_changed(file: ChangedFile) -> TestKind | None:
    """Where the file's text is not known, what its hunks show must do."""
    texts: Iterable[str] = (line.text for line in file.sides.new or file.sides.old or ())
    if file.holds == "neither" and not file.stored_path:
        texts = (row for diff in file.diffs for hunk in diff.hunks for row in hunk.rows)
    return kind_of(file.path, any("RUN:" in text for text in texts))


def is_test_input(file: ChangedFile) -> bool:
    """Code in a lit test is no part of the program."""
    return kind_of_changed(file) == "lit" or (in_tests(file.path) and "/Inputs/" in file.path)


class Hits(NamedTuple):
    """Tests in ascending order, and how often each has the thing."""

    tests: Int64s
    counts: Int64s


def hits_of(tests: Iterable[Int64s]) -> Hits:
    every = np.concatenate([NOTHING, *tests])
    counts = np.bincount(every[every >= 0])
    return Hits(where(counts > 0), counts[counts > 0])


class Suite:
    def __init__(self, source: SourceView) -> None:
        self.source, self._segments = source, source.snapshot.segments
        self.paths: list[str] = []
        self.kinds: list[TestKind] = []
        # For each segment that has tests, each file's number as a test, or -1.
        self._numbers: dict[int, Int64s] = {}
        self._running: dict[str, Hits] = {}
        lines = []
        has_run_line = self._positions(range(len(self._segments)), [Pattern(Glob.of("RUN"))], in_run_lines=True)
        for index, segment in enumerate(self._segments):
            runs, live = np.zeros(segment.info.files, np.bool_), source.snapshot.live_files(index)
            runs[segment.layout.files_at(has_run_line.get(index, NOTHING))] = True
            paths = segment.paths.all()
            kinds = list(map(kind_of, paths, runs.tolist()))
            if (is_test := np.array(list(map(bool, kinds))) & (True if live is None else live)).any():
                self._numbers[index] = np.where(is_test, is_test.cumsum() - 1 + len(self.paths), -1)
                self.paths += compress(paths, is_test)
                self.kinds += filter(None, compress(kinds, is_test))
                lines.append(np.diff(segment.layout.file_lines)[is_test])
        self.lines = np.concatenate([NOTHING, *lines])
        keep(len(self.paths) * _TEST_BYTES)

    @cached_property
    def by_path(self) -> dict[str, int]:
        return dict(zip(self.paths, range(len(self.paths)), strict=True))

    def naming(self, *names: str) -> Hits:
        return self.matching([Pattern(Glob.of(name)) for name in names])

    def running(self, word: str) -> Hits:
        """The tests that have it on a RUN line."""
        if word not in self._running:
            self._running[word] = self.matching([Pattern(Glob.of(word))], in_run_lines=True)
        return self._running[word]

    def matching(self, patterns: list[Pattern], *, in_run_lines: bool = False) -> Hits:
        return self._hits(self._positions(self._numbers, patterns, in_run_lines).items())

    def quoting(self, text: str, folder: str) -> Hits:
        """The tests under this folder that have the text, even in a comment."""
        query = Query((literal_term("text", [text]), literal_term("path", [f"{folder}test"])))
        reader = self.source.reader
        run = Run(reader, plan_of(query), reader.settings.query_seconds, [(self.source.name, self.source.snapshot.id)])
        indexes = {segment.info.id: index for index, segment in enumerate(self._segments)}
        found = (step.found for step in run.scan(0) if step.found.occurrences.size)
        return self._hits((indexes[each.segment.info.id], each.occurrences.positions) for each in found)

    def _hits(self, found: Iterable[tuple[int, Int64s]]) -> Hits:
        return hits_of(
            self._numbers[index][self._segments[index].layout.files_at(positions)]
            for index, positions in found
            if index in self._numbers
        )

    def _positions(self, indexes: Iterable[int], patterns: list[Pattern], in_run_lines: bool) -> dict[int, Int64s]:
        """Each is the start of a line."""
        keys = {index: self._segments[index].key(tables.SYMBOLS) for index in indexes}
        search, found = self.source.reader.term_search(list(keys.values()), patterns), {}
        for index, key in keys.items():
            if (postings := search.postings(key)).terms:
                lines = postings.column(0)
                found[index] = (
                    lines[postings.column(2) & tables.ROLE_MASK == RUN] if in_run_lines else lines
                ) << COLUMN_BITS
        return found
