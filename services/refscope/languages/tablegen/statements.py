"""Parses a file into its outline. After a syntax error it goes on at the next statement."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from refscope.languages.tablegen.outline import (
    Defset,
    FileOutline,
    Foreach,
    If,
    LexicalScope,
    RecordDefinition,
    SourceText,
    Span,
    Statement,
    VariableDeclaration,
    declaration,
)
from refscope.languages.tablegen.values import EvaluationError

_MAX_STATEMENT_DEPTH = 100
_TOKEN = re.compile(r"\s*+(\w++|.|\Z)", re.ASCII | re.DOTALL)
_HEAD = re.compile(r"\s*+(?P<name>(?P<plain>\w++)(?=\s*+[:;{]))?[^;{}]*+(?P<end>[;{])", re.ASCII)
_CLASS_HEAD = re.compile(r"\s*+(?P<name>(?P<plain>\w++))[^;{}]*+(?P<end>[;{])", re.ASCII)
_BODY = re.compile(r"[^{}]*+(?>\{\s*+\}[^{}]*+)*+\}")
_UP_TO_IN = re.compile(r"([^;{}]*?)(?<![\w$])in\b", re.ASCII)
_UP_TO_THEN = re.compile(r"([^;{}]*?)(?<![\w$])then\b", re.ASCII)
_UP_TO_SEMICOLON = re.compile(r"((?>[^;{}]++|\{\s*+\})*+);")
_LOOP_VARIABLE = re.compile(r"\s*+(\w++)\s*+=", re.ASCII)
_DEFSET = re.compile(r"[^;{}=]*?(?<!\w)(\w++)\s*+=(?=\s*+\{)", re.ASCII)
_DEFTYPE = re.compile(r"\s*+(\w++)\s*+=\s*+(\w[^;{}]*+);", re.ASCII)
_ELSE = re.compile(r"\s*+else\b", re.ASCII)
_OPEN = re.compile(r"\s*+\{")
_REST_OF_STATEMENT = re.compile(r"[^;{}]*+;?")
_PLAIN_NAME = re.compile(r"(?!\d++\Z|0x[0-9a-fA-F]|0b[01])")


def parse(path: str, content: bytes, switched_off: Sequence[tuple[int, int]] = ()) -> FileOutline:
    return _StatementParser(SourceText(path, content, switched_off)).parse()


class _StatementParser:
    def __init__(self, source: SourceText) -> None:
        self._syntax, self._position, self._depth = source.syntax, 0, 0
        self._outline = FileOutline(source)
        self._top = LexicalScope(source)

    def parse(self) -> FileOutline:
        while self._position < len(self._syntax):
            self._statements(self._top, self._outline.statements, is_static=True)
        return self._outline

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._syntax, self._position):
            self._position = found.end()
        return found

    def _expect(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if found := self._take(pattern):
            return found
        raise EvaluationError("a syntax error")

    def _statements(self, scope: LexicalScope, into: list[Statement], is_static: bool) -> None:
        """Reads past the next `}`. Static statements are outside every multiclass, loop and condition."""
        while (token := self._expect(_TOKEN))[1] not in ("}", ""):
            try:
                self._statement(token, scope, into, is_static)
            except EvaluationError as error:
                self._outline.problems.append((token.start(1), str(error)))
                self._take(_REST_OF_STATEMENT)

    def _block(self, scope: LexicalScope, is_static: bool) -> list[Statement]:
        """One statement, or several in braces."""
        # The brace is taken first, or it would be reported too, as a syntax error.
        is_braced = self._take(_OPEN)
        if self._depth >= _MAX_STATEMENT_DEPTH:
            raise EvaluationError("statements nested too deeply")
        statements: list[Statement] = []
        self._depth += 1
        try:
            if is_braced:
                self._statements(scope, statements, is_static)
            else:
                self._statement(self._expect(_TOKEN), scope, statements, is_static)
        finally:
            self._depth -= 1
        return statements

    def _statement(self, token: re.Match[str], scope: LexicalScope, into: list[Statement], is_static: bool) -> None:
        keyword, start = token[1], token.start(1)
        if keyword in ("def", "defm"):
            definition = self._definition(keyword, start, scope)
            into.append(definition)
            if is_static and keyword == "def" and definition.name:
                self._outline.constants[definition.name] = definition
        elif keyword == "let":
            inner = LexicalScope(scope.source, scope, self._expect(_UP_TO_IN).span(1))
            into += self._block(inner, is_static)
            for include in self._includes_since(start):
                self._outline.lets_around.setdefault(include, inner)
        elif keyword in ("class", "multiclass"):
            self._class(self._definition(keyword, start, scope))
        elif keyword == "foreach":
            variable = VariableDeclaration(self._expect(_LOOP_VARIABLE)[1], start)
            values = Span(scope, *self._expect(_UP_TO_IN).span(1))
            into.append(Foreach(start, variable, values, self._block(scope.nested(variable), False)))
        elif keyword == "if":
            condition = Span(scope, *self._expect(_UP_TO_THEN).span(1))
            then = self._block(scope.nested(), False)
            into.append(If(start, condition, then, self._block(scope.nested(), False) if self._take(_ELSE) else []))
        elif keyword == "defvar":
            variable = declaration(scope, *self._expect(_UP_TO_SEMICOLON).span(1))
            (self._outline.constants if scope is self._top else scope.variables)[variable.name] = variable
        elif keyword == "defset":
            name = self._expect(_DEFSET)[1]
            self._outline.constants[name] = defset = Defset(start, scope.source, self._block(scope, is_static))
            into.append(defset)
        elif keyword == "deftype":
            name, aliased = self._expect(_DEFTYPE).groups()
            self._outline.types[name] = "".join(aliased.split())
        elif keyword in ("assert", "dump"):
            self._expect(_UP_TO_SEMICOLON)
        elif keyword != ";":
            raise EvaluationError("a syntax error")
        if is_static and keyword in ("multiclass", "foreach", "if", "defset") and self._includes_since(start):
            self._outline.problems.append((start, f"an include inside {keyword} is read as if it stood outside"))

    def _includes_since(self, start: int) -> list[int]:
        includes = self._outline.source.includes
        return includes[bisect_left(includes, start) : bisect_left(includes, self._position)]

    def _definition(self, keyword: str, start: int, scope: LexicalScope) -> RecordDefinition:
        is_class = keyword.endswith("class")
        head = self._expect(_CLASS_HEAD if is_class else _HEAD)
        name, name_text = head["plain"], head.span("name")
        if not name:
            name_end = scope.source.part_end(head.start(), head.start("end"))
            written = self._syntax[head.start() : name_end]
            name_start = name_end - len(written.lstrip())
            name_text = name_start, name_start + len(written.strip())
        elif not is_class and (not _PLAIN_NAME.match(name) or scope.find(name, start)):
            name = None
        definition = RecordDefinition(keyword, start, scope, name, name_text, head.start("end"))
        if head["end"] == "{" and keyword != "multiclass":
            definition.body_end = self._expect(_BODY).end() - 1
        return definition

    def _class(self, definition: RecordDefinition) -> None:
        name = definition.name or ""
        if definition.keyword == "multiclass":
            self._outline.multiclasses[name] = definition
            if self._syntax[definition.head_end] == "{":
                self._position = definition.head_end
                definition.statements = self._block(definition.scope.nested(), False)
        else:
            self._outline.classes[name] = definition
