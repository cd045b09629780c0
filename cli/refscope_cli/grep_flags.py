"""grep's short flags are negated symbols in a query. This says what does their work."""

import re
from collections.abc import Iterator

_QUOTED = re.compile(r'"(?:\\.|[^"\\])*"|(?<!\S)-?/(?:\\.|[^/\\])*/')
_FLAGS = re.compile(r"(?<!\S)-(?P<letters>[cilnrvwEFHR]{0,4})(?:(?P<counted>[ABCm])(?: ?(?P<number>\d+))?)?(?!\S)")
_INSTEAD = {
    "i": "--ignore-case",
    "l": "--files",
    "c": "--by path --format grep",
    "n": "--format grep",
    "H": "--format grep",
    "v": "a minus before the term",
    "w": "the symbol alone, which is always a whole word",
    "r": "nothing, as every folder is searched",
    "R": "nothing, as every folder is searched",
    "E": "/a regex/",
    "F": '"text in double quotes"',
    "A": "--context {}",
    "B": "--context {}",
    "C": "--context {}",
    "m": "--limit {}",
}


def flag_hints(query: str) -> Iterator[str]:
    for flags in _FLAGS.finditer(_QUOTED.sub('""', query)):
        for letter in flags["letters"] + (flags["counted"] or ""):
            yield f"for grep's -{letter} write {_INSTEAD[letter].format(flags['number'] or 'N')}"
