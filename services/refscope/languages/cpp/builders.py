"""Finds the calls that build an instruction, and follows each one's opcode back to where it is named."""

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from itertools import compress

import numpy as np

from refscope.index.analysis import DEF, WRITE, Labelled, Statements
from refscope.languages.cpp.kinds import BUILDER, BUILDERS, IDENTIFIER
from refscope.languages.cpp.tree import Tree

_NAME = re.compile(rb"[*&]?Q?(?:i>?Q)*i")
_CAST = re.compile(rb"\)(?=[i)Q])")
_WRAPPER = re.compile(rb"(?:K>|t)[)}]|[)}]")
_CALL = re.compile(rb"[*&]?(?:[iz)][>)]*+[.AQ])*(i)\)")
_ELEMENT = re.compile(rb"i\]+")
_CHAIN = re.compile(rb"(?:iQ)?(i)>\)(?:\.i\))++")
_CALLED_LAMBDA = re.compile(rb"\][^;]*\}\)")
_RETURN = re.compile(rb"j([^;]++);")
# An inner lambda's body ends in `}`, so its returns are left out.
_INNER_BLOCK = re.compile(rb"Z")
_STATEMENT_END = re.compile(rb"[;Z]")
_TERNARY_MARK = re.compile(rb"[?:]")
_EXPRESSION = re.compile(rb"[^;,]*+")
# Unqualified and not local, a name is an opcode only if it looks like one: `G_ADD` or `MOVi`, but not `Opcode`.
_CONSTANT = re.compile(rb"(?!\w*Op(?:c|code)?\Z)(?:[A-Z][A-Z0-9]|[A-Za-z0-9]+_\w|t2?[A-Z]{2}|Op[A-Z])")
# Calls that hand on the opcode given to them.
_TRANSPARENT = frozenset([b"get", b"pseudoToMCOpcode", b"NodeType", b"ID"])
_NO_OPCODES = frozenset([b"std", b"MVT", b"CmpInst", b"ICmpInst", b"FCmpInst"])
# Bounds on following variables, far above real code, that keep generated code linear.
_MOST_STEPS, _DEEPEST = 4000, 64

Span = tuple[int, int]


def find_builders(
    tree: Tree, body_starts: dict[int, int], statements: Statements | None, spelled: dict[int, bytes]
) -> tuple[list[Labelled], dict[int, bytes]]:
    """The builder statements, and the spelling of each opcode that they build by its index in `tree.names`."""
    calls = [call for call in tree.find_all(BUILDER) if tree.shape[call + 1] == ord(")") and tree.role[call] != DEF]
    if not calls:
        return [], {}
    tracer = _Tracer(tree, body_starts, spelled)
    opcodes: dict[int, bytes] = {}
    built: dict[int, dict[str, None]] = {}
    for call in calls:
        if words := tracer.opcodes_of(call):
            labels = built[tree.offset[call]] = {}
            for word in words:
                opcodes[word] = spelled.get(word) or tree.names[word]
                labels[opcodes[word].decode(errors="replace")] = None
    return (_by_statement(tree, statements, built) if built else []), dict(sorted(opcodes.items()))


def _by_statement(tree: Tree, statements: Statements | None, built: dict[int, dict[str, None]]) -> list[Labelled]:
    if statements is None:
        starts = np.concatenate(((0,), (np.frombuffer(tree.text, np.uint8) == 10).nonzero()[0] + 1))
        statements = Statements(starts, np.arange(len(starts)))
    starts, heads = statements
    last_pieces = np.zeros(len(heads), np.intp)
    np.maximum.at(last_pieces, heads, np.arange(len(heads)))
    found = heads[starts.searchsorted(list(built), "right") - 1]
    limits = np.append(starts, len(tree.text))[last_pieces[found] + 1]
    merged: dict[Span, dict[str, None]] = defaultdict(dict)
    for start, limit, labels in zip(starts[found].tolist(), limits.tolist(), built.values(), strict=True):
        merged[start, limit].update(labels)
    # A piece runs on to the next statement, over comments and the braces of blocks that end.
    return sorted(
        Labelled(start, start + len(tree.code[start:limit].rstrip(b" \t\n\0{}")), tuple(labels))
        for (start, limit), labels in merged.items()
    )


