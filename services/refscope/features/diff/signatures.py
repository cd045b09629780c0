"""The signature around a declared name, however many lines it takes."""

import re
from typing import NamedTuple

from refscope.features.diff.normalising import mask, on_one_line
from refscope.features.source_view import SourceFile, SourceView
from refscope.index.arrays import COLUMN_BITS, COLUMN_MASK
from refscope.index.tables import FIRST_WITH_DECLARATIONS
from refscope.languages.language import SignatureSyntax
from refscope.languages.registry import languages
from refscope.matching.meanings import identifier_of
from refscope.model import Hit, Match

_MAX_LINES = 60
_MAX_CHARACTERS = 4000
_SYNTAX = {name: language.signatures for name, language in languages().items() if language.signatures}
_BOUNDARY = re.compile(r".*(?:[;{}]|(?<!:):(?!:))", re.DOTALL)


class Halves(NamedTuple):
    """Masked text before a name, and from the name on."""

    left: str
    right: str

    def readable(self) -> str:
        """A variable's signature takes in its initialiser, which may be a table of any size."""
        whole = self.left + self.right
        return on_one_line(whole[:_MAX_CHARACTERS]) + "…" * (len(whole) > _MAX_CHARACTERS)


def has_declarations(source: SourceView) -> bool:
    return all(info.analyser_version >= FIRST_WITH_DECLARATIONS for info in source.snapshot.manifest.segments)


def may_name_function(hit: Hit, match: Match) -> bool:
    """It reads no file."""
    if hit.partial or match.role not in ("def", "decl") or not match.symbol:
        return False
    if hit.language == "cpp":
        return match.kind in ("method", "function") or (match.kind is None and _looks_like_function(hit, match))
    return hit.language in _SYNTAX and match.symbol == hit.function


def may_be_declared(hit: Hit, match: Match) -> bool:
    """It may have a signature: as a function or a record does, or in C++ a type or a variable outside functions."""
    is_outside = hit.language == "cpp" and hit.function is None and not hit.partial and match.kind != "local"
    return may_name_function(hit, match) or (is_outside and match.role in ("def", "decl"))


def _looks_like_function(hit: Hit, match: Match) -> bool:
    """For a name with no symbol: it is its function's, or stands outside any function, as a prototype does."""
    return hit.function is None or identifier_of(hit.function) == identifier_of(match.symbol or "")


def signature_around(file: SourceFile, hit: Hit, match: Match, use_declarations: bool) -> Halves | None:
    """It is read from the text in a language that says how, and otherwise cut out by its stored declaration."""
    if not may_be_declared(hit, match):
        return None
    if syntax := _SYNTAX.get(hit.language):
        return _read(file, hit, match, syntax)
    return _stored(file, hit, match) if use_declarations else None


def _stored(file: SourceFile, hit: Hit, match: Match) -> Halves | None:
    name_start = match.start + hit.text.startswith("~", match.start)
    extent = file.segment.declaration(file.position(hit.line, len(hit.text[:name_start].encode())))
    if extent is None:
        return None
    left, right = (
        _masked(file, start, end, hit.language)
        for start, end in ((extent.start, extent.name), (extent.name, extent.end))
    )
    return Halves(left, right.rstrip("; "))


def _masked(file: SourceFile, start: int, end: int, language: str) -> str:
    first, last = ((position >> COLUMN_BITS) - file.first_line for position in (start, end))
    rows = [row.encode() for row in file.rows[first : last + 1]]
    rows[-1] = rows[-1][: end & COLUMN_MASK]
    rows[0] = rows[0][start & COLUMN_MASK :]
    return " ".join(mask(row.decode(), language) for row in rows)


def _read(file: SourceFile, hit: Hit, match: Match, syntax: SignatureSyntax) -> Halves:
    start = max(match.start - _MAX_CHARACTERS, 0)
    masked = mask(hit.text[start : match.start + _MAX_CHARACTERS], hit.language)
    left, right = masked[: match.start - start], masked[match.start - start :]
    if boundary := _BOUNDARY.match(left):
        left = left[boundary.end() :]
    for number in range(hit.line + 1, hit.line + _MAX_LINES):
        if syntax.end(right) is not None or (below := file.line(number)) is None:
            break
        right += " " + mask(below[:_MAX_CHARACTERS], hit.language)
    return Halves(left, right[: syntax.end(right)])
