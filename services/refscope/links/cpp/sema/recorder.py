"""Keeps what each name of the resolved file was found to mean, and writes the file's answer."""

from typing import Final

from refscope.index.analysis import CALL, DECL, DEF, USE
from refscope.index.symbols import MARK_BITS, ON_OBJECT, PASTED, FileSymbols, Inheritance, Symbol
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.directives import Directive, macro_of
from refscope.languages.cpp.syntax.nodes import Enum, Function, Variable
from refscope.languages.cpp.syntax.tokens import Token
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.files import File, FileMacro, Files
from refscope.links.cpp.sema.preprocessor import Preprocessor
from refscope.links.cpp.sema.types import Binding, Scope, namespace_around

_MARK_MASK: Final = (1 << MARK_BITS) - 1
_CONTEXTUAL_KEYWORDS: Final = frozenset(["override", "final", "defined"])


class Recorder:
    """While the file is walked, a local's mark holds the offset of its declaration."""

    def __init__(self, files: Files, file: File, preprocessor: Preprocessor) -> None:
        self._files, self._file, self._preprocessor = files, file, preprocessor
        self._symbols: list[Symbol] = []
        self._numbers: dict[Symbol, int] = {}
        self._locals: dict[str, int] = {}
        self._is_local: list[bool] = []
        # By offset: the copies that macros made of the token there, each with a different meaning.
        self._copies: dict[int, dict[int, Token]] = {}
        self._inheritance: dict[Inheritance, None] = {}
        self._answer = FileSymbols([], [], [], [], [], [], [])
        self._answer_numbers: dict[int, int] = {}
        # How many locals of each name have been declared so far, and which of them the one at each offset is.
        self._local_counts: dict[int, int] = {}
        self._local_ordinals: dict[int, int] = {}

    def _number(self, symbol: Symbol) -> int:
        number = self._numbers.get(symbol)
        if number is None:
            number = self._numbers[symbol] = len(self._symbols)
            self._symbols.append(symbol)
            self._is_local.append(symbol.kind == "local")
        return number

    def _local(self, name: str) -> int:
        number = self._locals.get(name)
        if number is None:
            number = self._locals[name] = self._number(Symbol(name, "", "local"))
        return number

    def _place(self, token: Token) -> Token | None:
        """Where this token is written in the file, or else where the file pastes it or has a macro declare it."""
        if token.file == self._file.number:
            return token
        part = self._preprocessor.pasted_from.get(token) if token.is_pasted else None
        if (part is None or part.file != self._file.number) and (token.role == DEF or token.role == DECL):
            part = self._preprocessor.sites.get(token)
        return part if part is not None and part.file == self._file.number else None

    def offset_of(self, token: Token) -> int:
        """Of a local's declaration. Offsets in other files must not matter, as they change with any comment."""
        return token.start if token.file == self._file.number else 0

    def _is_made(self, copy: Token) -> bool:
        """The text at its place is not its name."""
        return copy.is_pasted or copy.file != self._file.number

    def note(self, token: Token, binding: Binding, marks: int) -> None:
        if token.file != self._file.number and self._place(token) is None:
            return
        if binding.entity is None or binding.offset >= 0:
            if token.file == self._file.number or token.is_pasted:
                self._set(token, self._local(token.text), (binding.offset + 1) << MARK_BITS)
            return
        if binding.symbol < 0:
            binding.symbol = self._number(self.symbol_of(binding))
        self._set(token, binding.symbol, marks)

    def note_overloads(self, token: Token, bindings: list[Binding], marks: int) -> None:
        """For a use that may mean any of these functions."""
        symbols = [self.symbol_of(binding) for binding in _one_for_each_scope(bindings)]
        first = symbols[0]
        if all(symbol.qualified_name == first.qualified_name for symbol in symbols):
            self._set(token, self._number(Symbol(first.name, first.qualified_name, first.kind, first.path, -1)), marks)

    def _set(self, token: Token, number: int, marks: int) -> None:
        token.symbol, token.marks = number, marks
        place = self._place(token) if token.is_copy else None
        if place is not None:
            self._copies.setdefault(place.start, {}).setdefault(number * 8 + token.role, token)

    def note_ancestor(self, token: Token, binding: Binding, ancestor: Binding, depth: int) -> None:
        place = self._place(token)
        if place is not None:
            symbols = self.symbol_of(binding), self.symbol_of(ancestor)
            self._inheritance[Inheritance(place.start, _end_of(place), token.role, *symbols, depth)] = None

    def symbol_of(self, binding: Binding) -> Symbol:
        entity, scope = binding.entity, binding.scope
        assert entity is not None
        name = spelled = entity.token.text
        node, path = entity.node, self._files.numbered[entity.home].stored_path
        if entity.kind <= e.NAMESPACE_ALIAS:
            return Symbol(name, scope.prefix + name, "namespace")
        if entity.kind <= e.ALIAS:
            is_defined = entity.table is not None or entity.kind == e.ALIAS or isinstance(node, Enum)
            return Symbol(name, scope.prefix + name, "type", path if is_defined else "")
        if isinstance(node, Function) and node.name is not None:
            if node.name.is_destructor:
                spelled = "~" + name
            elif entity.token.kind != t.NAME:
                name, spelled = "operator", _operator_name(node)
            is_friend = entity.key.startswith(e.FRIEND)
            kind = "method" if scope.kind == types.CLASS_SCOPE and not is_friend else "function"
            prefix = namespace_around(scope).prefix if is_friend else scope.prefix
            return Symbol(name, prefix + spelled, kind, path, entity.overload)
        if isinstance(node, Variable):
            is_field = scope.kind == types.CLASS_SCOPE and not node.type.specifiers.is_static
            return Symbol(name, scope.prefix + name, "field" if is_field else "variable", path)
        return Symbol(name, scope.prefix + name, "enumerator", path)

    def _macro(self, definition: FileMacro) -> int:
        name = definition.macro.name.text
        return self._number(Symbol(name, name, "macro", definition.file.stored_path))

    def finish(self, tokens: list[Token]) -> FileSymbols:
        """`tokens` are all of the file's own."""
        for token, definition in self._preprocessor.expanded:
            if token.file == self._file.number and not token.is_pasted:
                token.role = USE if definition.macro.parameters is None else CALL
                self._set(token, self._macro(definition), 0)
        index = 0
        while index < len(tokens):
            token = tokens[index]
            if token.kind == t.DIRECTIVE:
                self._add_directive(tokens, index)
                index += token.partner
                continue
            if token.is_word or self._copies:
                self._add_name(tokens, index)
            index += 1
        self._answer.inheritance.extend(sorted(self._inheritance))
        return self._answer

    def _add_directive(self, tokens: list[Token], start: int) -> None:
        directive = Directive(tokens, start)
        if directive.name in ("pragma", "error", "warning", "line"):
            return
        macro = macro_of(directive)
        parameters: dict[str, int] = {}
        for index in range(start + 2, start + tokens[start].partner):
            token = tokens[index]
            if macro is not None and token.is_word:
                if token is macro.name:
                    token.symbol = self._macro(FileMacro(macro, self._file))
                elif token.role == DEF or token.text in parameters:
                    offset = parameters.setdefault(token.text, token.start)
                    token.symbol, token.marks = self._local(token.text), (offset + 1) << MARK_BITS
            self._add_name(tokens, index)

    def _add_name(self, tokens: list[Token], index: int) -> None:
        token = tokens[index]
        is_told = token.symbol >= 0
        if is_told:
            self._add_row(token, token.symbol, token.role, token.marks)
        copies = self._copies.get(token.start) if self._copies else None
        if copies is not None:
            for copy in copies.values():
                if not self._is_made(copy) and (copy.symbol != token.symbol or not is_told):
                    self._add_row(token, copy.symbol, copy.role, copy.marks)
            is_told = is_told or any(not self._is_made(copy) for copy in copies.values())
        if not is_told and _is_name(token):
            self._add_unresolved(tokens, index)
        if copies is not None:
            for copy in copies.values():
                if self._is_made(copy):
                    self._add_row(token, copy.symbol, copy.role, copy.marks & _MARK_MASK | PASTED)

    def _add_unresolved(self, tokens: list[Token], index: int) -> None:
        """It may be a macro that was left as written."""
        token, role = tokens[index], tokens[index].role
        if not token.serial and role == USE and index + 1 < len(tokens) and tokens[index + 1].kind == t.OPEN_PAREN:
            role = CALL
        macro = self._preprocessor.defined.get(token.text) or self._files.macro(token.text, self._file)
        before = tokens[index - 1].kind if index else t.END
        is_member = before == t.DOT or before == t.ARROW
        if (
            macro is not None
            and not is_member
            and (macro.macro.parameters is None or role == CALL or token.is_capitals)
        ):
            self._add_row(token, self._macro(macro), role, 0)
            return
        is_on_object = is_member and tokens[index - 2].kind != t.THIS
        symbol = Symbol(token.text if token.kind == t.NAME else "operator", _as_written(tokens, index), "")
        self._add_row(token, self._number(symbol), role, ON_OBJECT if is_on_object else 0)

    def _add_row(self, place: Token, number: int, role: int, marks: int) -> None:
        answer = self._answer
        if self._is_local[number] and marks > _MARK_MASK:
            marks = self._nearer_namesakes(place, number, role, (marks >> MARK_BITS) - 1) << MARK_BITS
        renumbered = self._answer_numbers.get(number)
        if renumbered is None:
            renumbered = self._answer_numbers[number] = len(answer.symbols)
            answer.symbols.append(self._symbols[number])
        answer.numbers.append(renumbered)
        answer.starts.append(place.start)
        answer.ends.append(_end_of(place))
        answer.roles.append(role)
        answer.marks.append(marks)

    def _nearer_namesakes(self, place: Token, number: int, role: int, declared_at: int) -> int:
        count = self._local_counts.get(number, 0)
        if role in (DEF, DECL):
            self._local_counts[number] = self._local_ordinals[place.start] = count + 1
            return 0
        return count - self._local_ordinals.get(declared_at, count)


