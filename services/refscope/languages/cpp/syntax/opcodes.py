"""Says where the opcode that an expression evaluates to may come from.

A function is walked in order, with a table of its variables for each open block. Each variable keeps every value that
it was given. A use takes them from the latest back, and stops at one that was certainly assigned on the way there: by
a statement of a block that is still open, with no label and no `#else` since.
"""

import re
from bisect import bisect_left
from typing import Final

from refscope.index.analysis import DESCRIPTOR, INTRINSIC, RESULT
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.nodes import (
    Assignment,
    Block,
    Cast,
    Conditional,
    Control,
    Group,
    Jump,
    Lambda,
    Member,
    Name,
    Node,
    Postfix,
    Subscript,
    Unary,
)
from refscope.languages.cpp.syntax.tokens import Token

# Unqualified and not local, a name is an opcode only if it looks like one: `G_ADD` or `MOVi`, but not `Opcode`.
_CONSTANT: Final = re.compile(r"(?!\w*Op(?:c|code)?\Z)(?:[A-Z][A-Z0-9]|[A-Za-z0-9]+_\w|t2?[A-Z]{2}|Op[A-Z])")
# Calls that hand on the opcode given to them.
TRANSPARENT: Final = frozenset(["get", "pseudoToMCOpcode", "NodeType", "ID"])
NO_OPCODES: Final = frozenset(["std", "MVT", "CmpInst", "ICmpInst", "FCmpInst"])
# Far above real code. It keeps generated code linear.
_MOST_VALUES: Final = 2000

# A token, a slot and traits. With the slot NAMED the token names an opcode. With any other it names a helper, from
# which the opcode comes through that slot.
Origin = tuple[Token, int, int]
NAMED: Final = 1 << 30


class OpenBlock:
    def __init__(self) -> None:
        self.variables: dict[str, Local] = {}
        self.is_open = True
        self.last_label = -1


class Value:
    """`block` is set if the assignment is one of its statements."""

    def __init__(self, origins: list[Origin], offset: int, block: OpenBlock | None) -> None:
        self.origins = origins
        self.offset = offset
        self.block = block


class Local:
    def __init__(self, name: Token, value: Value) -> None:
        self.name = name
        self.values = [value]
        # Whether a call that is given it may be what sets it.
        self.is_unset = False


class Opcodes:
    """`arm_ends` are the offsets of the `#else`s and `#endif`s."""

    def __init__(self, arm_ends: list[int]) -> None:
        self.arm_ends = arm_ends
        self.blocks: list[OpenBlock] = []
        # What comes out of a call matters only in code that builds an instruction.
        self.follows_calls = True

    def local(self, name: str) -> Local | None:
        for block in reversed(self.blocks):
            if name in block.variables:
                return block.variables[name]
        return None

    def origins(self, node: Node) -> list[Origin]:
        if isinstance(node, Name):
            return self._named(node)
        if isinstance(node, Postfix):
            return self._of_postfix(node)
        if isinstance(node, Conditional):
            return self._any_of(node.values)
        if isinstance(node, Group):
            return self._any_of(node.items)
        if isinstance(node, Assignment):
            return self.origins(node.value)
        if isinstance(node, Cast) or (isinstance(node, Unary) and t.is_pointer_operator(node.operator.kind)):
            return self._any_of(node.children())
        return []

    def _any_of(self, nodes: list[Node]) -> list[Origin]:
        if len(nodes) == 1:
            return self.origins(nodes[0])
        origins = [origin for node in nodes for origin in self.origins(node)]
        return origins if len(origins) < 2 else list(dict.fromkeys(origins))[:_MOST_VALUES]

    def _named(self, name: Name) -> list[Origin]:
        if name.token.kind != t.NAME:
            return []
        if name.qualifier is not None or name.is_global:
            is_intrinsic = name.qualifier is not None and name.qualifier.text == "Intrinsic"
            return [(name.token, NAMED, INTRINSIC if is_intrinsic else 0)]
        local = self.local(name.text)
        if local is None:
            return [(name.token, NAMED, 0)] if _CONSTANT.match(name.text) else []
        if len(local.values) == 1:
            return local.values[0].origins
        origins: list[Origin] = []
        for value in reversed(local.values[-_MOST_VALUES:]):
            origins += value.origins
            block = value.block
            if len(origins) > _MOST_VALUES or (
                block is not None
                and block.is_open
                and block.last_label < value.offset
                and bisect_left(self.arm_ends, value.offset) == bisect_left(self.arm_ends, name.token.start)
            ):
                break
        return origins if len(origins) < 2 else list(dict.fromkeys(origins))

    def _of_postfix(self, chain: Postfix) -> list[Origin]:
        head, last = chain.head, chain.suffixes[-1]
        if isinstance(last, Subscript):
            is_element = all(isinstance(suffix, Subscript) for suffix in chain.suffixes)
            is_variable = isinstance(head, Name) and head.qualifier is None and self.local(head.text) is not None
            return self.origins(head) if is_element and is_variable else []
        if not isinstance(last, Group):
            return []
        if isinstance(head, Name) and head.text == "StringSwitch":
            return self._any_of([suffix.children()[-1] for suffix in chain.suffixes[1:] if suffix.children()])
        callee = chain.suffixes[-2] if len(chain.suffixes) > 1 else head
        if isinstance(callee, Lambda):
            return self._any_of(_returned(callee.body))
        if isinstance(callee, Group):
            # `(unsigned)(x)`
            return self.origins(last) if callee is head else []
        name = callee.name if isinstance(callee, Member) else callee
        return self._of_call(name, last.items) if isinstance(name, Name) else []

    def _of_call(self, callee: Name, arguments: list[Node]) -> list[Origin]:
        if callee.text in TRANSPARENT:
            given = self.origins(arguments[0]) if len(arguments) == 1 else []
            return [(token, slot, traits | DESCRIPTOR) for token, slot, traits in given]
        if callee.text == "getOpcodeForOffset":
            return self._any_of(arguments[:1])
        picked = self._any_of(_choices(callee.text, arguments)) if arguments else []
        return [*picked, (callee.token, RESULT, 0)] if self.follows_calls else picked


def _choices(callee: str, arguments: list[Node]) -> list[Node]:
    """The arguments of which a call seems to pick one."""
    by_namespace: dict[str, list[Node]] = {}
    for argument in arguments:
        if isinstance(argument, Name) and argument.qualifier is not None and argument.qualifier.qualifier is None:
            by_namespace.setdefault(argument.qualifier.text, []).append(argument)
    # A macro such as `IF_ENABLED(X86::ADD32rm)` picks that opcode or a variant of it.
    if by_namespace and len(arguments) == 1 and callee.isupper():
        return arguments
    # A call that is given several of one target's opcodes, as in `bySize(X86::NEG64m, X86::NEG32m)`, picks one.
    choices = [names for namespace, names in by_namespace.items() if len(names) > 1 and namespace not in NO_OPCODES]
    return [name for names in choices for name in names]


def _returned(statement: Node) -> list[Node]:
    if isinstance(statement, Jump):
        return statement.children()
    if isinstance(statement, Block):
        return [value for inner in statement.statements for value in _returned(inner)]
    if isinstance(statement, Control):
        return [value for clause in statement.clauses for value in _returned(clause.body)]
    return []
