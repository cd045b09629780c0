"""Writes a walked file's answer: a row for each name, in the order of the text, resolved or not."""

from typing import Final

from refscope.index.analysis import CALL, DECL, DEF, USE
from refscope.index.symbols import MARK_BITS, ON_OBJECT, PASTED, FileSymbols, Symbol
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.directives import Directive, macro_of
from refscope.languages.cpp.syntax.tokens import Token, end_of_name
from refscope.links.cpp.sema.files import File, FileMacro, Files
from refscope.links.cpp.sema.preprocessor import Preprocessor
from refscope.links.cpp.sema.recorder import Recorder

_MARK_MASK: Final = (1 << MARK_BITS) - 1
_PAST_THE_END: Final = 1 << 40
_CONTEXTUAL_KEYWORDS: Final = frozenset(["override", "final", "defined"])


class AnswerWriter:
    def __init__(self, files: Files, file: File, preprocessor: Preprocessor, recorder: Recorder) -> None:
        self._files, self._file, self._preprocessor = files, file, preprocessor
        self._table, self._copies, self._inheritance = recorder.table, recorder.copies, recorder.inheritance
        self._answer = FileSymbols([], [], [], [], [], [], [])
        # By a symbol's number in the table, its number in the answer, which holds only those that have a row.
        self._renumbered: list[int] = []
        # How many locals of each name have been declared so far, and which of them the one at each offset is.
        self._local_counts: dict[int, int] = {}
        self._local_ordinals: dict[int, int] = {}
        # The offsets of the tokens that have copies: the next, and the later ones from the last back.
        self._next_copied = -1
        self._later_copied = [_PAST_THE_END, *sorted(self._copies, reverse=True)]

    def write(self, tokens: list[Token]) -> FileSymbols:
        """`tokens` are all of the file's own."""
        index = 0
        while index < len(tokens):
            token = tokens[index]
            if token.kind == t.DIRECTIVE:
                self._add_directive(tokens, index)
                index += token.partner
                continue
            if token.is_word or self._is_copied(token.start):
                self._add_name(tokens, index)
            index += 1
        self._answer.inheritance.extend(sorted(self._inheritance))
        return self._answer

    def _is_copied(self, offset: int) -> bool:
        """It must be asked in the order of the text."""
        while self._next_copied < offset:
            self._next_copied = self._later_copied.pop()
        return self._next_copied == offset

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
                    token.symbol = self._table.macro(FileMacro(macro, self._file))
                elif token.role == DEF or token.text in parameters:
                    offset = parameters.setdefault(token.text, token.start)
                    token.symbol, token.marks = self._table.local(token.text), (offset + 1) << MARK_BITS
            self._add_name(tokens, index)

    def _add_name(self, tokens: list[Token], index: int) -> None:
        token = tokens[index]
        is_told = token.symbol >= 0
        if is_told:
            self._add_row(token, token.symbol, token.role, token.marks)
        copies = self._copies[token.start] if self._is_copied(token.start) else None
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
            self._add_row(token, self._table.macro(macro), role, 0)
            return
        is_on_object = is_member and tokens[index - 2].kind != t.THIS
        symbol = Symbol(token.text if token.kind == t.NAME else "operator", _as_written(tokens, index), "")
        self._add_row(token, self._table.number(symbol), role, ON_OBJECT if is_on_object else 0)

    def _add_row(self, place: Token, number: int, role: int, marks: int) -> None:
        answer = self._answer
        if self._table.is_local[number] and marks > _MARK_MASK:
            marks = self._nearer_namesakes(place, number, role, (marks >> MARK_BITS) - 1) << MARK_BITS
        while number >= len(self._renumbered):
            self._renumbered.append(-1)
        if self._renumbered[number] < 0:
            self._renumbered[number] = len(answer.symbols)
            answer.symbols.append(self._table.symbols[number])
        answer.numbers.append(self._renumbered[number])
        answer.starts.append(place.start)
        answer.ends.append(end_of_name(place))
        answer.roles.append(role)
        answer.marks.append(marks)

    def _nearer_namesakes(self, place: Token, number: int, role: int, declared_at: int) -> int:
        count = self._local_counts.get(number, 0)
        if role in (DEF, DECL):
            self._local_counts[number] = self._local_ordinals[place.start] = count + 1
            return 0
        return count - self._local_ordinals.get(declared_at, count)

    def _is_made(self, copy: Token) -> bool:
        """The text at its place is not its name."""
        return copy.is_pasted or copy.file != self._file.number


def _is_name(token: Token) -> bool:
    if token.kind == t.NAME:
        return token.text not in _CONTEXTUAL_KEYWORDS or token.role != USE
    return token.kind == t.OPERATOR or token.kind == t.OPERATOR_NAME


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
