"""MLIR, and Flang's FIR, which is a dialect of it."""

from refscope.languages.language import Language, RowSign

LANGUAGE = Language(
    "MLIR",
    aliases=("fir",),
    extensions=("mlir", "fir"),
    modes=("mlir",),
    row_sign=RowSign(r"%\w++(?::\d++)? = [a-z_]\w*+\.[A-Za-z]|^\s*+(?:\w++\.func |\^bb\d)|\b(?:tensor|memref)<[\d?*]"),
    part_of="text",
)
