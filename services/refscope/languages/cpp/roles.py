"""Says what each identifier is doing: being defined, declared, called, written or matched by a case."""

import re

import numpy as np

from refscope.languages.analysis import CALL, CASE, DECL, DEF, WRITE
from refscope.languages.cpp.kinds import IDENTIFIER, KindSet, is_macro_like
from refscope.languages.cpp.scopes import Outline
from refscope.languages.cpp.tree import Tree

_TYPE = rb"(?:[tv][tvcs]*+|[ke]?(?>Q?(?:[id]>?QT?)*[id]>?))"
_POINTERS = rb"[c*&sE]*+"
_END_OF_GROUP = rb"#(\[{<BHP"
_VARIABLE = re.compile(
    rb"[;BZL#HW](?=[sScxymTtvkeiQd])(?P<specifiers>[sScxymT]*+)(?:i(?=[sScxtvke])[sScx]*+)?" + _TYPE
    + rb"(?P<pointers>" + _POINTERS + rb")(?:(?:i[*&c]*+(?=i))?(?:i>?Q)*(?P<name>i)s*+(?=[=;,)\]}:>#Z])|(?P<group>[)\]])(?=[)\]=:}]))"
)  # fmt: skip
_NEXT_VARIABLE = re.compile(rb"[^,;ZW" + _END_OF_GROUP + rb"]*+,[c*&]*+(i)(?=[=;,)\]}:])")
_PARAMETER = re.compile(
    rb"[PR][scmz]*+(?:i(?=[ctvke])c*+)?" + _TYPE + _POINTERS
    + rb"(?:(?:i[*&c]*+(?=i))?(i)(?![i*&Q>])|(\))[)\]])"
)  # fmt: skip
_POINTER_NAME = re.compile(rb"[ic]?(?:i>?Q)*[*&][*&cs]*+(i)\]*+")
_AFTER_BODY = re.compile(rb"[sc*&]*+(i)(?=[=;,\]s])")
_TEMPLATE_PARAMETER = re.compile(rb"[<,](?:Ts)?c?(?:[mk]E?(?!i>?Q)|m?" + _TYPE + _POINTERS + rb")(i)")
_ENUMERATOR = re.compile(rb"[{B,;](i)(?![)Q])")
_ALIAS = re.compile(rb"[unN](i)s*+i?=")
_FORWARD = re.compile(rb"[ke](?<=[;BZL#sfe].)(?<!Tk)s*+(?:i(?=i))?(?:iQ)*(i)>?(?:;|:[tiQ]*+;)")
_LOCAL_FUNCTION = re.compile(rb"\)[csF&]*+(?:[Z}]|:i[)}])")
_ELEMENT_WRITE = re.compile(rb"\][=MI]")
_PREFIX_WRITE = re.compile(rb"I(?<![i)\]]I)(?:[iz][)\]]*+[.AQ])*(i)\]*+(?![)Q.A])")
_OPERATOR_CALL = re.compile(rb"o>?\)")
_is_writer = KindSet(b"=MI")
_is_operand = KindSet(b"i0)]>tv")
_CLOSE_PARENTHESIS, _CLOSE_ANGLE, _STAR, _COMMA = b")>*,"


def assign_roles(tree: Tree, outline: Outline, cases: list[tuple[int, int]], targets: list[int]) -> None:
    """Fills `tree.name_roles`. Each pass overrides the ones before it."""
    _calls_and_writes(tree)
    _variables(tree, outline)
    _types(tree, outline)
    _parameters(tree, outline)
    role = tree.role
    for position in targets:
        role[position] = DEF
    for position, settled in outline.roles.items():
        role[position] = settled
    _cases(tree, cases)
    chosen = tree.roles.nonzero()[0]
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


def _variables(tree: Tree, outline: Outline) -> None:
    shape, role = tree.shape, tree.role
    for found in _VARIABLE.finditer(shape):
        name, end = found.start("name"), found.end()
        following = shape[end]
        if shape[found.start()] == 72 and following not in b"=:}" and not _declares_in_head(tree, found):
            continue
        declared = DEF
        if specifiers := found["specifiers"]:
            is_member = b"S" in specifiers and tree.group[end] in outline.classes
            if following not in b"=}" and (is_member or b"x" in specifiers) and not shape.startswith(b"]=", end):
                declared = DECL
        if name < 0:
            if not _declare_in_group(tree, found, declared):
                continue
        elif following == _CLOSE_PARENTHESIS:
            if not _with_arguments(tree, outline, found, declared):
                continue
        elif shape[name - 1] in b"ke":
            continue
        else:
            role[_past_attribute(tree, found, name) if shape[name - 1] == IDENTIFIER else name] = declared
        if following != 59:
            while more := _NEXT_VARIABLE.match(shape, end):
                role[more.start(1)], end = declared, more.end()


def _declares_in_head(tree: Tree, found: re.Match[bytes]) -> bool:
    """`for (T i; ...)` or `catch (E &e)`, but not `if (a & b)` or `while (a && b(c))`."""
    keyword = tree.name(tree.partner[found.start()] - 1)
    return keyword in (b"for", b"catch") or (not found["pointers"] and found.start("name") > 0)


