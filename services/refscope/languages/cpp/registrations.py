"""Finds the strings that give an option or a pass its name on the command line."""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from refscope.languages.analysis import DEF, NO_REFERENCES, References
from refscope.languages.cpp.kinds import REGISTRAR
from refscope.languages.cpp.tree import Tree

_OBJECT = re.compile(rb"i>?(?:(?:iQ)*i|i=i>?)?([)}])")
_RETURNED = re.compile(rb"i\)[csF]*Z")
_NAME = re.compile(rb'"-{0,2}([\w][\w.+=-]*)"')
_INITIALISER = re.compile(rb"INITIALIZE_(?:AG_|TM_)?PASS(?:_BEGIN|_END|_WITH_OPTIONS(?:_BEGIN)?)?")
_REGISTRY_ROW = re.compile(rb"[A-Z_]*_(?:PASS|ANALYSIS)(?:_WITH_PARAMS)?")
_MACRO_HINT = re.compile(rb"_(?:PASS|ANALYSIS)\w*+\s*+\(")
_STRING_CONSTANT = re.compile(rb'i\]?(?:="|[)}]);')


def find_registered(tree: Tree) -> References:
    finder = _Finder(tree)
    found = {}
    for position in (*finder.objects(), *finder.macros()):
        if (string := finder.resolve(position)) and (name := _NAME.match(tree.text, tree.offset[string])):
            found[name.start(1)] = name[1]
    if not found:
        return NO_REFERENCES
    starts = sorted(found)
    names = [found[start] for start in starts]
    offsets = np.array(starts)
    return References(names, offsets, offsets + [len(name) for name in names], np.full(len(names), DEF, np.uint8))


class _Finder:
    """Yields the positions of arguments that hold a name: a string, or a macro or constant that stands for one."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.shape = tree, tree.shape

    def objects(self) -> Iterator[int]:
        tree, shape = self.tree, self.shape
        for position in tree.find_all(REGISTRAR):
            kind = tree.name(position)
            if kind == b"getArgument":
                if method := _RETURNED.match(shape, position):
                    start, stop = tree.inside(method.end() - 1)
                    if shape[start:stop] == b'j";':
                        yield start + 1
            elif constructed := _OBJECT.match(shape, position):
                arguments = list(tree.arguments(constructed.start(1)))
                if kind.endswith(b"Option"):
                    # MLIR's passes own their options: `Option<bool> name{*this, "name", ...}`.
                    if len(arguments) > 1 and shape[slice(*arguments[0])] == b"*z":
                        yield arguments[1][0]
                elif kind == b"RegisterPass":
                    yield from (start for start, stop in arguments[:1] if stop == start + 1)
                elif shape[position - 1] == ord("Q") and tree.name(position - 2) == b"cl":
                    yield from self._option(arguments)

    def _option(self, arguments: list[tuple[int, int]]) -> Iterator[int]:
        """Its name may be any argument. With no name, each of its values is a flag, as `-O2` is."""
        for start, stop in arguments:
            if stop == start + 1 and self.resolve(start):
                yield start
                return
        for _, stop in arguments:
            if self.shape[stop - 1] == ord(")") and self.tree.name(stop - 2) == b"values":
                for first, end in self.tree.arguments(stop - 1):
                    if self.tree.name(first) == b"clEnumValN" and self.shape[first:end] == b"i)":
                        yield from self._argument(first + 1, 1)

    def macros(self) -> Iterator[int]:
        tree = self.tree
        hints = [hint.start() for hint in _MACRO_HINT.finditer(tree.code)]
        if not hints or not tree.names:
            return
        positions = np.zeros(len(tree.names) + 1, np.intp)
        positions[tree.words] = np.arange(tree.size)
        for position in positions[tree.name_starts.searchsorted(hints, "right") - 1].tolist():
            if tree.marked[position : position + 2] == b"i)":
                if _INITIALISER.fullmatch(tree.name(position)):
                    yield from self._argument(position + 1, 1)
                elif _REGISTRY_ROW.fullmatch(tree.name(position)):
                    yield from (at for at in self._argument(position + 1, 0) if self.shape[at] == ord('"'))

    def _argument(self, closer: int, index: int) -> list[int]:
        return [start for start, stop in list(self.tree.arguments(closer))[index : index + 1] if stop == start + 1]

    def resolve(self, position: int) -> int | None:
        """The string at a position, or the one that the name there was last defined as."""
        tree = self.tree
        for _ in range(8):
            if self.shape[position] == ord('"'):
                return position
            definitions = self._constants.get(tree.name(position), ())
            earlier = [value for value in definitions if tree.offset[value] < tree.offset[position]]
            if not earlier:
                break
            position = max(earlier, key=tree.offset.__getitem__)
        return None

    @cached_property
    def _constants(self) -> dict[bytes, list[int]]:
        """The values of macros that are one string or name, and of constants that are one string."""
        tree, shape = self.tree, self.shape
        found: dict[bytes, list[int]] = {}
        macros = {directive.start: directive for directive in tree.directives if directive.name == b"define"}
        for section in tree.openers[1 : tree.sections].tolist():
            macro = macros.get(tree.offset[section])
            if macro and tree.stop[section] == section + 2 and shape[section + 1] in b'"i':
                found.setdefault(bytes(tree.code[macro.head : macro.body]), []).append(section + 1)
        for constant in _STRING_CONSTANT.finditer(shape):
            value = constant.end() - 2
            if shape[value] != ord('"'):
                value, stop = tree.inside(value)
                if shape[value:stop] != b'"':
                    continue
            if tree.role[constant.start()] == DEF:
                found.setdefault(tree.name(constant.start()), []).append(value)
        return found
