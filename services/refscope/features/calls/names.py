"""Qualified names of functions, as a user gives them or as the index holds them."""

import re

Scopes = tuple[str, ...]

_OPERATOR = re.compile(r"\boperator\b")
_ARGUMENTS = re.compile(r"<[^<>]*>")


def split_name(qualified: str) -> tuple[Scopes, str]:
    """`a::B<T>::operator c::D` gives `(a, B)` and `operator c::D`. In `::f`, the one scope is empty."""
    operator = _OPERATOR.search(qualified) if "operator" in qualified else None
    head, tail = (qualified[: operator.start()], qualified[operator.start() :]) if operator else (qualified, "")
    changes = 1
    while changes and "<" in head:
        head, changes = _ARGUMENTS.subn("", head)
    *scopes, name = head.split("::")
    return tuple(scopes), name + tail


def ends_with(scopes: Scopes, suffix: Scopes) -> bool:
    """A suffix that starts with an empty scope must be the whole."""
    return not suffix or ("", *scopes)[-len(suffix) :] == suffix


def may_be_same(one: Scopes, other: Scopes) -> bool:
    """Under `using namespace`, either may be written without the namespaces around it."""
    one, other = tuple(filter(None, one)), tuple(filter(None, other))
    return bool(one and other) and (ends_with(one, other) or ends_with(other, one))
