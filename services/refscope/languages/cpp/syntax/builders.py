"""Finds the calls that build an instruction, and follows each one's opcode back to where it is named.

A function is walked in order, with a table of its variables for each open block. Each variable keeps every value that
it was given. A use takes them from the latest back, and stops at one that was certainly assigned on the way there: by
a statement of a block that is still open, with no label and no `#else` since.
"""

import re
from bisect import bisect_left
from typing import Final

from refscope.index.analysis import CALL
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.nodes import (
    Assignment,
    Block,
    Cast,
    Conditional,
    Control,
    Group,
    Jump,
    Label,
    Lambda,
    Member,
    Name,
    Node,
    Postfix,
    Subscript,
    Unary,
    Variable,
)
from refscope.languages.cpp.syntax.tokens import Token

# Each builder with the positions at which its opcode may stand.
BUILDERS: Final[dict[str, list[int]]] = {
    "BuildMI": [2, 3],
    "buildInstr": [0],
    "buildInstrNoInsert": [0],
    "buildIntrinsic": [0],
    "getMachineNode": [0],
    "getNode": [0],
    "getMemIntrinsicNode": [0],
    "SelectNodeTo": [1],
    "MorphNodeTo": [1],
    "CreateMachineInstr": [0],
    "setDesc": [0],
    "MCInstBuilder": [0],
    "setOpcode": [0],
    "CreateIntrinsic": [0, 1],
    "CreateUnaryIntrinsic": [0],
    "CreateBinaryIntrinsic": [0],
    "getDeclaration": [1],
    "getOrInsertDeclaration": [1],
    "getIntrinsic": [0],
}
# These take a type where they may take the intrinsic, or have namesakes, so only an `Intrinsic::X` counts.
_OF_INTRINSICS: Final = frozenset(["CreateIntrinsic", "getDeclaration", "getOrInsertDeclaration", "getIntrinsic"])
# Unqualified and not local, a name is an opcode only if it looks like one: `G_ADD` or `MOVi`, but not `Opcode`.
_CONSTANT: Final = re.compile(r"(?!\w*Op(?:c|code)?\Z)(?:[A-Z][A-Z0-9]|[A-Za-z0-9]+_\w|t2?[A-Z]{2}|Op[A-Z])")
# Calls that hand on the opcode given to them.
_TRANSPARENT: Final = frozenset(["get", "pseudoToMCOpcode", "NodeType", "ID"])
_NO_OPCODES: Final = frozenset(["std", "MVT", "CmpInst", "ICmpInst", "FCmpInst"])
# Far above real code. It keeps generated code linear.
_MOST_VALUES: Final = 2000

# The name of an opcode, and whether it has passed through `get`, which makes a descriptor of it.
_Opcode = tuple[Token, bool]


class _OpenBlock:
    def __init__(self) -> None:
        self.variables: dict[str, list[_Value]] = {}
        self.is_open = True
        self.last_label = -1


class _Value:
    """`block` is set if the assignment is one of its statements."""

    def __init__(self, opcodes: list[_Opcode], offset: int, block: _OpenBlock | None) -> None:
        self.opcodes = opcodes
        self.offset = offset
        self.block = block


