"""Warns of the functions that both the fork and upstream changed, and of their other edits to the same lines."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from refscope.features.breaks.fork import Fork
from refscope.features.breaks.issues import Issue
from refscope.features.breaks.likeness import likeness
from refscope.features.breaks.sides import Side
from refscope.features.breaks.types import Cause, Place
from refscope.features.breaks.wording import some_of
from refscope.features.files import outline_of
from refscope.languages.cpp.syntax.lexer import lex
from refscope.links.cpp.fragments import is_compiled_alone
from refscope.model import OutlineEntry

_LONGEST_HEAD = 400


class _Function(NamedTuple):
    """`code` is without layout and comments, and `head` is the signature on one line."""

    entry: OutlineEntry
    head: str
    code: bytes


def both_changed(fork: Fork) -> Iterator[Issue]:
    for path in fork.own:
        if path not in fork.differing:
            continue
        if path not in fork.old.files:
            if path in fork.new.files and not fork.is_asked(path):
                message = f"the fork and upstream both added {path}"
                yield _issue(fork, path, 0, Cause("warning", "both-changed", path, message, now=path))
        elif (now := fork.path_now(path)) is None:
            message = f"the fork changed {path}, which is gone"
            yield _issue(fork, path, 0, Cause("warning", "both-changed", path, message, was=path))
        elif now in fork.new.files and not fork.new.has(now, fork.old.files[path].digest):
            yield from _in_file(fork, path, now)


def hidden_by_conflicts(fork: Fork, read: set[str]) -> Iterator[str]:
    """A merge takes the fork's side of a conflict, so the fork's code is not checked against upstream's side."""
    headers = (path for path in read & fork.edited if not is_compiled_alone(path) and fork.path_now(path))
    if paths := sorted(path for path in headers if fork.merged(path).conflicts):
        yield f"what upstream changed is not seen where it conflicts with the fork's edits: in {some_of(paths)}"


def _in_file(fork: Fork, path: str, now: str) -> Iterator[Issue]:
    old, ours, new = (
        _functions(fork, fork.old, path),
        _functions(fork, fork.source, path),
        _functions(fork, fork.new, now),
    )
    told: list[OutlineEntry] = []
    for name, overloads in ours.items():
        for function in overloads:
            was = _counterpart(function, old[name], overloads)
            if was is None or any(each.code == function.code for each in old[name] + new[name]):
                continue
            if all(each.code != was.code for each in new[name]):
                upstream = _counterpart(was, new[name], old[name])
                did = "changed it too" if upstream else "removed it from this file"
                cause = Cause(
                    "warning",
                    "both-changed",
                    name,
                    f"the fork changed {name}, and upstream {did}",
                    was=was.head,
                    now=upstream.head if upstream else None,
                    was_at=Place(fork.old.name, path, was.entry.line),
                    now_at=Place(fork.new.name, now, upstream.entry.line) if upstream else None,
                )
                told.append(function.entry)
                yield _issue(fork, path, function.entry.line - 1, cause)
    for line in fork.merged(path).conflicts:
        if not any(entry.start <= line + 1 <= entry.end for entry in told):
            message = f"the fork and upstream changed the same lines of {path}"
            yield _issue(fork, path, line, Cause("warning", "both-changed", path, message))


def _counterpart(function: _Function, others: list[_Function], siblings: list[_Function]) -> _Function | None:
    """The overload with the same signature, or else the likest of those that match none of `siblings`."""
    taken = {each.head for each in siblings} - {function.head}
    free = (each for each in others if each.head not in taken)
    return max(free, key=lambda each: likeness(each.head, function.head), default=None)


def _functions(fork: Fork, side: Side, path: str) -> defaultdict[str, list[_Function]]:
    text, found = fork.contents.of(side.files[path]), defaultdict(list)
    for entry in outline_of(side.snapshot, path):
        written = text.content[text.start_of(entry.start - 1) : text.start_of(entry.end)]
        code = b" ".join(written[token.start : token.end] for token in lex(written).tokens)
        head = " ".join(written.partition(b"{")[0].decode().split())[:_LONGEST_HEAD]
        found[entry.qualified_name].append(_Function(entry, head, code))
    return found


def _issue(fork: Fork, path: str, line: int, cause: Cause) -> Issue:
    start, written = fork.text(path).start_of(line), fork.text(path).line(line)
    return Issue(path, start + len(written) - len(written.lstrip()), start + len(written), cause)
