"""Makes brackets pair up, whatever `#if` arms, macros or mistakes have done to them, and finds template arguments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from refscope.index.analysis import Ints
from refscope.languages.cpp.blanking import Directive
from refscope.languages.cpp.kinds import MARKS, Bytes, KindSet

SECTION = ord("#")
_CLOSER_OF = dict(zip(b"([{", b")]}", strict=True))
_OPEN_BRACE, _CLOSE_BRACE, _SEMICOLON, _OPERATOR, _LESS, _SPACE = b"{};+< "
_STEPS = bytes(1 if kind in b"([{" else 255 if kind in b")]}" else 0 for kind in range(256))
_STEPS_WITH_ANGLES = bytes(1 if kind in b"([{<" else 255 if kind in b")]}>" else 0 for kind in range(256))
# A brace outweighs a parenthesis, so that an arm which ends in `) {` does not come out even.
_WEIGHTS = np.array([{"(": 1, "[": 1, "{": 64, ")": -1, "]": -1, "}": -64}.get(chr(kind), 0) for kind in range(256)])
_NOT_BRACKETS = bytes(kind for kind in range(256) if kind not in b"()[]{}#")
_is_bracket = KindSet(b"()[]{}#")
_is_angle = KindSet(b"<>")
_HARD, _SOFT = 1, 2
_BARRIERS = bytes(_HARD if kind in b";#wj" else _SOFT if kind in b"|&?" else 0 for kind in range(256))
_TEMPLATE_NAMES = b"io" + MARKS
_SPACED = re.compile(rb"<[itvcmkQ*0<]{1,40}(?:&?>|,[itvcmkQ*&0<,]{1,80}>(?:[Q>{;]|[c*&]*i[;=(]))")
_LAMBDA_TEMPLATE = re.compile(rb"\]<(?:[mkT]|[ti]E?i)")
_NEVER = re.compile(rb"[\s\0(]*(?:0|false)[\s\0)]*")
_INDENT = re.compile(rb"[ \t]{0,200}")


def steps(shape: bytes | bytearray, *, angles: bool = False) -> Ints:
    """1 for each opening bracket, -1 for each closing one."""
    return np.frombuffer(shape.translate(_STEPS_WITH_ANGLES if angles else _STEPS), np.int8)


def reconcile_arms(kinds: Bytes, starts: Ints, directives: Sequence[Directive], code: bytearray) -> None:
    """Where several arms of one `#if` open or close the same bracket, leaves that to the first of them."""
    if not any(d.name[:2] == b"el" or (d.name == b"if" and _NEVER.fullmatch(code, d.body, d.end)) for d in directives):
        return
    conditionals = [d for d in directives if d.name.startswith((b"if", b"el", b"endif"))]
    positions = starts.searchsorted([d.start for d in conditionals])
    depths = np.concatenate(([0], _WEIGHTS.take(kinds).cumsum()))[positions].tolist()
    stack: list[tuple[int, int, bool, bool]] = []
    cancelled, budget = 0, 8 * len(kinds)
    for directive, position, depth in zip(conditionals, positions.tolist(), depths, strict=True):
        taken = False
        if not directive.name.startswith(b"if"):
            if not stack:
                continue
            arm_start, arm_depth, never, taken = stack.pop()
            if gain := depth - cancelled - arm_depth:
                if (taken or never) and (budget := budget - (position - arm_start)) >= 0:
                    _cancel_unmatched(kinds[arm_start:position])
                    cancelled += gain
                taken = taken or not never
        if directive.name != b"endif":
            never = directive.name == b"if" and bool(_NEVER.fullmatch(code, directive.body, directive.end))
            stack.append((position, depth - cancelled, never, taken))


def _cancel_unmatched(kinds: Bytes) -> None:
    opened: list[int] = []
    unmatched = []
    for position in steps(kinds.tobytes()).nonzero()[0].tolist():
        if kinds[position] in _CLOSER_OF:
            opened.append(position)
        elif opened:
            opened.pop()
        else:
            unmatched.append(position)
    for position in unmatched + opened:
        kinds[position] = _SEMICOLON if kinds[position] in (_OPEN_BRACE, _CLOSE_BRACE) else _OPERATOR


def is_balanced(shape: bytes) -> bool:
    """May say no of a shape that is balanced but very deep."""
    brackets = shape.translate(None, _NOT_BRACKETS)
    for _ in range(40):
        rest = brackets.replace(b"()", b"").replace(b"[]", b"").replace(b"{}", b"")
        if len(rest) == len(brackets):
            break
        brackets = rest
    return not brackets.strip(b"#")


@dataclass(slots=True)
class Repair:
    """Closers to insert, each before the token at its position."""

    positions: list[int] = field(default_factory=list)
    kinds: list[int] = field(default_factory=list)


def repair(kinds: Bytes, starts: Ints, code: bytearray) -> Repair:
    """Cancels stray closers in place, and says where the missing ones belong."""
    missing = Repair()
    shape = kinds.tobytes()
    start = 0
    for section in shape[1:].split(b"#"):
        end = start + len(section) + 1
        if not is_balanced(section):
            _repair_section(kinds, starts, code, range(start + 1, end), missing)
        start = end
    return missing


def _repair_section(kinds: Bytes, starts: Ints, code: bytearray, section: range, missing: Repair) -> None:
    shape = kinds[section.start : section.stop].tobytes()
    # Indentation is trusted only as far as it takes to make the count of braces come out even.
    surplus = shape.count(b"{") - shape.count(b"}")
    opened: list[int] = []
    indents: list[int] = []
    offsets = starts.data

    def close(position: int) -> None:
        missing.positions.append(position)
        missing.kinds.append(opened.pop())

    for index in _is_bracket(shape).nonzero()[0].tolist():
        kind, position = shape[index], section.start + index
        if kind in _CLOSER_OF:
            opened.append(_CLOSER_OF[kind])
            if kind == _OPEN_BRACE:
                indents.append(_indent(code, offsets[position])[0] if surplus else 0)
        elif kind != _CLOSE_BRACE:
            if len(opened) > 1 and opened[-1] not in (kind, _CLOSE_BRACE) and opened[-2] == kind:
                close(position)
            if opened and opened[-1] == kind:
                opened.pop()
            else:
                kinds[position] = _OPERATOR
        elif not indents:
            kinds[position] = _SEMICOLON
            surplus += 1
        else:
            indent, leads = _indent(code, offsets[position]) if surplus else (0, False)
            if leads and surplus < 0 and indent > indents[-1]:
                kinds[position] = _SEMICOLON
                surplus += 1
                continue
            while True:
                while opened[-1] != _CLOSE_BRACE:
                    close(position)
                if not (leads and surplus > 0 and len(indents) > 1 and indents[-1] > indents[-2] >= indent):
                    break
                close(position)
                indents.pop()
                surplus -= 1
            opened.pop()
            indents.pop()
    while opened:
        close(section.stop)


def _indent(code: bytearray, offset: int) -> tuple[int, bool]:
    """How far the line is indented, and whether `offset` is the first thing on it."""
    line = code.rfind(b"\n", max(offset - 400, 0), offset) + 1
    blanks = _INDENT.match(code, line)
    assert blanks
    return len(blanks[0].expandtabs()), blanks.end() == offset


def resolve_angles(kinds: Bytes, starts: Ints, code: bytearray) -> None:
    """Leaves `<` and `>` to template arguments, making the rest plain operators. Other brackets must be balanced."""
    shape = kinds.tobytes()
    angles = _is_angle(shape).nonzero()[0]
    if not len(angles):
        return
    depth = steps(shape).cumsum(dtype=np.int32)
    # What lies between each angle and the next.
    lowest = np.minimum.reduceat(depth, angles).tolist()
    barriers = np.bitwise_or.reduceat(np.frombuffer(shape.translate(_BARRIERS), np.uint8), angles).tolist()
    paired: list[int] = []
    stack: list[tuple[int, int]] = []
    last_soft = -1
    for position, offset, level, low, barrier in zip(
        angles.tolist(), starts[angles].tolist(), depth[angles].tolist(), lowest, barriers, strict=True
    ):
        if shape[position] == _LESS:
            before = shape[position - 1]
            if before in _TEMPLATE_NAMES:
                # `a < b` has a space on both sides. Few write `vector < int >`.
                if (
                    code[offset - 1] > _SPACE
                    or code[offset + 1 : offset + 2] > b" "
                    or (_SPACED.match(shape, position) and not (stack and _closes_outer(shape, position, starts, code)))
                ):
                    stack.append((position, level))
            elif before in b"TK" or _LAMBDA_TEMPLATE.match(shape, position - 1):
                stack.append((position, level))
        elif stack and stack[-1][1] == level:
            opener = stack.pop()[0]
            if last_soft < opener or stack or not _is_comparison(shape, opener, position, code, offset):
                paired += opener, position
        if stack:
            if barrier & _HARD:
                stack.clear()
            elif barrier:
                last_soft = position
            while stack and stack[-1][1] > low:
                stack.pop()
    kept = kinds[paired]
    kinds[angles] = _OPERATOR
    kinds[paired] = kept


def _closes_outer(shape: bytes, less: int, starts: Ints, code: bytearray) -> bool:
    """In `Flag<N < 4>`, the `>` is spaced like the first `<` and not like the second."""
    closer = shape.index(b">", less)
    is_own = shape.find(b"<", less + 1, closer) < 0
    return is_own and code[starts[closer] - 1] > _SPACE and shape[closer + 1 : closer + 2] != b">"


def _is_comparison(shape: bytes, opener: int, closer: int, code: bytearray, offset: int) -> bool:
    """`a<b && c>d`, as opposed to `enable_if_t<A && B> f`."""
    return shape[opener - 1] != ord("T") and (
        shape[closer + 1 : closer + 2] in b"0+"
        or (shape[closer + 1 : closer + 2] == b"i" and code[offset + 1] > _SPACE and shape[closer - 1] != ord("&"))
    )
