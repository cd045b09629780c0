"""Reads the signature around a function's or a record's name, however many lines it takes."""

import re
from typing import NamedTuple

from refscope.features.diff.normalising import mask, unmask
from refscope.features.pinned import HeldFile
from refscope.model import Hit, Match

_MAX_LINES = 60
_MAX_CHARACTERS = 4000
_PUNCTUATION = re.compile(r"[()\[\]{};]|(?<!:):(?!:)")
_BOUNDARY = re.compile(r".*(?:[;{}]|(?<!:):(?!:))", re.DOTALL)
# A directive, or a macro that is a whole declaration with no semicolon.
_SEPARATE_LINE = re.compile(r"\s*(?:#|$|[A-Z][A-Z0-9_]*\(.*\)\s*$)")


class Halves(NamedTuple):
    """Masked text before a name, and from the name on."""

    left: str
    right: str

    def readable(self) -> str:
        return re.sub(r"(?<=[(<]) |(?<=::) | (?=[),])", "", " ".join(unmask(self.left + self.right).split()))


def names_function(hit: Hit, match: Match) -> bool:
    if hit.partial or match.role not in ("def", "decl") or hit.language not in ("cpp", "tablegen") or not match.symbol:
        return False
    if match.role == "decl":
        return hit.text.startswith("(", match.end)
    function = (hit.function or "").removeprefix("~")
    return match.symbol == function or (match.symbol == "operator" and function.startswith("operator"))


def signature_around(file: HeldFile, hit: Hit, match: Match) -> Halves:
    start = max(match.start - _MAX_CHARACTERS, 0)
    masked = mask(hit.text[start : match.start + _MAX_CHARACTERS], hit.language)
    left, right = masked[: match.start - start], masked[match.start - start :]
    for number in range(hit.line - 1, hit.line - _MAX_LINES, -1):
        text = mask((file.line(number) or "")[-_MAX_CHARACTERS:], hit.language)
        if _BOUNDARY.match(left) or _SEPARATE_LINE.match(text) or hit.language == "tablegen":
            break
        left = f"{text} {left}"
    if boundary := _BOUNDARY.match(left):
        left = left[boundary.end() :]
    for number in range(hit.line + 1, hit.line + _MAX_LINES):
        if _end_of_signature(right, hit.language) is not None or (below := file.line(number)) is None:
            break
        right += " " + mask(below[:_MAX_CHARACTERS], hit.language)
    return Halves(left, right[: _end_of_signature(right, hit.language)])


def _end_of_signature(text: str, language: str) -> int | None:
    """Where the body, a constructor's initialisers or the semicolon begins. A record's parents belong to it."""
    depth = 0
    for found in _PUNCTUATION.finditer(text):
        depth += (found[0] in "([") - (found[0] in ")]")
        if language == "tablegen":
            if (
                found[0] in "{;"
                and not depth
                and text.count("<", 0, found.start()) <= text.count(">", 0, found.start())
            ):
                return found.start()
        elif found[0] in "{;:" and depth <= 0:
            return found.start()
    return None
