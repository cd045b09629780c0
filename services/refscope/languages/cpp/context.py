"""Refines the kinds of tokens whose meaning depends on their neighbours."""

import re

import numpy as np

from refscope.index.analysis import CALL, DEF
from refscope.languages.cpp.kinds import IDENTIFIER, KindSet, is_macro_like
from refscope.languages.cpp.tree import Tree

# Each keeps its length. `T>` is a template's parameters; `d>` lets decltype(...) read like a template's name.
_REWRITES = {
    b"a": ((b"a)", b"ss"), (b"ac)", b"sss"), (b"a", b"s")),
    b"d": ((b"d)", b"d>"), (b"dt", b"ct")),
    b"T": ((b"T>", b"Ts"),),
    b"w": ((b"w)", b"wW"), (b"ws)", b"wsW")),
    b"F": ((b"F)", b"i)"),),
}
_THROWS = re.compile(rb"j\)(?=[;}=:sF])(?:(?<=\)j\))|(?<=\)cj\)))")
_ATTRIBUTE = re.compile(rb"\[\](?=[\[({<#])")
_MACRO_CALL = re.compile(rb"\)(?<=i\))(?=[itvsSxfyunkeTpwjCDmdz~lr]|c[itvk]|Q)")
_LAST_SPECIFIERS = re.compile(rb"s++[;}=:]")
_is_boundary = KindSet(b"#{;}:")
_WORDS = b"itvcsSxfyunkeTpwjCD"
_may_follow_macro = KindSet(_WORDS)
_IS_CAPITAL = np.array([not chr(byte).islower() and byte > 32 for byte in range(256)])
_BRACKETING_MACRO = re.compile(rb"(?:^|_)(?:BEGIN|END|PUSH|POP|DIAGNOSTIC|PRAGMA)(?:_|$)|^Q_OBJECT$")
_LAMBDA = re.compile(
    rb"\](?<![i)\]>tv*\"z]\])>?(?:q[iQ>&|]*+)?s*+(\))?[siS]*+(?:A[itvcdkmQ>*&sE]*+)?(?:q[iQ>&|)]*+)?\}"
)
_NEW_CAPTURE = re.compile(rb"i=")
_DEFINED = re.compile(rb"z\)(?<=[.AQt>]z\))")
_LABEL = re.compile(rb":(?:(?<=[;BZL#Wl][iDp]:)|(?<=[;BZL#]pi:)|(?<=:[iDp]:)|(?<=[i})][Dp]:))")
_CASE = re.compile(rb"C[^:;?C#(\[{<BHP]*+(?:\?[^:;?C#(\[{<BHP]*+:[^:;?C#(\[{<BHP]*+)*:")
_MACRO_LABEL = re.compile(rb"\):(?<=[;BZ:]i\):)")
_BARE_CALL = re.compile(rb"\)(?<=[#{;:})]i\))(?!:)")
_is_statement_mark = KindSet(b";Wr")
_LEADS_BLOCK = np.zeros(256, np.bool_)
_LEADS_BLOCK[list(b"Wlr;")] = True
_SEMICOLON, _BLOCK, _BLOCK_END, _LABEL_END, _OPEN_BRACE, _CLOSE_BRACE = b";BZL{}"


def refine(tree: Tree) -> None:
    """Reduces attributes to specifiers, and tells control statements and macros that need no semicolon."""
    shape = tree.shape
    rewritten = bytes(shape)
    for keyword, rewrites in _REWRITES.items():
        if keyword in rewritten:
            for old, new in rewrites:
                rewritten = rewritten.replace(old, new)
    # Only now that `if (...)` ends in W is `) throw()` sure to be a specifier.
    shape[:] = _THROWS.sub(b"ss", rewritten)
    # Outside `#if`, `defined` is a name like any other.
    for found in _DEFINED.finditer(rewritten):
        if tree.name(found.start()) == b"defined":
            shape[found.start()] = IDENTIFIER
    for found in _ATTRIBUTE.finditer(rewritten):
        shape[tree.partner[found.start()]] = ord("s")
    tree.kinds[tree.partners[(tree.kinds == ord("W")).nonzero()[0]]] = ord("H")
    _end_macro_statements(tree)


def _end_macro_statements(tree: Tree) -> None:
    shape = tree.shape
    is_leading_name = _is_boundary(shape)[:-2] & (tree.kinds[1:-1] == IDENTIFIER)
    leading = (is_leading_name & _may_follow_macro(shape)[2:]).nonzero()[0] + 1
    code, starts = np.frombuffer(tree.code, np.uint8), tree.starts[leading]
    # Three capitals rule out most types without a look at each.
    for index in range(3):
        is_capital = _IS_CAPITAL[code.take(starts + index, mode="clip")]
        leading, starts = leading[is_capital], starts[is_capital]
    for position in leading.tolist():
        _end_bare_macros(tree, position)
    for found in _MACRO_CALL.finditer(shape):
        closer = found.start()
        name, following = closer - 1, shape[closer + 1 : closer + 4]
        if shape[name - 1] not in b"#{;}Wl:" or not is_macro_like(tree.name(name)):
            continue
        # A constructor named in capitals, or an initialiser, before `noexcept` or an attribute.
        if following[:1] == b"s" and (shape[name - 1] == ord(":") or _LAST_SPECIFIERS.match(shape, closer + 1)):
            continue
        lines = tree.newlines_before(closer + 1)
        is_call = following[:2] == b"i)"
        if is_call and lines < 2 and _is_return_type(tree, closer, lines):
            shape[name : closer + 1] = b"tt"
        elif lines or is_call or following[:1] in b"pwjCDn":
            shape[closer] = _SEMICOLON
            _end_bare_macros(tree, closer + 1)
        elif following[:1] in b"tvsScxyk" or following[:2] == b"ii":
            shape[name : closer + 1] = b"ss"
        else:
            continue
        tree.role[name] = CALL


