"""Reads which function a check line names: `CHECK-LABEL: foo:`, `CHECK: define void @_Z3foov(`."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from refscope.index.analysis import Function

# What a heading names, if it is no function of the file.
MODULE = -1  # a global, a declaration, attributes or metadata
OTHER_FUNCTION = -2  # one that the compiler makes, such as an outlined region
UNREAD = -3  # a function whose name is mangled past reading, or is a pattern
UNKNOWN = -4  # anything else, such as a block

_HEADING = re.compile(
    rb"""(?> \s | \{\{ .{0,24}? \}\} )*+
         (?: (?P<definition> define\b | (?:def|class|name:) \s | (?>\w++\.)?+ func \s [\w\s]{0,40}+ @ )
           | (?P<module> attributes\ \# | declare\b
                       | (?:[@!%]|\[\[) \S++ \s=\s (?: ! | distinct | type\b | .{0,80}? \b(?:global|constant)\b ) )
           | [@"]? [\w.$]++ "? (?: : | \( | \s*+ $ ) )""",
    re.VERBOSE,
)
_GLOBAL_NAME = re.compile(rb'@(?:"([^"]*+)"|([\w.$-]++))')
_NAME = re.compile(rb"[\w$][\w.$-]*+")
_ITANIUM = re.compile(rb"_{1,2}Z(?P<nested>N?)[LKVRO]*+")
_LENGTH = re.compile(rb"[0-9]{1,4}+")
_LONGEST_HEADING = 1024


class Headings:
    """`functions` are in order and do not nest. Gap i lies above function i."""

    def __init__(self, text: bytes, functions: Sequence[Function]) -> None:
        self._text = text
        self._by_name: dict[bytes, list[int]] = {}
        for number, function in enumerate(functions):
            self._by_name.setdefault(function.name.encode(), []).append(number)

    def subject(self, start: int, end: int, gap: int, is_label: bool) -> int | None:
        """The number of the function that this pattern names, or one of the codes above; None if it is no heading."""
        end = min(end, start + _LONGEST_HEADING)
        heading = _HEADING.match(self._text, start, end)
        if heading is None:
            return self._named(self._text[start:end], gap, False) if is_label else None
        if heading["module"]:
            return MODULE
        if is_label or heading["definition"]:
            return self._named(self._text[start:end], gap, bool(heading["definition"]))
        # An opcode or a callee can have a function's name, so a plain check must name a neighbour or be a label.
        named = self._named(heading[0], gap, False)
        return named if named >= 0 and (named in (gap - 1, gap) or heading[0].endswith(b":")) else None

    def _named(self, pattern: bytes, gap: int, is_definition: bool) -> int:
        words = _NAME.findall(pattern)[::-1]
        if first_global := _GLOBAL_NAME.search(pattern):
            words = [first_global[1] or first_global[2] or b"", *([] if is_definition else words)]
        for word in words:
            find = self._by_name.get
            if numbers := find(word) or find(word.removeprefix(b"_")) or find(_unmangled(word)):
                # Of overloads, take the one below. Of a MIR function and its IR, `name:` means the later.
                index = len(numbers) if b"name:" in pattern else bisect_left(numbers, gap)
                return numbers[min(index, len(numbers) - 1)]
        is_spelled_out = first_global is not None and not pattern.rstrip().endswith(b"}}")
        if b"_Z" in pattern or b'"?' in pattern or (b"define" in pattern and not is_spelled_out):
            return UNREAD
        return OTHER_FUNCTION if is_spelled_out or is_definition else UNKNOWN


def _unmangled(word: bytes) -> bytes:
    """The plain name in an Itanium or Microsoft symbol, as far as it can be had without a demangler."""
    if word.startswith(b"?"):
        return word[1:].partition(b"@")[0]
    if not (mangled := _ITANIUM.match(word)) or b"." in word:
        return b""
    name, position = b"", mangled.end()
    while length := _LENGTH.match(word, position):
        position = length.end() + int(length[0])
        name = word[length.end() : position]
        if not mangled["nested"]:
            return name
    # What follows the names: their end, an ABI tag, a constructor, a destructor, or something harder.
    return {b"E": name, b"B": name, b"C": name, b"D": b"~" + name}.get(word[position : position + 1], b"")
