"""Reads one file as it is written, with no headers and no macro expansion, and gathers what the index stores of it."""

from bisect import bisect_left
from operator import attrgetter
from typing import Final

from refscope.index.analysis import CALL, Labelled
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.brackets import make_streams
from refscope.languages.cpp.syntax.builders import BUILDERS, Builders
from refscope.languages.cpp.syntax.declarations import Parser
from refscope.languages.cpp.syntax.directives import Code, Directive, Macro, macro_of
from refscope.languages.cpp.syntax.interface import digest_of, interface_of
from refscope.languages.cpp.syntax.lexer import Lexer
from refscope.languages.cpp.syntax.nodes import Block, Function, Label, Node
from refscope.languages.cpp.syntax.outline import Outline
from refscope.languages.cpp.syntax.registrations import Registrations, may_register
from refscope.languages.cpp.syntax.switches import Switches
from refscope.languages.cpp.syntax.tokens import Token

# Only the end of a longer qualifier is kept, so that one absurd chain stays linear.
_LONGEST_QUALIFIER: Final = 1000
_START: Final = attrgetter("start")


class Occurrences:
    """Parallel columns. `names` is empty where each name is the text that it spans."""

    def __init__(self) -> None:
        self.names: list[bytes] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.roles: list[int] = []

    def add(self, name: str, token: Token) -> None:
        self.names.append(name.encode())
        self.add_written(token)

    def add_written(self, token: Token) -> None:
        self.starts.append(token.start)
        self.ends.append(t.end_of_name(token))
        self.roles.append(token.role)


