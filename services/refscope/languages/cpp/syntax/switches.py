"""Finds the arms of switches. An arm runs on through the arms that it falls into."""

import re
from typing import Final

from refscope.index.analysis import Labelled
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.nodes import Block, Control, Jump, Label, Lambda, Name, Node, Postfix, Unary

_NO_RETURN: Final = re.compile(
    r"llvm_unreachable|report_fatal_error|report_bad_alloc_error|PrintFatalError|abort|_?exit|_Exit|longjmp"
    r"|__builtin_unreachable|__builtin_trap|LLVM_BUILTIN_TRAP"
)
_LEAVING_MACRO: Final = re.compile(r"UNREACHABLE|FATAL|(?:^|_)RETURN$|(?i:^(?:die|panic|fatal|unreachable)$)")


class Switches:
    """`macros` are the bodies of the file's own. `qualified` spells the qualified names, by their offsets."""

    def __init__(self, text: bytes, macros: dict[str, Block], qualified: dict[int, str]) -> None:
        self._text, self._macros, self._qualified = text, macros, qualified
        self._macro_leaves: dict[str, bool] = {}
        self._macro_depth = 0

    def arms(self, block: Block) -> list[Labelled]:
        """It goes from the last label to the first, so that an arm knows where the one below it ends."""
        arms: list[Labelled] = []
        statements = block.statements
        stop, reach = len(statements), block.ends[-1]
        last = stop - 1
        while last >= 0:
            if not _is_case(statements[last]):
                last -= 1
                continue
            first = last
            while first > 0 and _is_case(statements[first - 1]):
                first -= 1
            if self._leaves(statements[last + 1 : stop]):
                reach = block.ends[stop - 1]
            labels = [each for each in statements[first : last + 1] if isinstance(each, Label)]
            if names := [name for label in labels for name in self._names(label)]:
                arms.append(Labelled(labels[0].tokens[0].start, reach, tuple(dict.fromkeys(names))))
            stop, last = first, first - 1
        return arms

    def _names(self, label: Label) -> list[str]:
        """The names in a label, less their qualifiers' parts, or else its literal."""
        tokens = label.tokens
        if tokens[0].kind == t.DEFAULT:
            return ["default"]
        names: list[str] = []
        angles = 0
        for index, token in enumerate(tokens):
            angles += (1 if token.kind == t.OPEN_ANGLE else 0) - (1 if token.kind == t.CLOSE_ANGLE else 0)
            if token.kind == t.NAME and not angles and not _is_qualifier(label, index):
                names.append(self._qualified.get(token.start, token.text))
        literals = [token for token in tokens[1:3] if token.kind in (t.NUMBER, t.CHARACTER, t.CONSTANT)]
        if not names and literals and (literals[0] is tokens[1] or tokens[1].text == "-"):
            names.append(self._text[tokens[1].start : literals[0].end].decode(errors="replace"))
        return names

    def _leaves(self, statements: list[Node]) -> bool:
        """Whether control never runs off the end of these statements. A label makes what follows reachable again."""
        for statement in reversed(statements):
            if isinstance(statement, Label):
                return False
            if isinstance(statement, Jump) or (statement is statements[-1] and self._statement_leaves(statement)):
                return True
        return False

    def _statement_leaves(self, statement: Node) -> bool:
        if isinstance(statement, Block):
            return self._leaves(statement.statements)
        if isinstance(statement, Unary):
            return statement.operator.kind == t.THROW
        if isinstance(statement, Control):
            return self._control_leaves(statement)
        callee = statement.head if isinstance(statement, Postfix) else statement
        return isinstance(callee, Name) and bool(
            _NO_RETURN.fullmatch(callee.text) or self._is_leaving_macro(callee.text)
        )

    def _control_leaves(self, control: Control) -> bool:
        """A nested switch with no `break` leaves if its last arm does. One with no default covers its enum."""
        first, last = control.clauses[0], control.clauses[-1]
        if first.keyword.kind == t.IF:
            return last.keyword.kind == t.ELSE and all(self._statement_leaves(each.body) for each in control.clauses)
        is_wrapper = first.keyword.kind == t.DO and self._macro_depth > 0
        if first.keyword.kind != t.SWITCH and not is_wrapper:
            return False
        return not _breaks(first.body) and self._statement_leaves(first.body)

    def _is_leaving_macro(self, name: str) -> bool:
        """Judged by its definition if this file has it, and else by its name."""
        body = self._macros.get(name)
        if body is None:
            return _LEAVING_MACRO.search(name) is not None
        if name not in self._macro_leaves and self._macro_depth < 8:
            self._macro_leaves[name] = False
            self._macro_depth += 1
            self._macro_leaves[name] = self._leaves(body.statements)
            self._macro_depth -= 1
        return self._macro_leaves.get(name, False)


def _is_case(statement: Node) -> bool:
    return isinstance(statement, Label) and statement.is_case


def _is_qualifier(label: Label, index: int) -> bool:
    """Whether `::` follows this name, perhaps after its template arguments."""
    angles = 0
    for token in label.tokens[index + 1 : index + 40]:
        angles += (1 if token.kind == t.OPEN_ANGLE else 0) - (1 if token.kind == t.CLOSE_ANGLE else 0)
        if not angles and token.kind != t.CLOSE_ANGLE:
            return token.kind == t.SCOPE
    return False


def _breaks(statement: Node) -> bool:
    if isinstance(statement, Jump):
        return statement.keyword.text == "break"
    return not isinstance(statement, Lambda) and any(_breaks(child) for child in statement.children())
