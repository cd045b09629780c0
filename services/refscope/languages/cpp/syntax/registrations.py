"""Finds the strings that give an option or a pass its name on the command line."""

import re
from typing import Final

from refscope.index.analysis import DEF
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.directives import Macro
from refscope.languages.cpp.syntax.tokens import Token

_OPTIONS: Final = frozenset(["opt", "list", "alias", "bits"])
_REGISTRARS: Final = _OPTIONS | frozenset(["Option", "ListOption", "RegisterPass", "getArgument"])
_INITIALIZER: Final = re.compile(r"INITIALIZE_(?:AG_|TM_)?PASS(?:_BEGIN|_END|_WITH_OPTIONS(?:_BEGIN)?)?")
_REGISTRY_ROW: Final = re.compile(r"[A-Z_]*_(?:PASS|ANALYSIS)(?:_WITH_PARAMS)?")
_STRING: Final = re.compile(rb'"([\w.+=<>-]*)"')
_NAME: Final = re.compile(rb"-{0,2}\w.*")
_WRAPPED: Final = re.compile(rb"\w+<(\w[\w-]*)>")
_MOST_PARTS: Final = 32


def may_register(token: Token) -> bool:
    if token.is_capitals:
        return "_PASS" in token.text or "_ANALYSIS" in token.text
    return token.text in _REGISTRARS


class Registrations:
    def __init__(self, text: bytes, macros: list[Macro], code: list[Token]) -> None:
        self._text = text
        self._found: set[tuple[int, int, bytes]] = set()
        # The values, in text order, of macros made of strings and names, and of constants that are a string.
        self._constants: dict[str, list[list[Token]]] = {}
        for macro in macros:
            self._add_constant(macro.name, macro.body)
        for index in range(len(code)):
            if code[index].role == DEF and code[index].kind == t.NAME:
                self._add_variable(code, index)

    def _add_variable(self, code: list[Token], index: int) -> None:
        at = code[index + 1].partner + 1 if code[index + 1].kind == t.OPEN_SQUARE else index + 1
        if code[at].kind in (t.ASSIGN, t.OPEN_PAREN, t.OPEN_BRACE):
            end = at + 1
            while end < at + 9 and code[end].kind in (t.STRING, t.NAME):
                end += 1
            if code[end if code[at].kind == t.ASSIGN else end + 1].kind == t.SEMICOLON:
                self._add_constant(code[index], code[at + 1 : end])

    def _add_constant(self, name: Token, value: list[Token]) -> None:
        if value and all(token.kind == t.STRING or token.kind == t.NAME for token in value):
            self._constants.setdefault(name.text, []).append(value)

    def search(self, tokens: list[Token]) -> None:
        for index in range(len(tokens)):
            if tokens[index].kind == t.NAME and may_register(tokens[index]):
                for argument in self._naming_arguments(tokens, index):
                    self._add(argument)

    def names(self) -> list[tuple[int, int, bytes]]:
        """Each one's start and end, and the name."""
        # On a RUN line, `print<costs>` holds the symbol `costs`. An analysis of that name is the better definition.
        whole, inner = {name for _, _, name in self._found}, []
        for start, end, name in self._found:
            wrapped = _WRAPPED.fullmatch(name)
            if wrapped is not None and wrapped[1] not in whole and self._text[start:end] == name:
                inner.append((start + wrapped.start(1), end - 1, wrapped[1]))
        return sorted([*self._found, *inner])

    def _naming_arguments(self, tokens: list[Token], index: int) -> list[list[Token]]:
        name = tokens[index].text
        if name == "getArgument":
            return _returned_string(tokens, index)
        if tokens[index].is_capitals:
            arguments = _arguments(tokens, index + 1)
            if _INITIALIZER.fullmatch(name):
                return arguments[1:2]
            return arguments[:1] if _REGISTRY_ROW.fullmatch(name) and tokens[index + 2].kind == t.STRING else []
        opener = _constructor_arguments(tokens, index)
        arguments = _arguments(tokens, opener)
        if name.endswith("Option"):
            # MLIR's passes own their options: `Option<bool> name{*this, "name", ...}`.
            return arguments[1:2] if arguments and [token.text for token in arguments[0]] == ["*", "this"] else []
        if name == "RegisterPass":
            return arguments[:1]
        if index < 2 or tokens[index - 2].text != "cl" or not arguments:
            return []
        # An option's name may be any argument. With no name, each of its values is a flag, as `-O2` is.
        named = [argument for argument in arguments if self._strings(argument)]
        values = [at for at in range(opener, tokens[opener].partner) if tokens[at].text == "clEnumValN"]
        return named[:1] or [argument for at in values for argument in _arguments(tokens, at + 1)[1:2]]

    def _add(self, argument: list[Token]) -> None:
        """A name put together from several strings, as in `DEBUG_TYPE "-limit"`, spans the one written in place."""
        matches = [_STRING.match(self._text, string.start) for string in self._strings(argument)]
        parts = [part for part in matches if part is not None]
        name = b"".join([part[1] for part in parts])
        if len(parts) == len(matches) and _NAME.fullmatch(name):
            in_place = [part for part in parts if part.start() >= argument[0].start and part[1]]
            shown = in_place[0] if in_place else max(parts, key=lambda part: len(part[1]))
            self._found.add((shown.start(1), shown.end(1), name.lstrip(b"-")))

    def _strings(self, argument: list[Token]) -> list[Token]:
        """The strings that an argument comes to, or none if it is anything else."""
        if len(argument) > 3 and argument[0].text == "StringRef":
            argument = argument[2:-1]
        strings: list[Token] = []
        pending = argument[:_MOST_PARTS][::-1]
        for _ in range(_MOST_PARTS):
            if not pending:
                return strings
            token = pending.pop()
            if token.kind == t.STRING:
                strings.append(token)
                continue
            values = self._constants.get(token.text, [])[:1000] if token.kind == t.NAME else []
            earlier = [value for value in values if value[0].start < argument[0].start]
            if not earlier:
                break
            pending += max(earlier, key=lambda value: value[0].start)[::-1]
        return []


