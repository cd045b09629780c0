"""Recognises the declarations of variables, members, typedefs and parameters, in any scope, by their shape."""

import re

import numpy as np

from refscope.index.analysis import DECL, DEF, USE
from refscope.languages.cpp.kinds import IDENTIFIER, is_macro_like
from refscope.languages.cpp.scopes import Outline
from refscope.languages.cpp.tree import Tree

_TYPE = rb"(?:[tv][tv]*+|[ke]?(?>Q?(?:[id]>?QT?)*[id]>?))"
# Macros and concepts may stand before the type, and macros after its pointers.
_TYPES = rb"(?:" + _TYPE + rb"[sScxymT]*+){1,6}?"
_POINTERS = rb"(?:(?:i>?Q)+\*)?[c*&sE]*+"
_GROUP_END = rb"#(\[{<BHP"
_VARIABLE = re.compile(
    rb"[;BZL#HWl](?=[sScxymTtvkeiQd])(?!i[.A=]|(?:iQ)?i\)[^)\]])(?:"
    + rb"c?(?:t++|(?>(?:i>?Q)*i>?))[c*&]*+(i)(?:=[^,;ZW" + _GROUP_END + rb"]*+)?(?=;)|"
    + rb'(?P<specifiers>(?:[sScxymT]++"?)?[sScxymT]*+)' + _TYPES + rb"(?P<pointers>" + _POINTERS + rb")"
    + rb"(?:(?:i(?=i))?(?:i>?Q)*(?P<name>i)(?:>(?=[=;]))?s*+(?=[=;,\]}:#Z]|\)(?![)\]]))|(?P<group>[)\]])(?=[)\]=:};])))"
)  # fmt: skip
_NEXT_VARIABLE = re.compile(rb"[^,;ZW" + _GROUP_END + rb"]*+,[c*&]*+(i)(?=[=;,)\]}:s])")
_PARAMETER = re.compile(
    rb"[PR][scmz]*+" + _TYPES + _POINTERS + rb"(?:(?:i(?=i(?!\))))?(i)(?!i(?!\))|[*&Q>tc]|\)[)\]])|(\))[)\]])"
)  # fmt: skip
_PARAMETER_LIKE = re.compile(rb"[ckev]|t(?![)}])|(?:iQ)*i>?i")
_TEMPLATE_PARAMETER = re.compile(
    rb"[<,](?:Ts)?c?(?:[mk]E?(?!i>?Q)|m?" + _TYPES + _POINTERS + rb")(?:(i)(?![iQ>*&t])|(\))[)\]])"
)
_POINTER_NAME = re.compile(rb"[ic]?(?:i>?Q)*[*&][*&csE]*+(?:i(?=i))?(i)?\]*+")
_SIGNATURE = re.compile(rb"<c?[tviQ>]++[c*&]*+\)(?!\))")
_TWO_GROUPS = re.compile(rb"\)\)(?<=[itv>*&]\)\))")
_STARTS_TYPE = np.array([kind in b"PRQ" for kind in range(256)])
_AFTER_BODY = re.compile(rb"[sc*&]*+(i)(?:i\)?)?(?=[=;,\]s}])")
_LOCAL_FUNCTION = re.compile(rb"\)[csF&]*+(?:[Z}]|:i[)}])")
_SECTION, _HEAD, _CLOSE_PARENTHESIS, _COMMA, _SEMICOLON = b"#H),;"


def declare_variables(tree: Tree, outline: Outline) -> None:
    shape, role = tree.shape, tree.role
    # Spoiling the first token of each known function saves matching it again.
    unread = bytearray(shape)
    np.frombuffer(unread, np.uint8)[outline.signatures] = ord("z")
    for found in _VARIABLE.finditer(unread):
        if found.lastindex == 1 and shape[found.start()] != _SECTION:
            role[found.start(1)] = DEF
        else:
            _declare(tree, outline, found)
    for closer in outline.enums + [tree.partner[opener] for opener in outline.classes]:
        if first := _AFTER_BODY.match(shape, closer + 1):
            role[first.start(1)] = DEF
            _declare_rest(tree, first.end(), DEF)


