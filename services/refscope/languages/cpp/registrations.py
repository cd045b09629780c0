"""Finds the strings that give an option or a pass its name on the command line."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from refscope.index.analysis import DEF, NO_REFERENCES, References
from refscope.languages.cpp.kinds import IDENTIFIER, REGISTRAR
from refscope.languages.cpp.tree import Tree

_OBJECT = re.compile(rb"i>?(?:(?:iQ)*i|i=i>?)?([)}])")
_RETURNED = re.compile(rb"i\)[csF]*Z")
_STRING = re.compile(rb'"([\w.+=<>-]*)"')
_STRINGS = re.compile(rb'["i]+')
_NAME = re.compile(rb"-{0,2}\w.*")
_WRAPPED = re.compile(rb"\w+<(\w[\w-]*)>")
_INITIALISER = re.compile(rb"INITIALIZE_(?:AG_|TM_)?PASS(?:_BEGIN|_END|_WITH_OPTIONS(?:_BEGIN)?)?")
_REGISTRY_ROW = re.compile(rb"[A-Z_]*_(?:PASS|ANALYSIS)(?:_WITH_PARAMS)?")
_MACRO_HINT = re.compile(rb"_(?:PASS|ANALYSIS)\w{0,40}+\s*+\(")
_STRING_CONSTANT = re.compile(rb'i\]?(?:=(["i]{1,8})|[)}]);')
_QUOTE = ord('"')
_MOST_PARTS = 32


Span = tuple[int, int]


def find_registered(tree: Tree) -> References:
    """A name put together from several strings, as in `DEBUG_TYPE "-limit"`, spans the one that is written in place."""
    if REGISTRAR not in tree.marked and b"_PASS" not in tree.code and b"_ANALYSIS" not in tree.code:
        return NO_REFERENCES
    finder = _Finder(tree)
    found = set()
    for argument in (*finder.objects(), *finder.macros()):
        strings = finder.strings(argument)
        parts = [part for string in strings if (part := _STRING.match(tree.text, tree.offset[string]))]
        name = b"".join(part[1] for part in parts)
        if len(parts) == len(strings) and _NAME.fullmatch(name):
            in_place = [part for part in parts if part.start() >= tree.offset[argument[0]] and part[1]]
            found.add((*(in_place or [max(parts, key=lambda part: len(part[1]))])[0].span(1), name.lstrip(b"-")))
    if not found:
        return NO_REFERENCES
    # On a RUN line, `print<costs>` holds the symbol `costs`. An analysis of that name is the better definition.
    whole = {name for _, _, name in found}
    for start, end, name in list(found):
        if (wrapped := _WRAPPED.fullmatch(name)) and wrapped[1] not in whole and tree.text[start:end] == name:
            found.add((start + wrapped.start(1), end - 1, wrapped[1]))
    starts, ends, names = zip(*sorted(found), strict=True)
    return References(list(names), np.array(starts), np.array(ends), np.full(len(names), DEF, np.uint8))


class _Finder:
    """Yields the arguments that hold a name: strings, or macros and constants that stand for them."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.shape = tree, tree.shape

    def objects(self) -> Iterator[Span]:
        tree, shape = self.tree, self.shape
        for position in tree.find_all(REGISTRAR):
            kind = tree.name(position)
            if kind == b"getArgument":
                if method := _RETURNED.match(shape, position):
                    start, stop = tree.inside(method.end() - 1)
                    if shape[start:stop] == b'j";':
                        yield start + 1, start + 2
            elif constructed := _OBJECT.match(shape, position):
                arguments = list(tree.arguments(constructed.start(1)))
                if kind.endswith(b"Option"):
                    # MLIR's passes own their options: `Option<bool> name{*this, "name", ...}`.
                    if arguments and shape[slice(*arguments[0])] == b"*z":
                        yield from arguments[1:2]
                elif kind == b"RegisterPass":
                    yield from arguments[:1]
                elif shape[position - 1] == ord("Q") and tree.name(position - 2) == b"cl":
                    yield from self._option(arguments)

    def _option(self, arguments: list[Span]) -> Iterator[Span]:
        """Its name may be any argument. With no name, each of its values is a flag, as `-O2` is."""
        tree = self.tree
        for argument in arguments:
            if self.strings(argument):
                yield argument
                return
        for _, stop in arguments:
            if self.shape[stop - 1] == ord(")") and tree.name(stop - 2) == b"values":
                for first, end in tree.arguments(stop - 1):
                    if tree.name(first) == b"clEnumValN" and self.shape[first:end] == b"i)":
                        yield from islice(tree.arguments(first + 1), 1, 2)

    def macros(self) -> Iterator[Span]:
        tree = self.tree
        hints = [hint.start() for hint in _MACRO_HINT.finditer(tree.code)]
        if not hints or not tree.names:
            return
        positions = np.zeros(len(tree.names) + 1, np.intp)
        positions[tree.words] = np.arange(tree.size)
        for position in positions[tree.name_starts.searchsorted(hints, "right") - 1].tolist():
            if tree.marked[position : position + 2] == b"i)":
                if _INITIALISER.fullmatch(tree.name(position)):
                    yield from islice(tree.arguments(position + 1), 1, 2)
                elif (
                    _REGISTRY_ROW.fullmatch(tree.name(position))
                    and self.shape[tree.partner[position + 1] + 1] == _QUOTE
                ):
                    yield from islice(tree.arguments(position + 1), 1)

    def strings(self, argument: Span) -> list[int]:
        """The positions of the strings that an argument comes to, or none if it is anything else."""
        tree, shape = self.tree, self.shape
        strings: list[int] = []
        pending = [argument]
        for _ in range(_MOST_PARTS):
            if not pending:
                return strings
            start, stop = pending.pop()
            if shape[start:stop] == b"i)" and tree.name(start) == b"StringRef":
                pending.append(tree.inside(start + 1))
                continue
            if start + 1 < stop:
                pending.append((start + 1, stop))
            if shape[start] == _QUOTE:
                strings.append(start)
                continue
            definitions = self._constants.get(tree.name(start), []) if shape[start] == IDENTIFIER else []
            earlier = bisect_left(definitions, tree.offset[argument[0]], key=lambda value: tree.offset[value[0]])
            if not earlier:
                break
            pending.append(definitions[earlier - 1])
        return []

    @cached_property
    def _constants(self) -> dict[bytes, list[Span]]:
        """The values, in text order, of macros made of strings and names, and of constants that are a string."""
        tree, shape = self.tree, self.shape
        found: dict[bytes, list[Span]] = defaultdict(list)
        for name, section in tree.macro_bodies():
            if _STRINGS.fullmatch(shape, section + 1, tree.stop[section]):
                found[name].append((section + 1, tree.stop[section]))
        for constant in _STRING_CONSTANT.finditer(shape):
            value = constant.span(1) if constant[1] else tree.inside(constant.end() - 2)
            if tree.role[constant.start()] == DEF and _STRINGS.fullmatch(shape, *value):
                found[tree.name(constant.start())].append(value)
        for values in found.values():
            values.sort(key=lambda value: tree.offset[value[0]])
        return found
