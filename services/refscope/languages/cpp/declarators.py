"""Picks the declared name out of a declaration's head, where macros may stand before it, after it or around it."""

import re
from typing import NamedTuple

from refscope.languages.cpp.kinds import is_macro_like
from refscope.languages.cpp.tree import Tree

_CANDIDATE = re.compile(rb"i>?\)|z(?<=[tv*&i]z)\)|o[itvcdmkQ>*&s]{0,40}+\)|\)[)\]]")
_TRAILER = re.compile(rb"\)[csF&i]*+[Aq]")
_NESTED = re.compile(rb"[ic]?(?:(?:i>?Q)*[*&][cs]*+)*(?P<first>(?:i>?Q)*)(?:(?P<name>[io])>?(?P<call>\))?|\)[)\]])")
_PARENTHESISED = re.compile(rb"(?P<first>(?:i>?Q)*)(?P<name>[io])>?")
_OLD_PARAMETERS = re.compile(rb"i(?:,i)*")
_OLD_DECLARATIONS = re.compile(rb"(?:[itvcskeS][itvcske*,)\]]*+;){1,64}\}")
# An argument, unlike a parameter, holds a literal or an operator before any `=`, or starts with `*` or `&`.
_ARGUMENT = re.compile(rb'[(,](?:[*&]|[^=,]*?[0"+.A|?z}K~])')
_BARE_NAMES = re.compile(rb"\((?:Q?(?:i>?Q)*i\)?,?)+")
# Macros that open a function's definition, with the arguments that name it.
_DEFINING_MACROS = (
    (re.compile(rb"INTERCEPTOR|^LLVM_LIBC_FUNCTION$|^AST_MATCHER|^SANITIZER_INTERFACE_WEAK_DEF$"), slice(1, 2)),
    (re.compile(rb"^DECLARE__REAL"), slice(1, 2)),
    (re.compile(rb"^AST_POLYMORPHIC_MATCHER|^MATCHER(?:_P\d*)?$"), slice(0, 1)),
    (re.compile(rb"(?:^|_)G?TEST|^BENCHMARK_(?:DEFINE_)?F$"), slice(0, 2)),
    (re.compile(rb"_TEST$"), slice(0, 1)),
)
_WORD = re.compile(rb"\w*")
_ELSE = re.compile(rb"#\s*el")
_SPACE = re.compile(rb"[\s\0\\]+")
_SPACE_BY_SYMBOL = re.compile(rb" ?(::|[<>,])(?: (?![*&]))?|(?<=[*&]) ")
_TYPE_END = b"itv>*&"
# How likely a `name(...)` is to be the function.
_MACRO, _TYPED_MACRO, _UNTYPED, _TYPED, _CERTAIN = range(5)


class Declarator(NamedTuple):
    """Positions: where the qualified name starts, the name, the closer of the parameters, and what follows it all."""

    first: int
    name: int
    parameters: int
    after: int


class Spelling(NamedTuple):
    qualifiers: list[bytes]
    name: bytes
    position: int
    start: int
    end: int


def find_function(tree: Tree, start: int, end: int, class_name: bytes | None, *, has_body: bool) -> Declarator | None:
    """The likeliest `name(...)` between two positions."""
    shape = tree.shape
    # A requires-clause may also come before the return type.
    if (trailer := _TRAILER.search(shape, start, end)) and _CANDIDATE.search(shape, start, trailer.start() + 1):
        end = trailer.start() + 1
    best, best_rank = None, -1
    position = start
    while found := _CANDIDATE.search(shape, position, end):
        name, position = found.start(), found.end()
        # C may name a function `not` or `new`, but `MACRO static_assert(...);` is none.
        if shape[name] == ord("z") and shape[name - 1] in b"&i" and not has_body:
            continue
        if shape[name] == ord(")"):
            declarator, rank = _nested(tree, name, position), _CERTAIN
        elif position < end and shape[position] in b")]" and (inner := _nested(tree, position - 1, position + 1)):
            declarator, rank = inner, _CERTAIN
        else:
            declarator = Declarator(_qualified_start(shape, start, name), name, position - 1, position)
            rank = _rank(tree, start, declarator, class_name)
            if position < end and shape[position] in b")]":
                # `Type (*pointer)(...)` declares no function; `MACRO(name)(...) {` defines one.
                if not has_body:
                    continue
                if shape[position] == ord(")"):
                    declarator, rank = _pasted(tree, declarator), _CERTAIN
        # Of two equals, the first is a macro with no semicolon or belongs to another `#if` arm.
        if declarator and (
            rank > best_rank
            or (rank == best_rank and not _is_annotation(tree, best, declarator))
            or (best and best_rank == _UNTYPED and _starts_line_after(tree, best, declarator))
        ):
            best, best_rank = declarator, rank
    return best


