"""The types of a function's parameters and local variables, where they are written out."""

import re
from typing import NamedTuple

_NOT_CODE = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?', re.DOTALL)
_DECLARATION = re.compile(
    r"\b(?P<type>[A-Za-z_]\w*+)(?P<arguments>\s*<[^;{}=]{0,200}?>)?(?:\s+const\b)?(?P<marks>[\s*&]++)"
    r"(?:const\s+)?(?P<name>[A-Za-z_]\w*+)(?=\s*+(?:[=;,(){]|:(?!:)))"
)
_NOT_TYPES = frozenset({"return", "else", "delete", "new", "case", "goto", "throw", "do", "co_return", "const"})
_CALLABLE = re.compile(r"\s*=\s*\[")


class Variable(NamedTuple):
    """`type` is a class's plain name, or None if it is not told or the name is declared in several ways."""

    type: str | None
    is_pointer: bool
    is_callable: bool


def variables_in(function: str) -> dict[str, Variable]:
    code = _NOT_CODE.sub(" ", function)
    variables: dict[str, Variable] = {}
    for found in _DECLARATION.finditer(code):
        written, marks = found["type"], found["marks"]
        # `a && b` and `a * b` have spaces on both sides.
        if written in _NOT_TYPES or (marks.strip() and marks[0].isspace() and marks[-1].isspace()):
            continue
        is_callable = bool(_CALLABLE.match(code, found.end())) or (
            written in ("function", "function_ref", "unique_function") and bool(found["arguments"])
        )
        variable = Variable(None if written == "auto" else written, "*" in marks, is_callable)
        if (known := variables.setdefault(found["name"], variable)) != variable:
            variables[found["name"]] = Variable(None, False, known.is_callable or is_callable)
    return variables
