"""Words of C++ that name no symbol, and so are neither resolved nor unresolved."""

from functools import cache


@cache
def keywords() -> frozenset[str]:
    # Loading the front end would slow every command's start, and only files without symbols need this.
    from refscope.languages.cpp.syntax.tokens import KEYWORDS

    # An operator's symbol is named `operator`. The lexer leaves the other two to the parser.
    return frozenset(KEYWORDS.keys() - {"operator"} | {"final", "override"})
