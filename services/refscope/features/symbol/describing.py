"""Gathers what is stored about the name at a place."""

import re

from msgspec.structs import replace

from refscope.errors import NotFoundError, RefscopeError
from refscope.features.source_view import Reference, SourceFile, SourceView, open_sources
from refscope.features.symbol.places import Places, records
from refscope.features.symbol.text import comment_of, signature_of
from refscope.features.symbol.types import Meaning, SymbolInfo
from refscope.index.arrays import COLUMN_BITS
from refscope.index.globs import Glob
from refscope.index.layers import name_pattern
from refscope.index.reader import IndexReader
from refscope.index.symbols import PASTED, Symbol, is_unknown

_WORD = re.compile(r"~?([\w$]+)")


def symbol_at(reader: IndexReader, source: str | None, path: str, line: int, column: int) -> SymbolInfo:
    """`column` counts code points from 0, and may be anywhere in the name."""
    name = source or _only_source(reader)
    return reader.on_source(name, lambda snapshot: _at(SourceView(reader, name, snapshot.id), path, line, column))


def _only_source(reader: IndexReader) -> str:
    names = [source.name for source in open_sources(reader)]
    if len(names) > 1:
        raise RefscopeError(f"say which source is meant: {', '.join(names)}")
    return names[0]


def _at(source: SourceView, path: str, line: int, column: int) -> SymbolInfo:
    file = source.file(path)
    if (row := file.row(line)) is None:
        raise NotFoundError(f"line {line} of {path!r} is not stored")
    segment, row = file.segment, file.first_line + row
    text = segment.text(row, row + 1).decode()
    word = next((each for each in _WORD.finditer(text) if column < each.end()), None)
    name, start = (word[1], word.start(1)) if word and word.start() <= column else (None, column)
    position = row << COLUMN_BITS | len(text[:start].encode())

    info = SymbolInfo(source=source.name, symbol=name)
    if (number := segment.function_at(position)) >= 0:
        plain, qualified = segment.function_names()[number], segment.function_names(qualified=True)[number]
        info = replace(info, function=plain, qualified_function=qualified)
    if reason := why_no_symbols(source, file):
        return replace(info, warnings=(reason,))
    if name is None:
        return replace(info, warnings=("there is no name there",))

    uses = meanings_at(source, file, position, name)
    resolved = list({use.symbol: use for use in uses if use.symbol.kind}.values())
    if len(resolved) == 1:
        return describe(source, resolved[0], info)
    if resolved:
        candidates = tuple(Meaning(use.symbol.qualified_name or use.symbol.name, None, None) for use in resolved)
        reason = f"{name} is in a macro, and means {len(resolved):,} things where that is used"
        return replace(info, candidates=candidates, warnings=(reason,))
    if uses:
        reason = f"{name} could not be resolved: no declaration of it is in sight, or it depends on an unknown type"
        return replace(info, warnings=(reason,))
    return replace(info, symbol=None, warnings=(f"{name} is a keyword or a number, or is not in code",))


def why_no_symbols(source: SourceView, file: SourceFile) -> str | None:
    stored = file.stored
    if stored.language != "cpp":
        return f"only C and C++ have symbols, and {stored.path} is {stored.language}"
    if stored.partial:
        return f"{stored.path} is known only from listings, which have no symbols"
    if not source.snapshot.resolution.linked_files(file.index)[stored.number]:
        return f"{stored.path} has no symbols; `refscope reindex {source.name}` will bring them"
    return None


def meanings_at(source: SourceView, file: SourceFile, position: int, name: str) -> list[Reference]:
    """Those of the written name if it has any, or else also the names that a macro pastes together from it."""
    resolution, index = source.snapshot.resolution, file.index
    found = source.references(resolution.named({index: [name]}, {index: (position, position + 1)}))
    if any(use.symbol.kind and not use.marks & PASTED for use in found):
        return found
    pasted = source.references({index: resolution.pasted_on(index, position >> COLUMN_BITS)})
    return found + [use for use in pasted if use.position == position]


def identify(source: SourceView, symbol: Symbol, info: SymbolInfo, declared: Reference | None = None) -> SymbolInfo:
    """Its names, its kind and its ancestors."""
    info = replace(info, symbol=symbol.name, qualified_symbol=symbol.qualified_name or None, kind=symbol.kind)
    if symbol.kind in ("type", "method"):
        ancestors = ancestors_of(source, declared.symbol if declared else symbol)
        names = tuple(dict.fromkeys(each.qualified_name for each in ancestors if not is_unknown(each)))
        info = replace(info, bases=names) if symbol.kind == "type" else replace(info, overrides=names)
        if any(map(is_unknown, ancestors)):
            info = replace(info, warnings=("a base stayed unresolved, so there may be more ancestors than are listed",))
    return info


def describe(source: SourceView, use: Reference, info: SymbolInfo) -> SymbolInfo:
    symbol, places = use.symbol, Places(source, use.symbol.name)
    declared = places.declaration(use)
    info = identify(source, symbol, info, declared)
    if declared is None:
        return _without_declaration(source, places, symbol, info)
    definitions = places.definitions(declared)
    sites = list(dict.fromkeys(map(source.site, definitions)))
    return replace(
        info,
        signature=signature_of(source, declared),
        comment=next(filter(None, (comment_of(source, each) for each in (declared, *definitions))), None),
        declared=source.site(declared),
        defined=next(iter(sites), None),
        also_defined=tuple(sites[1:]),
    )


def _without_declaration(source: SourceView, places: Places, symbol: Symbol, info: SymbolInfo) -> SymbolInfo:
    name = symbol.qualified_name or symbol.name
    if symbol.kind == "namespace":
        return info
    if symbol.overload < 0 and symbol.path:
        found = tuple(Meaning(name, signature_of(source, one), source.site(one)) for one in places.overloads(symbol))
        return replace(info, candidates=found, warnings=(f"it cannot be told which overload of {name} is meant",))
    if symbol.path:
        return replace(info, warnings=(f"{name} is declared through a macro of {symbol.path}, at no stored place",))
    return _of_record(source, symbol, info)


def _of_record(source: SourceView, symbol: Symbol, info: SymbolInfo) -> SymbolInfo:
    """For a name that no stored file declares: TableGen generates it, or it is a library's."""
    name, scopes = symbol.qualified_name or symbol.name, symbol.qualified_name.split("::")
    may_be_generated = len(scopes) > 1 and scopes[0] != "std"
    sites = records(source, "::".join(scopes[-2:])) if may_be_generated else []
    if len(sites) == 1:
        return replace(info, declared=sites[0], defined=sites[0])
    # The link step knows the C++ scope of only some kinds of record.
    if may_be_generated and symbol.kind == "enumerator":
        sites = sites or records(source, symbol.name)
    if sites:
        found = tuple(Meaning(name, None, site) for site in sites)
        return replace(info, candidates=found, warnings=(f"{name} is generated, perhaps from a record of its name",))
    missing = "no single definition" if symbol.kind == "type" else "no declaration"
    return replace(info, warnings=(f"{source.name} has {missing} of {name}",))


def ancestors_of(source: SourceView, symbol: Symbol) -> list[Symbol]:
    found = source.snapshot.resolution.ancestors([name_pattern(Glob.of(symbol.name))], lambda heir: heir == symbol)
    return [each.ancestor for each in sorted(found, key=lambda each: each.depth)]
