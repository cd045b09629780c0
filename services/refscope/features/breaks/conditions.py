"""The resolver reads every `#if` arm, but a build does not: a fork may keep an arm for each release."""

import operator
import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import structs

from refscope.features.breaks.fork import Fork
from refscope.features.breaks.issues import Issue
from refscope.features.breaks.relation import release_of
from refscope.languages.cpp.syntax.directives import Directive
from refscope.languages.cpp.syntax.lexer import lex
from refscope.links.cpp.sema.files import directives_in

_COMPARISON = re.compile(r"\(?LLVM_VERSION_MAJOR(<=|>=|==|!=|<|>)(\d{1,4})\)?")
_OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


class _Arm(NamedTuple):
    """It is surely left out on the new base, or else it depends on a release in a way that is not understood."""

    start: int
    end: int
    is_off: bool


def weighed_by_conditions(fork: Fork, path: str, issues: list[Issue]) -> Iterator[Issue]:
    arms = list(_arms(fork.text(path).content, release_of(fork, fork.new))) if issues else []
    for issue in issues:
        around = [arm for arm in arms if arm.start <= issue.start < arm.end]
        if not around:
            yield issue
        elif not any(arm.is_off for arm in around):
            message = f"{issue.cause.message} (under an #if on the release, so it may not be built)"
            yield issue._replace(cause=structs.replace(issue.cause, severity="warning", message=message))


def _arms(content: bytes, release: int | None) -> Iterator[_Arm]:
    # For each open `#if`: where its present arm starts, and its conditions so far.
    opened: list[tuple[int, list[bool | str | None]]] = []
    for directive in directives_in(lex(content).tokens):
        conditions: list[bool | str | None] = []
        if directive.name.startswith(("el", "endif")) and opened:
            start, conditions = opened.pop()
            is_off = conditions[-1] is False or True in conditions[:-1]
            if is_off or "release" in conditions:
                yield _Arm(start, directive.mark.start, is_off)
        if directive.name.startswith(("if", "el")):
            opened.append((directive.mark.start, [*conditions, _holds(directive, release)]))


def _holds(directive: Directive, release: int | None) -> bool | str | None:
    """`"release"` if it depends on that and cannot be told, and None if it depends on something else."""
    written = "".join(token.text for token in directive.operands)
    if directive.is_never:
        return False
    if release and (found := _COMPARISON.fullmatch(written)):
        return bool(_OPERATORS[found[1]](release, int(found[2])))
    return "release" if "VERSION" in written and not directive.name.endswith("def") else None
