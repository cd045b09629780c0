"""A line without what a formatter may change: white space, comments, and where a string is split."""

import re

from refscope.features.source_view import SourceFile
from refscope.languages.registry import languages

_OPENING, _CLOSING, _SPACE_IN_STRING = "\x01", "\x02", "\x03"
_LEXERS = {
    name: re.compile(language.strings_and_comments, re.DOTALL)
    for name, language in languages().items()
    if language.strings_and_comments
}
_COMMENT_MARK = re.compile(r"(?<!\S)(?://+|;+(?=\s)|\*(?=\s))")
# A line that gains a brace, or that no longer ends its list or its chain of calls, says the same.
EDGES = "{};," + _OPENING + _CLOSING
_NEIGHBOURS = 60


def normalise(masked: str) -> str:
    return join_strings("".join(masked.split()))


def join_strings(normalised: str) -> str:
    return normalised.replace(_CLOSING + _OPENING, "")


def unmask(masked: str) -> str:
    return masked.translate({ord(_OPENING): '"', ord(_CLOSING): '"', ord(_SPACE_IN_STRING): " "})


def on_one_line(masked: str) -> str:
    """For reading, with the spaces that a line break leaves behind taken out."""
    return re.sub(r"(?<=[(<]) |(?<=::) | (?=[),])", "", " ".join(unmask(masked).split()))


def mask(text: str, language: str, *, prose: bool = False) -> str:
    """Keeps columns. Code loses its comments; prose keeps them, and loses only the marks that begin them."""
    if prose:
        return _COMMENT_MARK.sub(lambda found: " " * len(found[0]), text) if language in _LEXERS else text
    return _LEXERS[language].sub(_mask_piece, text) if language in _LEXERS else text


def _mask_piece(found: re.Match[str]) -> str:
    piece = found[0]
    if found.lastgroup == "comment" or piece == "\\":
        return " " * len(piece)
    piece = piece.replace(" ", _SPACE_IN_STRING)
    if found.lastgroup == "string" and len(piece) > 1 and piece.endswith('"'):
        return _OPENING + piece[1:-1] + _CLOSING
    return piece


class Surroundings:
    """The normalised text above and below a file's lines."""

    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._normalised: dict[bool, dict[int, str]] = {False: {}, True: {}}

    def above(self, line: int, length: int, prose: bool) -> str:
        pieces = self._lines(range(line - 1, line - _NEIGHBOURS, -1), length, prose)
        return join_strings("".join(reversed(pieces)))[-length:]

    def below(self, line: int, length: int, prose: bool) -> str:
        return join_strings("".join(self._lines(range(line + 1, line + _NEIGHBOURS), length, prose)))[:length]

    def _lines(self, numbers: range, length: int, prose: bool) -> list[str]:
        known, pieces = self._normalised[prose], []
        for number in numbers:
            if (normalised := known.get(number)) is None:
                if (text := self._file.line(number)) is None:
                    break
                normalised = known[number] = normalise(mask(text, self._file.stored.language, prose=prose))
            if normalised:
                pieces.append(normalised)
                # Joining a split string drops two marks.
                if (length := length - len(normalised) + 2) <= 0:
                    break
        return pieces