def _end_bare_macros(tree: Tree, position: int) -> None:
    while tree.shape[position] == IDENTIFIER and _stands_alone(tree, position):
        tree.shape[position] = _SEMICOLON
        position += 1


def _is_return_type(tree: Tree, closer: int, lines: int) -> bool:
    """`API(int) open(...);` outside any braces, or `API(int)` on the line above `open(...) {`."""
    ending = tree.shape[closer + 3]
    return not is_macro_like(tree.name(closer + 1)) and (
        (ending == _CLOSE_BRACE and (not lines or tree.group[closer] == 0))
        or (ending == _SEMICOLON and not lines and tree.group[closer] == 0)
    )


def _stands_alone(tree: Tree, position: int) -> bool:
    """Whether a bare macro is a statement of its own, and not an attribute of the declaration below it."""
    name = tree.name(position)
    if not is_macro_like(name) or tree.shape[position + 1] not in _WORDS:
        return False
    lines = tree.newlines_before(position + 1)
    return lines > 1 or tree.shape[position + 1] in b"npwjCD" or bool(lines and _BRACKETING_MACRO.search(name))


def mark_blocks(tree: Tree, bodies: list[int], parameters: list[int], roles: dict[int, int]) -> list[int]:
    """Tells blocks from braced initialisers, given the closers of the bodies of functions and namespaces.

    Adds the closers of lambdas' parameters to `parameters`, and the captures that they define to `roles`. Returns
    the closers of the blocks that stand inside an expression, as a lambda's body does. They keep the kind `}`, since
    they end no statement.
    """
    shape, kinds = tree.shape, tree.kinds
    lambdas = []
    for found in _LAMBDA.finditer(shape):
        lambdas.append(found.end() - 1)
        for capture in _NEW_CAPTURE.finditer(shape, *tree.inside(found.start())):
            roles[capture.start()] = DEF
        if found[1]:
            parameters.append(found.start(1))
    is_block = np.zeros(len(shape), np.bool_)
    is_block[tree.groups[_is_statement_mark(shape)[: tree.size]]] = True
    is_block[tree.partners[bodies + lambdas]] = True
    closers = (kinds == _CLOSE_BRACE).nonzero()[0]
    openers = tree.partners[closers]
    chosen = is_block[openers] | _LEADS_BLOCK[kinds[closers - 1]]
    closers = closers[chosen]
    kinds[openers[chosen]] = _BLOCK
    around = kinds[tree.groups[closers]]
    kinds[closers[(around == _BLOCK) | (around == ord("#"))]] = _BLOCK_END
    kinds[lambdas] = _CLOSE_BRACE
    embedded: list[int] = closers[kinds[closers] == _CLOSE_BRACE].tolist()
    return embedded


def mark_labels(tree: Tree) -> tuple[list[tuple[int, int]], list[int]]:
    """Marks the colons of labels. Returns each `case` or `default` with its colon, in order, and the goto labels."""
    shape = tree.shape
    cases = [(found.start(), found.end() - 1) for found in _CASE.finditer(shape)]
    for found in _MACRO_LABEL.finditer(shape):
        if b"CASE" in tree.name(found.start() - 1).upper():
            cases.append((found.start() - 1, found.end() - 1))
    for _, colon in cases:
        shape[colon] = _LABEL_END
    # The last section is followed by a bracket, and the others by the next section.
    if tree.directives and (b"L#" in shape or shape[tree.stop[tree.openers[tree.sections - 1]] - 1] == _LABEL_END):
        cases += _label_macros(tree)
    targets = []
    for found in _LABEL.finditer(shape):
        colon = found.start()
        if shape[colon - 2] == ord(":") or shape[tree.group[colon]] not in b"B#":
            continue
        kind = shape[colon - 1]
        if kind == ord("D"):
            cases.append((colon - 1, colon))
        elif kind == ord("i") and shape[colon - 2] != ord("p"):
            if shape[colon + 1] == ord("0"):
                continue
            targets.append(colon - 1)
        shape[colon] = _LABEL_END
    cases.sort()
    return cases, targets


def _label_macros(tree: Tree) -> list[tuple[int, int]]:
    """Marks the calls of this file's macros that expand to labels, colon included."""
    shape, names = tree.shape, set()
    for name, section in tree.macro_bodies():
        last = tree.stop[section] - 1
        if shape[last] == _LABEL_END or (tree.marked[last] == ord(")") and tree.name(last - 1) in names):
            names.add(name)
    candidates = [found.start() - 1 for found in _BARE_CALL.finditer(tree.marked)] if names else []
    calls = [call for call in candidates if tree.name(call) in names and shape[tree.group[call]] in b"B#"]
    for call in calls:
        shape[call : call + 2] = b"iL"
    return [(call, call + 1) for call in calls]
