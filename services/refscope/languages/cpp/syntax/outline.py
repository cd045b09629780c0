"""Walks a file's namespaces and classes, to list its functions and its declarations."""

import re
from bisect import bisect_left
from typing import Final

from refscope.index import analysis
from refscope.index.analysis import CALL, DEF, USE
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.lexer import Lexer
from refscope.languages.cpp.syntax.nodes import (
    Class,
    Declared,
    Enum,
    Function,
    Group,
    Literal,
    Name,
    Namespace,
    Node,
    Postfix,
)
from refscope.languages.cpp.syntax.tokens import Token

# Macros that open a function's definition, with the first and the end of the arguments that name it.
_DEFINING_MACROS: Final = [
    (re.compile(r"INTERCEPTOR|^LLVM_LIBC_FUNCTION$|^AST_MATCHER|^SANITIZER_INTERFACE_WEAK_DEF$|^DECLARE__REAL"), 1, 2),
    (re.compile(r"^AST_POLYMORPHIC_MATCHER|^MATCHER(?:_P\d*)?$"), 0, 1),
    (re.compile(r"(?:^|_)G?TEST|^BENCHMARK_(?:DEFINE_)?F$"), 0, 2),
    (re.compile(r"_TEST$"), 0, 1),
]
# Macros that define the variable named by their first argument.
_COUNTERS: Final = ("STATISTIC", "ALWAYS_ENABLED_STATISTIC", "DEBUG_COUNTER")
_SPACE: Final = re.compile(r"(?:/\*.*?\*/|[\s\\\0])+")
_SPACE_BY_SYMBOL: Final = re.compile(r" ?(::|[<>,])(?: (?![*&]))?|(?<=[*&]) ")
_REST_OF_DECLARATION: Final = re.compile(rb"[;,]?[ \t]*")
_CONVERSION: Final = re.compile(rb"operator[^(]{0,200}")
# Qualified names stop growing here, which keeps absurd nesting linear.
_LONGEST_PREFIX: Final = 1000


class _Scope:
    def __init__(self, prefix: str, is_file_local: bool) -> None:
        self.prefix = prefix
        self.is_file_local = is_file_local
        # For a class: the prefix around it, which is where its friends belong.
        self.outside_class: str | None = None
        self.is_in_function = False

    def nested(self, prefix: str, is_file_local: bool) -> "_Scope":
        scope = _Scope(prefix, is_file_local)
        scope.is_in_function = self.is_in_function
        return scope


class Outline:
    def __init__(self, text: bytes, lexer: Lexer) -> None:
        self.functions: list[analysis.Function] = []
        self.declarations: list[analysis.Declaration] = []
        # The functions with a body, and what else holds code outside them.
        self.code: list[Node] = []
        self._text, self._lexer = text, lexer
        self._static_names: set[str] = set()
        self._bases: dict[str, set[str]] = {}

    def add(self, members: list[Node], is_local: bool) -> None:
        scope = _Scope("", is_local)
        scope.is_in_function = is_local
        self._add_all(members, scope)

    def _add_all(self, members: list[Node], scope: _Scope) -> None:
        for member in members:
            if isinstance(member, Function):
                self._add_function(member, scope)
            elif isinstance(member, Namespace):
                is_file_local = scope.is_file_local or member.name is None
                self._add_all(member.members, scope.nested(_extend(scope.prefix, _texts(member.name)), is_file_local))
            elif isinstance(member, Class):
                self._add_class(member, scope)
            elif isinstance(member, Enum):
                self._add_all(member.members or [], scope)
            else:
                self.code.append(member)
                _define_counter(member)
            if isinstance(member, Declared) and member.name is not None and not scope.is_in_function:
                self._add_declaration(member, member.name.token)

    def _add_class(self, definition: Class, scope: _Scope) -> None:
        if definition.members is None:
            return
        if definition.name is not None:
            bases = [base.specifiers.name for base in definition.bases]
            self._bases[definition.name.text] = {base.text for base in bases if base is not None}
        inner = scope.nested(_extend(scope.prefix, _texts(definition.name)), scope.is_file_local)
        inner.outside_class = scope.prefix if scope.outside_class is None else scope.outside_class
        self._add_all(definition.members, inner)

    def _add_function(self, function: Function, scope: _Scope) -> None:
        name, specifiers = function.name, function.returns.specifiers
        assert name is not None
        is_static = specifiers.is_static and scope.outside_class is None
        if function.body is None or function.closing is None:
            if is_static:
                self._static_names.add(scope.prefix + name.text)
            return
        self._settle_initializers(function, name.text)
        token, qualifiers = name.token, _texts(name.qualifier)
        if function.macro_arguments is not None:
            named = _named_by_macro(name.text, function.macro_arguments, specifiers.has_type) or [token]
            token, qualifiers = named[-1], [each.text for each in named[:-1]]
            token.role = DEF
        spelled, start, end = token.text, token.start, token.end
        if name.is_destructor:
            spelled, start = "~" + spelled, max(self._text.rfind(b"~", function.first.start, start), 0) or start
        elif token.kind == t.OPERATOR:
            spelled, end = self._conversion_name(start)
        prefix = scope.outside_class if specifiers.is_friend and scope.outside_class is not None else scope.prefix
        if qualifiers:
            prefix = _qualify("" if name.parts()[0].is_global else prefix, qualifiers)
        qualified = prefix + spelled
        line_end = self._text.find(b"\n", start, end)
        is_file_local = scope.is_file_local or is_static or qualified in self._static_names
        self.functions.append(
            analysis.Function(
                spelled,
                qualified,
                function.first.start,
                function.closing.end,
                start,
                end if line_end < 0 else line_end,
                is_file_local,
            )
        )
        self.code.append(function)
        if function.local_classes:
            inside = _Scope(qualified + "::" if len(qualified) < _LONGEST_PREFIX else prefix, True)
            inside.is_in_function = True
            self._add_all([each for each in function.local_classes if isinstance(each, Class)], inside)

    def _conversion_name(self, start: int) -> tuple[str, int]:
        found = _CONVERSION.match(self._text, start)
        written = b"operator" if found is None else found[0].rstrip()
        spelled = _SPACE.sub(" ", written.decode(errors="replace")).rstrip()
        return _SPACE_BY_SYMBOL.sub(r"\1", spelled), start + len(written)

    def _settle_initializers(self, constructor: Function, class_name: str) -> None:
        """A member is written and a base is called. Out of sight of the class, the first initializer may be either."""
        bases = self._bases.get(class_name)
        for initializer in constructor.initializers:
            name = initializer.head
            assert isinstance(name, Name)
            if name.text == class_name or (bases is not None and name.text in bases):
                name.token.role = CALL
            elif bases is None and initializer is constructor.initializers[0] and name.token.role != CALL:
                arguments = initializer.suffixes[0].children()
                is_copied = len(arguments) > 0 and isinstance(arguments[0], Name) and arguments[0].text == name.text
                if not (is_copied or name.text[:1].islower() or name.text.endswith("_")):
                    name.token.role = USE

    def _add_declaration(self, declared: Declared, name: Token) -> None:
        start, end = declared.first.start, max(declared.last.end, name.end)
        if name.is_word and start <= name.start:
            comment_start, comment_end = self._comment(declared.first, end)
            self.declarations.append(analysis.Declaration(name.start, start, end, comment_start, comment_end))

    def _comment(self, first: Token, end: int) -> tuple[int, int]:
        """The comments on the lines directly above a declaration, or else the one that ends its last line."""
        text, starts, ends = self._text, self._lexer.comment_starts, self._lexer.comment_ends
        after = bisect_left(starts, first.start)
        top, edge = after, first.start
        while top > 0 and first.gap >= t.LINE_BREAK and edge - ends[top - 1] < 100:
            between, comment = text[ends[top - 1] : edge], starts[top - 1]
            is_trailing = text[text.rfind(b"\n", max(comment - 200, 0), comment) + 1 : comment].strip() != b""
            if is_trailing or between.strip() or between.count(b"\n") > 1:
                break
            top, edge = top - 1, comment
        if top < after:
            return starts[top], ends[after - 1]
        following = bisect_left(starts, end, after)
        if following < len(starts) and starts[following] - end < 100:
            between = text[end : starts[following]]
            if _REST_OF_DECLARATION.fullmatch(between):
                return starts[following], ends[following]
        return 0, 0


