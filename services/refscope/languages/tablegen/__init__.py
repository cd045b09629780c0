"""TableGen: the analyser of one file, and the expander that learns the names a set of files generates."""

import re

from refscope.languages.language import C_STRINGS_AND_COMMENTS, Language, RowSign, SignatureSyntax

_PUNCTUATION = re.compile(r"[()\[\]{;]")


def _end_of_signature(text: str) -> int | None:
    """Where the body or the semicolon begins. A record's parents belong to its signature."""
    depth = 0
    for found in _PUNCTUATION.finditer(text):
        depth += (found[0] in "([") - (found[0] in ")]")
        if found[0] in "{;" and not depth and text.count("<", 0, found.start()) <= text.count(">", 0, found.start()):
            return found.start()
    return None


LANGUAGE = Language(
    "TableGen",
    aliases=("td",),
    extensions=("td",),
    modes=("tablegen",),
    # Many rows of TableGen look like C++, so the few that do not must count for more.
    row_sign=RowSign(
        r"^\s*+(?:defm?|multiclass|defvar|defset)\s++[\w#\"]*+\s*+[:<={;]|^\s*+let \w++ ="
        r"|\w:\$\w|![a-z]{2,12}\(.*[>,]|^\s*+class \w++ ?<|^\s*+foreach \w++ =",
        weight=3,
    ),
    strings_and_comments=C_STRINGS_AND_COMMENTS,
    signatures=SignatureSyntax(_end_of_signature),
)
