"""MLIR, with the lit test that such a file usually is.

As in plain text, every word is a reference, in comments and strings too. Dotted names, roles and functions are added.
"""

from collections.abc import Sequence

import numpy as np

from refscope.index.analysis import CALL, CHECK, DECL, DEF, NO_REFERENCES, USE, Analysis
from refscope.languages.lit.fragments import guess_script
from refscope.languages.lit.overlay import LitTests
from refscope.languages.lit.pieces import Pieces, byte_set, where
from refscope.languages.lit.script import Script, read_script
from refscope.languages.lit.symbols import Host
from refscope.languages.mlir.code import Code
from refscope.languages.mlir.credit import by_file, credited
from refscope.languages.mlir.expectations import find_expectations
from refscope.languages.mlir.functions import functions_among
from refscope.languages.mlir.names import add_implied_names, compounds
from refscope.languages.mlir.operations import read_structure
from refscope.languages.mlir.roles import assign_roles
from refscope.languages.mlir.statements import line_statements

_OF_WHOLE_NAMES = byte_set(bytes([DEF, DECL, CALL]))


def analyse_files(texts: Sequence[bytes]) -> list[Analysis]:
    return _analyse(texts, list(map(read_script, texts)), by_row=False)


def analyse_listing(rows: Sequence[bytes]) -> Analysis:
    text = b"\n".join(rows)
    return _analyse([text], [guess_script(text, strict=False)], by_row=True)[0]


def _analyse(files: Sequence[bytes], scripts: Sequence[Script], *, by_row: bool) -> list[Analysis]:
    pieces = Pieces(files)
    code = Code(pieces, by_row=by_row)
    structure, expectations = read_structure(code), find_expectations(code)
    roles = assign_roles(code, structure)
    roles[pieces.within(expectations.starts, expectations.ends)] = CHECK

    # It is `@a.b` that is defined or called, and not `a`.
    leading = where(pieces.joined[1:] & _OF_WHOLE_NAMES[roles])
    of_wholes, roles[leading] = roles[leading], USE
    tests = LitTests(pieces, scripts)
    symbols = tests.symbols(roles, Host.TEXT)
    roles[leading] = np.where(roles[leading] == USE, of_wholes, roles[leading])
    symbols.parts.extend(compounds(pieces, roles, symbols.parts[0]))

    statements = [None] if by_row else line_statements(code, structure)
    analyses = [Analysis(NO_REFERENCES, statements=own) for own in statements]
    tests.complete(analyses, symbols, by_position=False)
    add_implied_names(analyses, pieces, structure.implied)
    if by_row:
        return analyses
    functions = credited(list(functions_among(structure.operations, code)), code, tests.checks, expectations)
    for analysis, own in zip(analyses, by_file(functions, pieces), strict=True):
        analysis.functions = own
    return analyses
