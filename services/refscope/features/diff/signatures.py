"""Reads the signature around a function's or a record's name, however many lines it takes."""

import re
from typing import NamedTuple

from refscope.features.diff.normalising import mask, on_one_line
from refscope.features.source_view import SourceFile
from refscope.languages.registry import languages
from refscope.model import Hit, Match

_MAX_LINES = 60
_MAX_CHARACTERS = 4000
_SYNTAX = {name: language.signatures for name, language in languages().items() if language.signatures}
_BOUNDARY = re.compile(r".*(?:[;{}]|(?<!:):(?!:))", re.DOTALL)
# A directive, or a macro that is a whole declaration with no semicolon.
_SEPARATE_LINE = re.compile(r"\s*(?:#|$|[A-Z][A-Z0-9_]*\(.*\)\s*$)")


class Halves(NamedTuple):
    """Masked text before a name, and from the name on."""

    left: str
    right: str

    def readable(self) -> str:
        return on_one_line(self.left + self.right)


def names_function(hit: Hit, match: Match) -> bool:
    if hit.partial or match.role not in ("def", "decl") or hit.language not in _SYNTAX or not match.symbol:
        return False
    if match.role == "decl":
        return hit.text.startswith("(", match.end)
    function = (hit.function or "").removeprefix("~")
    return match.symbol == function or (match.symbol == "operator" and function.startswith("operator"))


def signature_around(file: SourceFile, hit: Hit, match: Match) -> Halves:
    syntax = _SYNTAX[hit.language]
    start = max(match.start - _MAX_CHARACTERS, 0)
    masked = mask(hit.text[start : match.start + _MAX_CHARACTERS], hit.language)
    left, right = masked[: match.start - start], masked[match.start - start :]
    for number in range(hit.line - 1, hit.line - _MAX_LINES, -1):
        text = mask((file.line(number) or "")[-_MAX_CHARACTERS:], hit.language)
        if _BOUNDARY.match(left) or _SEPARATE_LINE.match(text) or not syntax.may_start_above:
            break
        left = f"{text} {left}"
    if boundary := _BOUNDARY.match(left):
        left = left[boundary.end() :]
    for number in range(hit.line + 1, hit.line + _MAX_LINES):
        if syntax.end(right) is not None or (below := file.line(number)) is None:
            break
        right += " " + mask(below[:_MAX_CHARACTERS], hit.language)
    return Halves(left, right[: syntax.end(right)])
