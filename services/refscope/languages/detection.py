"""Tells a file's language from its name, its mode line or, for a listing, the look of its rows."""

import re
from collections import Counter
from collections.abc import Sequence

from refscope.languages.registry import languages

_BY_EXTENSION = {extension: name for name, language in languages().items() for extension in language.extensions}
_BY_MODE = {mode: name for name, language in languages().items() for mode in language.modes}
# A later language has the more particular signs, so it is tried first.
_SIGNS = {name: language.row_sign for name, language in reversed(languages().items()) if language.row_sign}
# What the build configures keeps the language of what it becomes: `config.h.cmake`.
_TEMPLATE_EXTENSIONS = ("in", "cmake")
# What people save a listing as, which says nothing of its rows.
_LISTING_EXTENSIONS = ("", "txt", "text", "lst", "listing", "log", "out", "md", "htm", "html", "eml")

_MODES = b"|".join(re.escape(mode.encode()) for mode in _BY_MODE)
_MODE_LINE = re.compile(
    rb"-\*-\s*(?:.{0,80}?mode:\s*)?(?P<emacs>%b)\s*(?:;.{0,80}?)?-\*-|\bvim?:.{0,80}?\b(?:ft|filetype)=(?P<vim>%b)\b"
    % (_MODES, _MODES),
    re.IGNORECASE,
)
_HEAD_BYTES, _HEAD_LINES = 1024, 3

_STRING_OR_COMMENT = r'"[^"]*+"|(?<=//).*'
_ROWS_SAMPLED, _ROW_CHARACTERS = 2000, 400


def language_of(path: str, text: bytes) -> str:
    extension = _extension(path)
    if extension in _BY_EXTENSION:
        return _BY_EXTENSION[extension]
    # A name such as `CMakeLists.txt` or `run.py` outranks a mode line that was copied along with a licence header.
    if not extension or extension in _TEMPLATE_EXTENSIONS:
        head = b"\n".join(text[:_HEAD_BYTES].split(b"\n")[:_HEAD_LINES])
        if (mode := _MODE_LINE.search(head)) and not head.startswith((b"#!", b"# ", b"#=")):
            return _BY_MODE[(mode["emacs"] or mode["vim"]).decode().lower()]
    return "text"


def language_of_rows(path: str, rows: Sequence[str]) -> str:
    extension = _extension(path)
    if extension in _BY_EXTENSION:
        return _BY_EXTENSION[extension]
    if path.endswith("CMakeLists.txt") or (extension not in _LISTING_EXTENSIONS and "/" in path):
        return "text"
    signs = {language: re.compile(sign.pattern) for language, sign in _SIGNS.items()}
    codes = (re.sub(_STRING_OR_COMMENT, "", row[:_ROW_CHARACTERS]) for row in rows[:_ROWS_SAMPLED])
    votes = Counter(next((language for language, sign in signs.items() if sign.search(code)), None) for code in codes)
    scores = Counter[str]()
    for language, sign in reversed(_SIGNS.items()):
        scores[sign.dialect_of or language] += sign.weight * votes[language]
    best = max(scores, key=scores.__getitem__)
    dialects = (language for language, sign in _SIGNS.items() if sign.dialect_of == best)
    return next((dialect for dialect in dialects if 5 * votes[dialect] >= scores[best]), best)


def _extension(path: str) -> str:
    _, *extensions = path.rpartition("/")[2].lstrip(".").lower().split(".")
    if len(extensions) > 1 and extensions[-1] in _TEMPLATE_EXTENSIONS:
        return extensions[-2]
    return extensions[-1] if extensions else ""
