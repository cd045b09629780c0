"""A unit's files, parsed as each of its roots reads them."""

from collections.abc import Callable
from functools import cache, cached_property

from refscope.languages.density import is_too_dense
from refscope.languages.tablegen.outline import FileOutline
from refscope.languages.tablegen.program import Declarations, IncludedFile
from refscope.languages.tablegen.statements import parse
from refscope.links.tablegen.units import Root, Unit

# `parse`, behind a cache.
Parser = Callable[[str, bytes, tuple[tuple[int, int], ...]], FileOutline]


class Readings:
    """A file that `is_too_dense` is read as empty."""

    def __init__(self, unit: Unit, text_of: Callable[[str], bytes], parser: Parser, library_parser: Parser) -> None:
        self._unit, self._text_of = unit, text_of
        self._parse, self._parse_library = parser, library_parser
        self.is_too_dense = cache(lambda path: is_too_dense(text_of(path)))

    def of(self, root: Root) -> list[IncludedFile]:
        readings = []
        for (path, switched_off, position), wanted in zip(root.visits, root.wanted, strict=True):
            parser = self._parse if wanted else self._parse_library
            outline = parse(path, b"") if self.is_too_dense(path) else parser(path, self._text_of(path), switched_off)
            readings.append(IncludedFile(outline, position, wanted))
        return readings

    def neighbours(self) -> Declarations:
        return self._neighbours

    @cached_property
    def _neighbours(self) -> Declarations:
        outlines = {each.outline for root in self._unit.roots for each in self.of(root) if each.wanted}
        return Declarations.unambiguous(outlines)
