"""Turns a file's tokens into the code that the resolver parses.

It is not a compiler's preprocessor, since a search must see all of the code. Every `#if` arm of the file is kept.
Headers are not read here: each is parsed once, alone. Fragments are, and their `#if`s are decided. Macros are expanded
where they may declare something: outside functions, in the file that defines them, and wherever they paste. Any other
macro stays as it is written, so that the arguments of `assert` are ordinary code.

Expansion works on a stack of pending tokens. A macro's replacement is pushed onto it, above a marker at which the
macro may be expanded again. Tokens keep their places in their own files, which is how a name in an argument, or in the
body of a macro that the file defines, is resolved where it is written.
"""

from typing import Final

from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.directives import Code, Directive, macro_of
from refscope.languages.cpp.syntax.interface import ends_signature
from refscope.languages.cpp.syntax.lexer import word_of
from refscope.languages.cpp.syntax.tokens import Token
from refscope.links.cpp.sema.conditions import decide
from refscope.links.cpp.sema.files import File, FileMacro, Files, directives_in

_DEEPEST: Final = 24
# Expansions and fragments may add this many tokens to a file, and more for each of its own.
_BASE_TOKENS: Final = 3_000_000
_TOKENS_A_TOKEN: Final = 10
_LONGEST_NAME: Final = 500


class _Arm:
    def __init__(self, is_read: bool, is_settled: bool) -> None:
        self.is_read = is_read
        # Whether an arm of this `#if` was certainly taken, or the whole lies in an arm that is left out.
        self.is_settled = is_settled


