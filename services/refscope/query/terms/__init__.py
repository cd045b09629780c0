"""The one list of query terms. The parser, the matcher, completion, the page's help and the manual all read it.

A term is loaded when it is first asked for, as a command waits for every module. Importing `TERMS` loads them all.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module

from refscope.query.terms.base import TermType

# Each term's name and aliases -> its module and class.
_CLASSES = {
    ("ref", "refs"): "references.RefTerm",
    ("def", "defs"): "definitions.DefTerm",
    ("call",): "references.CallTerm",
    ("symbol",): "symbols.SymbolTerm",
    ("derives",): "symbols.DerivesTerm",
    ("overrides",): "symbols.OverridesTerm",
    ("role",): "roles.RoleTerm",
    ("kind",): "kinds.KindTerm",
    ("resolved",): "kinds.ResolvedTerm",
    ("text",): "text.TextTerm",
    ("full",): "text.FullTerm",
    ("regex",): "text.RegexTerm",
    ("in",): "functions.InTerm",
    ("has",): "neighbours.HasTerm",
    ("with",): "neighbours.WithTerm",
    ("under",): "labels.UnderTerm",
    ("builds",): "labels.BuildsTerm",
    ("selects",): "selections.SelectsTerm",
    ("entity",): "entities.EntityTerm",
    ("path", "file"): "files.PathTerm",
    ("lang", "language"): "files.LangTerm",
    ("source",): "files.SourceTerm",
    ("case",): "case.CaseTerm",
}
_CLASS_BY_NAME = {name: place for names, place in _CLASSES.items() for name in names}


@cache
def _load(place: str) -> TermType:
    module, name = place.split(".")
    term: TermType = getattr(import_module(f"{__name__}.{module}"), name)()
    return term


class _TermsByName(Mapping[str, TermType]):
    def __getitem__(self, name: str) -> TermType:
        return _load(_CLASS_BY_NAME[name])

    def __iter__(self) -> Iterator[str]:
        return iter(_CLASS_BY_NAME)

    def __len__(self) -> int:
        return len(_CLASS_BY_NAME)


TERMS_BY_NAME = _TermsByName()
TERMS: tuple[TermType, ...]


def __getattr__(name: str) -> object:
    if name == "TERMS":
        return tuple(map(_load, _CLASSES.values()))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
