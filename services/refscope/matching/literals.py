"""Works out which literal text every match of a regular expression must hold.

It only ever errs toward asking for less, so narrowing by its answer cannot lose a hit.
"""

import re
from typing import NamedTuple


class AllOf(NamedTuple):
    needs: "list[Need]"


class AnyOf(NamedTuple):
    needs: "list[Need]"


Need = str | AllOf | AnyOf

_MAX_DEPTH = 50
_TOKEN = re.compile(
    r"""(?P<flags> \(\?[a-zA-Z-]*\) )
      | (?P<open> \( (?: \?P?<\w+> | \?[a-zA-Z-]*: )? )
      | (?P<close> \) )
      | (?P<bar> \| )
      | (?P<optional> (?: [*?] | \{0+(?:,\d*)?\} ) \?? )
      | (?P<repeated> (?: \+ | \{\d+(?:,\d*)?\} ) \?? )
      | \\Q (?P<quoted> .*? ) (?: \\E | \Z )
      | (?P<unknown> \[ \^? \]? (?: \[:\^?[a-z]+:\] | \\. | [^\]\\] )* \]
                   | \\[pPx]\{[^}]*\} | \\[pP]. | \\x.. | \\[0-7]{1,3} | \\[a-zA-Z0-9] | [.^$] )
      | \\? (?P<character> . )""",
    re.VERBOSE | re.DOTALL,
)


def may_ignore_case(regex: str) -> bool:
    return re.search(r"\(\?[a-zA-Z-]*i", regex) is not None


def required_text(regex: str) -> Need:
    """For an expression that RE2 accepts."""
    # For each open group: its alternatives, each a list of atoms. A one-character string is a literal atom.
    groups: list[list[list[Need]]] = [[[]]]
    for token in _TOKEN.finditer(regex):
        atoms = groups[-1][-1]
        match token.lastgroup:
            case "open" if len(groups) < _MAX_DEPTH:
                groups.append([[]])
            case "close" if len(groups) > 1:
                group = _either(groups.pop())
                groups[-1][-1].append(group)
            case "open" | "close":
                return AllOf([])
            case "bar":
                groups[-1].append([])
            case "optional":
                atoms[-1:] = [AllOf([])]
            case "repeated" if atoms:
                # What precedes it touches its first copy, but what follows may not; one atom keeps a later `?` safe.
                atoms[-1] = AllOf([atoms[-1]])
            case "quoted" | "character":
                atoms.extend(token[token.lastgroup])
            case "unknown":
                atoms.append(AllOf([]))
    return _either(groups[0]) if len(groups) == 1 else AllOf([])


def _either(alternatives: list[list[Need]]) -> Need:
    return AnyOf([_sequence(atoms) for atoms in alternatives])


def _sequence(atoms: list[Need]) -> Need:
    needs: list[Need] = []
    for atom in atoms:
        if isinstance(atom, str) and needs and isinstance(last := needs[-1], str):
            needs[-1] = last + atom
        else:
            needs.append(atom)
    return AllOf(needs)
