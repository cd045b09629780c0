"""Decides whether a text is a listing. Taking a source file for one would lose its lines, so doubt means no."""

import os
import re

from refscope.inputs.listings.parser import Paste

_PASTE_SUFFIXES = frozenset({"", ".txt", ".text", ".lst", ".list", ".listing", ".log", ".out", ".md", ".eml"})
_PAGE_SUFFIXES = frozenset({".html", ".htm", ".xhtml"})
_CODE_LINE = re.compile(
    r"#\s*(?:include|define|if|ifn?def|pragma)\b|#!|/[/*]|; |\}|(?:def|import|define|using|package) |"
    # A sentence may end in `;` or `}` too, so code must show one more sign.
    r".*(?:\{|\"\"\"|R\"\w*\(|; ?\})$|(?=.*[(=*_:]).*;$"
)
_CODE_PUNCTUATION = re.compile(r"[;{}=\[#%<$@]|\w\(|::|\w_\w")
# Even a short listing may have this many unknown lines around it: a title, a greeting, a signature.
_FEW_LINES = 8


def is_listing(paste: Paste, name: str) -> bool:
    rows = [row for listing in paste.listings for row in listing.rows]
    if not rows:
        return False
    is_evident = paste.marked or any(row.function for row in rows)
    suffix = os.path.splitext(name)[1].lower()
    if suffix[1:].isalpha() and suffix not in _PASTE_SUFFIXES | _PAGE_SUFFIXES:
        return is_evident and not paste.unknown and not paste.remarks
    above = (line.text for line in paste.unknown if line.line <= paste.first_row)
    # Code above may open a comment or a string that only quotes a listing. A `//` line opens nothing.
    if any(_CODE_LINE.match(text) and not (paste.marked and text.startswith("//")) for text in above):
        return False
    if is_evident:
        return len(paste.unknown) <= max(len(rows), _FEW_LINES)
    # Bare numbered lines, which a table or a list of steps also has.
    code_rows = sum(bool(_CODE_PUNCTUATION.search(row.text) or row.tag) for row in rows)
    is_ordered = len(paste.listings) <= 1 + len(rows) // 5
    return is_ordered and 2 * code_rows > len(rows) and len(paste.unknown) <= len(rows) // 3
