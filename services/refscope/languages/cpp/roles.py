"""Says what each identifier is doing: being defined, declared, called, written or matched by a case."""

import re

from refscope.index.analysis import CALL, CASE, DECL, DEF, USE, WRITE
from refscope.languages.cpp import variables
from refscope.languages.cpp.kinds import COUNTER, IDENTIFIER, KindSet, is_macro_like
from refscope.languages.cpp.scopes import Outline
from refscope.languages.cpp.tree import Tree

_ENUMERATOR = re.compile(rb"(?<=[{B,;])i(?![)Q])|i(?==)")
_ALIAS = re.compile(rb"[unN](i)s*+i?=")
_FORWARD = re.compile(rb"[ke](?<![fTy].)(?:s|i\)?(?=[is]))*(?:iQ)*(i)>?(?:;|:[tiQ]*+;)")
_ELEMENT_WRITE = re.compile(rb"\][=MI]")
_PREFIX_WRITE = re.compile(rb"I(?<![i)\]]I)(?:[iz][)\]]*+[.AQ])*(i)\]*+(?![)Q.A])")
_OPERATOR_CALL = re.compile(rb"o>?\)")
_CONVERSION = re.compile(rb"o[cm]?Q?(?:i>?Q)*+(i)>?\)")
_SIGNATURE = re.compile(rb"<[cm]?Q?(?:i>?Q)*+(i)>?\)")
_is_writer = KindSet(b"=MI")
_CLOSE_PARENTHESIS, _CLOSE_ANGLE, _STAR = b")>*"


def assign_roles(tree: Tree, outline: Outline, cases: list[tuple[int, int]], targets: list[int]) -> None:
    """Fills `tree.name_roles`. Each pass overrides the ones before it."""
    _calls_and_writes(tree)
    _types_before_parentheses(tree)
    variables.declare_variables(tree, outline)
    variables.declare_template_parameters(tree)
    variables.declare_parameters(tree, outline)
    _named_types(tree, outline)
    role = tree.role
    for position in targets:
        role[position] = DEF
    for position, settled in outline.roles.items():
        role[position] = settled
    _cases(tree, cases)
    chosen = (tree.roles[: tree.size] != USE).nonzero()[0]
    tree.name_roles[tree.words[chosen]] = tree.roles[chosen]


def _calls_and_writes(tree: Tree) -> None:
    shape, kinds, roles, role = tree.shape, tree.kinds, tree.roles, tree.role
    is_name = kinds[:-2] == IDENTIFIER
    is_arguments = kinds == _CLOSE_PARENTHESIS
    roles[(is_name & (is_arguments[1:-1] | (kinds[1:-1] == _CLOSE_ANGLE) & is_arguments[2:])).nonzero()[0]] = CALL
    written = (is_name & _is_writer(shape)[1:-1]).nonzero()[0]
    # `*p = 0` writes what p points to.
    roles[written[(kinds[written - 1] != _STAR) | (kinds[written + 1] == ord("I"))]] = WRITE
    for found in _ELEMENT_WRITE.finditer(shape):
        position = found.start()
        while shape[position] == ord("]"):
            position -= 1
        if shape[position] == IDENTIFIER:
            role[position] = WRITE
    for found in _PREFIX_WRITE.finditer(shape):
        role[found.start(1)] = WRITE
    if tree.operators:
        for found in _OPERATOR_CALL.finditer(shape):
            role[found.start()] = CALL


def _types_before_parentheses(tree: Tree) -> None:
    """Nothing is called in `operator Box()` or in `function_ref<Box(int)>`."""
    for found in _CONVERSION.finditer(tree.shape):
        tree.role[found.start(1)] = USE
    for found in _SIGNATURE.finditer(tree.shape):
        # Another template's argument may be a constant that a call works out.
        if tree.name(tree.partner[found.start()] - 1).endswith((b"function", b"function_ref")):
            tree.role[found.start(1)] = USE


def _named_types(tree: Tree, outline: Outline) -> None:
    shape, role = tree.shape, tree.role
    for closer in outline.enums:
        start, stop = tree.inside(closer)
        for found in _ENUMERATOR.finditer(shape, start, stop):
            role[found.start()] = DEF
    for found in _ALIAS.finditer(shape):
        role[found.start(1)] = DEF
    for found in _FORWARD.finditer(shape):
        if shape[found.start(1) - 1] != IDENTIFIER or is_macro_like(tree.name(found.start(1) - 1)):
            role[found.start(1)] = DECL
    for macro in tree.find_all(COUNTER):
        if tree.marked[macro + 1] == _CLOSE_PARENTHESIS:
            role[tree.partner[macro + 1] + 1] = DEF


def _cases(tree: Tree, cases: list[tuple[int, int]]) -> None:
    """Every identifier of a label, at any depth."""
    shape, role = tree.shape, tree.role
    # The parentheses of a macro may stand in for the colon.
    pending = cases + [tree.inside(colon) for _, colon in cases if tree.partner[colon]]
    while pending:
        for position in range(*pending.pop()):
            if shape[position] == IDENTIFIER:
                role[position] = CASE
            elif shape[position] in b")>]":
                pending.append(tree.inside(position))