class Builders:
    """`built` has each call's offset with its opcodes. `arm_ends` are the offsets of the `#else`s and `#endif`s."""

    def __init__(self, arm_ends: list[int]) -> None:
        self.built: list[tuple[int, list[Token]]] = []
        self._arm_ends = arm_ends
        self._blocks: list[_OpenBlock] = []
        self._intrinsics: set[Token] = set()

    def search(self, node: Node) -> None:
        self._walk_scope([node], False)

    def _walk_scope(self, nodes: list[Node], are_statements: bool) -> None:
        block = _OpenBlock()
        self._blocks.append(block)
        for node in nodes:
            if isinstance(node, Label):
                block.last_label = node.tokens[0].start
            else:
                self._walk(node, block if are_statements else None)
        self._blocks.pop().is_open = False

    def _walk(self, node: Node, block: _OpenBlock | None) -> None:
        if isinstance(node, Name):
            return
        if isinstance(node, Block):
            self._walk_scope(node.statements, True)
        elif isinstance(node, Control):
            self._walk_scope([child for clause in node.clauses for child in clause.children()], False)
        elif isinstance(node, Lambda):
            self._walk_scope(node.children(), False)
        else:
            for child in node.children():
                self._walk(child, None)
            if isinstance(node, Postfix):
                self._find_calls(node)
            elif isinstance(node, Assignment) and node.operator.kind == t.ASSIGN:
                self._assign(node, block)
            elif isinstance(node, Variable) and node.name is not None:
                opcodes = [] if node.initializer is None else self._opcodes(node.initializer)
                self._blocks[-1].variables[node.name.text] = [_Value(opcodes, node.name.token.start, None)]

    def _assign(self, assignment: Assignment, block: _OpenBlock | None) -> None:
        target = assignment.target
        if isinstance(target, Postfix) and all(isinstance(suffix, Subscript) for suffix in target.suffixes):
            target, block = target.head, None
        if isinstance(target, Name) and target.qualifier is None:
            value = _Value(self._opcodes(assignment.value), target.token.start, block)
            values = self._values(target.text)
            if values is None:
                self._blocks[0].variables[target.text] = [value]
            else:
                values.append(value)

    def _values(self, name: str) -> list[_Value] | None:
        for block in reversed(self._blocks):
            if name in block.variables:
                return block.variables[name]
        return None

    def _find_calls(self, chain: Postfix) -> None:
        callee = chain.head
        for suffix in chain.suffixes:
            name = callee.name if isinstance(callee, Member) else callee
            if isinstance(name, Name) and name.token.role == CALL and name.text in BUILDERS:
                self._add_call(name, suffix.children())
            callee = suffix

    def _add_call(self, builder: Name, arguments: list[Node]) -> None:
        if builder.text == "getNode" and len(arguments) < 2:
            return
        candidates = [arguments[index] for index in BUILDERS[builder.text] if index < len(arguments)]
        # BuildMI's overloads put the descriptor third or fourth, next to a location and a register.
        opcodes = [
            token
            for candidate in candidates
            for token, is_descriptor in self._opcodes(candidate)
            if is_descriptor or builder.text != "BuildMI"
        ]
        if builder.text in _OF_INTRINSICS:
            opcodes = [token for token in opcodes if token in self._intrinsics]
        if opcodes:
            self.built.append((builder.token.start, opcodes))

    def _opcodes(self, node: Node) -> list[_Opcode]:
        """What an expression may evaluate to."""
        if isinstance(node, Name):
            return self._named(node)
        if isinstance(node, Postfix):
            return self._of_postfix(node)
        if isinstance(node, Conditional):
            return self._any_of(node.values)
        if isinstance(node, Group):
            return self._any_of(node.items)
        if isinstance(node, Assignment):
            return self._opcodes(node.value)
        if isinstance(node, Cast) or (isinstance(node, Unary) and t.is_pointer_operator(node.operator.kind)):
            return self._any_of(node.children())
        return []

    def _any_of(self, nodes: list[Node]) -> list[_Opcode]:
        return list(dict.fromkeys([opcode for node in nodes for opcode in self._opcodes(node)]))[:_MOST_VALUES]

    def _named(self, name: Name) -> list[_Opcode]:
        if name.token.kind != t.NAME:
            return []
        if name.qualifier is not None and name.qualifier.text == "Intrinsic":
            self._intrinsics.add(name.token)
        if name.qualifier is not None or name.is_global:
            return [(name.token, False)]
        values = self._values(name.text)
        if values is None:
            return [(name.token, False)] if _CONSTANT.match(name.text) else []
        opcodes: list[_Opcode] = []
        for value in reversed(values[-_MOST_VALUES:]):
            opcodes += value.opcodes
            block = value.block
            if len(opcodes) > _MOST_VALUES or (
                block is not None
                and block.is_open
                and block.last_label < value.offset
                and bisect_left(self._arm_ends, value.offset) == bisect_left(self._arm_ends, name.token.start)
            ):
                break
        return list(dict.fromkeys(opcodes)) if len(values) > 1 else opcodes

    def _of_postfix(self, chain: Postfix) -> list[_Opcode]:
        head, last = chain.head, chain.suffixes[-1]
        if isinstance(last, Subscript):
            is_element = all(isinstance(suffix, Subscript) for suffix in chain.suffixes)
            is_variable = isinstance(head, Name) and head.qualifier is None and self._values(head.text) is not None
            return self._opcodes(head) if is_element and is_variable else []
        if not isinstance(last, Group):
            return []
        if isinstance(head, Name) and head.text == "StringSwitch":
            return self._any_of([suffix.children()[-1] for suffix in chain.suffixes[1:] if suffix.children()])
        callee = chain.suffixes[-2] if len(chain.suffixes) > 1 else head
        if isinstance(callee, Lambda):
            return self._any_of(_returned(callee.body))
        if isinstance(callee, Group):
            # `(unsigned)(x)`
            return self._opcodes(last) if callee is head else []
        name = callee.name if isinstance(callee, Member) else callee
        return self._of_call(name.text, last.items) if isinstance(name, Name) else []

    def _of_call(self, callee: str, arguments: list[Node]) -> list[_Opcode]:
        if callee in _TRANSPARENT:
            return [(token, True) for token, _ in self._any_of(arguments)] if len(arguments) == 1 else []
        if callee == "getOpcodeForOffset":
            return self._any_of(arguments[:1])
        by_namespace: dict[str, list[Node]] = {}
        for argument in arguments:
            if isinstance(argument, Name) and argument.qualifier is not None and argument.qualifier.qualifier is None:
                by_namespace.setdefault(argument.qualifier.text, []).append(argument)
        # A macro such as `IF_ENABLED(X86::ADD32rm)` picks that opcode or a variant of it.
        if by_namespace and len(arguments) == 1 and callee.isupper():
            return self._any_of(arguments)
        # A call that is given several of one target's opcodes, as in `bySize(X86::NEG64m, X86::NEG32m)`, picks one.
        choices = [
            names for namespace, names in by_namespace.items() if len(names) > 1 and namespace not in _NO_OPCODES
        ]
        return self._any_of([name for names in choices for name in names])


def _returned(statement: Node) -> list[Node]:
    if isinstance(statement, Jump):
        return statement.children()
    if isinstance(statement, Block):
        return [value for inner in statement.statements for value in _returned(inner)]
    if isinstance(statement, Control):
        return [value for clause in statement.clauses for value in _returned(clause.body)]
    return []
