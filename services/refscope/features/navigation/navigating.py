"""Tells what is at a place, and puts the question to it."""

from collections.abc import Callable

from msgspec.structs import replace

from refscope.features.navigation import NavigateParameters, ancestry
from refscope.features.navigation.calls import calls_of
from refscope.features.navigation.cursor import Cursor
from refscope.features.navigation.includes import included
from refscope.features.navigation.marks import Mark, warn
from refscope.features.navigation.names import named
from refscope.features.navigation.spots import answer, spots_at
from refscope.features.navigation.subject import Subject
from refscope.features.navigation.symbols import CppSymbol, cpp_symbol
from refscope.features.navigation.types import Spots, Way
from refscope.features.source_view import SourceView
from refscope.features.symbol.describing import describe, identify, why_no_symbols
from refscope.features.symbol.types import SymbolInfo
from refscope.index.analysis import DECL, DEF
from refscope.index.reader import IndexReader

_OF_ANY_NAME: dict[Way, Callable[[Subject], list[Mark]]] = {
    "definition": lambda subject: subject.definitions(),
    "meaning": lambda subject: subject.definitions(),
    "declaration": lambda subject: subject.declarations(),
    "references": lambda subject: subject.references(),
    "uses": lambda subject: [mark for mark in subject.references() if mark.role not in (DEF, DECL)],
}
_OF_SYMBOLS: dict[Way, Callable[[CppSymbol], list[Mark]]] = {
    "implementations": ancestry.implementations,
    "subclasses": ancestry.subclasses,
    "bases": ancestry.bases,
}


def navigate(reader: IndexReader, p: NavigateParameters) -> Spots:
    return reader.on_source(p.source, lambda snapshot: _navigate(SourceView(reader, p.source, snapshot.id), p))


def _navigate(source: SourceView, p: NavigateParameters) -> Spots:
    cursor = Cursor(source.file(p.path), p.line, p.column, p.edited, p.edited_column)
    if (subject := _subject(source, cursor)) is None:
        return answer(source, [], 0, p.limit, [p.path])
    about = _about(subject) if p.to == "meaning" else None
    if isinstance(subject, CppSymbol) and (p.to == "callers" or p.to == "callees"):
        spots = calls_of(subject, p.to, p.limit)
        found = answer(source, spots, len(spots), p.limit, [p.path])
    else:
        marks = [] if about and (about.signature or about.kind == "namespace") else _marks(subject, p.to)
        found = answer(source, spots_at(marks), len(marks), p.limit, [p.path])
    start, end = subject.span
    return replace(found, name=subject.name, start=start, end=end, about=about, others=subject.others)


def _subject(source: SourceView, cursor: Cursor) -> Subject | None:
    if found := included(source, cursor):
        return found
    if cursor.file.stored.language != "cpp":
        return named(source, cursor, None)
    if reason := why_no_symbols(source, cursor.file):
        return named(source, cursor, reason)
    if not (word := cursor.word()):
        return None
    doubt = f"{word.name} is new here" if word.position is None else f"{word.name} could not be resolved"
    return cpp_symbol(source, cursor) or named(source, cursor, doubt)


def _marks(subject: Subject, to: Way) -> list[Mark]:
    if to in _OF_ANY_NAME:
        return _OF_ANY_NAME[to](subject)
    if isinstance(subject, CppSymbol):
        return _OF_SYMBOLS[to](subject)
    warn(subject.source, f"{subject.name} is no resolved C++ symbol, so its {to} are not known")
    return []


def _about(subject: Subject) -> SymbolInfo | None:
    if not isinstance(subject, CppSymbol) or len(subject.uses) > 1:
        return None
    use, info = subject.uses[0], SymbolInfo(source=subject.source.name)
    if use.symbol.path or use.symbol.kind == "local":
        return describe(subject.source, use, info)
    # A forward-declared type is described by its definition. For what has none, the spots say where it may be from.
    if not subject.records and (declared := subject.declared(use)):
        return describe(subject.source, declared[0], info)
    return identify(subject.source, use.symbol, info)