def _is_name(token: Token) -> bool:
    if token.kind == t.NAME:
        return token.text not in _CONTEXTUAL_KEYWORDS or token.role != USE
    return token.kind == t.OPERATOR or token.kind == t.OPERATOR_NAME


def _end_of(token: Token) -> int:
    return token.start + len("operator") if token.kind == t.OPERATOR_NAME else token.end


def _as_written(tokens: list[Token], index: int) -> str:
    written = tokens[index].text
    if (
        index
        and tokens[index - 1].kind == t.TILDE
        and index > 1
        and tokens[index - 2].kind in (t.SCOPE, t.DOT, t.ARROW)
    ):
        written, index = "~" + written, index - 1
    for _ in range(8):
        if index < 2 or tokens[index - 1].kind != t.SCOPE or tokens[index - 2].kind != t.NAME:
            break
        index -= 2
        written = f"{tokens[index].text}::{written}"
    return written


def _operator_name(function: Function) -> str:
    name = function.name
    assert name is not None
    if name.conversion is None:
        return name.text
    specifiers = name.conversion.specifiers
    type = specifiers.builtin if specifiers.name is None else specifiers.name.text
    signs = "".join(["*&&"[min(layer.kind, 2)] for layer in name.conversion.layers])
    return f"operator {'const ' if specifiers.is_const else ''}{type}{' ' if signs else ''}{signs}"


def _one_for_each_scope(bindings: list[Binding]) -> list[Binding]:
    firsts: dict[Scope, Binding] = {}
    for binding in bindings:
        firsts.setdefault(binding.scope, binding)
    return list(firsts.values())
