"""Finds the strings that name one of MLIR's passes, or an option of a pass or a driver, on the command line.

A recipe says how a known class makes the name from its arguments: for `Pass<"toy-fold">` it is the first one. The file
is read from the top, and each use of a class with a recipe has its arguments put in. If they are all strings, that is
a name. If some are parameters of the enclosing class or multiclass, the result becomes a recipe for that wrapper.
"""

import re
from collections.abc import Iterator

import numpy as np

from refscope.index.analysis import DEF, NO_REFERENCES, References

# A name is pasted from text and from template arguments, which are given by position.
_Recipe = tuple[bytes | int, ...]

_DRIVER_KINDS = b"Flag Joined Separate CommaJoined MultiArg JoinedOrSeparate JoinedAndSeparate"
_RECIPES: dict[bytes, list[_Recipe]] = {
    **{kind: [(0,)] for kind in (b"Pass", b"InterfacePass", b"PassBase", b"Eq")},
    **{kind: [(1,)] for kind in (b"Option", b"ListOption", *_DRIVER_KINDS.split())},
    # Clang makes `ffold` and `fno-fold` from these arguments through fields, which are not followed here.
    b"BoolOption": [(0, 1), (0, b"no-", 1)],
}
_TEMPLATE = re.compile(rb"\b(?:(?:multi)?class\s++(\w++)\s*+<((?>[^<>]|<[^<>]*+>){0,2000}+)>|(\w++)\s*+<)")
_PARAMETER = re.compile(rb"\b(\w++)\s*+(?:=[^,]*+)?(?:,|\Z)")
_ARGUMENT = re.compile(rb'\s*+(?:\[[^\[\]]*+\]|((?>"[^"\n]*+"|[\w\s#])++))\s*+[,>]')
_PIECE = re.compile(rb'"([^"]*+)"|(\w++)')
_NAME = re.compile(rb"-*+(\w[\w.+=-]*?)[=,:]?")
# Classes that wrap each other could multiply recipes without end. Real files stay far below these limits.
_MAX_RECIPES, _MAX_PARTS = 8, 16


def find_registered(text: bytes, syntax: bytes) -> References:
    """Follows the file's own classes and multiclasses that hand an argument on as the name."""
    if b"Pass<" not in syntax and b"OptParser.td" not in text and b'<["-' not in text:
        return NO_REFERENCES
    recipes = dict(_RECIPES)
    found = set()
    wrapper, parameters = b"", list[bytes]()
    for template in _TEMPLATE.finditer(syntax):
        if template[1]:
            wrapper, parameters = template[1], _PARAMETER.findall(template[2])
            continue
        for recipe in recipes.get(template[3], ()):
            parts, span = _apply(recipe, text, template.end(), parameters)
            known = [part for part in parts if isinstance(part, bytes)]
            if len(known) < len(parts):
                if len(own := recipes.get(wrapper, [])) < _MAX_RECIPES and len(parts) <= _MAX_PARTS:
                    recipes[wrapper] = [*own, parts]
            elif span and (name := _NAME.fullmatch(b"".join(known))):
                found.add((*span, name[1]))
    if not found:
        return NO_REFERENCES
    starts, ends, names = zip(*sorted(found), strict=True)
    return References(list(names), np.array(starts), np.array(ends), np.full(len(names), DEF, np.uint8))


def _apply(recipe: _Recipe, text: bytes, start: int, parameters: list[bytes]) -> tuple[_Recipe, tuple[int, int] | None]:
    """The recipe with the arguments at `start` put in, or nothing; and the last string that they gave to it."""
    parts: list[bytes | int] = []
    span = None
    for part in recipe:
        if isinstance(part, bytes):
            parts.append(part)
            continue
        if not (pieces := list(_pieces(text, start, part))):
            return (), None
        for piece in pieces:
            if piece[2] is None:
                parts.append(piece[1])
                span = piece.span(1) if piece[1] else span
            elif piece[2] in parameters:
                parts.append(parameters.index(piece[2]))
            else:
                return (), None
    return tuple(parts), span


def _pieces(text: bytes, start: int, position: int) -> Iterator[re.Match[bytes]]:
    """The strings and names that are pasted to make one argument."""
    for _ in range(position):
        if not (skipped := _ARGUMENT.match(text, start)) or skipped[0].endswith(b">"):
            return
        start = skipped.end()
    if (argument := _ARGUMENT.match(text, start)) and argument[1]:
        yield from _PIECE.finditer(text, *argument.span(1))
