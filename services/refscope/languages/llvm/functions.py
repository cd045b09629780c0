"""Finds the functions of LLVM IR (`define`) and of MIR (a YAML document with a `name:`)."""

import re
from bisect import bisect_left
from itertools import pairwise

import numpy as np

from refscope.index.analysis import Function
from refscope.languages.llvm.code import Code

_DEFINE = re.compile(rb"[ \t]*+define(?!\S)")
_SIGNATURE = re.compile(rb'(?>[^@;"]++|;.*+|"[^"\n]*+")*+@(?:"(?P<quoted>[^"\n]++)"|(?P<plain>[\w.$-]++))')
_OPENING_BRACE, _NEWLINE = b"{\n"
_LOCAL_LINKAGE = (b"define internal ", b"define private ")
_MORE_CODE = re.compile(rb"[ \t\r]*+[^;\s]")
_DOCUMENT_MARK = re.compile(rb"\n(?=(?:---|\.\.\.)(?!\S))")
_UP_TO_FIRST_KEY = re.compile(rb"(?>(?![A-Za-z]).*+\n)*+(?=[A-Za-z])")
_YAML_NAME = re.compile(
    rb"""^name[ \t]*+:[ \t]*+(?:'([^'\n]++)'|"([^"\n]++)"|([^\s'"\#]++))""",
    re.MULTILINE,
)


def ir_functions(code: Code) -> list[list[Function]]:
    """The `define`s of each file."""
    pieces, codes = code.pieces, code.pieces.codes
    openers = pieces.starts[code.line_openers]
    openers = openers[codes[openers] == ord("d")]
    margins = zip(pieces.line_starts[pieces.lines_of(openers)].tolist(), openers.tolist(), strict=True)
    defines = np.array([at for margin, at in margins if _DEFINE.match(pieces.text, margin)], np.intp)
    braces = code.find((codes == ord("{")) | (codes == ord("}")))[0]
    local_defines, local_braces = pieces.local(defines).tolist(), pieces.local(braces).tolist()
    files = zip(pieces.files, pieces.by_file(defines), pieces.by_file(braces), strict=True)
    return [_defined(text, local_defines[own], local_braces[own_braces]) for text, own, own_braces in files]


def _defined(text: bytes, starts: list[int], braces: list[int]) -> list[Function]:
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
    """The offset after the body's closing brace.

    That is the first `}` that starts a line, or that balances the braces since the name and has no code after it on
    its line. The `}` of a struct type in the signature balances too, but more code follows it.
    """
    depth = 0
    for index in range(bisect_left(braces, start), bisect_left(braces, limit)):
        offset = braces[index]
        if text[offset] == _OPENING_BRACE:
            depth += 1
            continue
        depth -= 1
        if text[offset - 1] == _NEWLINE or (depth <= 0 and not _MORE_CODE.match(text, offset + 1, limit)):
            return offset + 1
    # The body is never closed. It ends before the line of the next function or document.
    if mark := _DOCUMENT_MARK.search(text, start, limit):
        return mark.start()
    return limit if limit == len(text) else max(text.rfind(b"\n", start, limit), start)


def machine_functions(text: bytes) -> list[Function]:
    """Each runs from its document's first key to its last line of code, or on to a closing `...`."""
    marks = [found.start() for found in _DOCUMENT_MARK.finditer(b"\n" + text)]
    functions = []
    for start, limit in pairwise([0, *marks, len(text)]):
        if (key := _UP_TO_FIRST_KEY.match(text, start, limit)) and (named := _YAML_NAME.search(text, key.end(), limit)):
            name_start, name_end = named.span(named.lastindex or 0)
            name = text[name_start:name_end].decode()
            end = limit + 3 if text.startswith(b"...", limit) else _last_content(text, name_end, limit)
            functions.append(Function(name, name, key.end(), end, name_start, name_end))
    return functions


def _last_content(text: bytes, start: int, end: int) -> int:
    """Leaves out the blank lines and YAML comments before `end`, which lead up to the next document."""
    while (newline := text.rfind(b"\n", start, end)) >= 0 and text[newline:end].lstrip()[:1] in (b"", b"#"):
        end = newline
    return end
