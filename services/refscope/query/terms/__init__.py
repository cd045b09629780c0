"""The one list of query terms. The parser, the matcher, completion, the page's help and the manual all read it."""

from refscope.query.terms import case, definitions, files, functions, labels, neighbours, references, roles, text
from refscope.query.terms.base import TermType

TERMS: tuple[TermType, ...] = (
    references.RefTerm(),
    definitions.DefTerm(),
    references.CallTerm(),
    roles.RoleTerm(),
    text.TextTerm(),
    text.FullTerm(),
    text.RegexTerm(),
    functions.InTerm(),
    neighbours.HasTerm(),
    neighbours.WithTerm(),
    labels.UnderTerm(),
    labels.BuildsTerm(),
    references.EntityTerm(),
    files.PathTerm(),
    files.LangTerm(),
    files.SourceTerm(),
    case.CaseTerm(),
)
TERMS_BY_NAME = {name: term for term in TERMS for name in (term.name, *term.aliases)}