def _pasted(tree: Tree, macro: Declarator) -> Declarator:
    """In `JOIN(prefix, name)(...) {`, the last argument that is one plain name stands for the whole."""
    names = [start for start, stop in tree.arguments(macro.parameters) if tree.shape[start:stop] == b"i"]
    plain = [name for name in names if not tree.name(name).isupper()]
    name = (plain or _nested_names(tree, macro.parameters) or names or [macro.name])[-1]
    return Declarator(name, name, macro.parameters + 1, macro.parameters + 2)


def _nested_names(tree: Tree, closer: int) -> list[int]:
    """The plain names at any depth between parentheses, the longest last."""
    names, pending = [], [closer]
    while pending:
        for position in range(*tree.inside(pending.pop())):
            if tree.shape[position] == ord(")"):
                pending.append(position)
            elif tree.shape[position] == ord("i") and not tree.name(position).isupper():
                names.append(position)
    return sorted(names, key=lambda name: len(tree.name(name)))


def _starts_line_after(tree: Tree, call: Declarator, later: Declarator) -> bool:
    return later.first == call.after and tree.newlines_before(later.first) > 0


def _rank(tree: Tree, start: int, declarator: Declarator, class_name: bytes | None) -> int:
    first, name = declarator.first, declarator.name
    if first < name or tree.shape[name] == ord("o") or tree.name(name) == class_name:
        return _CERTAIN
    has_type = _has_type(tree, start, first)
    if is_macro_like(tree.name(name)):
        return _TYPED_MACRO if has_type else _MACRO
    return _TYPED if has_type else _UNTYPED


def _has_type(tree: Tree, start: int, first: int) -> bool:
    before = first - 1
    while before >= start and tree.shape[before] in b"cs":
        before -= 1
    return before >= start and tree.shape[before] in _TYPE_END


def _is_annotation(tree: Tree, function: Declarator | None, later: Declarator) -> bool:
    """`f() __acquires(x)`, with nothing between the two that reads like a return type."""
    if function is None or later.first != later.name or later.first - function.after > 16:
        return False
    for position in range(function.after, later.first):
        name = tree.name(position)
        if tree.shape[position] not in b"csF)" and not (name.startswith(b"__") or is_macro_like(name)):
            return False
    return tree.shape[later.name] == ord("i") and (
        _has_type(tree, 0, function.first) or not tree.newlines_before(function.after)
    )


def _qualified_start(shape: bytearray, start: int, name: int) -> int:
    first = name - (name > start and shape[name - 1] == ord("~"))
    while first > start and shape[first - 1] == ord("Q"):
        left = first - 2 - (shape[first - 2] == ord(">"))
        if left < start or shape[left] != ord("i"):
            return first - 1
        first = left
    return first


