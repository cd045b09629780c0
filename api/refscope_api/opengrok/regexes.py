"""Rewrites a regular expression from Lucene's dialect into RE2's.

In Lucene's, `^` and `$` are plain characters, `@` is any text, double quotes hold literal text, and a repetition may be
repeated: `a+?` is `(a+)?`. So nothing is passed on as it came, and no syntax of RE2's own can be reached.
"""

import re

from refscope.errors import InputError
from refscope_api.opengrok.refusals import unsupported

_PIECE = re.compile(
    r"""(?P<repeat> [*+?] | \{\d+(?:,\d*)?\} )
      | " (?P<quoted> [^"]* ) "
      | \[ (?>(?P<negated>\^))?+ (?P<members> (?: \\. | [^\\] ) (?: \\. | [^\]\\] )* ) \]
      | \\. | . """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_MEMBER = re.compile(r"(\\[dDsSwW])|(\\.|.)(?:-(\\.|.))?", re.DOTALL)
_OPERATORS = {"&": "intersection", "~": "complement", "#": "the empty language", "<": "a numeric interval"}


def to_re2(source: str) -> str:
    pieces: list[str] = []
    # Where in `pieces` each open group starts, and the last atom, if a repetition may follow.
    groups: list[int] = []
    atom: int | None = None
    for found in _PIECE.finditer(source):
        text = found[0]
        if found["repeat"] and atom is not None:
            pieces[atom:] = [f"(?:{''.join(pieces[atom:])}){text}"]
        elif text == "(":
            groups.append(len(pieces))
            pieces.append("(?:")
            atom = None
        elif text == ")" and groups:
            pieces.append(")")
            atom = groups.pop()
        elif text == "|":
            pieces.append("|")
            atom = None
        elif found["repeat"] or text in (")", "[", "{", '"', "\\"):
            raise InputError(f"/{source}/ is not a regular expression: {text} is out of place, or is not closed")
        else:
            atom = len(pieces)
            pieces.append(_atom(found))
    if groups:
        raise InputError(f"/{source}/ is not a regular expression: ( is not closed")
    return "".join(pieces)


def _atom(found: re.Match[str]) -> str:
    text = found[0]
    if text in _OPERATORS:
        raise unsupported(f"{_OPERATORS[text]} ({text}) in a regular expression", f"\\{text} is the character")
    if found["quoted"] is not None:
        return f"(?:{''.join(map(_character, found['quoted']))})"
    if found["members"]:
        members = (
            named or "-".join(map(_character, filter(None, ends))) for named, *ends in _MEMBER.findall(found["members"])
        )
        return f"[{found['negated'] or ''}{''.join(members)}]"
    if text == "." or re.fullmatch(r"\\[dDsSwW]", text):
        return text
    return "(?:.*)" if text == "@" else _character(text)


def _character(text: str) -> str:
    """One character, with or without a backslash before it."""
    character = text[-1]
    if len(text) > 1 and character.isascii() and character.isalpha():
        raise unsupported(f"{text} in a regular expression", r"the classes are \d, \s, \w and their capitals")
    return character if character.isalnum() or character == "_" or not character.isascii() else f"\\{character}"