class FileFacts:
    """`read_file`, or `read_row` for each row, and then `finish` fill it."""

    def __init__(self, text: bytes) -> None:
        self.lexer = Lexer(text)
        self.outline = Outline(text, self.lexer)
        self.references = Occurrences()
        self.qualified = Occurrences()
        self.opcodes = Occurrences()
        self.includes: list[str] = []
        self.interface = b""
        self.statement_starts: list[int] = [0]
        self.resumptions: list[tuple[int, int]] = []
        self.arms: list[Labelled] = []
        # Each qualified name as it is written, by the offset of its last part.
        self.spelled: dict[int, str] = {}
        self.registered: list[tuple[int, int, bytes]] = []
        self._text = text
        self._streams: list[list[Token]] = []
        self._code: list[Token] = []
        self._fragments: list[Node] = []
        self._switch_blocks: list[Block] = []
        self._macros: list[Macro] = []
        self._macro_bodies: dict[str, Block] = {}
        self._label_macros: set[str] = set()
        self._arm_ends: list[int] = []
        self.builders = Builders(self._arm_ends, self.spelled)

    def read_file(self) -> None:
        self.lexer.read(0, len(self._text))
        self.interface = digest_of(interface_of(self.lexer.tokens))
        streams = make_streams(self._without_directives(0))
        self._code = streams[0]
        parser = self._parser(self._code)
        self.outline.add(parser.translation_unit(), False)
        self.outline.add(parser.local_classes, True)
        for stream in streams[1:]:
            parser = self._parser(stream)
            block = parser.fragment()
            self.outline.add(block.statements, False)

    def read_row(self, start: int, end: int) -> None:
        first = len(self.lexer.tokens)
        self.lexer.read(start, end)
        self._read_fragment(self._without_directives(first))

    def _without_directives(self, index: int) -> list[Token]:
        """Reads the directives among the lexer's tokens from here on, and gives the other tokens."""
        tokens, code = self.lexer.tokens, Code()
        while index < len(tokens):
            token = tokens[index]
            if token.kind != t.DIRECTIVE:
                code.add(token)
                index += 1
                continue
            directive = Directive(tokens, index)
            code.add_directive(directive)
            self._read_directive(directive)
            index += token.partner
            self.statement_starts.append(token.start)
            if index < len(tokens) and tokens[index].kind != t.DIRECTIVE:
                self.resumptions.append((tokens[index].start, code.tokens[-1].start if code.tokens else 0))
        return code.tokens

    def _read_directive(self, directive: Directive) -> None:
        name, macro = directive.name, macro_of(directive)
        if macro is not None:
            self._macros.append(macro)
            if macro.body:
                starts = len(self.statement_starts)
                body = self._macro_bodies[macro.name.text] = self._read_fragment(list(macro.body))
                # The first statement of its body is one with its name.
                del self.statement_starts[starts : starts + 1]
                if body.statements and _is_label(body.statements[-1], macro.body[-1]):
                    self._label_macros.add(macro.name.text)
        elif name == "if" or name == "elif":
            for token in directive.operands:
                if token.text == "defined":
                    token.kind = t.SIZEOF
            starts = len(self.statement_starts)
            self._read_fragment(directive.operands)
            del self.statement_starts[starts:]
        elif directive.header:
            self.includes.append(directive.header)
        if name.startswith("e"):
            self._arm_ends.append(directive.mark.start)

    def _read_fragment(self, tokens: list[Token]) -> Block:
        blocks: list[Block] = []
        for stream in make_streams(tokens):
            parser = self._parser(stream)
            blocks.append(parser.fragment())
        self._fragments += blocks
        return blocks[0]

    def _parser(self, stream: list[Token]) -> Parser:
        """One that adds its notes to this file's."""
        parser = Parser(stream)
        parser.label_macros = self._label_macros
        parser.statement_starts = self.statement_starts
        parser.resumptions = self.resumptions
        parser.switch_blocks = self._switch_blocks
        self._streams.append(stream)
        return parser

    def finish(self) -> None:
        builders: list[int] = []
        registers = False
        for word in self.lexer.words:
            self.references.add_written(word)
            if word.role == CALL and word.text in BUILDERS:
                builders.append(word.start)
            registers = registers or (word.kind == t.NAME and may_register(word))
        for stream in self._streams:
            self._spell_qualified(stream, self.spelled)
        switches = Switches(self._text, self._macro_bodies, self.spelled)
        self.arms = sorted([arm for block in self._switch_blocks for arm in switches.arms(block)])
        self._find_opcodes(builders)
        if registers:
            registrations = Registrations(self._text, self._macros, self._code)
            for stream in self._streams:
                registrations.search(stream)
            self.registered = registrations.names()

    def _spell_qualified(self, tokens: list[Token], spelled: dict[int, str]) -> None:
        """Spells each name that follows `::` with its qualifier, less spaces and template arguments."""
        for index in range(len(tokens)):
            if tokens[index].kind != t.SCOPE:
                continue
            name = tokens[index + 2 if tokens[index + 1].kind in (t.TILDE, t.TEMPLATE) else index + 1]
            if name.kind != t.NAME and name.kind != t.OPERATOR and name.kind != t.OPERATOR_NAME:
                continue
            left = tokens[index - 1]
            if left.kind == t.CLOSE_ANGLE:
                left = tokens[left.partner - 1]
                if left.kind != t.NAME:
                    continue
            elif left.kind == t.CLOSE_PAREN and tokens[left.partner - 1].kind == t.DECLTYPE:
                continue
            qualifier = spelled.get(left.start, left.text) if left.kind == t.NAME else ""
            if len(qualifier) > _LONGEST_QUALIFIER:
                qualifier = left.text
            spelled[name.start] = f"{qualifier}::{name.text if name.kind == t.NAME else 'operator'}"
            self.qualified.add(spelled[name.start], name)

    def _find_opcodes(self, calls: list[int]) -> None:
        for node in self.outline.code + self._fragments:
            has_builder = bool(calls)
            if isinstance(node, Function) and node.closing is not None:
                has_builder = bisect_left(calls, node.first.start) < bisect_left(calls, node.closing.end)
            self.builders.search(node, has_builder)
        seen: set[Token] = set()
        for _, opcodes in self.builders.built:
            opcodes.sort(key=lambda token: token.start)
            for token in opcodes:
                if token not in seen:
                    seen.add(token)
                    self.opcodes.add(self.spelled.get(token.start, token.text), token)

    def end_of_code(self, start: int, limit: int) -> int:
        """Where the last token before `limit` ends, the braces of blocks aside."""
        tokens = self.lexer.tokens
        index = bisect_left(tokens, limit, key=_START) - 1
        while index > 0 and tokens[index].start > start and tokens[index].text in ("{", "}"):
            index -= 1
        return tokens[index].end


def _is_label(statement: Node, last: Token) -> bool:
    """Whether a macro's body ends in a case label that has its colon, or in the call of such a macro."""
    if not isinstance(statement, Label) or not statement.is_case:
        return False
    return last.kind == t.COLON or statement.tokens[0].kind == t.NAME
