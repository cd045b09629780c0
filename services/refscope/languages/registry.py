"""Finds the folder of each name in `refscope.model.LANGUAGES`, the one list of languages."""

from functools import cache
from importlib import import_module
from typing import cast

from refscope.languages.language import Analyser, Language
from refscope.model import LANGUAGES


@cache
def languages() -> dict[str, Language]:
    return {name: import_module(f"refscope.languages.{name}").LANGUAGE for name in LANGUAGES}


def analyser_of(language: str) -> Analyser:
    """Imported on first use, since searching needs no analyser."""
    return cast(Analyser, import_module(f"refscope.languages.{language}.analyser"))
