"""Finds the operations of one part of a file, and how they nest.

An operation's custom form may be anything, so there is no grammar to follow. The reader stops only at braces and at
words that open a line, and keeps a stack of the open braces. A brace opens either a region, which holds operations, or
a dictionary, which holds none; what stands around it tells which. Directly in a region, a word starts an operation if
it has a dot or is in quotes, or if it can be one of the region's default dialect. Any other line continues the
operation above it. A brace that is never closed ends with the part, and one that was never opened is passed over.
"""

import re
from dataclasses import dataclass, field

from refscope.languages.mlir.code import Code
from refscope.languages.mlir.dialects import CLOSED_DIALECTS, DEFAULT_DIALECTS, TOP_DIALECT, Nature, nature_of

_VALUE = rb"%[\w$.-]++(?>:\d++)?+"
_ARGUMENTS = rb"\((?>[^()^]++|\((?>[^()^]++|\([^()^]*+\))*+\))*+\)"
_LINE = re.compile(
    rb"""[ \t]*+ (?>(?P<label> \^[\w$.-]++ [ \t]*+ (?>%b)?+ [ \t]*+ : [ \t]*+ ))?+
         (?P<head> (?>(?P<results> %b (?>[ \t]*+,[ \t]*+%b)*+ \s*+ = \s*+ ))?+
                   (?: (?P<word> [A-Za-z_][\w$.]*+ ) (?(results) | (?![ \t]*+[=,])) | (?P<quoted> "[ ]*+" ) (?=\s*+\() )
         )?"""
    % (_ARGUMENTS, _VALUE, _VALUE),
    re.VERBOSE,
)
_STOP = re.compile(rb'[\n{}] (?: (?<=\}) | (?: (?<=\{) | (?=[ \t]*+[\w%%^"]) ) %b )' % _LINE.pattern, re.VERBOSE)
# What follows the brace of a region. In a dictionary or a FIR record, a word comes before `=`, `,` or `:`.
_REGION = re.compile(rb'\s*+(?:[%^]|(?:[A-Za-z_](?![\w$]*+\s*+:)[\w$.]*+|"[ ]*+")(?!\s*+[=,}]))')
# `{}` and `{ return }` may be either. After a dictionary, a list or a type often goes on.
_SHORT_BODY = re.compile(rb"\s*+[\w$.]*+\s*+(?:\}(?!\s*+[,):>\]])|\Z)")
_BEFORE_DICTIONARY = re.compile(rb"(?:\battributes|[<=])\s*+\Z")
_LOOK_BACK = 40
# Linkage, visibility and their kin may stand before the name.
_SYMBOL = re.compile(
    rb"""(?> [ \t]++ (?: \w++ (?>\(\w*+\)|<\w*+>)?+ | "[ ]*+" | \{[^{}\n]*+\} ) ){0,8}+
         \s*+ @ (?: "([ ]*+)" | ([\w$.]++) ) (?!::)""",
    re.VERBOSE,
)
_SYMBOL_ATTRIBUTE = re.compile(rb'\bsym_name\s*+=\s*+"([ ]++)"')
_CLOSING_BRACE, _OPENING_BRACE = b"}{"


@dataclass(slots=True)
class Operation:
    """`symbol` is the span of the name after its `@`, or of its `sym_name`. `end` is where its last brace closes."""

    name: bytes
    start: int
    name_end: int
    is_generic: bool
    parent: "Operation | None"
    symbol: tuple[int, int] | None = None
    body_start: int | None = None
    end: int = 0


@dataclass(slots=True)
class Structure:
    """`implied` has the span and whole name of each operation that is written without its dialect."""

    operations: list[Operation] = field(default_factory=list)
    implied: list[tuple[int, int, bytes]] = field(default_factory=list)
    labels: list[tuple[int, int]] = field(default_factory=list)
    region_ends: list[int] = field(default_factory=list)


@dataclass(slots=True)
class _Region:
    """`last` is the latest operation in it, and `indent` that one's column."""

    owner: Operation | None
    dialect: bytes | None
    last: Operation | None = None
    indent: int | None = None


