"""A line without what a formatter may change: white space, comments, and where a string is split."""

import re
from collections.abc import Iterator

from refscope.held import HeldFile

_OPENING, _CLOSING, _SPACE_IN_STRING = "\x01", "\x02", "\x03"
_C_LIKE = re.compile(
    r"""(?P<string>"(?:[^"\\]|\\.)*+"?)|(?P<comment>//.*|/\*.*?(?:\*/|$))|(?<!\w)'(?:[^'\\]|\\.)'|\\$""", re.DOTALL
)
_IR_LIKE = re.compile(r'(?P<string>"[^"]*+"?)|(?P<comment>;.*)', re.DOTALL)
_LEXERS = {"cpp": _C_LIKE, "tablegen": _C_LIKE, "llvm": _IR_LIKE, "mir": _IR_LIKE}
_COMMENT_MARK = re.compile(r"(?<!\S)(?://+|;+(?=\s)|\*(?=\s))")
# A line that gains a brace, or that no longer ends its list or its chain of calls, says the same.
EDGES = "{};," + _OPENING + _CLOSING
_NEIGHBOURS = 60


def squeeze(masked: str) -> str:
    return "".join(masked.split()).replace(_CLOSING + _OPENING, "")


def unmask(masked: str) -> str:
    return masked.translate({ord(_OPENING): '"', ord(_CLOSING): '"', ord(_SPACE_IN_STRING): " "})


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
    """The squeezed text above and below a file's lines."""

    def __init__(self, file: HeldFile) -> None:
        self._file = file
        self._squeezed: dict[tuple[int, bool], str] = {}

    def above(self, line: int, length: int, prose: bool) -> str:
        pieces = list(self._lines(range(line - 1, line - _NEIGHBOURS, -1), length, prose))
        return squeeze("".join(piece[-length:] for piece in reversed(pieces)))

    def below(self, line: int, length: int, prose: bool) -> str:
        return squeeze(
            "".join(piece[:length] for piece in self._lines(range(line + 1, line + _NEIGHBOURS), length, prose))
        )

    def _lines(self, numbers: range, length: int, prose: bool) -> Iterator[str]:
        for number in numbers:
            if (squeezed := self._squeezed.get((number, prose))) is None:
                if (text := self._file.line(number)) is None:
                    return
                squeezed = self._squeezed[number, prose] = squeeze(mask(text, self._file.stored.language, prose=prose))
            yield squeezed
            # Joining a split string drops two marks.
            length -= max(len(squeezed) - 2, 0)
            if length <= 0:
                return
