"""Finds the arms of switches. An arm runs on through the arms that it falls into."""

import re

from refscope.index.analysis import Labelled
from refscope.languages.cpp.kinds import IDENTIFIER, NO_RETURN
from refscope.languages.cpp.tree import Tree

_JUMP = re.compile(rb"[;ZLB]j")
_LEAVING_MACRO = re.compile(rb"UNREACHABLE|FATAL|(?:^|_)RETURN$|(?i:^(?:die|panic|fatal|unreachable)$)")
_LITERAL = re.compile(rb"-?[\w']*'(?:\\.|[^'\\\n]){1,16}'|-?\w+")
_WRAPPED = re.compile(rb"l?(Z)(?:wW)?;?")
_LAST_STATEMENT = re.compile(rb"[#B;ZL]([^;ZL])[^;ZL]*+[;Z]?\Z")
_DEEPEST = 20
_BLOCK_END, _SEMICOLON, _ELSE = b"Z;l"


def find_arms(tree: Tree, cases: list[tuple[int, int]], spelled: dict[int, bytes]) -> list[Labelled]:
    """`cases` are the labels in order, each from its first token to its colon."""
    arms = []
    # The last label first, so that an arm knows where the one below it ends.
    next_label, reach, labels = tree.size, 0, list[str]()
    last_colon = -1
    for index in reversed(range(len(cases))):
        first, colon = cases[index]
        if not labels:
            last_colon = colon
        labels += reversed(_labels(tree, first, colon, spelled))
        if index and cases[index - 1][1] + 1 == first and labels:
            continue
        group_stop = tree.stop[tree.group[first]]
        stop = min(next_label, group_stop)
        if stop == group_stop or _leaves(tree, last_colon, stop, 0):
            reach = tree.offset[stop - 1] + (len(tree.name(stop - 1)) or 1)
        if labels:
            arms.append(Labelled(tree.offset[first], reach, tuple(dict.fromkeys(reversed(labels)))))
        next_label, labels = first, []
    arms.sort()
    return arms


def _labels(tree: Tree, first: int, colon: int, spelled: dict[int, bytes]) -> list[str]:
    """The names in a label, at any depth, or else its literal."""
    shape, word = tree.shape, tree.word
    if shape[first] == ord("D"):
        return ["default"]
    names = []
    pending = [(first, colon)]
    if tree.partner[colon]:
        pending.append(tree.inside(colon))
    while pending:
        for position in range(*pending.pop()):
            kind = shape[position]
            if kind == IDENTIFIER:
                if not shape.startswith((b"Q", b">Q"), position + 1):
                    names.append(spelled.get(word[position]) or tree.names[word[position]])
            elif kind == ord(")"):
                pending.append(tree.inside(position))
    if not names and (literal := _LITERAL.match(tree.text, tree.offset[first + 1], tree.offset[colon])):
        names.append(literal[0])
    return [name.decode(errors="replace") for name in names]


def _leaves(tree: Tree, before: int, stop: int, depth: int) -> bool:
    """Whether control never runs off the end of the statements between two positions."""
    shape = tree.shape
    if depth > _DEEPEST + 1:
        return False
    if _JUMP.search(shape, before, stop) and not _ends_with_label(tree, before, stop):
        return True
    while (
        stop > before + 2
        and shape[stop - 1] == _SEMICOLON
        and shape[stop - 2] in b";Z"
        and tree.marked[stop - 1] == _SEMICOLON
    ):
        stop -= 1
    # The last statement, and while it is an `else`, the branches before it.
    unpaired = 0
    while stop > before + 1:
        start = stop - 1
        while start > before + 1 and shape[start - 1] not in b";ZL":
            start -= 1
        is_else = shape[start] == _ELSE and tree.name(start) == b"else"
        body = start + is_else
        while shape[body] == ord("w"):
            keyword, body = tree.name(body), shape.find(b"W", body, stop) + 1
            if body and keyword == b"switch" and not unpaired and not is_else:
                return shape[body] == _BLOCK_END and _switch_leaves(tree, body, depth)
            if not body or keyword != b"if" or not unpaired:
                return False
            unpaired -= 1
        if not _statement_leaves(tree, body, depth):
            return False
        if not is_else:
            return True
        unpaired, stop = unpaired + 1, start
    return False


def _ends_with_label(tree: Tree, before: int, stop: int) -> bool:
    """A goto's target after the last jump makes the end reachable again."""
    label = tree.shape.rfind(b"iL", before + 1, stop)
    return label >= 0 and not _JUMP.search(tree.shape, label, stop)


def _statement_leaves(tree: Tree, start: int, depth: int) -> bool:
    shape = tree.shape
    if shape[start] == _BLOCK_END:
        first, stop = tree.inside(start)
        return _leaves(tree, first - 1, stop, depth + 1)
    while shape[start] == ord("Q") or shape[start : start + 2] == b"iQ":
        start += 1
    return (
        shape[start] == ord("j")
        or tree.marked[start] == NO_RETURN
        or (shape[start] == IDENTIFIER and depth < _DEEPEST and _macro_leaves(tree, tree.name(start)))
    )


def _macro_leaves(tree: Tree, name: bytes) -> bool:
    """Judged by the last statement of its definition if this file has it, and else by its name."""
    for _ in range(_DEEPEST):
        section = tree.macros.get(name)
        if section is None:
            break
        before, stop = section, tree.stop[section]
        if wrapped := _WRAPPED.fullmatch(tree.shape, before + 1, stop):
            first, stop = tree.inside(wrapped.start(1))
            before = first - 1
        last = _LAST_STATEMENT.search(tree.shape, max(before, stop - 200), stop)
        if not last:
            return False
        if tree.shape[last.start(1)] == ord("j") or tree.marked[last.start(1)] == NO_RETURN:
            # Inside `do { } while (0)`, `break` leaves only the macro.
            return not (wrapped and wrapped[0].startswith(b"l")) or tree.name(last.start(1)) not in (
                b"break",
                b"continue",
            )
        if tree.shape[last.start(1)] == ord("w"):
            body = last.start(1) + 2
            return (
                tree.name(last.start(1)) == b"switch"
                and tree.shape[body] == _BLOCK_END
                and _switch_leaves(tree, body, _DEEPEST)
            )
        name = tree.name(last.start(1))
    return _LEAVING_MACRO.search(name) is not None


def _switch_leaves(tree: Tree, body: int, depth: int) -> bool:
    """A nested switch with no `break` leaves if its last arm does. One with no default is taken to cover its enum."""
    first, stop = tree.inside(body)
    last_label = tree.shape.rfind(b"L", first, stop)
    if last_label < 0 or tree.code.find(b"break", tree.offset[first - 1], tree.offset[body]) >= 0:
        return False
    return _leaves(tree, last_label, stop, depth + 1)
