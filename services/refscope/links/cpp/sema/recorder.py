"""Keeps what each name of the resolved file was found to mean, mostly on its token."""

from refscope.index.analysis import CALL, DECL, DEF, USE
from refscope.index.symbols import MARK_BITS, Inheritance, Symbol
from refscope.languages.cpp.syntax.tokens import Token, end_of_name
from refscope.links.cpp.sema.files import File, Files
from refscope.links.cpp.sema.preprocessor import Preprocessor
from refscope.links.cpp.sema.symbols import SymbolTable, symbol_of
from refscope.links.cpp.sema.types import Binding, Scope


class Recorder:
    """A local's mark holds the offset of its declaration."""

    def __init__(self, files: Files, file: File, preprocessor: Preprocessor) -> None:
        self._files, self._file, self._preprocessor = files, file, preprocessor
        self.table = SymbolTable()
        # By offset: the copies that macros made of the token there, one for each symbol and role.
        self.copies: dict[int, dict[tuple[int, int], Token]] = {}
        self.inheritance: dict[Inheritance, None] = {}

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
        return int(token.start) if token.file == self._file.number else 0

    def note(self, token: Token, binding: Binding, marks: int) -> None:
        if token.file != self._file.number and self._place(token) is None:
            return
        if binding.entity is None or binding.offset >= 0:
            if token.file == self._file.number or token.is_pasted:
                self._set(token, self.table.local(token.text), (binding.offset + 1) << MARK_BITS)
            return
        if binding.symbol < 0:
            binding.symbol = self.table.number(symbol_of(binding, self._files))
        self._set(token, binding.symbol, marks)

    def note_overloads(self, token: Token, bindings: list[Binding], marks: int) -> None:
        """For a use that may mean any of these functions."""
        symbols = [symbol_of(binding, self._files) for binding in _one_for_each_scope(bindings)]
        first = symbols[0]
        if all(symbol.qualified_name == first.qualified_name for symbol in symbols):
            self._set(
                token, self.table.number(Symbol(first.name, first.qualified_name, first.kind, first.path, -1)), marks
            )

    def _set(self, token: Token, number: int, marks: int) -> None:
        token.symbol, token.marks = number, marks
        place = self._place(token) if token.is_copy else None
        if place is not None:
            self.copies.setdefault(place.start, {}).setdefault((number, token.role), token)

    def note_ancestor(self, token: Token, symbol: Symbol, ancestor: Symbol, depth: int) -> None:
        place = self._place(token)
        if place is not None:
            self.inheritance[Inheritance(place.start, end_of_name(place), token.role, symbol, ancestor, depth)] = None

    def note_expanded_macros(self) -> None:
        for token, definition in self._preprocessor.expanded:
            if token.file == self._file.number and not token.is_pasted:
                token.role = USE if definition.macro.parameters is None else CALL
                self._set(token, self.table.macro(definition), 0)


def _one_for_each_scope(bindings: list[Binding]) -> list[Binding]:
    firsts: dict[Scope, Binding] = {}
    for binding in bindings:
        firsts.setdefault(binding.scope, binding)
    return list(firsts.values())