def _nested(tree: Tree, closer: int, after: int) -> Declarator | None:
    """The function in `(*name(...))(...)`, `(&name(...))[4]` or `(name)(...)`."""
    start, stop = tree.inside(closer)
    if tree.shape[closer + 1] == ord(")") and (plain := _PARENTHESISED.fullmatch(tree.shape, start, stop)):
        return Declarator(start, plain.start("name"), closer + 1, after)
    for _ in range(8):
        if not (found := _NESTED.match(tree.shape, start, stop)) or tree.shape.find(b",", start, stop) >= 0:
            break
        if found["call"]:
            # With no `*` or `&` it would return a function, so these are the arguments of a macro.
            if found.start("first") == start:
                break
            return Declarator(found.start("first"), found.start("name"), found.start("call"), after)
        if found["name"]:
            break
        start, stop = tree.inside(found.end() - 2)
    return None


def signature_start(tree: Tree, start: int, declarator: Declarator) -> int:
    """Leaves out macro calls on lines of their own that come before the signature with no semicolon."""
    shape = tree.shape
    if tree.group[declarator.first] != tree.group[start]:
        return start
    closer = shape.rfind(b")", start, declarator.first)
    # A macro may stand for the `;` of the declaration before, as in `f() DEFAULTED`.
    template = shape.find(b"T", closer, declarator.first) if closer >= 0 else -1
    if template >= 0 and tree.newlines_before(template) > 1:
        return template
    if closer >= 0 and tree.newlines_before(closer + 1):
        untyped = closer + 1 == declarator.first and not is_macro_like(tree.name(declarator.name))
        if shape[start : start + 2] == b"i)" and (not untyped or declarator.first < declarator.name):
            return closer + 1
    return start


def alternative_signature(
    tree: Tree, start: int, declarator: Declarator, class_name: bytes | None
) -> Declarator | None:
    """The function's head in the `#if` arm before, where two arms share one body."""
    if tree.group[declarator.first] != tree.group[start] or tree.shape.find(b")", start, declarator.first) < 0:
        return None
    other = find_function(tree, start, declarator.first, class_name, has_body=True)
    if other and _ELSE.search(tree.code, tree.offset[other.parameters], tree.offset[declarator.name]):
        return None if is_macro_like(tree.name(other.name)) else other
    return None


def is_declared(tree: Tree, start: int, declarator: Declarator, class_name: bytes | None) -> bool:
    """Whether `name(...);` declares something, where it might be a macro's call or an attribute of a variable."""
    shape, (first, name, _, _) = tree.shape, declarator
    if shape[start] in b"uz":
        return False
    if tree.group[first] != tree.group[start] or shape[name] == ord("o") or shape[name - 1] == ord("~"):
        return True
    # A constructor, or a deduction guide.
    if tree.name(name) == class_name or shape[declarator.after] == ord("A"):
        return True
    if not _has_type(tree, start, first):
        return first < name and shape[start] == ord("T")
    if is_macro_like(tree.name(name)) and shape[first - 1] == ord("i") and _has_type(tree, start, first - 1):
        return is_macro_like(tree.name(first - 1)) or is_macro_like(tree.name(first - 2))
    return True


def is_prototype(tree: Tree, start: int, closer: int) -> bool:
    """Whether `Type name(...);` outside a class declares a function, and not a variable with arguments."""
    shape = tree.shape
    opener = tree.partner[closer]
    stop = tree.stop[opener]
    if stop == opener + 1 or shape[closer - 2] == ord("v"):
        return True
    if _ARGUMENT.search(shape, opener, stop):
        return False
    if _BARE_NAMES.fullmatch(shape, opener, stop):
        if shape.find(b")", opener, stop) >= 0:
            return False
        return shape[start] != ord("S") or shape[closer - 2] in b"t*&"
    return True


def old_style_body(tree: Tree, declarator: Declarator, stop: int) -> int | None:
    """The body of `f(a, b) int a; char *b; {`."""
    declarations = _OLD_DECLARATIONS.match(tree.shape, declarator.after, stop)
    if declarations and _OLD_PARAMETERS.fullmatch(tree.shape, *tree.inside(declarator.parameters)):
        return declarations.end() - 1
    return None


