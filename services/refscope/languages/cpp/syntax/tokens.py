"""Tokens and their kinds."""

from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from mypy_extensions import i32, u8

END: Final = 0
NAME: Final = 1
NUMBER: Final = 2
STRING: Final = 3
CHARACTER: Final = 4
# The `#` that starts a directive. Its partner is the number of the directive's tokens.
DIRECTIVE: Final = 5
HEADER_NAME: Final = 6
# Anything that the grammar has no use for, such as `@`, or a bracket that pairs with nothing.
STRAY: Final = 7

OPEN_PAREN: Final = 8
OPEN_SQUARE: Final = 9
OPEN_BRACE: Final = 10
OPEN_ANGLE: Final = 11
# Each closer is its opener plus this.
TO_CLOSER: Final = 4
CLOSE_PAREN: Final = 12
CLOSE_SQUARE: Final = 13
CLOSE_BRACE: Final = 14
CLOSE_ANGLE: Final = 15

SEMICOLON: Final = 16
COMMA: Final = 17
COLON: Final = 18
SCOPE: Final = 19
DOT: Final = 20
ARROW: Final = 21
ELLIPSIS: Final = 22
QUESTION: Final = 23
ASSIGN: Final = 24
COMPOUND_ASSIGN: Final = 25
STEP: Final = 26
TILDE: Final = 27
NOT: Final = 28
HASH: Final = 29
LAUNCH: Final = 30

# Binary operators, from STAR to PASTE. LESS and GREATER become angles once they are known to enclose arguments.
STAR: Final = 31
AMPERSAND: Final = 32
AND: Final = 33
CARET: Final = 34
SIGN: Final = 35
ARITHMETIC: Final = 36
SHIFT: Final = 37
LESS: Final = 38
GREATER: Final = 39
COMPARISON: Final = 40
OR: Final = 41
PASTE: Final = 42

# Keywords. Those from BUILTIN to TYPENAME may begin a declaration.
BUILTIN: Final = 43
QUALIFIER: Final = 44
SPECIFIER: Final = 45
ATTRIBUTE: Final = 46
CLASS: Final = 47
ENUM: Final = 48
TYPENAME: Final = 49
DECLTYPE: Final = 50
OPERATOR: Final = 51
# A whole `operator==`, so that its symbols are never taken for brackets.
OPERATOR_NAME: Final = 52
TEMPLATE: Final = 53
NAMESPACE: Final = 54
USING: Final = 55
CONCEPT: Final = 56
ACCESS: Final = 57
REQUIRES: Final = 58
NOEXCEPT: Final = 59
STATIC_ASSERT: Final = 60
CAST: Final = 61
SIZEOF: Final = 62
NEW: Final = 63
DELETE: Final = 64
THIS: Final = 65
CONSTANT: Final = 66
THROW: Final = 67
# Those from IF on begin a statement.
IF: Final = 68
ELSE: Final = 69
WHILE: Final = 70
DO: Final = 71
FOR: Final = 72
SWITCH: Final = 73
CASE: Final = 74
DEFAULT: Final = 75
JUMP: Final = 76
TRY: Final = 77
CATCH: Final = 78

_KEYWORDS: Final = {
    BUILTIN: """auto void bool char char8_t char16_t char32_t double float int long short signed unsigned wchar_t _Bool
        _Complex __complex__ __int128 __int64 __signed__ __auto_type""",
    QUALIFIER: """const volatile restrict __restrict __restrict__ __const __volatile__ _Nonnull _Nullable
        _Null_unspecified __cdecl __stdcall __fastcall __thiscall __vectorcall""",
    SPECIFIER: """static extern friend typedef inline __inline __inline__ __forceinline virtual constexpr consteval
        constinit mutable register thread_local _Thread_local __thread _Noreturn __extension__ __global__ __device__
        __host__ __shared__ __constant__""",
    ATTRIBUTE: """__attribute__ __attribute __declspec alignas _Alignas explicit asm __asm __asm__ _Pragma __pragma
        __launch_bounds__""",
    CLASS: "class struct union __interface",
    ENUM: "enum",
    TYPENAME: "typename",
    DECLTYPE: "decltype typeof __typeof __typeof__ typeof_unqual __decltype _Atomic _BitInt __underlying_type",
    OPERATOR: "operator",
    TEMPLATE: "template",
    NAMESPACE: "namespace",
    USING: "using",
    CONCEPT: "concept",
    ACCESS: "public protected private",
    REQUIRES: "requires",
    NOEXCEPT: "noexcept",
    STATIC_ASSERT: "static_assert _Static_assert",
    CAST: "static_cast dynamic_cast reinterpret_cast const_cast",
    SIZEOF: "sizeof alignof _Alignof __alignof __alignof__ typeid _Generic",
    NEW: "new",
    DELETE: "delete co_await co_yield",
    THIS: "this",
    CONSTANT: "true false nullptr",
    THROW: "throw",
    IF: "if",
    ELSE: "else",
    WHILE: "while",
    DO: "do",
    FOR: "for",
    SWITCH: "switch",
    CASE: "case",
    DEFAULT: "default",
    JUMP: "return break continue goto co_return",
    TRY: "try __try __finally",
    CATCH: "catch __except",
    AND: "and",
    OR: "or",
    NOT: "not",
    TILDE: "compl",
    ARITHMETIC: "xor bitand bitor",
    COMPARISON: "not_eq",
}
KEYWORDS: Final[dict[str, int]] = {word: kind for kind, words in _KEYWORDS.items() for word in words.split()}


