"""One source, as clues ask about it: files by the end of a path, functions by name, and any place as a hit."""

import posixpath
from functools import cache
from itertools import takewhile

import numpy as np
from propcache import cached_property

from refscope.features.calls.functions import Function, FunctionTable
from refscope.features.source_view import SourceView, literal_term
from refscope.index import tables, views
from refscope.index.arrays import COLUMN_MASK
from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.tables import ROLE_BITS
from refscope.links.tablegen.facts import Place
from refscope.matching.found import Found
from refscope.matching.meanings import Meanings
from refscope.matching.occurrences import unbound
from refscope.matching.render import render
from refscope.model import Hit
from refscope.query.syntax import Query


def path_parts(printed: str) -> list[str]:
    return posixpath.normpath(printed.replace("\\", "/")).split("/")


def shared_ending(path: str, printed: str) -> int:
    """How many of their last parts a stored path and a printed one have in common."""
    pairs = zip(reversed(path.split("/")), reversed(path_parts(printed)), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


class Tree:
    def __init__(self, source: SourceView) -> None:
        self.source, self.snapshot = source, source.snapshot
        self._meanings = Meanings(self.snapshot)
        self._named = cache(self._files_named)

    @cached_property
    def functions(self) -> FunctionTable:
        return FunctionTable(self.source)

    @cached_property
    def layouts(self) -> list[views.Layout]:
        """With the segments' paths, in two requests."""
        cache, segments = self.source.reader.cache, self.snapshot.segments
        cache.get_many([segment.key(tables.PATHS) for segment in segments], views.Paths)
        return list(self.snapshot.layouts(range(len(segments))).values())

    def files(self, printed: str) -> list[str]:
        """The whole files of that name whose paths end most like the printed one."""
        shared = {path: shared_ending(path, printed) for path in self._named(path_parts(printed)[-1])}
        return [path for path, parts in shared.items() if parts == max(shared.values())]

    def _files_named(self, name: str) -> list[str]:
        patterns, paths = (Pattern(Glob.of(name)), Pattern(join_globs(Wild.ANY, f"/{name}"))), []
        for index, (segment, layout) in enumerate(zip(self.snapshot.segments, self.layouts, strict=True)):
            numbers, live = np.concatenate([*map(segment.paths.matching, patterns)]), self.snapshot.live_files(index)
            paths += segment.paths.pick(numbers[~layout.partial[numbers] & (True if live is None else live[numbers])])
        return sorted(paths)

    def find(self, **terms: str) -> list[Hit]:
        """The hits of a query, given as each term's name and its literal value."""
        return list(self.source.hits(Query(tuple(literal_term(name, [value]) for name, value in terms.items()))))

    def definitions(self, name: str) -> list[Hit]:
        return self.find(**{"def": name})

    def bodies(self, name: str) -> list[Function]:
        return [each for each in self.functions.named(name) if each.definition and not each.partial]

    def hit(self, place: Place) -> Hit:
        file = self.source.file(place.path)
        position, length = np.array([file.position(place.line, place.start)]), place.end - place.start
        occurrences = unbound(position, np.array([length << ROLE_BITS]), [None])
        found = Found(self.source.name, file.segment, occurrences, file.index, self._meanings)
        return next(render(self.source.reader.store, [found], self.source.warnings))

    def whole_line(self, path: str, line: int) -> Hit:
        text = self.lines(path, line, line + 1)[0].encode()
        return self.hit(Place(path, line, len(text) - len(text.lstrip()), len(text)))

    def lines(self, path: str, first: int, end: int) -> list[str]:
        """It reads no more of the file than these, or as many of them as there are."""
        file = self.source.file(path)
        start = file.first_line - 1
        return file.segment.text(start + first, start + min(end, file.stored.lines + 1)).decode().split("\n")[:-1]

    def name_of(self, function: Function) -> Place:
        """Where a function with a body has its name."""
        assert function.definition
        starts, lengths = self.snapshot.segments[function.segment].functions.name_spans(np.array([function.number]))
        column = starts.item() & COLUMN_MASK
        return Place(function.definition.path, function.definition.line, column, column + lengths.item())

    def extent(self, function: Function) -> range:
        """The lines from its name to its end."""
        assert function.definition
        _, named, last = self.snapshot.segments[function.segment].functions.lines(np.array([function.number]))
        return range(function.definition.line, function.definition.line + last.item() - named.item() + 1)
