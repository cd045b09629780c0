"""The lines of an OpenGrok page that are not rows: headers, menus and footers."""

import re

_MENU_WORDS = frozenset(
    re.findall(
        r"\S+",
        """home history annotate line scopes navigate raw download search current directory only in this full
        definition definitions symbol file path type project projects s select all invert selection clear help sort
        sorted by last modified time relevance relevancy any opengrok toggle revisions xref next previous prev""",
    )
)
_BOILERPLATE = re.compile(
    r"(?:```|~~~)[`~]*\s*[\w+-]*$|[-=_*]{3,}$|\{?OpenGrok\b|Cross Reference\b|served by\b|Completed in \d|"
    r"Last index update\b|Index(?:es)? created\b",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r'([-+!]|NOT )?(?:(\w+):)?("[^"]*"|\([^():]*\)|[^\s()]+)')
_SYMBOL = re.compile(r"(?<![\w*?-])[^\W\d]\w*+(?![*?])")
_SYMBOL_FIELDS = ("refs", "defs", "full", "")
_OPERATORS = ("AND", "OR", "NOT")


def is_boilerplate(line: str) -> bool:
    if _BOILERPLATE.match(line):
        return True
    words = re.sub(r"[|#:()\[\]<>«»·,]", " ", line.lower()).split()
    return _MENU_WORDS.issuperset(words)


def searched_symbols(query: str) -> list[str]:
    """The symbols that a Lucene query asks for: not those that it excludes, nor paths, nor wildcards."""
    return [
        symbol
        for sign, field, value in _CLAUSE.findall(query)
        if sign in ("", "+") and field in _SYMBOL_FIELDS
        for symbol in _SYMBOL.findall(value)
        if symbol not in _OPERATORS
    ]