def _declare(tree: Tree, outline: Outline, found: re.Match[bytes]) -> None:
    shape, name, end = tree.shape, max(found.start("name"), found.start(1)), found.end()
    following = shape[name + 1] if found.lastindex == 1 else shape[end]
    if following == _CLOSE_PARENTHESIS and name in outline.roles and shape[end + 1] != _COMMA:
        return
    if shape[found.start()] in b"#H" and following not in b"=:}" and _is_expression(tree, found.start(), name):
        return
    declared = DEF
    if found["specifiers"] or shape[found.start() + 1] == IDENTIFIER:
        head = shape[found.start() : found.start("pointers")]
        lives_elsewhere = b"x" in head or (b"S" in head and tree.group[found.start()] in outline.classes)
        if lives_elsewhere and following not in b"=}" and not shape.startswith(b"]=", end):
            declared = DECL
    if name < 0:
        if not _declare_in_group(tree, found, declared):
            return
    elif following == _CLOSE_PARENTHESIS:
        declared = _declare_with_arguments(tree, outline, found, declared)
    elif shape[name - 1] in b"ke":
        return
    else:
        tree.role[_before_attribute(tree, name)] = declared
    if following != _SEMICOLON:
        _declare_rest(tree, end, declared)


def _declare_rest(tree: Tree, position: int, declared: int) -> None:
    while more := _NEXT_VARIABLE.match(tree.shape, position):
        tree.role[more.start(1)], position = declared, more.end()


def _is_expression(tree: Tree, anchor: int, name: int) -> bool:
    """A condition, a macro's body or a listing's row may be `a & b` or `a * f(b)`, where a statement would not."""
    if tree.shape[anchor] == _HEAD:
        return tree.name(tree.partner[anchor] - 1) not in (b"for", b"catch")
    if name < 0 or tree.shape[name - 1] not in b"*&" or tree.shape[name - 2] != IDENTIFIER:
        return False
    is_spaced_before = tree.code[tree.offset[name - 1] - 1] <= ord(" ")
    return is_spaced_before == (tree.code[tree.offset[name] - 1] <= ord(" "))


def _before_attribute(tree: Tree, name: int) -> int:
    """In `int x UNUSED;` or `T *x GUARDED_BY(m);` the variable is x. In `EXPORT T MAX;` it is not T."""
    shape = tree.shape
    if shape[name - 1] != IDENTIFIER or shape[name - 2] not in b"it>*&c":
        return name
    last, before = tree.name(name), tree.name(name - 1)
    if shape[name - 2] == ord("c") and shape[name - 3] not in b"*t":
        return name
    is_attribute = is_macro_like(last) or (last.startswith(b"__") and not before.startswith(b"_"))
    if (
        is_attribute
        and not is_macro_like(before)
        and not (shape[name - 2] == IDENTIFIER and tree.name(name - 2).isupper())
    ):
        return name - 1
    return name


def _declare_with_arguments(tree: Tree, outline: Outline, found: re.Match[bytes], declared: int) -> int:
    """`T name(...)` is a variable or a function. Returns the role of any declarators that follow."""
    shape, name, closer = tree.shape, found.start("name"), found.end()
    if name in outline.roles:
        return outline.roles[name]
    variable = _before_attribute(tree, name)
    if _LOCAL_FUNCTION.match(shape, closer) or shape[name - 1] == ord("Q"):
        outline.parameters.append(closer)
    elif variable != name:
        name = variable
    elif shape[name - 1] == ord("v") or _PARAMETER_LIKE.match(shape, tree.partner[closer] + 1):
        outline.prototypes.append(closer)
        declared = DECL
    tree.role[name] = declared
    return declared


