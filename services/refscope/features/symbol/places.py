"""Finds where a symbol is declared and defined. A symbol holds no line, so these are found among its references."""

from itertools import islice

from refscope.features.source_view import Reference, SourceView, literal_term
from refscope.index.analysis import DECL, DEF
from refscope.index.layers import namesake_pattern
from refscope.index.symbols import MARK_BITS, Symbol
from refscope.model import Site
from refscope.query.syntax import Query


class Places:
    """The declarations and definitions of one name. Each list is in the order of paths and positions."""

    def __init__(self, source: SourceView, name: str) -> None:
        self._source, self._name = source, name
        self._by_path: dict[str, list[Reference]] = {}
        self._everywhere: dict[tuple[str, str], list[Reference]] = {}

    def declaration(self, use: Reference) -> Reference | None:
        """Of the overload that this use selects."""
        symbol = use.symbol
        if symbol.kind == "local":
            return self._of_local(use)
        if symbol.kind == "namespace" or symbol.overload < 0:
            return None
        if not symbol.path:
            # Only a forward declaration was in sight, so a definition is this type's only if it has no rival.
            definitions = self.defined_as(symbol) if symbol.kind == "type" else []
            return definitions[0] if len({each.path for each in definitions}) == 1 else None
        found = [each for each in self._in(symbol.path) if each.symbol == symbol]
        # A macro's argument may stand in another file than the declaration that the macro makes of it.
        found = found or [each for each in self._same_name(None, symbol) if each.symbol == symbol]
        if symbol.kind in ("type", "macro"):
            found = [each for each in found if each.role == DEF] or found
        if symbol.kind == "macro" and symbol.path == use.path:
            found = [each for each in found if each.position <= use.position][-1:] or found
        return next(iter(found), None)

    def definitions(self, declared: Reference) -> list[Reference]:
        symbol = declared.symbol
        if declared.role == DEF:
            return [declared]
        # A prototype's parameter. All locals of a name are one symbol, so others would pass for its definition.
        if symbol.kind == "local":
            return []
        found = self.defined_as(symbol)
        own = [each for each in found if each.symbol == symbol]
        if own or symbol.kind not in ("function", "variable"):
            return own
        # The file that defines it need not include the one that declared it. They are linked by name.
        others = [each for each in found if each.symbol.path != symbol.path and not self._is_file_local(each)]
        return others if len(others) == 1 else []

    def defined_as(self, symbol: Symbol) -> list[Reference]:
        """Every definition that has its qualified name and its kind."""
        return [each for each in self._same_name(None, symbol) if each.role == DEF]

    def overloads(self, symbol: Symbol) -> list[Reference]:
        first: dict[int, Reference] = {}
        for each in self._same_name(symbol.path, symbol) if symbol.path else ():
            first.setdefault(each.symbol.overload, each)
        return list(first.values())

    def _of_local(self, use: Reference) -> Reference | None:
        if use.role in (DEF, DECL):
            return use
        earlier = [each for each in self._in(use.path) if each.symbol == use.symbol and each.position < use.position]
        return next(islice(reversed(earlier), use.marks >> MARK_BITS, None), None)

    def _same_name(self, path: str | None, symbol: Symbol) -> list[Reference]:
        """In one file, or with None in all."""
        wanted = symbol.qualified_name, symbol.kind
        if path is not None:
            return [each for each in self._in(path) if (each.symbol.qualified_name, each.symbol.kind) == wanted]
        if wanted not in self._everywhere:
            rows = self._source.snapshot.resolution.find([namesake_pattern(symbol)])
            self._everywhere[wanted] = self._source.references(rows, roles=(DEF, DECL))
        return self._everywhere[wanted]

    def _in(self, path: str) -> list[Reference]:
        if path not in self._by_path:
            rows = {}
            if self._source.snapshot.place(path):
                file = self._source.file(path)
                rows = self._source.snapshot.resolution.named({file.index: [self._name]}, {file.index: file.span})
            self._by_path[path] = self._source.references(rows, roles=(DEF, DECL))
        return self._by_path[path]

    def _is_file_local(self, definition: Reference) -> bool:
        segment = self._source.snapshot.segments[definition.segment]
        number = segment.function_at(definition.position)
        return number >= 0 and bool(segment.functions.file_local[number])


def records(source: SourceView, name: str) -> list[Site]:
    """The outermost places of the TableGen records that `def:` finds for this name."""
    hits = source.hits(Query((literal_term("def", [name]), literal_term("lang", ["tablegen"]))))
    places = (match.chain[0] if match.chain else Site(hit.path, hit.line) for hit in hits for match in hit.matches)
    return list(dict.fromkeys(places))