# Do not mark it `acyclic`: mypyc 2.5 then corrupts memory when it frees a deep tree.
class Token:
    """`start` and `end` are offsets into the file numbered `file`. A literal other than a number has no `text`.

    Millions are kept, so the fields are narrow, and the widest come first: a compiled token takes 96 bytes. In hot
    code, put `int()` around such a field where it is one side of a conditional expression, or mypyc will box both.
    """

    def __init__(self, kind: int, text: str, start: int, end: int) -> None:
        self.text = text
        # The resolver's: the marks and the number of the symbol that it means, and where it stands in a translation
        # unit, which is counted from 1 in the main file, and else is minus its header's number.
        self.marks = 0
        self.symbol: i32 = -1
        self.serial: i32 = 0
        self.start: i32 = start
        self.end: i32 = end
        self.file: i32 = 0
        self.indent: i32 = 0
        # For a bracket, the index of the other one in its stream.
        self.partner: i32 = 0
        self.kind: u8 = kind
        self.role: u8 = 0
        # What precedes it: 0 for nothing, then SPACE, LINE_BREAK or BLANK_LINE.
        self.gap: u8 = 0
        self.is_word = False
        # Written in capitals, as macros are.
        self.is_capitals = False
        self.is_pasted = False
        # Set on the first token after an `#else` or `#elif`, and after an `#endif`.
        self.follows_else = False
        self.follows_endif = False
        # Set on an opening bracket that directly holds a `;`.
        self.holds_statements = False
        # A copy comes from a macro or from a fragment, so others may share its place.
        self.is_copy = False

    def renew(self, kind: int, text: str, start: int, end: int) -> None:
        """Makes it as it would be if it were new.

        The constructor cannot call this: mypyc would no longer see that each field is set, and would check every read.
        """
        self.kind, self.text, self.start, self.end = kind, text, start, end
        self.marks, self.symbol, self.serial = 0, -1, 0
        self.file, self.indent, self.partner, self.role, self.gap = 0, 0, 0, 0, 0
        self.is_word = self.is_capitals = self.is_pasted = self.is_copy = False
        self.follows_else = self.follows_endif = self.holds_statements = False

    def copy(self) -> "Token":
        token = self.twin()
        token.is_copy = True
        return token

    def twin(self) -> "Token":
        """Another with all that the lexer knows of this one, and nothing that was worked out since."""
        token = Token(self.kind, self.text, self.start, self.end)
        token.file = self.file
        token.gap = self.gap
        token.indent = self.indent
        token.is_word = self.is_word
        token.is_capitals = self.is_capitals
        token.is_pasted = self.is_pasted
        if self.kind == DIRECTIVE:
            token.partner = self.partner
        return token

    @property
    def is_like_attribute(self) -> bool:
        """Whether it may well be a macro that annotates a declaration."""
        return self.kind == NAME and (self.is_capitals or self.text.startswith("__"))


SPACE: Final = 1
LINE_BREAK: Final = 2
BLANK_LINE: Final = 3


def end_of_name(token: Token) -> int:
    return int(token.start) + len("operator") if token.kind == OPERATOR_NAME else int(token.end)


def is_opener(kind: int) -> bool:
    return OPEN_PAREN <= kind <= OPEN_ANGLE


def is_closer(kind: int) -> bool:
    return CLOSE_PAREN <= kind <= CLOSE_ANGLE


def is_pointer_operator(kind: int) -> bool:
    return STAR <= kind <= CARET


def begins_specifiers(kind: int) -> bool:
    return BUILTIN <= kind <= TYPENAME
