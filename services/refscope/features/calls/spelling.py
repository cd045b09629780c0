"""How a call is written: with which qualifier, and on what."""

import re
from typing import NamedTuple

from refscope.features.source_view import SourceFile
from refscope.model import Hit, Match

_LOOK_BACK = 300
_COMMENT = re.compile(r"/\*.*?\*/|//[^\"]*$")
_INNER_ARGUMENTS = re.compile(r"(?<=\w)\s*<(?:[^<>;{}]|->)*(?<!-)>(?=\s*(?:::|[,>*&]))")
_KEYWORDS = frozenset({"return", "else", "do", "new", "throw", "case", "co_return", "co_await", "co_yield"})
# Read backward from the name: `template`, then any number of `Scope::`, then perhaps `.` or `->`.
_BACKWARD = re.compile(
    r"(?P<tilde>\s*~)?(?:\s+etalpmet\b)?(?P<scopes>(?:\s*::\s*\w+)*+)(?P<open>\s*::(?P<computed>\s*[)>])?)?"
    r"(?:\s*(?P<access>\.(?!\.)|>-)\s*(?P<this>siht\b|\)\s*siht\s*\*\s*\()?"
    r"(?P<receiver>\w++(?!\s*(?:\.|>-|::)))?)?"
)
_OPERATOR = re.compile(r"operator\s*(?:\(\s*\)|[^\w\s(][^(]*|[^(]+)(?=\()")
_ARGUMENTS = re.compile(r"<[^<>]*>")


class Spelling(NamedTuple):
    """`scopes` begins with an empty name in `::f()`. `on_object` is true of `x.f()`, but not of `this->f()`.

    `receiver` is the `x`, if it is a plain name, and `arrow` says that it is `x->f()`.
    """

    name: str
    scopes: tuple[str, ...] = ()
    on_object: bool = False
    on_this: bool = False
    receiver: str = ""
    arrow: bool = False


def spelling_of(file: SourceFile, hit: Hit, match: Match) -> Spelling:
    before = hit.text[max(match.start - _LOOK_BACK, 0) : match.start]
    if not before.strip() or before.lstrip().startswith(("::", ".", "->")):
        above = _COMMENT.sub("", (file.line(hit.line - 1) or "")[-_LOOK_BACK:]).rstrip("\\")
        before = ("" if above.lstrip().startswith(("#", "*")) else above) + " " + before
    if "/*" in before:
        before = _COMMENT.sub("", before)
    changes = 1
    while changes and "<" in before:
        before, changes = _INNER_ARGUMENTS.subn("", before)
    found = _BACKWARD.match(before[::-1])
    assert found
    scopes = re.findall(r"\w+", found["scopes"][::-1])
    if scopes and scopes[0] in _KEYWORDS:
        scopes[0] = ""
    elif found["open"] and not found["computed"]:
        scopes.insert(0, "")
    name = match.symbol or ""
    if name == "operator" and (operator := _OPERATOR.match(hit.text, match.start, match.start + _LOOK_BACK)):
        name = re.sub(r" (?=\W)|(?<=\W) ", "", " ".join(operator[0].split()))
    elif found["tilde"] and (found["access"] or found["scopes"]):
        name = "~" + name
    on_this = bool(found["this"])
    on_object = bool(found["access"] or found["computed"]) and not on_this
    return Spelling(name, tuple(scopes), on_object, on_this, (found["receiver"] or "")[::-1], found["access"] == ">-")


def symbol_of(name: str) -> str:
    """The identifier by which a function of this name is called."""
    return "operator" if re.match(r"operator\b", name) else name.removeprefix("~")


def split_name(qualified: str) -> tuple[tuple[str, ...], str]:
    """`a::B<T>::operator c::D` gives `(a, B)` and `operator c::D`."""
    head, operator, tail = (*re.split(r"\b(operator\b)", qualified, maxsplit=1), "", "")[:3]
    changes = 1
    while changes and "<" in head:
        head, changes = _ARGUMENTS.subn("", head)
    *scopes, name = head.split("::")
    return tuple(scopes), name + operator + tail