class _Tracer:
    def __init__(self, tree: Tree, body_starts: dict[int, int], spelled: dict[int, bytes]) -> None:
        self.tree, self.shape, self.body_starts, self.spelled = tree, tree.shape, body_starts, spelled
        self.budget = 20 * tree.size + _MOST_STEPS

    def opcodes_of(self, call: int) -> list[int]:
        tree, shape = self.tree, self.shape
        builder = tree.name(call)
        start, stop = tree.inside(call + 1)
        if builder == b"getNode" and shape.find(b",", start, stop) < 0:
            return []
        places = BUILDERS[builder]
        if places == (0,) and shape.startswith(b"iQi,", start):
            return [tree.word[start + 2]]
        arguments = list(tree.arguments(call + 1))
        candidates = [arguments[index] for index in places if index < len(arguments)]
        if builder != b"BuildMI":
            return self._trace(candidates, needs_descriptor=False)
        # Its overloads put the descriptor third or fourth, next to a location and a register.
        for first, end in candidates:
            if shape[end - 1] == ord(")") and tree.name(end - 2) == b"get" and any(tree.arguments(end - 1)):
                return self._trace([(first, end)], needs_descriptor=True)
        return self._trace(candidates, needs_descriptor=True)

    def _trace(self, expressions: list[Span], *, needs_descriptor: bool) -> list[int]:
        """The opcodes that expressions may evaluate to. With `needs_descriptor`, only those passed through `get`."""
        tree, shape = self.tree, self.shape
        words: list[int] = []
        pending = [(start, stop, needs_descriptor) for start, stop in expressions]
        seen = set(pending)
        while pending:
            start, stop, outside = pending.pop()
            self.budget -= 1 + (stop - start) // 16
            inner: list[Span] = []
            if shape.find(b"?", start, stop) >= 0:
                inner = _branches(shape, start, stop)
            elif _NAME.fullmatch(shape, start, stop) or _ELEMENT.fullmatch(shape, start, stop):
                name = shape.rfind(b"i", start, stop)
                values = None if tree.word[name] in self.spelled else self._values(name)
                if values is not None:
                    inner = values
                elif not outside and name == stop - 1 and self._is_constant(name):
                    words.append(tree.word[name])
            elif _WRAPPER.fullmatch(shape, start, stop):
                inner = list(tree.arguments(stop - 1))
            elif _CAST.match(shape, start, stop):
                inner = [(start + 1, stop)]
            elif call := _CALL.fullmatch(shape, start, stop):
                callee, argument = tree.name(call.start(1)), tree.inside(stop - 1)
                if callee in _TRANSPARENT:
                    inner, outside = [argument], False
                elif callee.isupper() and shape[slice(*argument)] == b"iQi":
                    # A macro such as `IF_ENABLED(X86::ADD32rm)` picks that opcode or a variant of it.
                    inner = [argument]
                elif callee == b"getOpcodeForOffset":
                    inner = list(tree.arguments(stop - 1))[:1]
                else:
                    inner = self._choices(stop - 1)
            if not inner and shape[stop - 1] == ord(")"):
                inner = self._results(start, stop)
            for span in inner:
                if (step := (*span, outside)) not in seen:
                    seen.add(step)
                    pending.append(step)
        return sorted(set(words))

    def _choices(self, closer: int) -> list[Span]:
        """A call given several of one target's opcodes, as in `bySize(X86::NEG64m, X86::NEG32m)`, picks one."""
        tree = self.tree
        by_namespace = defaultdict(list)
        for start, stop in tree.arguments(closer):
            if self.shape[start:stop] == b"iQi" and tree.name(start) not in _NO_OPCODES:
                by_namespace[tree.name(start)].append((start, stop))
        return [span for spans in by_namespace.values() if len(spans) > 1 for span in spans]

    def _results(self, start: int, stop: int) -> list[Span]:
        """What a `StringSwitch`, or a lambda that is called on the spot, may give."""
        tree, shape = self.tree, self.shape
        if chain := _CHAIN.fullmatch(shape, start, stop):
            if tree.name(chain.start(1)) != b"StringSwitch":
                return []
            closers = range(chain.end(1) + 4, stop, 3)
            return [span for closer in closers for span in list(tree.arguments(closer))[-1:]]
        results = []
        blocks = [stop - 2] if _CALLED_LAMBDA.fullmatch(shape, start, stop) else []
        while blocks and self.budget > 0:
            first, end = tree.inside(blocks.pop())
            self.budget -= 1 + (end - first) // 16
            results += [found.span(1) for found in _RETURN.finditer(shape, first, end)]
            blocks += [found.start() for found in _INNER_BLOCK.finditer(shape, first, end)]
        return results

    def _is_constant(self, position: int) -> bool:
        return self.tree.word[position] in self.spelled or _CONSTANT.match(self.tree.name(position)) is not None

    @cached_property
    def _assignments(self) -> tuple[list[int], list[bytes], list[int]]:
        """The offset, name and position of each definition of, and assignment to, a plain name, in text order."""
        tree = self.tree
        positions = ((tree.roles == DEF) | (tree.roles == WRITE)).nonzero()[0]
        before = tree.kinds[positions - 1]
        positions = positions[(tree.kinds[positions] == IDENTIFIER) & (before != ord(".")) & (before != ord("A"))]
        positions = positions[tree.starts[positions].argsort()]
        names = list(map(tree.names.__getitem__, tree.words[positions].tolist()))
        return tree.starts[positions].tolist(), names, positions.tolist()

    def _earlier_assignments(self, use: int, function_start: int) -> list[int]:
        """The positions in this function that set the same name, nearest first."""
        offsets, names, positions = self._assignments
        last = bisect_left(offsets, self.tree.offset[use])
        first = max(bisect_left(offsets, function_start), last - _MOST_STEPS)
        self.budget -= (last - first) // 16
        return list(compress(positions[first:last], map(self.tree.name(use).__eq__, names[first:last])))[::-1]

    def _values(self, use: int) -> list[Span] | None:
        """The expressions that may have given a variable its value here. None if no such variable is in sight."""
        tree, shape = self.tree, self.shape
        if self.budget < 0:
            return []
        around = self._surroundings(use)
        values: list[Span] = []
        for position in self._earlier_assignments(use, self._function_start(around)):
            self.budget -= 1
            group, offset = tree.group[position], tree.offset[position]
            if tree.role[position] == DEF:
                if self._is_in_sight(position, around):
                    return values + self._value(position, use)
                # What was assigned since then, and within its scope, went to this other variable.
                scope_end = self._scope_end(position)
                while values and tree.offset[values[-1][0]] <= scope_end:
                    values.pop()
            elif value := self._value(position, use):
                values += value
                is_certain = shape[position - 1] in b";BZL" and shape[position + 1] == ord("=") and group in around
                if is_certain and shape.find(b"L", position, around[group]) < 0 and not self._has_arms(offset, use):
                    return values
        return values or None

    def _surroundings(self, position: int) -> dict[int, int]:
        """Each group around a position, innermost first, with the position in it that leads there."""
        around = {}
        for _ in range(_DEEPEST):
            group = self.tree.group[position]
            around[group] = position
            if self.shape[group] == ord("#"):
                break
            position = self.tree.partner[group]
        return around

    def _function_start(self, around: dict[int, int]) -> int:
        """The offset at which the outermost function around begins, its parameters included."""
        starts = [self.body_starts[group] for group in around if group in self.body_starts]
        return starts[-1] if starts else self.tree.offset[next(reversed(around))]

    def _is_in_sight(self, definition: int, around: dict[int, int]) -> bool:
        group = self.tree.group[definition]
        if group in around:
            return True
        # A parameter, or a variable in the head of an `if` or a loop, is visible in the statement that follows.
        closer = self.tree.partner[group]
        if self.shape[group] not in b"(H[" or (inner := around.get(self.tree.group[closer])) is None:
            return False
        return self.shape[group] == ord("[") or not _STATEMENT_END.search(self.shape, closer, inner)

    def _scope_end(self, definition: int) -> int:
        tree = self.tree
        closer = tree.partner[tree.group[definition]]
        if self.shape[closer] in b")W" and self.shape[closer + 1] in b"Z}":
            closer += 1
        return tree.offset[closer]

    def _has_arms(self, offset: int, use: int) -> bool:
        """Whether an `#else` lies between, so that an assignment may be compiled out."""
        return bool(self.tree.directives) and self.tree.code.find(b"#e", offset, self.tree.offset[use]) >= 0

    def _value(self, name: int, use: int) -> list[Span]:
        tree, shape = self.tree, self.shape
        after = name + 1
        while shape[after] == ord("]"):
            after += 1
        if shape[after] in b")}":
            return [tree.inside(after)] if shape[after] == ord(")") else [(after, after + 1)]
        if shape[after] not in b"=:":
            return []
        expression = _EXPRESSION.match(shape, after + 1, tree.stop[tree.group[name]])
        assert expression
        start, stop = expression.span()
        # In `Opc = Wide ? A : Opc`, the use comes before the assignment.
        if start == stop or tree.offset[use] <= tree.offset[stop - 1]:
            return []
        if shape.find(b"?", start, stop) < 0:
            start = max(start, shape.rfind(b"=", start, stop) + 1)
        return [(start, stop)]


def _branches(shape: bytearray, start: int, stop: int) -> list[Span]:
    """The values of a chain of ternaries: the parts that no `?` follows."""
    parts = []
    for mark in _TERNARY_MARK.finditer(shape, start, stop):
        if mark[0] == b":":
            parts.append((start, mark.start()))
        start = mark.end()
    return [*parts, (start, stop)]
