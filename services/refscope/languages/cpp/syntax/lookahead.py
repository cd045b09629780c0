"""Settles what C++ leaves to a symbol table, by how code looks: which names are types, and which are macros."""

from typing import Final

from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.cursor import FURTHEST, IN_BLOCK, IN_CLASS, IN_CONDITION, IN_NAMESPACE, Cursor
from refscope.languages.cpp.syntax.nodes import Specifiers

NO: Final = 0
MAYBE: Final = 1
LIKELY: Final = 2
YES: Final = 3


def is_declaration(p: Cursor, context: int) -> bool:
    """Whether a statement or a condition that starts here declares something."""
    start = p.after_attributes(p.at)
    kind = p.kind_at(start)
    if kind == t.BUILTIN:
        following = p.kind_at(start + 1)
        return following != t.OPEN_BRACE and (following != t.OPEN_PAREN or is_nested_declarator(p, start + 1))
    if t.begins_specifiers(kind):
        return True
    if not p.begins_name(start):
        return False
    end = p.after_name(start)
    following = p.kind_at(end)
    if following == t.NAME or t.begins_specifiers(following) or following in (t.OPERATOR, t.OPERATOR_NAME):
        return True
    if following == t.OPEN_PAREN:
        # `T (*f)(int)` declares, and `g(*f)(1)` calls.
        after = p.kind_at(p.after(end))
        return p.tokens[end].gap > 0 and after in (t.OPEN_PAREN, t.OPEN_SQUARE) and is_nested_declarator(p, end)
    if not t.is_pointer_operator(following) or following == t.CARET:
        return False
    name = p.after_pointers(end)
    if p.kind_at(name) == t.OPEN_PAREN:
        return p.kind_at(name + 1) == t.STAR and p.kind_at(p.after(name)) in (t.OPEN_PAREN, t.OPEN_SQUARE)
    if p.kind_at(name) != t.NAME:
        return p.kind_at(name) == t.OPERATOR_NAME
    after = p.kind_at(p.after_name(name))
    if after == t.ASSIGN or after == t.OPEN_BRACE or (after == t.COLON and context == IN_CONDITION):
        return True
    # `a * b` has a space on both sides of its star, or on neither.
    is_lopsided = (p.tokens[end].gap > 0) != (p.tokens[name].gap > 0) or name > end + 1
    if context == IN_CONDITION or p.is_fragment:
        return is_lopsided and (after == t.SEMICOLON or after == t.COMMA or p.is_fragment)
    if after == t.OPEN_PAREN:
        return is_lopsided or following != t.AND
    return after in (t.SEMICOLON, t.COMMA, t.OPEN_SQUARE, t.NAME, t.ATTRIBUTE)


def is_nested_declarator(p: Cursor, opener: int) -> bool:
    """Whether these parentheses hold `*name`, `&name` or `Class::*name`, perhaps after a calling convention."""
    index = opener + 1
    if p.kind_at(index) == t.QUALIFIER or (p.kind_at(index) == t.NAME and p.kind_at(index + 1) == t.STAR):
        if p.kind_at(p.after(opener)) != t.OPEN_PAREN:
            return False
        index += 1
    index = p.after_attributes(index)
    if p.kind_at(index) == t.NAME:
        index = p.after_name(index)
        return p.kind_at(index) == t.SCOPE and p.kind_at(index + 1) == t.STAR
    if p.kind_at(index) == t.OPEN_PAREN:
        return p.kind_at(index + 1) == t.STAR and p.kind_at(p.after(opener)) == t.OPEN_PAREN
    if not t.is_pointer_operator(p.kind_at(index)):
        return False
    index = p.after_pointers(index)
    if p.kind_at(index) == t.ELLIPSIS:
        index += 1
    if p.begins_name(index):
        index = p.after_name(index)
    return p.kind_at(index) in (t.CLOSE_PAREN, t.OPEN_PAREN, t.OPEN_SQUARE, t.NAME, t.OPERATOR_NAME, t.ATTRIBUTE)