def class_names(tree: Tree, start: int, end: int, body: int) -> list[int] | None:
    """The parts of the name in `class MACRO A::B<T> {`. None for `struct Point origin{...}`, which is a variable."""
    shape = tree.shape
    names = [position for position in range(start, end) if shape[position] == ord("i")]
    if calls := [name for name in names if shape[name + 1] == ord(")")]:
        # Attributes have arguments, but so has `struct Point MAKE(void) {`.
        if not all(tree.name(call).isupper() or tree.name(call).startswith(b"__") for call in calls):
            return None
        if calls[-1] + 2 == body and calls[0] != names[0] and not tree.name(names[0]).isupper():
            return None
        names = [name for name in names if shape[name + 1] != ord(")")]
    while len(names) > 1 and shape[names[-1] - 1] != ord("Q") and _is_class_suffix(tree, names[-1], names[-2]):
        names.pop()
    if not names:
        return names
    first = _qualified_start(shape, start, names[-1])
    if names[0] < first and end == body and not is_macro_like(tree.name(names[0])):
        inner, stop = tree.inside(body)
        if shape.find(b";", inner, stop) < 0 and shape.find(b")}", inner, stop) < 0:
            return None
    return [position for position in names if position >= first]


def _is_class_suffix(tree: Tree, last: int, before: int) -> bool:
    name = tree.name(last)
    return name in (b"sealed", b"abstract", b"__final") or (
        is_macro_like(name) and b"_" in name and not is_macro_like(tree.name(before))
    )


def spell(tree: Tree, declarator: Declarator) -> Spelling:
    """The name of a function that is being defined."""
    shape, (first, position, parameters, _) = tree.shape, declarator
    qualifiers = [tree.name(part) for part in range(first, position) if shape[part] == ord("i")]
    name, offset = tree.name(position), tree.offset[position]
    end = offset + len(name)
    if shape[position] == ord("o"):
        if offset in tree.operators:
            name, end = tree.operators[offset]
        else:
            written = bytes(tree.code[offset : tree.offset[tree.partner[parameters]]]).rstrip(b" \t\n\0")
            name, end = _SPACE_BY_SYMBOL.sub(rb"\1", _SPACE.sub(b" ", written)), offset + len(written)
    elif shape[position - 1] == ord("~"):
        name, offset = b"~" + name, tree.offset[position - 1]
    elif first == position and is_macro_like(name) and (named := _named_by_macro(tree, position)):
        qualifiers, position = [_word(tree, part) for part in named[:-1]], named[-1]
        name, offset = _word(tree, position), tree.offset[position]
        end = offset + len(name)
    line_end = tree.text.find(b"\n", offset, end)
    return Spelling(qualifiers, name, position, offset, end if line_end < 0 else line_end)


def _named_by_macro(tree: Tree, macro: int) -> list[int]:
    """The arguments that name the function in `TEST_F(Suite, Name) {` or `INTERCEPTOR(int, name, ...) {`."""
    if tree.shape[macro + 1] == ord(")"):
        for pattern, naming in _DEFINING_MACROS:
            if pattern.search(tree.name(macro)):
                arguments = [_unwrapped(tree, *argument) for argument in list(tree.arguments(macro + 1))[naming]]
                if all(stop == start + 1 and _word(tree, start) for start, stop in arguments):
                    return [start for start, _ in arguments]
    return []


def _unwrapped(tree: Tree, start: int, stop: int) -> tuple[int, int]:
    """The `Name` of `SKIP_IF_SLOW(Name)`."""
    return tree.inside(start + 1) if tree.shape[start:stop] == b"i)" else (start, stop)


def _word(tree: Tree, position: int) -> bytes:
    """A name that a macro pastes may start with a digit, as in `TEST(Suite, 64Bits)`."""
    if tree.shape[position] == ord("0") and (number := _WORD.match(tree.text, tree.offset[position])):
        return number[0]
    return tree.name(position)
