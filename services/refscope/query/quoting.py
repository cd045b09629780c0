"""Writes a value so that it stands for itself."""

import re

_NEEDS_QUOTES = re.compile(r'[\s"\\*?|]|^:|^$')
# Inside quotes a backslash stands for itself, unless a quote or another backslash follows it.
_NEEDS_ESCAPE = re.compile(r'"|\\(?=["\\]|\Z)')


def quote(value: str) -> str:
    """`value` as it must be written after `name:` to stand for itself."""
    return quote_text(value) if _NEEDS_QUOTES.search(value) else value


def quote_text(value: str) -> str:
    """`value` in double quotes: on its own, the term that finds this text."""
    return '"' + _NEEDS_ESCAPE.sub(r"\\\g<0>", value) + '"'