def read_structure(code: Code) -> Structure:
    found = Structure()
    for start, end in code.parts:
        _PartReader(code, found).read(start, end)
    return found


class _PartReader:
    def __init__(self, code: Code, found: Structure) -> None:
        self._text, self._code, self._found = code.pieces.text, code.text, found
        self._regions = [_Region(None, TOP_DIALECT)]
        self._dictionaries: list[int] = []

    def read(self, start: int, end: int) -> None:
        code = self._code
        first = _LINE.match(code, start, end)
        assert first
        self._line(first, end)
        for stop in _STOP.finditer(code, first.end(), end):
            at = stop.start()
            if code[at] == _CLOSING_BRACE:
                self._close(at)
                continue
            if code[at] == _OPENING_BRACE:
                self._open(at, end)
            self._line(stop, end)
        for region in self._regions:
            if region.owner:
                region.owner.end = end

    def _line(self, stop: re.Match[bytes], end: int) -> None:
        if stop["label"] and not self._dictionaries:
            self._found.labels.append(stop.span("label"))
            self._regions[-1].indent = None
        if stop["head"]:
            self._head(stop, end)

    def _open(self, at: int, end: int) -> None:
        outer = self._regions[-1]
        if self._dictionaries or not self._opens_region(at, end, outer.last):
            self._dictionaries.append(at)
            return
        owner = outer.last
        if owner and owner.body_start is None:
            owner.body_start = at
        # The generic form leaves the default dialect as it is.
        dialect = DEFAULT_DIALECTS.get(owner.name) if owner and not owner.is_generic else outer.dialect
        self._regions.append(_Region(owner, dialect))

    def _opens_region(self, at: int, end: int, owner: Operation | None) -> bool:
        code = self._code
        if _REGION.match(code, at + 1, end):
            return True
        if owner is None or owner.is_generic:
            return code.endswith((b"(", b"}, "), 0, at)
        return (
            (code.startswith(b"{\n", at) or nature_of(owner.name) in (Nature.FUNCTION, Nature.MODULE))
            and _SHORT_BODY.match(code, at + 1, end) is not None
            and not _BEFORE_DICTIONARY.search(code, max(at - _LOOK_BACK, 0), at)
        )

    def _close(self, at: int) -> None:
        if self._dictionaries:
            start, owner = self._dictionaries.pop(), self._regions[-1].last
            may_name = owner and owner.is_generic and not self._dictionaries
            if owner and may_name and (named := _SYMBOL_ATTRIBUTE.search(self._code, start, at)):
                owner.symbol, owner.end = named.span(1), at + 1
        elif len(self._regions) > 1:
            self._found.region_ends.append(at)
            if owner := self._regions.pop().owner:
                owner.end = at + 1

    def _head(self, stop: re.Match[bytes], end: int) -> None:
        region, word, name_end = self._regions[-1], stop["word"], stop.end()
        name = word or self._text[stop.start("quoted") + 1 : name_end - 1]
        indent = stop.start("head") - stop.start()
        is_implied = word is not None and b"." not in word
        if is_implied:
            if not region.dialect or not self._is_operation(region, word, indent, bool(stop["results"])):
                return
            name = region.dialect + b"." + word
        symbol = _SYMBOL.match(self._code, name_end, end) if word and not stop["results"] else None
        if self._dictionaries:
            if not symbol or nature_of(name) is not Nature.FUNCTION:
                return
            # A dictionary was left open.
            self._dictionaries.clear()
        if is_implied:
            self._found.implied.append((*stop.span("word"), name))
        region.last = operation = Operation(name, stop.start("head"), name_end, not word, region.owner)
        region.indent = indent
        if symbol:
            operation.symbol = symbol.span(symbol.lastindex or 0)
        self._found.operations.append(operation)

    @staticmethod
    def _is_operation(region: _Region, word: bytes, indent: int, has_results: bool) -> bool:
        """Where a dialect's operations are not all known, a line that is indented further continues the one above."""
        if region.dialect in CLOSED_DIALECTS:
            return word in CLOSED_DIALECTS[region.dialect]
        return has_results or region.indent is None or indent <= region.indent