def _past_attribute(tree: Tree, found: re.Match[bytes], name: int) -> int:
    """In `int x UNUSED_ATTR;` the variable is x."""
    if tree.shape[name - 2] in b"it>*&" and name - 2 >= found.end("specifiers"):
        last, before = tree.name(name), tree.name(name - 1)
        if (is_macro_like(last) or last.startswith(b"__")) and not is_macro_like(before):
            if not is_macro_like(tree.name(name - 2)):
                return name - 1
    return name


def _with_arguments(tree: Tree, outline: Outline, found: re.Match[bytes], declared: int) -> bool:
    """`T name(...)` is a variable or a function. Says whether more declarators may follow."""
    shape, name, closer = tree.shape, found.start("name"), found.end()
    if name in outline.roles:
        return outline.roles[name] == DEF and shape[closer + 1] == _COMMA
    if shape[found.start()] == ord("#") and found["pointers"] and shape[closer + 1] not in b";Z}":
        # A macro's body may be an expression, as in `a * f(b)`.
        return False
    if _LOCAL_FUNCTION.match(shape, closer) or shape[name - 1] == ord("Q"):
        outline.parameters.append(closer)
    elif shape[name - 1] == ord("v") or _PARAMETER_LIKE.match(shape, tree.partner[closer] + 1):
        outline.prototypes.append(closer)
        declared = DECL
    elif shape[name - 1] == IDENTIFIER:
        name = _past_attribute(tree, found, name)
    tree.role[name] = declared
    return True


_PARAMETER_LIKE = re.compile(rb"[ckev]|t(?![)}])|(?:iQ)*i>?i")


def _declare_in_group(tree: Tree, found: re.Match[bytes], declared: int) -> bool:
    """`void (*name)(int)`, or the names in `auto [a, b] = ...`."""
    closer = found.start("group")
    start, stop = tree.inside(closer)
    if tree.shape[closer] == ord("]"):
        if tree.shape[closer - 1] not in b"t&":
            return False
        tree.roles[start:stop] = declared
        return True
    pointer = _POINTER_NAME.fullmatch(tree.shape, start, stop)
    if not pointer or tree.shape[closer + 1] not in b")]":
        return False
    # `f(*p)(x);` may as well be a call.
    if found.start() + 2 == closer and tree.shape[closer - 1] == IDENTIFIER:
        if tree.code[tree.offset[start - 1] - 1] > 32:
            return False
    tree.role[pointer.start(1)] = declared
    tree.role[closer - 1 - (tree.shape[closer - 1] == _CLOSE_ANGLE)] = 0
    return True


def _types(tree: Tree, outline: Outline) -> None:
    shape, role = tree.shape, tree.role
    for closer in outline.enums:
        start, stop = tree.inside(closer)
        for found in _ENUMERATOR.finditer(shape, start - 1, stop):
            role[found.start(1)] = DEF
    for closer in outline.enums + [tree.partner[opener] for opener in outline.classes]:
        more = _AFTER_BODY.match(shape, closer + 1)
        while more:
            role[more.start(1)] = DEF
            more = _NEXT_VARIABLE.match(shape, more.end())
    for found in _ALIAS.finditer(shape):
        role[found.start(1)] = DEF
    for found in _FORWARD.finditer(shape):
        if shape[found.start(1) - 1] != IDENTIFIER or is_macro_like(tree.name(found.start(1) - 1)):
            role[found.start(1)] = DECL
    for keyword in tree.find_all("T"):
        if tree.marked[keyword + 1] == _CLOSE_ANGLE:
            start, stop = tree.inside(keyword + 1)
            for found in _TEMPLATE_PARAMETER.finditer(shape, start - 1, stop):
                role[found.start(1)] = DEF


def _parameters(tree: Tree, outline: Outline) -> None:
    if not outline.parameters and not outline.prototypes:
        return
    # Marked on a copy, since other passes split arguments at plain commas.
    shape = bytearray(tree.shape)
    kinds = np.frombuffer(shape, np.uint8)
    declared = np.zeros(len(shape), np.uint8)
    declared[tree.partners[outline.prototypes]] = DECL
    declared[tree.partners[outline.parameters]] = DEF
    kinds[declared.nonzero()[0]] = ord("P")
    commas = (kinds == _COMMA).nonzero()[0]
    kinds[commas[declared[tree.groups[commas]] != 0]] = ord("R")
    names = [found.start(found.lastindex or 0) for found in _PARAMETER.finditer(shape)]
    positions = np.array(names, np.intp)
    roles = declared[tree.groups[positions]]
    tree.roles[positions] = roles
    for closer in positions[kinds[positions] == _CLOSE_PARENTHESIS].tolist():
        if pointer := _POINTER_NAME.fullmatch(shape, *tree.inside(closer)):
            tree.role[pointer.start(1)] = tree.role[closer]
            tree.role[closer - 1] = 0


def _cases(tree: Tree, cases: list[tuple[int, int]]) -> None:
    """Every identifier of a label, at any depth."""
    shape, role = tree.shape, tree.role
    pending = [*cases]
    while pending:
        for position in range(*pending.pop()):
            if shape[position] == IDENTIFIER:
                role[position] = CASE
            elif shape[position] in b")>]":
                pending.append(tree.inside(position))
