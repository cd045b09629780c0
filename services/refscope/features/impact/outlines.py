"""Cuts one side of a C++ or TableGen file into the parts that a patch can touch.

The source has only one side, so both are analysed here, by the analysers that ingest uses.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from refscope.cost import need
from refscope.features.impact.types import Kind
from refscope.index.arrays import line_starts, where
from refscope.inputs.patches.applying import TextLine
from refscope.languages.analysing import analyse
from refscope.languages.cpp.syntax.lexer import lex
from refscope.languages.tablegen.masking import find_directives, mask, statement_syntax

Span = tuple[int, int]

# The memory that analysing takes, for each byte of text.
_ANALYSIS_BYTES = 40
_MACRO = re.compile(rb"^[ \t]*+#[ \t]*+define[ \t]++(\w++)(?>.*\\\n)*+.*", re.MULTILINE)
_IDENTIFIER = re.compile(rb"\w*")
_NAMESPACE = re.compile(rb"(?:inline\s+)?namespace\b")
_STATEMENT = re.compile(rb"\s*+([^;{}]*+)([;{}]|\Z)")
_DEFINITION = re.compile(rb"(?<![\w$!])(defm?|class|multiclass)\b\s*+(?::\s*+(\w++))?")
_KINDS: dict[bytes, Kind] = {b"class": "class", b"multiclass": "multiclass"}


class Part(NamedTuple):
    """Offsets are in bytes. `around` has the heads of the `let`, `foreach` and `if` that apply to a record."""

    kind: Kind
    name: str
    name_start: int
    span: Span
    around: tuple[Span, ...] = ()


class Outline:
    def __init__(self, path: str, lines: list[TextLine]) -> None:
        self.path, self.lines = path, lines
        self.text = "".join(f"{line.text}\n" for line in lines).encode()
        need(len(self.text) * _ANALYSIS_BYTES)
        self.language, self.analysis = analyse(path, self.text)
        self.starts = line_starts(self.text)
        parts = self._cpp_parts() if self.language == "cpp" else self._tablegen_parts()
        self.parts = sorted(parts, key=lambda part: part.name_start)

    def row(self, offset: int) -> int:
        return int(self.starts.searchsorted(offset, "right")) - 1

    def rows(self, span: Span) -> range:
        return range(self.row(span[0]), self.row(max(span[0], span[1] - 1)) + 1)

    def name_rows(self) -> list[int]:
        rows: list[int] = (
            self.starts.searchsorted(np.array([part.name_start for part in self.parts]), "right") - 1
        ).tolist()
        return rows

    def text_of(self, part: Part) -> list[bytes]:
        """To the ends of its lines, as a reader of the patch sees it."""
        spans = (*part.around, part.span)
        return [
            self.text[self.text.rfind(b"\n", 0, start) + 1 : self.text.find(b"\n", end - 1)] for start, end in spans
        ]

    def without_comments(self) -> bytes:
        """Every offset is kept."""
        if self.language != "cpp":
            return mask(self.text).syntax
        code, lexer = bytearray(self.text), lex(self.text)
        for start, end in zip(lexer.comment_starts, lexer.comment_ends, strict=True):
            code[start:end] = b" " * (end - start)
        return bytes(code)

    def names_in(self, span: Span, role: int) -> set[bytes]:
        names, starts, _, roles = self.analysis.references
        return {names[at] for at in where((span[0] <= starts) & (starts < span[1]) & (roles == role)).tolist()}

    def _cpp_parts(self) -> Iterator[Part]:
        functions = self.analysis.functions
        yield from (Part("function", f.qualified_name, f.name_start, (f.start, f.end)) for f in functions)
        defined = {function.start for function in functions}
        for name_start, start, end, _, _ in self.analysis.declarations:
            if start not in defined and not _NAMESPACE.match(self.text, start):
                name = _IDENTIFIER.match(self.text, name_start)
                yield Part("declaration", name[0].decode() if name else "", name_start, (start, end))
        for macro in _MACRO.finditer(self.text):
            yield Part("macro", macro[1].decode(), macro.start(1), macro.span())

    def _tablegen_parts(self) -> Iterator[Part]:
        """The analyser's scopes lack anonymous records and what is around a record, so this walks the statements."""
        masked = mask(self.text).syntax
        syntax = statement_syntax(masked, [(each.start, each.end) for each in find_directives(self.text, masked)])
        scopes = {scope.start: scope for scope in self.analysis.functions}
        heads: list[Span] = []
        # The definition that is being read, and how many braces were open at its start.
        part, depth = None, 0
        for statement in _STATEMENT.finditer(syntax):
            if part is None and (found := _DEFINITION.search(syntax, *statement.span(1))):
                scope, depth = scopes.get(found.start()), len(heads)
                name = scope.name if scope else f"anonymous {(found[2] or found[1]).decode()}"
                name_start = scope.name_start if scope else found.start()
                part = Part(_KINDS.get(found[1], "record"), name, name_start, statement.span(1), tuple(heads))
            if statement[2] == b"{":
                heads.append(statement.span(1))
            elif statement[2] == b"}" and heads:
                heads.pop()
            if part and (len(heads) <= depth or not statement[2]):
                yield part._replace(span=(part.span[0], statement.end()))
                part = None