def is_parenthesised_name(p: Cursor, opener: int) -> bool:
    """`int (max)(int a)`"""
    after = p.after(opener)
    if p.kind_at(after) != t.OPEN_PAREN:
        return False
    if p.kind_at(opener + 1) == t.OPERATOR_NAME:
        return True
    return p.begins_name(opener + 1) and p.after_name(opener + 1) == after - 1


def is_type(p: Cursor, start: int) -> int:
    """How much what starts here, and ends at a comma or a closer, looks like a type. A bare name is MAYBE."""
    kind = p.kind_at(start)
    if kind == t.BUILTIN:
        following = p.kind_at(start + 1)
        is_value = following == t.OPEN_BRACE or (
            following == t.OPEN_PAREN
            and p.kind_at(start + 2) != t.CLOSE_PAREN
            and not is_nested_declarator(p, start + 1)
            and _parameters_likelihood(p, start + 1) < LIKELY
            and p.kind_at(p.after(start + 1)) != t.CLOSE_ANGLE
        )
        return NO if is_value else YES
    if kind == t.TYPENAME and p.begins_name(start + 1):
        return NO if p.kind_at(p.after_name(start + 1)) in (t.OPEN_BRACE, t.OPEN_PAREN) else YES
    if t.begins_specifiers(kind):
        return YES
    if not p.begins_name(start):
        return NO
    end = p.after_name(start)
    last = p.after_pointers(end)
    kind = p.kind_at(last)
    if kind == t.ELLIPSIS:
        kind = p.kind_at(last + 1)
    if kind == t.COMMA or t.is_closer(kind) or kind == t.ASSIGN:
        return YES if last > end or p.kind_at(start) == t.DECLTYPE else MAYBE
    if kind == t.OPEN_SQUARE:
        return YES if last > end or p.kind_at(last + 1) == t.CLOSE_SQUARE else NO
    if kind == t.OPEN_PAREN:
        is_pointer = is_nested_declarator(p, last) and p.kind_at(p.after(last)) in (t.OPEN_PAREN, t.OPEN_SQUARE)
        return YES if is_pointer or _parameters_likelihood(p, last) == YES else NO
    if kind == t.NAME and p.kind_at(p.after_name(last)) == t.SCOPE:
        return YES
    return NO


def _parameter_likelihood(p: Cursor, start: int) -> int:
    kind = p.kind_at(start)
    if kind == t.BUILTIN:
        following = p.kind_at(start + 1)
        is_cast = following == t.OPEN_BRACE or (following == t.OPEN_PAREN and not is_nested_declarator(p, start + 1))
        return NO if is_cast else YES
    if t.begins_specifiers(kind) or kind == t.ELLIPSIS or p.is_attribute(start):
        return YES
    if not p.begins_name(start):
        return NO
    end = p.after_name(start)
    name = p.after_pointers(end)
    kind = p.kind_at(name)
    if kind == t.COMMA or kind == t.CLOSE_PAREN or kind == t.ELLIPSIS or kind == t.ASSIGN:
        return YES if name > end else MAYBE
    if name == end:
        if kind == t.OPEN_PAREN:
            after = p.kind_at(p.after(end))
            return YES if after == t.NAME or (after == t.OPEN_PAREN and is_nested_declarator(p, end)) else NO
        return YES if kind == t.NAME or t.begins_specifiers(kind) else NO
    if kind == t.NAME and p.kind_at(name + 1) in (t.COMMA, t.CLOSE_PAREN, t.ASSIGN, t.OPEN_SQUARE, t.NAME):
        return YES if (p.tokens[end].gap > 0) != (p.tokens[name].gap > 0) else LIKELY
    return YES if kind == t.OPEN_PAREN and p.kind_at(name + 1) == t.STAR else NO


def _parameters_likelihood(p: Cursor, opener: int) -> int:
    """The first item that is not in doubt decides."""
    closer, best = p.tokens[opener].partner, MAYBE
    index = opener + 1
    while index < closer:
        likelihood = _parameter_likelihood(p, index)
        if likelihood in (NO, YES):
            return likelihood
        best = max(best, likelihood)
        while index < closer and p.kind_at(index) != t.COMMA:
            index = p.after(index)
        index += 1
    return best


