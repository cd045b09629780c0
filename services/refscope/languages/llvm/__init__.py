"""LLVM IR."""

from refscope.languages.language import Language, RowSign

LANGUAGE = Language(
    "LLVM IR",
    aliases=("ll", "ir"),
    extensions=("ll",),
    modes=("llvm",),
    row_sign=RowSign(
        r"^\s*+(?:define|declare) .*@|[%@!][\w.]++ = [a-z!]|\b(?:i\d++|ptr|float|double|void|label) [%@][\w.\[]"
        r"|^\s*+; ?[A-Z][\w-]*+:"
    ),
    strings_and_comments=r'(?P<string>"[^"]*+"?)|(?P<comment>;.*)',
)
