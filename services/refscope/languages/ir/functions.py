"""Finds the functions of LLVM IR (`define`) and of MIR (a YAML document with a `name:`)."""

import re
from bisect import bisect_left
from itertools import pairwise

from refscope.languages.analysis import Function
from refscope.languages.ir.code import Code

_DEFINE = re.compile(rb"\n[ \t]*+(?=define\s)")
_SIGNATURE = re.compile(rb'(?:[^@;"]++|;.*+|"[^"\n]*+")*+@(?:"(?P<quoted>[^"\n]++)"|(?P<plain>[\w.$-]++))')
_LOCAL_LINKAGE = (b"define internal ", b"define private ")
_MORE_CODE = re.compile(rb"[ \t\r]*+[^;\s]")
_DOCUMENT_MARK = re.compile(rb"\n(?=(?:---|\.\.\.)(?!\S))")
_YAML_KEY = re.compile(rb"^[A-Za-z]", re.MULTILINE)
_YAML_NAME = re.compile(
    rb"""^name[ \t]*+:[ \t]*+(?:'([^'\n]++)'|"([^"\n]++)"|([^\s'"\#]++))""",
    re.MULTILINE,
)


def ir_functions(code: Code) -> list[Function]:
    text = code.pieces.text
    starts = [found.end() - 1 for found in _DEFINE.finditer(b"\n" + text)]
    if not starts:
        return []
    codes = code.pieces.codes
    braces: list[int] = code.find((codes == ord("{")) | (codes == ord("}")))[0].tolist()
    functions = []
    for start, limit in pairwise([*starts, len(text)]):
        if signature := _SIGNATURE.match(text, start, limit):
            name_start, name_end = signature.span("quoted" if signature["quoted"] else "plain")
            name = text[name_start:name_end].decode()
            end = _body_end(text, braces, name_end, limit)
            is_local = text.startswith(_LOCAL_LINKAGE, start)
            functions.append(Function(name, name, start, end, name_start, name_end, is_local))
    return functions


def _body_end(text: bytes, braces: list[int], start: int, limit: int) -> int:
    """After the first brace that closes all that opened since the name, and ends its line as a type's does not."""
    depth = 0
    for index in range(bisect_left(braces, start), bisect_left(braces, limit)):
        offset = braces[index]
        depth += 1 if text[offset] == ord("{") else -1
        if text[offset] == ord("}") and (
            text[offset - 1] == ord("\n") or (depth <= 0 and not _MORE_CODE.match(text, offset + 1, limit))
        ):
            return offset + 1
    # The body is never closed. It ends before the line of the next function or document.
    if mark := _DOCUMENT_MARK.search(text, start, limit):
        return mark.start()
    return limit if limit == len(text) else max(text.rfind(b"\n", start, limit), start)


def machine_functions(code: Code) -> list[Function]:
    """Each runs from its document's first key to its last line of code, or on to a closing `...`."""
    text = code.pieces.text
    marks = [found.start() for found in _DOCUMENT_MARK.finditer(b"\n" + text)]
    functions = []
    for start, limit in pairwise([0, *marks, len(text)]):
        if (key := _YAML_KEY.search(text, start, limit)) and (named := _YAML_NAME.search(text, key.start(), limit)):
            name_start, name_end = named.span(named.lastindex or 0)
            name = text[name_start:name_end].decode()
            end = limit + 3 if text.startswith(b"...", limit) else _last_content(text, name_end, limit)
            functions.append(Function(name, name, key.start(), end, name_start, name_end))
    return functions


def _last_content(text: bytes, start: int, end: int) -> int:
    """Leaves out the blank lines and YAML comments before `end`, which lead up to the next document."""
    while (newline := text.rfind(b"\n", start, end)) >= 0 and text[newline:end].lstrip()[:1] in (b"", b"#"):
        end = newline
    return end
