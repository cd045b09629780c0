"""Compiles the text of an expression into a function of a frame."""

import re
from collections.abc import Callable
from typing import TypeVar

from refscope.languages.tablegen import forms
from refscope.languages.tablegen.conversions import signed
from refscope.languages.tablegen.forms import Evaluate, RangePiece
from refscope.languages.tablegen.masking import CLOSE_BITS, OPEN_BITS
from refscope.languages.tablegen.outline import ANGLED, NAME, ClassRef, Span, VariableDeclaration
from refscope.languages.tablegen.records import LazyRecord
from refscope.languages.tablegen.values import Bits, Code, EvaluationError, join_strings

T = TypeVar("T")

_TOKEN = re.compile(
    r"""\s*+(?: (?P<number> 0x[0-9a-fA-F]++ | 0b[01]++ | [-+]?\d++(?!\w) ) | (?P<word>\w++) | (?P<string>"\ *+")
              | (?P<mark> [!$]\w++ | \.\.\. | . | \Z ) )""",
    re.ASCII | re.VERBOSE | re.DOTALL,
)
_WORD = re.compile(r"(?<![\w.$!])\w++", re.ASCII)
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t"}
_TYPED_OPERATORS: dict[str, Callable[..., Evaluate]] = {
    "cast": forms.cast,
    "isa": forms.is_a,
    "getdagarg": forms.dag_argument,
}
_LOOPS = {"foreach": forms.Loop.map, "filter": forms.Loop.filter, "sort": forms.Loop.sort}
_CHARACTERS_PER_STEP = 16


def steps_for(start: int, end: int) -> int:
    """What it costs to evaluate this much text once."""
    return 1 + (end - start) // _CHARACTERS_PER_STEP


def compile_value(span: Span) -> Evaluate:
    parser = _ExpressionParser(span)
    return parser.finished(parser.value())


def compile_name(span: Span) -> Evaluate:
    parser = _ExpressionParser(span)
    return parser.finished(parser.value(is_name=True))


def compile_range(span: Span) -> Evaluate:
    """What a loop runs over, or the bits that a `let` sets: a list, `0-3`, `0...3` or `{0, 2-3}`."""
    parser = _ExpressionParser(span)
    closer = CLOSE_BITS if parser.accept(OPEN_BITS) else ""
    return parser.finished(forms.numbers(parser.separated(parser.range_piece, closer)))


def mentions_name(span: Span, known: dict[Span, bool]) -> bool:
    """Whether the text uses `NAME`, itself or through defvars. Otherwise a multiclass puts `NAME` in front."""
    if span not in known:
        words = _WORD.finditer(span.scope.source.syntax, span.start, span.end)
        variables = [found[0] for word in words if (found := span.scope.find(word[0], word.start()))]
        defvars = (each.value for each in variables if each.value and each.index is None)
        known[span] = NAME in variables or any(mentions_name(value, known) for value in defvars)
    return known[span]


