"""Machine IR."""

from refscope.languages import llvm
from refscope.languages.language import Language, RowSign

LANGUAGE = Language(
    "Machine IR",
    extensions=("mir",),
    # A row of MIR's embedded IR, or any check line, looks like IR.
    row_sign=RowSign(
        r"%\w++:[a-z_]|\]\]:[a-z_]\w*+(?:\(\w+\))? = |\bimplicit(?:-def)? (?:\w++ )?\$|^\s*+bb\.\d|^(?:name|body): "
        r"|(?:[%$]\w++|\]\]|\)) = (?:[a-z]++ ){0,8}[A-Z][A-Z_0-9]{2}"
        r"|\b[A-Z][A-Z_0-9]{3}\w*+ (?:killed |renamable )?[%$]\w",
        dialect_of="llvm",
    ),
    strings_and_comments=llvm.LANGUAGE.strings_and_comments,
)
