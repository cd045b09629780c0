"""The statements of a file as a tree. Expressions, arguments and bodies stay unread text until a name needs them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from propcache import cached_property

from refscope.languages.tablegen.masking import find_directives, mask, statement_syntax
from refscope.languages.tablegen.values import EvaluationError, Value

_MAX_BRACKET_DEPTH = 40


def _balanced(openers: str, closers: str) -> str:
    """A pattern for a bracketed stretch. Python's patterns cannot recurse, so it is unrolled."""
    pattern = "(?!)"
    for _ in range(_MAX_BRACKET_DEPTH):
        pattern = f"[{openers}](?>[^{openers}{closers}]++|{pattern})*+[{closers}]"
    return pattern


_OPENERS, _CLOSERS = r"<(\[\x01", r">)\]\x02"
_BRACKETED = _balanced(_OPENERS, _CLOSERS)
ANGLED = re.compile(_balanced("<", ">"))
_UP_TO_SEPARATOR = re.compile(f"(?>[^,:{_OPENERS}{_CLOSERS}]++|{_BRACKETED})*+")
_CALL = re.compile(r"\s*+(\w++)\s*+", re.ASCII)
_COMMA = re.compile(r"\s*+,")
_DECLARATION = re.compile(r"\s*+(?P<field>field\s++)?(?P<type>[^=]*?)\b(?P<name>\w++)\s*+(?:=|\Z)", re.ASCII)
_ASSIGNMENT = re.compile(
    r"\s*+(?:(?P<mode>append|prepend)\s++)?(?P<name>\w++)\s*+(?:[\x01<](?P<bits>[^=]*)[\x02>]\s*+)?=", re.ASCII
)
_NAMED_ARGUMENT = re.compile(r"\s*+(\w++)\s*+=", re.ASCII)
_BODY_ITEM = re.compile(r"\s*+(?:(let|defvar|assert|dump)\b)?([^;]*+);", re.ASCII)
_LITERAL = re.compile(r'\s*+(?:" *+"|\d++)\s*+', re.ASCII)
_VISIBLE = re.compile(r"\S", re.ASCII)
_NEWLINE = re.compile("\n")


class SourceText:
    """A file and its masked syntax. Both are decoded as Latin-1, so that offsets count bytes."""

    def __init__(self, path: str, content: bytes, switched_off: Sequence[tuple[int, int]]) -> None:
        syntax = mask(content).syntax
        directives = find_directives(content, syntax)
        hidden = [(directive.start, directive.end) for directive in directives]
        self.includes = [directive.start for directive in directives if directive.kind == "include"]
        self.path = path
        self.text = content.decode("latin-1")
        self.syntax = statement_syntax(syntax, [*hidden, *switched_off]).decode("latin-1")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in _NEWLINE.finditer(self.text))]

    def locate(self, offset: int) -> tuple[int, int]:
        """The line from 1, and the column from 0."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1]

    def offset(self, line: int, column: int) -> int:
        return self._line_starts[line - 1] + column

    def part_end(self, start: int, end: int) -> int:
        """Where the next comma or colon outside brackets is, or `end`."""
        part = _UP_TO_SEPARATOR.match(self.syntax, start, end)
        return part.end() if part else start

    def parts(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The stretches between commas."""
        while _VISIBLE.search(self.syntax, start, end):
            stop = self.part_end(start, end)
            if stop < end and self.syntax[stop] != ",":
                raise EvaluationError("unbalanced or too deeply nested brackets")
            yield start, stop
            start = stop + 1


class Span:
    """An expression's text, and the scope that gives its names their meaning. The rest is set on first use."""

    __slots__ = ("compiled", "end", "scope", "start", "steps")

    def __init__(self, scope: "LexicalScope", start: int, end: int) -> None:
        self.scope, self.start, self.end = scope, start, end
        self.compiled: Callable[[Any], Value] | None = None
        self.steps = 0


@dataclass(eq=False, slots=True)
class VariableDeclaration:
    """A field, a template argument (it has an `index`), a defvar or a loop's variable. It can be used from `offset` on.

    `type` is as written, without spaces. `is_marked` says that the keyword `field` stands before it.
    """

    name: str
    offset: int
    value: Span | None = None
    index: int | None = None
    type: str = ""
    is_marked: bool = False
    name_start: int = 0


NAME = VariableDeclaration("NAME", -1)