class Preprocessor:
    """`target`, if any, is a fragment that is read as `target_tokens`, bodies and all."""

    def __init__(self, files: Files, file: File, target: File | None, target_tokens: list[Token]) -> None:
        self._files, self._file = files, file
        self._target, self._target_tokens = target, target_tokens
        self._code = Code()
        self._local: dict[str, FileMacro] = {}
        self._open_fragments: list[File] = []
        self._expanding: list[FileMacro] = []
        self._budget = _BASE_TOKENS
        self._depth = 0
        # How many braces deep the output is in a function's body.
        self._body_depth = 0
        # Each name that was expanded, with its macro; and for each pasted name, the part that a macro's body gave.
        self.expanded: list[tuple[Token, FileMacro]] = []
        self.pasted_from: dict[Token, Token] = {}
        self.defined: dict[str, FileMacro] = {}
        self.undefined: set[str] = set()
        # For each name that a header's macro puts outside functions, where that macro is used.
        self.sites: dict[Token, Token] = {}

    @property
    def is_cut(self) -> bool:
        return self._budget < 0

    def run(self, tokens: list[Token], directives: list[Directive]) -> list[Token]:
        self._budget += _TOKENS_A_TOKEN * len(tokens)
        self._read(self._file, tokens, directives, False)
        return self._code.tokens

    def _read(self, file: File, tokens: list[Token], directives: list[Directive], is_fragment: bool) -> None:
        """It steps from directive to directive, as most of a generated fragment lies in arms that are not read."""
        arms: list[_Arm] = []
        start = 0
        for directive in directives:
            is_read = not arms or arms[-1].is_read
            if is_read:
                self._read_code(tokens[start : directive.start], is_fragment)
            if is_fragment:
                self._follow_arms(directive, arms)
            self._code.add_directive(directive)
            if is_read:
                self._obey(file, directive)
            start = directive.stop
        if not arms or arms[-1].is_read:
            self._read_code(tokens[start:], is_fragment)

    def _read_code(self, tokens: list[Token], is_fragment: bool) -> None:
        if is_fragment:
            self._budget -= len(tokens)
        self._expand([token.copy() for token in tokens] if is_fragment else tokens, None)

    def _follow_arms(self, directive: Directive, arms: list[_Arm]) -> None:
        name = directive.name
        if name.startswith("if"):
            arms.append(_Arm(False, len(arms) > 0 and not arms[-1].is_read))
        elif name == "endif" and arms:
            arms.pop()
        if arms and name.startswith(("if", "el")):
            arm = arms[-1]
            holds = False if arm.is_settled else decide(directive, self._local)
            arm.is_read = holds is None or holds
            arm.is_settled = arm.is_settled or holds is True

    def _obey(self, file: File, directive: Directive) -> None:
        macro = macro_of(directive)
        if macro is not None:
            self._local[macro.name.text] = self.defined[macro.name.text] = FileMacro(macro, file)
        elif directive.name == "undef" and directive.operands:
            self._local.pop(directive.operands[0].text, None)
            self.undefined.add(directive.operands[0].text)
        elif directive.header:
            included = file.includes.get(directive.header)
            if included is None or not included.is_fragment or self._budget < 0:
                return
            if included not in self._open_fragments and len(self._open_fragments) < _DEEPEST:
                self._open_fragments.append(included)
                if included is self._target:
                    self._read(included, self._target_tokens, directives_in(self._target_tokens), True)
                else:
                    self._files.need_tokens(included)
                    self._read(included, included.tokens, included.directives, True)
                self._open_fragments.pop()

    def _emit(self, token: Token) -> None:
        code = self._code
        if token.kind == t.OPEN_BRACE:
            if self._body_depth or (code.tokens and ends_signature(code.tokens[-1])):
                self._body_depth += 1
        elif token.kind == t.CLOSE_BRACE and self._body_depth:
            self._body_depth -= 1
        code.add(token)

    def _expand(self, pending: list[Token], output: list[Token] | None) -> None:
        """Into `output`, or else into the file's code."""
        pending.reverse()
        while pending:
            token = pending.pop()
            if token.kind == t.END:
                self._expanding.pop().is_expanding = False
            elif token.kind == t.NAME and self._replace(token, pending):
                continue
            elif output is None:
                self._emit(token)
            else:
                output.append(token)

    def _replace(self, name: Token, pending: list[Token]) -> bool:
        """Pushes what this name expands to, if it is a macro that should be expanded."""
        is_capitals = name.is_capitals or (len(name.text) == 2 and name.text.isupper())
        if not is_capitals and not (pending and pending[-1].kind == t.OPEN_PAREN) and not self._expanding:
            # An object-like macro in lower case mostly renames a function on some platform.
            return False
        definition = self._local.get(name.text)
        if definition is None:
            definition = self._files.macro(name.text, self._file)
            if definition is None or (self._body_depth and not definition.pastes and not self._expanding):
                return False
            if name.text in self.undefined:
                return False
        macro = definition.macro
        if definition.is_expanding or len(self._expanding) >= _DEEPEST or self._budget < 0:
            return False
        arguments: list[list[Token]] | None = []
        if macro.parameters is not None:
            arguments = self._take_arguments(pending, len(macro.parameters) if macro.is_variadic else 0)
        elif not is_capitals and not self._expanding:
            return False
        if arguments is None:
            return False
        replacement = self._substitute(definition, arguments)
        self._budget -= len(replacement) + 1
        self.expanded.append((name, definition))
        if replacement:
            replacement[0].gap = name.gap
        elif pending:
            pending[-1].gap = max(pending[-1].gap, name.gap)
        site = None if self._body_depth or name.text in self._local else self.sites.get(name, name)
        for token in replacement:
            token.indent = name.indent
            if site is not None and token.kind == t.NAME and token.file == definition.file.number:
                self.sites.setdefault(token, site)
        definition.is_expanding = True
        self._expanding.append(definition)
        pending.append(Token(t.END, "", 0, 0))
        replacement.reverse()
        pending += replacement
        return True

    def _take_arguments(self, pending: list[Token], most: int) -> list[list[Token]] | None:
        """None, with nothing taken, unless whole parentheses come next. With `most`, the last takes all the rest."""
        index = len(pending) - 1
        while index >= 0 and pending[index].kind == t.END:
            index -= 1
        if index < 0 or pending[index].kind != t.OPEN_PAREN:
            return None
        arguments: list[list[Token]] = [[]]
        ended, depth = len(pending) - 1 - index, 0
        for at in range(index - 1, -1, -1):
            token = pending[at]
            self._budget -= 1
            if token.kind == t.END:
                ended += 1
            elif token.kind == t.CLOSE_PAREN and depth == 0:
                del pending[at:]
                for _ in range(ended):
                    self._expanding.pop().is_expanding = False
                return arguments
            elif token.kind == t.COMMA and depth == 0 and len(arguments) != most:
                arguments.append([])
            else:
                depth += (1 if token.kind == t.OPEN_PAREN else 0) - (1 if token.kind == t.CLOSE_PAREN else 0)
                arguments[-1].append(token)
        return None

    def _substitute(self, definition: FileMacro, arguments: list[list[Token]]) -> list[Token]:
        body, numbers = definition.macro.body, definition.parameter_numbers
        result: list[Token] = []
        expanded: dict[int, list[Token]] = {}
        # Whether the last token of the result may be the left side of a `##`.
        can_paste = False
        for index in range(len(body)):
            token, number, count = body[index], numbers[index], len(result)
            if token.kind == t.PASTE or (token.kind == t.HASH and definition.macro.parameters):
                continue
            before = int(body[index - 1].kind) if index else t.END
            if number < 0:
                result.append(token.copy())
            elif before == t.HASH:
                result.append(Token(t.STRING, "", 0, 0))
            elif number < len(arguments):
                argument = arguments[number]
                if before != t.PASTE and not (index + 1 < len(body) and body[index + 1].kind == t.PASTE):
                    if number not in expanded:
                        expanded[number] = self._expanded_argument(argument)
                    argument = expanded[number]
                if argument and self._budget > count:
                    for each in argument:
                        result.append(self._copy(each))
                    result[count].gap = token.gap
            is_added = len(result) > count
            if before == t.PASTE and can_paste and is_added:
                self._paste(result, count, number >= 0)
            can_paste = is_added or (can_paste and before == t.PASTE)
        return result

    def _copy(self, token: Token) -> Token:
        copy = token.copy()
        if token.is_copy and token in self.sites:
            self.sites[copy] = self.sites[token]
        if token.is_pasted and token in self.pasted_from:
            self.pasted_from[copy] = self.pasted_from[token]
        return copy

    def _expanded_argument(self, argument: list[Token]) -> list[Token]:
        if self._depth >= _DEEPEST or self._budget < 0:
            return argument
        self._depth += 1
        self._budget -= len(argument)
        output: list[Token] = []
        self._expand(list(argument), output)
        self._depth -= 1
        return output

    def _paste(self, result: list[Token], at: int, is_argument: bool) -> None:
        """The name takes the place of the part that an argument gave, as that is the line which tells it apart."""
        left, right = result[at - 1], result[at]
        if not (left.is_word or left.kind == t.NUMBER) or not (right.is_word or right.kind == t.NUMBER):
            return
        takes_right = is_argument and not (left.is_pasted and left in self.pasted_from)
        place, other = (right, left) if takes_right else (left, right)
        word = word_of((left.text + right.text)[:_LONGEST_NAME].encode())
        pasted = place.copy()
        pasted.kind, pasted.text, pasted.gap = word.kind if left.is_word else t.NUMBER, word.text, left.gap
        pasted.is_word, pasted.is_capitals, pasted.is_pasted = left.is_word, word.is_capitals, True
        self.pasted_from[pasted] = self.pasted_from.get(place, other)
        result[at - 1] = pasted
        result.pop(at)
