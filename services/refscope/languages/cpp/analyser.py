"""C and C++, read as written: with no build, no headers and no macro expansion."""

from collections.abc import Sequence

import numpy as np

from refscope.index.analysis import Analysis, References
from refscope.languages.cpp import (
    blanking,
    builders,
    context,
    qualifiers,
    registrations,
    roles,
    scopes,
    statements,
    switches,
)
from refscope.languages.cpp.tree import Tree
from refscope.languages.lit.fragments import guess_script
from refscope.languages.lit.overlay import overlay
from refscope.languages.lit.script import read_script


def analyse_files(texts: Sequence[bytes]) -> list[Analysis]:
    return overlay(texts, list(map(read_script, texts)), list(map(analyse, texts)), by_position=True)


def analyse_listing(rows: Sequence[bytes]) -> Analysis:
    text = b"\n".join(rows)
    return overlay([text], [guess_script(text, strict=True)], [analyse_rows(rows)], by_position=True)[0]


def analyse(text: bytes) -> Analysis:
    code = blanking.blank(text)
    return _analyse(Tree(text, code, blanking.find_directives(code)), fragments=False)


def analyse_rows(rows: Sequence[bytes]) -> Analysis:
    """Analyses a listing's rows, each alone. Offsets are into the rows joined by newlines."""
    code = blanking.blank_rows(rows)
    row_starts = np.cumsum([len(row) + 1 for row in rows[:-1]], dtype=np.intp)
    return _analyse(Tree(b"\n".join(rows), code, blanking.find_directives(code), row_starts), fragments=True)


def _analyse(tree: Tree, *, fragments: bool) -> Analysis:
    context.refine(tree)
    outline = scopes.outline(tree, fragments=fragments)
    embedded = context.mark_blocks(tree, outline.bodies, outline.parameters, outline.roles)
    cases, targets = context.mark_labels(tree)
    roles.assign_roles(tree, outline, cases, targets)

    references = References(tree.names, tree.name_starts, tree.name_ends, tree.name_roles[:-1])
    spelled = qualifiers.spell_qualified(tree)
    pieces = None if fragments else statements.split_statements(tree, embedded)
    built, opcodes = builders.find_builders(tree, outline.body_starts, pieces, spelled)
    return Analysis(
        references,
        outline.functions,
        qualified=qualifiers.select(references, spelled),
        opcodes=qualifiers.select(references, opcodes),
        registered=registrations.find_registered(tree),
        builders=built,
        arms=switches.find_arms(tree, cases, spelled),
        statements=pieces,
    )
