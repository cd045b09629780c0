"""Finds the calls that build an instruction, and the places where an opcode goes into a helper or comes out of one."""

import re
from typing import Final

from refscope.index.analysis import CALL, DESCRIPTOR, INTRINSIC, RESULT, out_slot
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.nodes import (
    REFERENCE,
    Assignment,
    Block,
    Control,
    Function,
    FunctionLayer,
    Group,
    Jump,
    Label,
    Lambda,
    Literal,
    Member,
    Name,
    Node,
    Postfix,
    Subscript,
    TypeId,
    Variable,
)
from refscope.languages.cpp.syntax.opcodes import (
    NAMED,
    NO_OPCODES,
    TRANSPARENT,
    Local,
    Opcodes,
    OpenBlock,
    Origin,
    Value,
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
# MLIR's builders take the operation's class as a template argument, or are its own `create`.
_OF_OPERATIONS: Final = frozenset(["create", "createOrFold", "replaceOpWithNewOp"])
# A dialect's own wrappers of those, such as `createOpAndInfer<AddOp>` and `replaceOpWithNewBufferizedOp<LoadOp>`.
_WRAPPER: Final = re.compile(r"(?:create|replace|gen)(?=[A-Z])\w*Op")


class Builders(Opcodes):
    """Walks a file's code, and fills three lists. `spelled` has the qualified names as they are written, by offset.

    `built` has each builder's offset with the opcodes that are named in its own function. `demands` has each
    builder's offset with an origin that is a helper, and the traits that an opcode from there must have.
    `supplies` has a helper, a slot, and the origins of what is put into that slot.
    """

    def __init__(self, arm_ends: list[int], spelled: dict[int, str]) -> None:
        super().__init__(arm_ends)
        self.built: list[tuple[int, list[Token]]] = []
        self.demands: list[tuple[int, Origin, int]] = []
        self.supplies: list[tuple[Token, int, list[Origin]]] = []
        # For each name that means a local lambda, its own definition too, the name in that definition.
        self.lambdas: dict[Token, Token] = {}
        self._spelled = spelled
        # The name of the function or lambda that a `return` would leave.
        self._helper: Token | None = None

    def search(self, node: Node, has_builder: bool) -> None:
        self.follows_calls = has_builder
        self._walk_scope([node], False)

    def _walk_scope(self, nodes: list[Node], are_statements: bool) -> None:
        block = OpenBlock()
        self.blocks.append(block)
        for node in nodes:
            if isinstance(node, Label):
                block.last_label = node.tokens[0].start
            else:
                self._walk(node, block if are_statements else None)
        self.blocks.pop().is_open = False

    def _walk(self, node: Node, block: OpenBlock | None) -> None:
        if isinstance(node, (Name, Literal, Member)):
            return
        if isinstance(node, Block):
            self._walk_scope(node.statements, True)
        elif isinstance(node, Control):
            self._walk_scope([child for clause in node.clauses for child in clause.children()], False)
        elif isinstance(node, Lambda):
            self._walk_helper(node, node.signature, None)
        elif isinstance(node, Function):
            self._walk_helper(node, node.signature, None if node.name is None else node.name.token)
        elif isinstance(node, Variable):
            self._declare(node)
        elif isinstance(node, Postfix):
            self._walk(node.head, None)
            for suffix in node.suffixes:
                self._walk(suffix, None)
            self._find_calls(node)
        else:
            for child in node.children():
                self._walk(child, None)
            if isinstance(node, Assignment) and node.operator.kind == t.ASSIGN:
                self._assign(node, block)
            elif isinstance(node, Jump) and node.value is not None and self._helper is not None:
                self._supply(self._helper, RESULT, self.origins(node.value))

    def _walk_helper(self, node: Node, signature: FunctionLayer, name: Token | None) -> None:
        outer, block = self._helper, OpenBlock()
        self._helper = name
        self.blocks.append(block)
        outputs: list[tuple[int, Local]] = []
        slot = 0
        for child in node.children():
            self._walk(child, None)
            if slot < len(signature.parameters) and child is signature.parameters[slot]:
                parameter = signature.parameters[slot]
                if name is not None and parameter.name is not None:
                    local = block.variables[parameter.name.text]
                    local.values[0].origins = [*local.values[0].origins, (name, slot, 0)]
                    if _is_output(parameter.type):
                        outputs.append((slot, local))
                slot += 1
        if name is not None:
            for slot, local in outputs:
                self._supply(name, out_slot(slot), [origin for value in local.values for origin in value.origins])
        self.blocks.pop().is_open = False
        self._helper = outer

    def _declare(self, variable: Variable) -> None:
        name, initializer = variable.name, variable.initializer
        if isinstance(initializer, Lambda) and name is not None:
            self.lambdas[name.token] = name.token
            self._walk_helper(initializer, initializer.signature, name.token)
        elif initializer is not None:
            self._walk(initializer, None)
        if name is not None:
            origins = [] if initializer is None else self.origins(initializer)
            local = Local(name.token, Value(origins, name.token.start, None))
            local.is_unset = not variable.type.layers and not isinstance(initializer, (Group, Postfix))
            self.blocks[-1].variables[name.text] = local

    def _assign(self, assignment: Assignment, block: OpenBlock | None) -> None:
        target = assignment.target
        if isinstance(target, Postfix) and all(isinstance(suffix, Subscript) for suffix in target.suffixes):
            target, block = target.head, None
        if isinstance(target, Name) and target.qualifier is None:
            value = Value(self.origins(assignment.value), target.token.start, block)
            local = self.local(target.text)
            if local is None:
                self.blocks[0].variables[target.text] = Local(target.token, value)
            else:
                local.values.append(value)

    def _find_calls(self, chain: Postfix) -> None:
        callee = chain.head
        for suffix in chain.suffixes:
            name = callee.name if isinstance(callee, Member) else callee
            if isinstance(name, Name) and name.token.role == CALL:
                if name.text in BUILDERS:
                    self._add_builder(name, suffix.children())
                elif (operation := _operation(name)) is not None:
                    self.built.append((name.token.start, [operation.token]))
                elif name.text not in TRANSPARENT:
                    self._add_call(name, name is chain.head, suffix.children())
            callee = suffix

    def _add_builder(self, builder: Name, arguments: list[Node]) -> None:
        if builder.text == "getNode" and len(arguments) < 2:
            return
        # BuildMI's overloads put the descriptor third or fourth, next to a location and a register.
        needs = DESCRIPTOR if builder.text == "BuildMI" else INTRINSIC if builder.text in _OF_INTRINSICS else 0
        opcodes: list[Token] = []
        for index in BUILDERS[builder.text]:
            for origin in self.origins(arguments[index]) if index < len(arguments) else []:
                token, slot, traits = origin
                if slot != NAMED:
                    self.demands.append((builder.token.start, origin, needs & ~traits))
                elif traits & needs == needs:
                    opcodes.append(token)
        if opcodes:
            self.built.append((builder.token.start, opcodes))

    def _add_call(self, callee: Name, is_plain: bool, arguments: list[Node]) -> None:
        called = self.local(callee.text) if is_plain and callee.qualifier is None else None
        if called is not None and called.name in self.lambdas:
            self.lambdas[callee.token] = called.name
        for slot, argument in enumerate(arguments):
            self._supply(callee.token, slot, self.origins(argument))
            if self.follows_calls and isinstance(argument, Name) and argument.qualifier is None:
                local = self.local(argument.text)
                if local is not None and local.is_unset:
                    local.values.append(Value([(callee.token, out_slot(slot), 0)], argument.token.start, None))

    def _supply(self, helper: Token, slot: int, origins: list[Origin]) -> None:
        """Keeps the opcodes, and the helper's own parameters if it returns them. Any other origin is two calls away."""
        if not origins:
            return
        kept = [
            origin
            for origin in origins
            if (self._may_be_opcode(origin[0]) if origin[1] == NAMED else slot == RESULT and origin[0] is helper)
        ]
        if kept:
            self.supplies.append((helper, slot, kept))

    def _may_be_opcode(self, name: Token) -> bool:
        return self._spelled.get(name.start, "").partition("::")[0] not in NO_OPCODES


def _is_output(type: TypeId) -> bool:
    return len(type.layers) == 1 and type.layers[0].kind == REFERENCE and not type.specifiers.is_const


def _operation(builder: Name) -> Name | None:
    """The class in `create<arith::AddIOp>` or `arith::AddIOp::create`."""
    owner = builder.qualifier
    if not builder.arguments:
        return owner if owner is not None and builder.text == "create" and owner.text.endswith("Op") else None
    first = builder.arguments[0]
    name = first.specifiers.name if isinstance(first, TypeId) else first
    if not isinstance(name, Name) or name.token.kind != t.NAME:
        return None
    if name.text.endswith("Op") and _WRAPPER.match(builder.text):
        return name
    return name if builder.text in _OF_OPERATIONS and (owner is None or name.text.endswith("Op")) else None
