"""What a language's folder gives: `LANGUAGE` in its `__init__.py`, and an `analyser.py`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from refscope.index.analysis import Analysis

C_STRINGS_AND_COMMENTS = (
    r"""(?P<string>"(?>[^"\\]|\\.)*+"?)|(?P<comment>//.*|/\*.*?(?:\*/|$))|(?<!\w)'(?:[^'\\]|\\.)'|\\$"""
)


class RowSign(NamedTuple):
    """A regex for the rows of a listing that look like this language. Each such row casts `weight` votes.

    A dialect's votes count for its host, and it wins over the host with a fifth of their votes.
    """

    pattern: str
    weight: int = 1
    dialect_of: str | None = None


class SignatureSyntax(NamedTuple):
    """`end` is given the text from a definition's name on, and finds where the signature stops, if it does."""

    end: Callable[[str], int | None]


class Language(NamedTuple):
    """How to recognise and compare a language. Queries read this, so it must not import the analyser."""

    description: str
    aliases: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()
    # Its names in Emacs's and Vim's mode lines.
    modes: tuple[str, ...] = ()
    row_sign: RowSign | None = None
    # For `diff`: a regex with the groups `string` and `comment`, which is applied to one line at a time.
    strings_and_comments: str | None = None
    # For `diff`, in a language whose analyser stores no declarations.
    signatures: SignatureSyntax | None = None
    # A wider language whose `lang:` takes in these files too.
    part_of: str | None = None


class Analyser(Protocol):
    """An `analyser.py`. Its functions are pure, and may raise: the file is then indexed as plain words."""

    def analyse_files(self, texts: Sequence[bytes]) -> list[Analysis]:
        """Small files come several at a time."""

    def analyse_listing(self, rows: Sequence[bytes]) -> Analysis:
        """No row may affect another. Offsets are into the rows joined by newlines."""
