"""The alphabet in which the analyser sees code: one byte a token, so that `re` can serve as its grammar.

Words
    i identifier      t built-in type      v void           c const, volatile    s other specifier, attribute
    S static          x extern             f friend         y typedef            u using
    n namespace       k class, struct      e enum           T template           o operator
    p public...       a takes `(...)` and is then `s`       d decltype           q requires
    w if, while...    l else, do           r try            C case               D default
    j return, break.. K static_cast...     F final, override                     N concept
    m typename        z any other keyword
Others
    0 number          " string, character  Q ::             A ->                 E ...
    M += and kin      I ++, --             & & and &&       * * and ^            | ||, ==, !=
    + other operator  # start of a section ( ) [ ] { } < > , ; : ? . = ~ stand for themselves
Once their context is known
    W the `)` of if, while...              B Z the braces of a block             L a label's colon
    H the `(` of if, while...              P the `(` of parameters               R a comma between parameters
"""

import numpy as np
from numpy.typing import NDArray

IDENTIFIER = ord("i")

# Names that later passes look for. They are identifiers to the grammar.
BUILDER, REGISTRAR, NO_RETURN, COUNTER = MARKS = b"\1\2\3\4"
# Each builder with the positions at which its opcode may stand.
BUILDERS: dict[bytes, tuple[int, ...]] = {
    b"BuildMI": (2, 3),
    b"buildInstr": (0,),
    b"buildInstrNoInsert": (0,),
    b"buildIntrinsic": (0,),
    b"getMachineNode": (0,),
    b"getNode": (0,),
    b"getMemIntrinsicNode": (0,),
    b"SelectNodeTo": (1,),
    b"MorphNodeTo": (1,),
    b"CreateMachineInstr": (0,),
    b"setDesc": (0,),
    b"MCInstBuilder": (0,),
    b"setOpcode": (0,),
}
_REGISTRARS = b"opt list alias bits Option ListOption RegisterPass getArgument"
_NO_RETURN = b"""llvm_unreachable report_fatal_error report_bad_alloc_error PrintFatalError abort exit _exit _Exit
    longjmp __builtin_unreachable __builtin_trap LLVM_BUILTIN_UNREACHABLE LLVM_BUILTIN_TRAP UNREACHABLE"""
# Macros that define the variable named by their first argument.
_COUNTERS = b"STATISTIC ALWAYS_ENABLED_STATISTIC DEBUG_COUNTER"

_KEYWORDS = {
    "t": b"""auto bool char char8_t char16_t char32_t double float int long short signed unsigned wchar_t _Bool
        _Complex __complex__ __int128 __int64 __signed__""",
    "v": b"void",
    "c": b"""const volatile restrict __restrict __restrict__ __const __volatile__ _Nonnull _Nullable
        _Null_unspecified __cdecl __stdcall __fastcall __thiscall __vectorcall""",
    "s": b"""inline __inline __inline__ __forceinline virtual constexpr consteval constinit mutable register
        thread_local _Thread_local __thread _Noreturn __extension__ __global__ __device__ __host__ __shared__
        __constant__""",
    "a": b"""__attribute__ __attribute __declspec alignas _Alignas noexcept explicit asm __asm __asm__ _Pragma
        __pragma __launch_bounds__""",
    "d": b"decltype typeof __typeof __typeof__ typeof_unqual __decltype _Atomic _BitInt __underlying_type",
    "k": b"class struct union __interface",
    "p": b"public protected private",
    "w": b"if while for switch catch __except",
    "l": b"else do",
    "r": b"try __try __finally",
    "j": b"return break continue goto throw co_return",
    "K": b"static_cast dynamic_cast reinterpret_cast const_cast",
    "F": b"final override",
    "z": b"""sizeof alignof _Alignof __alignof __alignof__ typeid new delete this true false nullptr static_assert
        _Static_assert _Generic co_await co_yield defined and or not xor bitand bitor compl not_eq""",
    "S": b"static",
    "x": b"extern",
    "f": b"friend",
    "y": b"typedef",
    "u": b"using",
    "n": b"namespace",
    "e": b"enum",
    "T": b"template",
    "o": b"operator",
    "q": b"requires",
    "C": b"case",
    "D": b"default",
    "N": b"concept",
    "m": b"typename",
}

WORD_KINDS: dict[bytes, int] = {
    **{word: ord(kind) for kind, words in _KEYWORDS.items() for word in words.split()},
    **dict.fromkeys(BUILDERS, BUILDER),
    **dict.fromkeys(_REGISTRARS.split(), REGISTRAR),
    **dict.fromkeys(_NO_RETURN.split(), NO_RETURN),
    **dict.fromkeys(_COUNTERS.split(), COUNTER),
}
UNMARK = bytes.maketrans(MARKS, b"i" * len(MARKS))

Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]


class KindSet:
    """Tests every token of a shape for membership at once."""

    def __init__(self, members: bytes) -> None:
        self._table = bytes(kind in members for kind in range(256))

    def __call__(self, shape: bytes | bytearray) -> Flags:
        return np.frombuffer(shape.translate(self._table), np.bool_)


def is_macro_like(name: bytes) -> bool:
    return name.isupper() and len(name) > 2