class Assignment(NamedTuple):
    """A field's declaration or a `let`. `bits` is the range of `let Inst{3-0} = ...`.

    `mode` is `append` or `prepend` for a `let` that adds to the field. `start` is where the field is named.
    """

    source: SourceText
    start: int
    value: Span | None
    bits: Span | None
    is_literal: bool
    mode: str | None

    @property
    def is_partial(self) -> bool:
        return bool(self.bits or self.mode)

    @classmethod
    def of(
        cls, source: SourceText, start: int, value: Span | None, bits: Span | None = None, mode: str | None = None
    ) -> "Assignment":
        is_literal = not value or _LITERAL.fullmatch(source.syntax, value.start, value.end)
        return cls(source, start, value, bits, bool(is_literal) and not bits, mode)


class LexicalScope:
    """One level of lexical nesting. `record` is set throughout a class or def, and `in_body` within its braces."""

    def __init__(
        self, source: SourceText, parent: "LexicalScope | None" = None, lets: tuple[int, int] | None = None
    ) -> None:
        self.source, self.parent, self._let_text = source, parent, lets
        self.variables: dict[str, VariableDeclaration] = {}
        self.record: RecordDefinition | None = parent.record if parent else None
        self.in_body: bool = parent.in_body if parent else False
        self._lets: dict[str, list[Assignment]] | None = None

    def nested(self, *variables: VariableDeclaration) -> "LexicalScope":
        scope = LexicalScope(self.source, self)
        scope.variables = {variable.name: variable for variable in variables}
        return scope

    def find(self, name: str, offset: int) -> "tuple[VariableDeclaration, LexicalScope] | None":
        scope: LexicalScope | None = self
        while scope:
            if (variable := scope.variables.get(name)) and variable.offset <= offset:
                return variable, scope
            scope = scope.parent
        return None

    def lets(self) -> dict[str, list[Assignment]]:
        """What the enclosing `let ... in` statements assign to each field, innermost first."""
        if self._lets is None:
            lets = self.parent.lets() if self.parent else {}
            if self.parent and self._let_text:
                lets = dict(lets)
                for start, end in self.source.parts(*self._let_text):
                    name, assignment = _assignment(self.parent, start, end)
                    lets[name] = [assignment, *lets.get(name, ())]
            self._lets = lets
        return self._lets


def _assignment(scope: LexicalScope, start: int, end: int) -> tuple[str, Assignment]:
    if not (found := _ASSIGNMENT.match(scope.source.syntax, start, end)):
        raise EvaluationError("a malformed let")
    bits = Span(scope, *found.span("bits")) if found["bits"] else None
    value = Span(scope, found.end(), end)
    return found["name"], Assignment.of(scope.source, found.start("name"), value, bits, found["mode"])


def declaration(scope: LexicalScope, start: int, end: int) -> VariableDeclaration:
    """Reads `type name` or `type name = value`."""
    if not (found := _DECLARATION.match(scope.source.syntax, start, end)):
        raise EvaluationError("a malformed declaration")
    value = Span(scope, found.end(), end) if found[0].endswith("=") else None
    written_type = "".join(found["type"].split())
    return VariableDeclaration(found["name"], end, value, None, written_type, bool(found["field"]), found.start("name"))


class ClassRef:
    """`Name<arguments>`: a class or multiclass, as it is named where it is used."""

    __slots__ = ("_arguments", "end", "name", "scope", "start")

    def __init__(self, scope: LexicalScope, name: str, start: int, end: int) -> None:
        self.scope, self.name, self.start, self.end = scope, name, start, end
        self._arguments: dict[int | str | None, Span] | None = None

    def argument(self, parameter: VariableDeclaration) -> Span | None:
        arguments = self._arguments or self.arguments()
        return arguments.get(parameter.index) or arguments.get(parameter.name)

    def arguments(self) -> dict[int | str | None, Span]:
        """By position, or by name where one is written."""
        if self._arguments is None:
            source, arguments = self.scope.source, dict[int | str | None, Span]()
            if opened := source.syntax.find("<", self.start, self.end) + 1:
                for index, (start, end) in enumerate(source.parts(opened, self.end - 1)):
                    named = _NAMED_ARGUMENT.match(source.syntax, start, end)
                    arguments[named[1] if named else index] = Span(self.scope, named.end() if named else start, end)
            self._arguments = arguments
        return self._arguments