def _declare_in_group(tree: Tree, found: re.Match[bytes], declared: int) -> bool:
    """`void (*name)(int)`, or the names in `auto [a, b] = ...`."""
    shape, closer = tree.shape, found.start("group")
    start, stop = tree.inside(closer)
    if shape[closer] == ord("]"):
        if shape[closer - 1] not in b"t&":
            return False
        tree.roles[start:stop] = declared
        return True
    # `f(*p)(x);` may as well be a call, and `f(*p);` is one.
    is_bare = shape[closer - 1] in b"i>" and not found["specifiers"]
    if is_bare and (shape[closer + 1] not in b")]" or tree.code[tree.offset[start - 1] - 1] > ord(" ")):
        return False
    if b"y" in found["specifiers"] and shape[start:stop] == b"i":
        tree.role[start] = declared
        return True
    return _declare_pointer(tree, closer, declared)


def _declare_pointer(tree: Tree, closer: int, declared: int) -> bool:
    pointer = _POINTER_NAME.fullmatch(tree.shape, *tree.inside(closer))
    if not pointer:
        return False
    if pointer[1]:
        tree.role[pointer.start(1)] = declared
    # What stands before the parentheses is a type, and is not being called.
    tree.role[closer - 1 - (tree.shape[closer - 1] == ord(">"))] = USE
    return True


def declare_template_parameters(tree: Tree) -> None:
    for keyword in tree.find_all("T"):
        if tree.marked[keyword + 1] == ord(">"):
            start, stop = tree.inside(keyword + 1)
            for found in _TEMPLATE_PARAMETER.finditer(tree.shape, start - 1, stop):
                if found[1]:
                    tree.role[found.start(1)] = DEF
                else:
                    _declare_pointer(tree, found.start(2), DEF)


def declare_parameters(tree: Tree, outline: Outline) -> None:
    """Those of a definition are defined, and those of a prototype or a type are declared."""
    prototypes = outline.prototypes + _function_types(tree)
    parameters = outline.parameters + _handlers(tree)
    if not parameters and not prototypes:
        return
    # Marked on a copy, since other passes split arguments at plain commas.
    shape = bytearray(tree.shape)
    kinds = np.frombuffer(shape, np.uint8)
    declared = np.zeros(len(shape), np.uint8)
    declared[tree.partners[prototypes]] = DECL
    declared[tree.partners[parameters]] = DEF
    kinds[declared != 0] = ord("P")
    commas = (kinds == _COMMA).nonzero()[0]
    kinds[commas[declared[tree.groups[commas]] != 0]] = ord("R")

    names = np.array([found.start(found.lastindex or 0) for found in _PARAMETER.finditer(shape)], np.intp)
    roles = declared[tree.groups[names]]
    # Only after two identifiers or a type and one can the last be an attribute.
    is_plain = (kinds[names] == IDENTIFIER) & ((kinds[names - 1] != IDENTIFIER) | _STARTS_TYPE[kinds[names - 2]])
    tree.roles[names[is_plain]] = roles[is_plain]
    for name, role in zip(names[~is_plain].tolist(), roles[~is_plain].tolist(), strict=True):
        if shape[name] == IDENTIFIER:
            tree.role[_before_attribute(tree, name)] = role
        else:
            _declare_pointer(tree, name, role)


def _handlers(tree: Tree) -> list[int]:
    """The closers of the parameters of each `catch`."""
    if b"r" not in tree.marked:
        return []
    return [word + 1 for word in tree.find_all("w") if tree.name(word) == b"catch" and tree.shape[word + 1] == ord("W")]


def _function_types(tree: Tree) -> list[int]:
    """The closers of the parameters in `function<bool(T x)>`, `void (*)(T x)` and `requires(T x) {...}`."""
    shape = tree.shape
    closers = [found.end() - 1 for found in _SIGNATURE.finditer(shape)]
    closers += [keyword + 1 for keyword in tree.find_all("q") if shape.startswith((b")}", b")Z"), keyword + 1)]
    for found in _TWO_GROUPS.finditer(shape):
        pointer = _POINTER_NAME.fullmatch(shape, *tree.inside(found.start()))
        if pointer and (
            not pointer[1] or tree.role[pointer.start(1)] in (DEF, DECL) or shape[found.start() - 1] in b"tv"
        ):
            closers.append(found.start() + 1)
    return closers
