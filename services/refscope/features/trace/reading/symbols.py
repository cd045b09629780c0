"""Reduces a function's printed symbol, mangled or not, to its scopes, its name and its parameters."""

import re
from contextlib import suppress
from typing import NamedTuple

from pycxxfilt import demangle

_MANGLED = re.compile(r"_{1,4}Z\S+|\?\S+")
# Names have none of these, in the index.
_UNNAMED = re.compile(r"(?:\(anonymous namespace\)|\{anonymous\}|`anonymous.namespace'|__cxx11|__1)::|\[abi:\w++\]")
_TOKEN = re.compile(
    r"\boperator\b ?(?:\(\)|\[\]|<=>|<<=?|>>=?|->\*?|&&|\|\||\+\+|--|[-+*/%^&|~!=<>,]=?|\w[\w :*&]*+(?:\[\])?)?"
    r"|->|[\w~$]++|.",
)
_CLOSERS = {"<": ">", "(": ")", "[": "]", "{": "}"}


class FunctionName(NamedTuple):
    """`parameters` is the text between the parentheses, or None if there were none.

    `head` is all that stands before them, with the template arguments.
    """

    scopes: tuple[str, ...]
    name: str
    parameters: str | None
    is_const: bool = False
    head: str = ""

    @property
    def qualified(self) -> str:
        return "::".join((*self.scopes, self.name))


def function_name(symbol: str) -> FunctionName:
    """A lambda or a local class stands for the function around it. The name is empty if there is none to read."""
    if mangled := _MANGLED.match(symbol):
        with suppress(ValueError):
            symbol = demangle(mangled[0]) or symbol
    text = _UNNAMED.sub("", symbol)
    # The name is the last word before the first parameter list. Any earlier word is a part of the return type.
    word, is_ended, start = "", False, 0
    closers: list[str] = []
    for token in _TOKEN.finditer(text):
        piece = token[0]
        if piece in _CLOSERS and not (piece == "<" and closers[-1:] == [")"]):
            start = start if closers else token.end()
            closers.append(_CLOSERS[piece])
        elif closers:
            if piece == closers[-1] and closers.pop() == ")" and not closers and word not in ("", "decltype"):
                is_const = text[token.end() :].lstrip().startswith("const")
                return _split(word, text[start : token.start()])._replace(is_const=is_const, head=text[:start])
        elif piece == "'" or piece == ".":
            break
        elif piece in " *&`":
            is_ended = True
        else:
            word, is_ended = piece if is_ended else word + piece, False
    return _split(word, None)


def _split(word: str, parameters: str | None) -> FunctionName:
    head, operator, tail = (*re.split(r"\b(operator\b)", word, maxsplit=1), "", "")[:3]
    *scopes, name = head.split("::")
    if not (operator or name.lstrip("~").isidentifier()):
        name = ""
    spelling = tail.rstrip() if tail.strip()[:1].isalpha() else tail.strip()
    return FunctionName(tuple(filter(None, scopes)), name + operator + spelling, parameters)