class RecordBody(NamedTuple):
    """The fields that a class or def declares itself, and all its assignments to each field, latest first."""

    fields: dict[str, VariableDeclaration]
    assignments: dict[str, list[Assignment]]


@dataclass(eq=False)
class RecordDefinition:
    """A class, multiclass, def or defm. `name` is None if it is anonymous or must be evaluated."""

    keyword: str
    start: int
    outer: LexicalScope
    name: str | None
    name_text: tuple[int, int]
    head_end: int
    body_end: int = 0
    statements: "list[Statement]" = field(default_factory=list)

    @property
    def is_anonymous(self) -> bool:
        return self.name_text[0] == self.name_text[1]

    @cached_property
    def name_span(self) -> Span:
        return Span(self.outer, *self.name_text)

    @cached_property
    def _parameters_end(self) -> int:
        return self.outer.source.part_end(self.name_text[1], self.head_end)

    @cached_property
    def scope(self) -> LexicalScope:
        """Where its template arguments live, and its parents' arguments are read."""
        if self.keyword == "defm":
            return self.outer
        scope = self.outer.nested()
        if self.keyword != "multiclass":
            scope.record = self
        if self.keyword != "def":
            scope.variables["NAME"] = NAME
            source = scope.source
            if opened := source.syntax.find("<", self.name_text[1], self._parameters_end) + 1:
                closed = source.syntax.rfind(">", opened, self._parameters_end)
                for index, part in enumerate(source.parts(opened, closed)):
                    parameter = declaration(scope, *part)
                    parameter.index = index
                    scope.variables[parameter.name] = parameter
        return scope

    @cached_property
    def parents(self) -> list[ClassRef]:
        syntax, position, end = self.outer.source.syntax, self._parameters_end + 1, self.head_end
        calls = []
        while position < end:
            if not (found := _CALL.match(syntax, position, end)):
                raise EvaluationError("a malformed list of parents")
            angled = ANGLED.match(syntax, found.end(), end)
            position = angled.end() if angled else found.end(1)
            calls.append(ClassRef(self.scope, found[1], found.start(1), position))
            if not (comma := _COMMA.match(syntax, position, end)):
                break
            position = comma.end()
        return calls

    @cached_property
    def body(self) -> RecordBody:
        body = RecordBody({}, {})
        position = self.head_end + 1
        if position >= self.body_end:
            return body
        scope = self.scope.nested()
        scope.in_body = True
        while item := _BODY_ITEM.match(scope.source.syntax, position, self.body_end):
            position = item.end()
            if item[1] == "let":
                name, assignment = _assignment(scope, *item.span(2))
                body.assignments.setdefault(name, []).insert(0, assignment)
            elif item[1] == "defvar":
                variable = declaration(scope, *item.span(2))
                scope.variables[variable.name] = variable
            elif not item[1] and item[2]:
                declared = declaration(scope, *item.span(2))
                body.fields.setdefault(declared.name, declared)
                assignment = Assignment.of(scope.source, declared.name_start, declared.value)
                body.assignments.setdefault(declared.name, []).insert(0, assignment)
        return body


@dataclass(eq=False, slots=True)
class Foreach:
    start: int
    variable: VariableDeclaration
    values: Span
    statements: "list[Statement]"


@dataclass(eq=False, slots=True)
class If:
    start: int
    condition: Span
    statements: "list[Statement]"
    otherwise: "list[Statement]"


@dataclass(eq=False, slots=True)
class Defset:
    start: int
    source: SourceText
    statements: "list[Statement]"


Statement = RecordDefinition | Foreach | If | Defset


@dataclass(eq=False)
class FileOutline:
    """A file's top-level statements, with `let` blocks flattened, and what they declare without being run."""

    source: SourceText
    statements: list[Statement] = field(default_factory=list)
    classes: dict[str, RecordDefinition] = field(default_factory=dict)
    multiclasses: dict[str, RecordDefinition] = field(default_factory=dict)
    constants: dict[str, RecordDefinition | VariableDeclaration | Defset] = field(default_factory=dict)
    # A deftype's name -> the type that it stands for, without spaces.
    types: dict[str, str] = field(default_factory=dict)
    # The offset of an include -> the innermost `let` around it.
    lets_around: dict[int, LexicalScope] = field(default_factory=dict)
    problems: list[tuple[int, str]] = field(default_factory=list)
