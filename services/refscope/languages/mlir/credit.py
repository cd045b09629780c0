"""Gives each function the check lines and expectations outside it that are about it."""

import numpy as np

from refscope.index.analysis import Function
from refscope.languages.lit.checks import Checks
from refscope.languages.lit.credit import credit_checks
from refscope.languages.lit.pieces import Pieces
from refscope.languages.mlir.code import Code
from refscope.languages.mlir.expectations import Expectations


def credited(functions: list[Function], code: Code, checks: Checks, expectations: Expectations) -> list[Function]:
    """Each part between `// -----` lines is taken as a test of its own."""
    parts = code.pieces.cut_into(code.parts)
    by_part = by_file(_with_expectations(functions, expectations, parts), parts)
    by_part = credit_checks(parts, checks, by_part, by_position=True)
    return [_moved(function, base) for base, own in zip(parts.bases, by_part, strict=False) for function in own]


def by_file(functions: list[Function], pieces: Pieces) -> list[list[Function]]:
    """With offsets from each file's start."""
    files = pieces.by_file(np.array([function.start for function in functions], np.intp))
    return [[_moved(each, -base) for each in functions[rows]] for base, rows in zip(pieces.bases, files, strict=False)]


def _moved(function: Function, by: int) -> Function:
    name, qualified, start, end, name_start, name_end, is_local, also = function
    also = also and tuple([(first + by, last + by) for first, last in also])
    return Function(name, qualified, start + by, end + by, name_start + by, name_end + by, is_local, also)


def _with_expectations(functions: list[Function], expectations: Expectations, pieces: Pieces) -> list[Function]:
    """One that points down at a function's first line belongs to it."""
    starts = np.array([function.start for function in functions], np.intp)
    starting_at = {line: number for number, line in enumerate(pieces.lines_of(starts).tolist())}
    files = pieces.files_of(starts).tolist()
    line_starts = pieces.line_starts[expectations.lines]
    columns = line_starts, expectations.ends, expectations.targets, pieces.files_of(line_starts)
    gained: dict[int, list[tuple[int, int]]] = {}
    for start, end, target, file in zip(*(column.tolist() for column in columns), strict=True):
        number = starting_at.get(target)
        if number is not None and files[number] == file and end < functions[number].start:
            gained.setdefault(number, []).append((start, end))
    return [each._replace(also=tuple(gained[n])) if n in gained else each for n, each in enumerate(functions)]
