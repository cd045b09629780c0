"""The files that a resolver has read, with what can be known of each before any other is read."""

from collections.abc import Callable, Mapping
from typing import Final

from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.directives import Directive, Macro, macro_of
from refscope.languages.cpp.syntax.interface import interface_of
from refscope.languages.cpp.syntax.lexer import lex
from refscope.languages.cpp.syntax.tokens import Token
from refscope.links.cpp.fragments import GENERATED, is_fragment

# The path of our own description of the standard library.
STANDARD: Final = "<standard>"


class File:
    def __init__(self, number: int, path: str) -> None:
        self.number = number
        self.path = path
        self.is_fragment = is_fragment(path)
        # The path that its symbols are said to be declared in.
        self.stored_path = "" if path == STANDARD or path.startswith(GENERATED) else path
        # A header's are dropped once it is parsed. A fragment's may be at any time, and are then lexed again if needed.
        self.tokens: list[Token] = []
        self.directives: list[Directive] = []
        self.tokens_kept = 0
        self.has_tokens = False
        self.is_read = False
        self.is_declared = False
        # Its macros expand past the bound, so some of its declarations are missing.
        self.is_cut = False
        self.includes: dict[str, File] = {}
        self.included: list[File] = []
        # It is in sight while `view` is the number of the present view, and `rank` is then its place in the order.
        self.view = 0
        self.rank = 0
        # How many of its includes the present view has gone through.
        self.followed = 0

    def drop_tokens(self) -> None:
        self.tokens, self.directives, self.has_tokens = [], [], False


class FileMacro:
    def __init__(self, macro: Macro, file: File) -> None:
        self.macro = macro
        self.file = file
        self.pastes = any(token.kind == t.PASTE for token in macro.body)
        self.is_expanding = False
        self._parameter_numbers: list[int] | None = None

    @property
    def parameter_numbers(self) -> list[int]:
        """For each token of its body, which parameter it is, or -1."""
        if self._parameter_numbers is None:
            names = self.macro.parameters or []
            self._parameter_numbers = [
                names.index(token.text) if token.is_word and token.text in names else -1 for token in self.macro.body
            ]
        return self._parameter_numbers


class Files:
    def __init__(self, read: Callable[[str], bytes], includes: Callable[[str], Mapping[str, str]]) -> None:
        self.read = read
        self._includes = includes
        self._by_path: dict[str, File] = {}
        self.numbered: list[File] = [File(0, "")]
        # The macros that headers leave defined.
        self._macros: dict[str, list[FileMacro]] = {}
        self.view = 0
        self.tokens_kept = 0

    def get(self, path: str) -> File:
        file = self._by_path.get(path)
        if file is None:
            file = self._by_path[path] = File(len(self.numbered), path)
            self.numbered.append(file)
        return file

    def drop_fragments(self) -> None:
        """Their tokens only. Most are generated, large, and read just once, by a header that has been parsed since."""
        for file in self.numbered:
            if file.is_fragment:
                file.drop_tokens()
                self.count_tokens(file, 0)

    def forget_oldest(self, tokens_spared: int) -> None:
        """Those that have been out of sight for longest become as if they had never been read."""
        for file in sorted([file for file in self.numbered if file.is_read], key=lambda file: file.view):
            if self.tokens_kept <= tokens_spared:
                break
            self.count_tokens(file, 0)
            file.is_read = file.is_declared = False
            file.includes, file.included = {}, []
            file.drop_tokens()
        for name, macros in list(self._macros.items()):
            macros[:] = [macro for macro in macros if macro.file.is_read]
            if not macros:
                del self._macros[name]

    def count_tokens(self, file: File, count: int) -> None:
        self.tokens_kept += count - file.tokens_kept
        file.tokens_kept = count

    def find_includes(self, file: File, directives: list[Directive]) -> None:
        found = {} if file.path == STANDARD else self._includes(file.path)
        for directive in directives:
            path = found.get(directive.header)
            if path is not None:
                file.includes[directive.header] = self.get(path)
        file.included = list(file.includes.values())

    def need_tokens(self, file: File) -> None:
        if not file.has_tokens:
            lexer = lex(self.read(file.path), file.number, is_brief=True)
            file.tokens = [token.twin() for token in interface_of(lexer.tokens)]
            lexer.recycle()
            file.directives, file.has_tokens = directives_in(file.tokens), True
            # Until it is parsed, a token takes half the memory.
            self.count_tokens(file, len(file.tokens) // 2)

    def load(self, file: File) -> None:
        file.is_read = True
        self.need_tokens(file)
        self.find_includes(file, file.directives)
        if file.is_fragment:
            return
        defined: dict[str, Macro] = {}
        for directive in file.directives:
            macro = macro_of(directive)
            if macro is not None:
                # Of the definitions in several `#if` arms, the last is usually the portable one.
                defined[macro.name.text] = macro
            elif directive.name == "undef" and directive.operands:
                defined.pop(directive.operands[0].text, None)
        for name, macro in defined.items():
            self._macros.setdefault(name, []).append(FileMacro(macro, file))

    def look_from(self, root: File, first: File) -> list[File]:
        """Brings into sight `first` and all that `root` includes. Gives them in a compiler's order: includers last."""
        self.view += 1
        view = root.view = first.view = self.view
        order = [first]
        stack, root.followed = [root], 0
        while stack:
            file = stack[-1]
            included, place = file.included, file.followed
            while place < len(included) and included[place].view == view:
                place += 1
            if place == len(included):
                file.rank = len(order)
                order.append(stack.pop())
                continue
            file.followed = place + 1
            inner = included[place]
            inner.view, inner.followed = view, 0
            if not inner.is_read:
                self.load(inner)
            stack.append(inner)
        first.rank = 0
        return order

    def macro(self, name: str, hidden: File) -> FileMacro | None:
        """The latest definition in a header that is in sight."""
        candidates = self._macros.get(name)
        if candidates is None:
            return None
        best: FileMacro | None = None
        for candidate in candidates:
            file = candidate.file
            if file.view == self.view and file is not hidden and (best is None or file.rank > best.file.rank):
                best = candidate
        return best


def directives_in(tokens: list[Token]) -> list[Directive]:
    return [Directive(tokens, index) for index in range(len(tokens)) if tokens[index].kind == t.DIRECTIVE]