class _ExpressionParser:
    def __init__(self, span: Span) -> None:
        self._scope, self._source, self._end = span.scope, span.scope.source, span.end
        self._read_from(span.start)

    def _read_from(self, position: int) -> None:
        token = _TOKEN.match(self._source.syntax, position, self._end)
        assert token is not None and token.lastgroup is not None
        self._kind = token.lastgroup
        self._token: str = token[self._kind]
        self._token_start, self._token_end = token.span(self._kind)

    def _next(self) -> str:
        token = self._token
        self._read_from(self._token_end)
        return token

    def accept(self, token: str) -> bool:
        if found := self._token == token:
            self._next()
        return found

    def _expect(self, token: str) -> None:
        if not self.accept(token):
            raise EvaluationError("a syntax error in an expression")

    def finished(self, result: T) -> T:
        self._expect("")
        return result

    def separated(self, item: Callable[[], T], closer: str) -> list[T]:
        items = []
        while not self.accept(closer):
            items.append(item())
            if self._token != closer:
                self._expect(",")
        return items

    def value(self, is_name: bool = False) -> Evaluate:
        first = self._operand()[not is_name]
        if self._token != "#":
            return first
        rest = []
        while self.accept("#") and self._token:
            rest.append(self._operand())
        return forms.paste(first, [as_name for as_name, _ in rest], [as_value for _, as_value in rest])

    def range_piece(self) -> RangePiece:
        first = self.value()
        if self.accept("...") or self.accept("-"):
            return first, self.value()
        if self._kind == "number" and self._token.startswith("-"):
            return first, forms.constant(-_number(self._next()))
        return first, None

    def _operand(self) -> tuple[Evaluate, Evaluate]:
        """Its meaning as part of a name, and as a value. They differ only for a lone word."""
        if self._kind != "word" or self._token in ("true", "false"):
            value = self._suffixed(self._simple())
            return value, value
        start, word = self._token_start, self._next()
        if self._token == "<":
            call = ClassRef(self._scope, word, start, self._skip_angled())
            value = self._suffixed(lambda frame: LazyRecord.instance(call, frame))
            return value, value
        lone = forms.identifier(word, self._scope, start, is_name=False)
        value = self._suffixed(lone)
        return forms.identifier(word, self._scope, start, is_name=True) if value is lone else value, value

    def _skip_angled(self) -> int:
        if not (angled := ANGLED.match(self._source.syntax, self._token_start, self._end)):
            raise EvaluationError("unbalanced or too deeply nested brackets")
        self._read_from(angled.end())
        return angled.end()

    def _suffixed(self, value: Evaluate) -> Evaluate:
        while True:
            if self.accept("."):
                value = forms.field(value, self._next())
            elif self.accept(OPEN_BITS):
                value = forms.bit_slice(value, forms.numbers(self.separated(self.range_piece, CLOSE_BITS)))
            elif self.accept("["):
                first = self.range_piece()
                is_slice = self.accept(",") or first[1] is not None
                rest = self.separated(self.range_piece, "]")
                value = forms.elements(value, forms.numbers([first, *rest]) if is_slice else first[0])
            else:
                return value

    def _simple(self) -> Evaluate:
        if self._kind == "string":
            return forms.constant(self._string())
        kind, token = self._kind, self._next()
        if kind == "number":
            return forms.constant(_number(token))
        if token in ("true", "false", "?"):
            return forms.constant(None if token == "?" else int(token == "true"))
        if token == "[":
            items = self.separated(self.value, "]")
            if self._token == "<":
                self._skip_angled()
            return forms.list_of(items)
        if token == OPEN_BITS:
            return forms.bits_of(forms.list_of(self.separated(self.value, CLOSE_BITS)))
        if token == "(":
            head, head_name = self._dag_argument(is_head=True)
            arguments = self.separated(self._dag_argument, ")")
            return forms.dag(head, [value for value, _ in arguments], [name for _, name in arguments], head_name)
        if token.startswith("!"):
            return self._operator(token[1:])
        raise EvaluationError("a syntax error in an expression")

    def _string(self) -> str:
        pieces = []
        while self._kind == "string":
            written = self._source.text[self._token_start : self._token_end]
            is_code = written.startswith("[")
            pieces.append(Code(written[2:-2]) if is_code else _ESCAPE.sub(_unescape, written[1:-1]))
            self._next()
        return join_strings(pieces)

    def _dag_argument(self, is_head: bool = False) -> tuple[Evaluate, str | None]:
        if self._token.startswith("$") and not is_head:
            return forms.constant(None), self._next()[1:]
        value = self.value()
        return value, self._next()[1:] if self.accept(":") else None

    def _operator(self, name: str) -> Evaluate:
        type_name = ""
        if self._token == "<":
            type_name = "".join(self._source.syntax[self._token_start + 1 : self._skip_angled() - 1].split())
        self._expect("(")
        if name in _LOOPS:
            variable, sequence = self._then_comma(self._next), self._then_comma(self.value)
            return _LOOPS[name](self._loop(variable), sequence)
        if name == "foldl":
            initial, sequence = self._then_comma(self.value), self._then_comma(self.value)
            return self._loop(self._then_comma(self._next), self._then_comma(self._next)).fold(initial, sequence)
        if name == "cond":
            return forms.first_true(self.separated(self._clause, ")"))
        if name == "switch":
            return self._switch()
        operands = self.separated(self.value, ")")
        if name == "if":
            condition, then, otherwise = operands
            return forms.first_true([(condition, then), (forms.constant(1), otherwise)])
        if name == "exists":
            (operand,) = operands
            return forms.exists(type_name, operand, self._source, self._token_start)
        if name in _TYPED_OPERATORS:
            return _TYPED_OPERATORS[name](type_name, *operands)
        return forms.operation(name, operands)

    def _then_comma(self, item: Callable[[], T]) -> T:
        found = item()
        self._expect(",")
        return found

    def _clause(self) -> tuple[Evaluate, Evaluate]:
        condition = self.value()
        self._expect(":")
        return condition, self.value()

    def _switch(self) -> Evaluate:
        """`key, case: value, ..., default)`"""
        key, cases = self._then_comma(self.value), []
        case_or_default = self.value()
        while self.accept(":"):
            cases.append((case_or_default, self._then_comma(self.value)))
            case_or_default = self.value()
        self.accept(",")
        self._expect(")")
        return forms.switch(key, cases, case_or_default)

    def _loop(self, *names: str) -> forms.Loop:
        start, outer = self._token_start, self._scope
        variables = [VariableDeclaration(name, start) for name in names]
        self._scope = outer.nested(*variables)
        body = self.value()
        self._scope = outer
        steps = steps_for(start, self._token_start)
        self._expect(")")
        return forms.Loop(variables, body, start, steps)


def _number(token: str) -> int:
    if token.startswith("0b"):
        return Bits.of(int(token, 2), len(token) - 2)
    return signed(int(token, 16 if token.startswith("0x") else 10))


def _unescape(escape: re.Match[str]) -> str:
    return _ESCAPED.get(escape[1], escape[1])