def are_parameters(p: Cursor, context: int, specifiers: Specifiers, is_pointer: bool) -> bool:
    """Whether the parentheses here, after a declared name, hold a function's parameters or a variable's arguments."""
    if context == IN_CONDITION:
        return False
    if context != IN_BLOCK and context != IN_NAMESPACE:
        return True
    if p.kind_at(p.at + 1) == t.CLOSE_PAREN or specifiers.is_typedef or not specifiers.has_type:
        return True
    after = p.tokens[p.after(p.at)]
    if after.text == "{" or after.kind in (t.QUALIFIER, t.NOEXCEPT, t.ARROW, t.TRY, t.REQUIRES, t.ASSIGN, t.THROW):
        return True
    if specifiers.builtin == "void" and not is_pointer:
        return True
    likelihood = _parameters_likelihood(p, p.at)
    if context == IN_BLOCK:
        return likelihood == YES or (specifiers.is_extern and likelihood != NO)
    if likelihood == MAYBE:
        return not specifiers.is_static or is_pointer or specifiers.builtin != ""
    return likelihood != NO


def has_named_parameter(p: Cursor, opener: int) -> bool:
    """Whether the first item in these parentheses ends in a type and a name."""
    end = opener + 1
    while end < p.tokens[opener].partner and p.kind_at(end) != t.COMMA:
        end = p.after(end)
    before = p.kind_at(end - 2)
    is_after_type = before in (t.NAME, t.BUILTIN, t.CLOSE_ANGLE) or t.is_pointer_operator(before)
    return end > opener + 2 and p.kind_at(end - 1) == t.NAME and is_after_type


def old_style_body(p: Cursor, opener: int) -> int:
    """The index of the body in `f(a, b) int a; char *b; {`, or 0."""
    closer = p.tokens[opener].partner
    first = p.tokens[closer + 1]
    if closer == opener + 1 or not (first.kind == t.NAME or t.begins_specifiers(first.kind)):
        return 0
    for index in range(opener + 1, closer):
        if p.kind_at(index) != (t.NAME if (index - opener) % 2 else t.COMMA):
            return 0
    index = closer + 1
    for _ in range(FURTHEST):
        kind = p.kind_at(index)
        if kind == t.OPEN_BRACE:
            return index if p.kind_at(index - 1) == t.SEMICOLON else 0
        if kind == t.END or kind == t.ASSIGN or t.is_closer(kind):
            break
        index = p.after(index)
    return 0


def is_macro_call(p: Cursor, context: int, has_type: bool) -> bool:
    """Whether `name(...)` here, among specifiers, is a macro that the rest of a declaration follows."""
    token, after = p.token, p.after(p.at + 1)
    following = p.tokens[after]
    if token.text == p.class_name or old_style_body(p, p.at + 1):
        return False
    if t.is_pointer_operator(following.kind):
        return (token.is_capitals or not has_type) and p.kind_at(p.after_pointers(after)) == t.NAME
    if has_type:
        if not token.is_like_attribute or following.kind != t.NAME:
            return False
        is_function = p.kind_at(p.after_name(after)) == t.OPEN_PAREN
        return not following.is_like_attribute and (is_function or (token.is_capitals and following.gap == t.SPACE))
    if following.kind == t.NAME:
        if following.text == "override" or following.text == "final":
            return False
        # A constructor or a deduction guide may be followed by annotations.
        ends_head = p.kind_at(p.after_annotations(after)) in (t.SEMICOLON, t.OPEN_BRACE, t.COLON, t.ASSIGN, t.ARROW)
        return token.is_capitals or not ends_head or context > IN_CLASS
    if following.kind == t.QUALIFIER or p.is_attribute(after):
        rest = p.kind_at(p.after_attributes(p.after_pointers(after)))
        return token.is_like_attribute and (rest == t.NAME or t.begins_specifiers(rest))
    return (
        t.begins_specifiers(following.kind)
        or t.DECLTYPE <= following.kind <= t.ACCESS
        or following.kind in (t.SCOPE, t.TILDE, t.STATIC_ASSERT)
    )
