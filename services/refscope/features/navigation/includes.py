"""The file that an `#include` line names, or TableGen's `include`."""

import posixpath
import re

from refscope.features.navigation.cursor import Cursor
from refscope.features.navigation.marks import Mark, start_of, warn
from refscope.features.navigation.subject import Subject
from refscope.features.source_view import SourceView
from refscope.index.arrays import where
from refscope.index.globs import Glob
from refscope.languages.tablegen.includes import IncludeGraph
from refscope.links.cpp.include_paths import IncludePaths
from refscope.query.terms.files import path_masks

_DIRECTIVES = {
    "cpp": re.compile(r'\s*#\s*(?:include|include_next|import)\s*("[^"]+"|<[^>]+>)'),
    "tablegen": re.compile(r'\s*include\s*("[^"]+")'),
}


class Included(Subject):
    def __init__(self, source: SourceView, cursor: Cursor, found: re.Match[str]) -> None:
        super().__init__(source, found[1], found.span(1))
        self._includer = cursor.file.stored

    def definitions(self) -> list[Mark]:
        snapshot, name = self.source.snapshot, self.name[1:-1]
        masks = path_masks([Glob.of(posixpath.basename(name) or name)], snapshot, snapshot.segments)
        listed = (segment.paths.pick(where(mask)) for segment, mask in zip(snapshot.segments, masks, strict=True))
        paths = [path for some in listed for path in some if snapshot.place(path)]
        if self._includer.language == "cpp":
            path = IncludePaths(paths).find(self._includer.path, self.name)
        else:
            path = IncludeGraph(dict.fromkeys(paths, ())).resolve(self._includer.path, name)
        if path is None or not self.source.file(path).stored.lines:
            warn(self.source, f"{self.source.name} has no {self.name}, or it is empty; a build may generate it")
            return []
        return [start_of(self.source.file(path))]

    def references(self) -> list[Mark]:
        warn(self.source, f'the includers of a file are not listed; the query `"{self.name[1:-1]}"` finds its name')
        return []


def included(source: SourceView, cursor: Cursor) -> Included | None:
    directive = _DIRECTIVES.get(cursor.file.stored.language)
    return Included(source, cursor, found) if directive and (found := directive.match(cursor.text)) else None
