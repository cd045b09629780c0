"""LLVM IR and MIR, with the lit test that such a file usually is."""

import re
from collections.abc import Sequence

import numpy as np

from refscope.index.analysis import NO_REFERENCES, Analysis
from refscope.languages.lit.fragments import guess_script
from refscope.languages.lit.overlay import LitTests
from refscope.languages.lit.pieces import Bytes, Pieces
from refscope.languages.lit.script import Script, read_script
from refscope.languages.lit.symbols import IGNORED, Host
from refscope.languages.llvm.code import Code
from refscope.languages.llvm.functions import ir_functions, machine_functions
from refscope.languages.llvm.roles import assign_roles
from refscope.languages.references import Spans

# MIR puts a dot between two names that people look for apart: `%subreg.sub0`, `%ir.ptr`, `%vec.sub0`.
_NAMESPACED = re.compile(rb"%(?:ir|ir-block|subreg)\.(?P<member>[A-Za-z_]\w*+(?>[.-]\w++)*+)(?![.-][.-]\w)")
_SUBREGISTER = re.compile(rb"%(?!ir\.|subreg\.)(?P<register>[A-Za-z_]\w*+)\.(?P<member>[A-Za-z_]\w*+)(?![.-])")
_FIRST_BODY = re.compile(rb"\nbody[ \t]*:")


def analyse_files(texts: Sequence[bytes], *, machine: bool = False) -> list[Analysis]:
    return _analyse(texts, list(map(read_script, texts)), machine=machine)


def analyse_listing(rows: Sequence[bytes], *, machine: bool = False) -> Analysis:
    text = b"\n".join(rows)
    return _analyse([text], [guess_script(text, strict=False)], machine=machine)[0]


def _analyse(files: Sequence[bytes], scripts: Sequence[Script], *, machine: bool) -> list[Analysis]:
    for script in scripts:
        if script.is_empty:
            # Another test's RUN line checks this file, or its own is switched off.
            script.checkers.append({b"CHECK"})
    pieces = Pieces(files, hex_escapes=True)
    code = Code(pieces, hash_comments=machine)
    functions = ir_functions(code)
    if machine:
        functions = [own + machine_functions(text) for own, text in zip(functions, files, strict=True)]
    roles = assign_roles(code, functions, machine=machine)
    tests = LitTests(pieces, scripts)
    symbols = tests.symbols(roles, Host.IR)
    symbols.parts.append(_members(pieces, roles, machine))
    return tests.complete([Analysis(NO_REFERENCES, own) for own in functions], symbols, by_position=True)


def _members(pieces: Pieces, roles: Bytes, machine: bool) -> Spans:
    starts, ends = pieces.spans([_member_spans(text, machine) for text in pieces.files])
    rows = np.minimum(pieces.starts.searchsorted(starts), len(pieces) - 1)
    is_in_chain = pieces.joined[rows + (pieces.before[rows] == ord("%"))]
    kept = (roles[rows] != IGNORED) & (pieces.starts[rows] == starts) & is_in_chain
    return Spans(starts[kept], ends[kept], roles[rows[kept]])


def _member_spans(text: bytes, machine: bool) -> list[tuple[int, int]]:
    spans = [found.span("member") for found in _NAMESPACED.finditer(text)]
    if machine and (body := _FIRST_BODY.search(text)):
        for found in _SUBREGISTER.finditer(text, body.end()):
            spans += (found.span("register"), found.span("member"))
    return sorted(spans)
