"""The one list of query terms. The parser, the matcher, completion, the page's help and the manual all read it."""

from refscope.query.terms import (
    case,
    definitions,
    files,
    functions,
    kinds,
    labels,
    neighbours,
    references,
    roles,
    selections,
    symbols,
    text,
)
from refscope.query.terms.base import TermType

TERMS: tuple[TermType, ...] = (
    references.RefTerm(),
    definitions.DefTerm(),
    references.CallTerm(),
    symbols.SymbolTerm(),
    symbols.DerivesTerm(),
    symbols.OverridesTerm(),
    roles.RoleTerm(),
    kinds.KindTerm(),
    kinds.ResolvedTerm(),
    text.TextTerm(),
    text.FullTerm(),
    text.RegexTerm(),
    functions.InTerm(),
    neighbours.HasTerm(),
    neighbours.WithTerm(),
    labels.UnderTerm(),
    labels.BuildsTerm(),
    selections.SelectsTerm(),
    references.EntityTerm(),
    files.PathTerm(),
    files.LangTerm(),
    files.SourceTerm(),
    case.CaseTerm(),
)
TERMS_BY_NAME = {name: term for term in TERMS for name in (term.name, *term.aliases)}
