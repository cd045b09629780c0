"""LLVM IR and MIR, with the lit test that such a file usually is."""

import re

import numpy as np

from refscope.languages.analysis import Analysis, References
from refscope.languages.ir.code import Code
from refscope.languages.ir.functions import ir_functions, machine_functions
from refscope.languages.ir.roles import assign_roles
from refscope.languages.lit.overlay import LitTest, empty_analysis
from refscope.languages.lit.pieces import Bytes, Pieces
from refscope.languages.lit.script import Script
from refscope.languages.lit.symbols import IGNORED, Host, concatenate, references_at

# MIR puts a dot between two names that people look for apart: `%subreg.sub0`, `%ir.ptr`, `%vec.sub0`.
_NAMESPACED = re.compile(rb"%(?:ir|ir-block|subreg)\.(?P<member>[A-Za-z_]\w*+(?:[.-]\w++)*+)(?![.-][.-]\w)")
_SUBREGISTER = re.compile(rb"%(?!ir\.|subreg\.)(?P<register>[A-Za-z_]\w*+)\.(?P<member>[A-Za-z_]\w*+)(?![.-])")
_FIRST_BODY = re.compile(rb"\nbody[ \t]*:")


def analyse(text: bytes, script: Script, *, machine: bool) -> Analysis:
    pieces = Pieces(text, hex_escapes=True)
    if not script.lines and not script.checkers:
        # Another test's RUN line checks this file, or its own is switched off.
        script.checkers.append({b"CHECK"})
    code = Code(pieces, hash_comments=machine)
    analysis = empty_analysis()
    analysis.functions = ir_functions(code) + (machine_functions(code) if machine else [])
    roles = assign_roles(code, analysis.functions, machine=machine)
    analysis = LitTest(pieces, script).complete(analysis, roles, Host.IR)

    members = _members(pieces, roles, machine)
    analysis.references = concatenate([analysis.references, members])
    if analysis.bindings is not None and members.names:
        analysis.bindings = np.concatenate((analysis.bindings, np.full(len(members.names), -1)))
    return analysis


def _members(pieces: Pieces, roles: Bytes, machine: bool) -> References:
    text = pieces.text
    spans = []
    if b"%ir" in text or b"%subreg." in text:
        spans += [found.span("member") for found in _NAMESPACED.finditer(text)]
    if machine and (body := _FIRST_BODY.search(text)):
        spans += [
            found.span(part) for found in _SUBREGISTER.finditer(text, body.end()) for part in ("register", "member")
        ]
    if not spans:
        return references_at(text, [])
    starts, ends = np.array(spans, np.intp).T
    rows = np.minimum(pieces.starts.searchsorted(starts), len(pieces) - 1)
    kept = (
        (roles[rows] != IGNORED)
        & (pieces.starts[rows] == starts)
        & pieces.joined[rows + (pieces.before[rows] == ord("%"))]
    )
    members = references_at(text, list(zip(starts[kept].tolist(), ends[kept].tolist(), strict=True)))
    return members._replace(roles=roles[rows[kept]])
