"""Chooses a file's language and runs its analyser."""

from refscope.languages import words
from refscope.languages.analysis import Analysis
from refscope.model import Excerpt


def analyse(path: str, text: bytes) -> tuple[str, Analysis]:
    """The file's language and its analysis. Never fails: what an analyser cannot read degrades to plain words."""
    return "text", words.analyse(text)


def analyse_excerpt(path: str, excerpt: Excerpt) -> tuple[str, Analysis]:
    """The same for a listing's rows, with offsets into their texts joined by newlines."""
    return analyse(path, "\n".join(row.text for row in excerpt.rows).encode())