def _define_counter(member: Node) -> None:
    if isinstance(member, Postfix) and isinstance(member.head, Name) and member.head.text in _COUNTERS:
        for argument in member.suffixes[0].children()[:1]:
            if isinstance(argument, Name):
                argument.token.role = DEF


def _named_by_macro(macro: str, arguments: list[Node], is_pasted: bool) -> list[Token]:
    """The words that name the function in `TEST_F(Suite, Name) {` or `void JOIN(PREFIX, name)(...) {`."""
    for pattern, first, end in _DEFINING_MACROS:
        if pattern.search(macro):
            words = [_word_of(argument) for argument in arguments[first:end]]
            if all(word is not None for word in words):
                return [word for word in words if word is not None]
    if not is_pasted:
        return []
    names = [argument.token for argument in arguments if isinstance(argument, Name)]
    plain = [name for name in names if not name.text.isupper()]
    return (plain or sorted(_nested_names(arguments), key=lambda name: len(name.text)) or names)[-1:]


def _word_of(argument: Node) -> Token | None:
    """`Name`, `SKIP_IF_SLOW(Name)`, or what only pasting makes a name of: `64Bits`, `default`."""
    if isinstance(argument, Postfix) and len(argument.suffixes) == 1 and len(argument.suffixes[0].children()) == 1:
        argument = argument.suffixes[0].children()[0]
    while isinstance(argument, Group) and len(argument.items) > 0:
        argument = argument.items[0]
    if isinstance(argument, Name) and argument.qualifier is None:
        return argument.token
    if isinstance(argument, Literal) and (argument.token.is_word or argument.token.text.isalnum()):
        return argument.token
    return None


def _nested_names(arguments: list[Node]) -> list[Token]:
    names: list[Token] = []
    pending = list(arguments)
    while pending:
        node = pending.pop()
        if isinstance(node, Name) and node.token.kind == t.NAME and not node.text.isupper():
            names.append(node.token)
        pending += node.children()
    return names


def _texts(name: Name | None) -> list[str]:
    return [] if name is None else [part.text for part in name.parts()]


def _extend(prefix: str, names: list[str]) -> str:
    if not names or len(prefix) > _LONGEST_PREFIX:
        return prefix
    return prefix + "::".join(names)[:_LONGEST_PREFIX] + "::"


def _qualify(prefix: str, qualifiers: list[str]) -> str:
    """Inside `namespace llvm`, both `A::f` and `llvm::A::f` are `llvm::A::f`."""
    if len(qualifiers) > 1 or prefix.count("::") > 1:
        repeated = f"::{prefix}".rfind(f"::{qualifiers[0]}::")
        # In `namespace Foo`, `Foo::f` belongs to a class named after its namespace.
        if repeated >= 0 and (len(qualifiers) > 1 or repeated + len(qualifiers[0]) + 2 < len(prefix)):
            prefix = prefix[:repeated]
    return _extend(prefix, qualifiers)