def _constructor_arguments(tokens: list[Token], index: int) -> int:
    """The index of the bracket in `Type<...> name(`, `Type name = Type<...>(` or `Type(`."""
    for _ in range(2):
        index = tokens[index + 1].partner + 1 if tokens[index + 1].kind == t.OPEN_ANGLE else index + 1
        while tokens[index].kind == t.NAME and tokens[index + 1].kind == t.SCOPE:
            index += 2
        index += 1 if tokens[index].kind == t.NAME else 0
        if tokens[index].kind != t.ASSIGN or tokens[index + 1].kind != t.NAME:
            break
        index += 1
    return index


def _arguments(tokens: list[Token], opener: int) -> list[list[Token]]:
    if tokens[opener].kind != t.OPEN_PAREN and tokens[opener].kind != t.OPEN_BRACE:
        return []
    arguments: list[list[Token]] = []
    closer = tokens[opener].partner
    start = index = opener + 1
    while index <= closer:
        if index == closer or tokens[index].kind == t.COMMA:
            if index > start:
                arguments.append(tokens[start:index])
            start = index + 1
        index = tokens[index].partner + 1 if t.is_opener(tokens[index].kind) else index + 1
    return arguments


def _returned_string(tokens: list[Token], name: int) -> list[list[Token]]:
    """`getArgument() const { return "name"; }`"""
    if tokens[name + 1].kind != t.OPEN_PAREN:
        return []
    index = tokens[name + 1].partner + 1
    while tokens[index].is_word:
        index += 1
    kinds = [token.kind for token in tokens[index : index + 5]]
    return [[tokens[index + 2]]] if kinds == [t.OPEN_BRACE, t.JUMP, t.STRING, t.SEMICOLON, t.CLOSE_BRACE] else []
