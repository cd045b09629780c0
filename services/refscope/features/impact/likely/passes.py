"""Tells which passes a file belongs to, from the names that the source registers for the command line."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from refscope.features.source_view import SourceView
from refscope.index import tables
from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.matching.finders import occurrences_of

# DEBUG_TYPE is often another macro, such as PASS_NAME.
_DEBUG_TYPE = re.compile(r'#[ \t]*define[ \t]+(?:DEBUG_TYPE|\w+_NAME)[ \t]+"([\w-]+)"')
# A pass of LLVM's new manager has `run`; one of MLIR's derives from a generated base.
_PASS_CLASS = re.compile(r"::run\(|impl::(\w+)Base\b")
_OPTION = re.compile(r"\bcl::|Option\s*<")
# A file with more is a list of passes.
_MOST_OWN = 8
_MOST_NEIGHBOURS = 24
_LINES_ABOVE = 60


class _Registration(NamedTuple):
    line: int
    column: int
    name: str


class Passes:
    def __init__(self, source: SourceView) -> None:
        self._source = source
        self._by_path: defaultdict[str, list[_Registration]] = defaultdict(list)
        segments = source.snapshot.segments
        keys = [segment.key(tables.REGISTERED) for segment in segments]
        search = source.reader.term_search(keys, [Pattern(Glob((Wild.ANY,)))])
        for index, (segment, key) in enumerate(zip(segments, keys, strict=True)):
            if (postings := search.postings(key)).terms:
                found, live = occurrences_of(postings, has_qualifiers=False).sorted(), source.snapshot.live_files(index)
                files = segment.layout.files_at(found.positions)
                lines = (found.positions >> COLUMN_BITS) - segment.layout.file_lines[files] + 1
                columns = files, lines, found.positions & COLUMN_MASK, found.name_numbers
                for file, line, column, name in np.column_stack(columns).tolist():
                    if (live is None or live[file]) and not segment.layout.partial[file]:
                        self._by_path[segment.paths[file]].append(_Registration(line, column, postings.terms[name]))
        self._names = {each.name for some in self._by_path.values() for each in some}

    def of_file(self, path: str) -> set[str]:
        """Those that it registers, that its DEBUG_TYPE names, or whose classes it implements."""
        if not path.endswith((".cpp", ".h")) or (file := self._source.file(path)).stored.partial:
            return set()
        own = {each.name for each in self._by_path.get(path, ()) if not self._is_option(file.rows, each.line)}
        names = (own if len(own) <= _MOST_OWN else set()) | (self._names & set(_DEBUG_TYPE.findall(file.text)))
        for found in _PASS_CLASS.finditer(file.text):
            owner = found[1] or re.split(r"\W", file.text[max(found.start() - 100, 0) : found.start()])[-1]
            names.update(self._by_class.get(owner, ()))
        return names

    def of_folder(self, folder: str) -> set[str]:
        """Those of the files right in it, or none if it has too many files to be about one thing."""
        snapshot, pattern = self._source.snapshot, Pattern(join_globs(f"{folder}/", Wild.ANY, ".cpp"))
        found = {path for segment in snapshot.segments for path in segment.paths.pick(segment.paths.matching(pattern))}
        paths = [path for path in found if path.rpartition("/")[0] == folder and snapshot.place(path)]
        return set().union(*map(self.of_file, paths)) if len(paths) <= _MOST_NEIGHBOURS else set()

    def in_lines(self, path: str, first: int, last: int) -> list[str]:
        """The passes and options that these lines register."""
        return [each.name for each in self._by_path.get(path, ()) if first <= each.line <= last]

    @staticmethod
    def _is_option(rows: list[str], line: int) -> bool:
        statement = "\n".join([*rows[max(line - _LINES_ABOVE, 0) : line - 1], ""]).rpartition(";\n")[2]
        return bool(_OPTION.search(statement + rows[line - 1]))

    @cached_property
    def _by_class(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for path in self._by_path:
            for owner, name in self._owners(path) if path.endswith(("Registry.def", "Passes.td")) else ():
                found[owner].add(name)
        return found

    def _owners(self, path: str) -> Iterator[tuple[str, str]]:
        file, registrations = self._source.file(path), self._by_path[path]
        if path.endswith(".td"):
            # A record's first name is the pass's. Its options follow.
            firsts = {file.function_at(line, column): name for line, column, name in reversed(registrations)}
            yield from ((file.segment.function_names()[number], name) for number, name in firsts.items() if number >= 0)
            return
        for line, _, name in registrations:
            if owner := re.search(rf'"{re.escape(name)}",\s*"?(\w+)', " ".join(file.rows[line - 1 : line + 1])):
                yield owner[1], name
