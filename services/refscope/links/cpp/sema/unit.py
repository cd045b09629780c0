"""What every step of semantic analysis shares: the translation unit, the bounds on work, and whether to record.

Semantic analysis is one class for each translation unit, built up in layers: this, then `lookup`, `templates`,
`evaluation`, `constants`, `conversions`, `overloads`, `calls`, `models`, `expressions`, `statements`, `ancestry`
and `walker`. To check a file, `name_checks`, `call_checks`, `operand_checks` and `class_checks` follow. The few steps
that a layer needs from a later one are declared here. All that it works out is forgotten with the unit, so no file's
answer can depend on which files were resolved before it.
"""

from abc import ABC, abstractmethod
from typing import Final

from refscope.languages.cpp.syntax.declarations import Parser
from refscope.languages.cpp.syntax.nodes import Name, Node, TypeId
from refscope.languages.cpp.syntax.tokens import Token
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.entities import Declarer
from refscope.links.cpp.sema.files import Files
from refscope.links.cpp.sema.recorder import Recorder
from refscope.links.cpp.sema.types import Binding, Scope, Type

# A header's position is its rank. The main file's tokens come after them all.
MAIN: Final = 1 << 24
_DEEPEST: Final = 90


class TranslationUnit:
    """The main file's own declarations have been entered, and what it includes is in sight."""

    def __init__(self, files: Files, parser: Parser, declarer: Declarer, recorder: Recorder, steps: int) -> None:
        self.files = files
        self.parser = parser
        self.declarer = declarer
        self.recorder = recorder
        self.steps = steps


class Sema(ABC):
    def __init__(self, unit: TranslationUnit) -> None:
        self.files, self.declarer, self.recorder = unit.files, unit.declarer, unit.recorder
        self.parser = unit.parser
        self.declarations = unit.declarer.declarations
        self.unknown = Type(types.UNKNOWN)
        self.invalid = Type(types.INVALID)
        self.global_scope = Scope(types.NAMESPACE_SCOPE, None)
        self.global_scope.table = self.declarations.table
        # Locals and template parameters give this as their scope. With their own, it would be freed only as a cycle.
        self.no_scope = Scope(types.BLOCK_SCOPE, None)
        # What is left of the work that the file may cost. Past it, whatever is not yet worked out is unknown.
        self.steps = unit.steps
        self.is_cut = False
        self._depth = 0
        # Off while a declaration is evaluated for the sake of some use of it.
        self.is_recording = True

    @abstractmethod
    def find(self, name: Name, scope: Scope, is_type: bool) -> list[Binding]: ...

    @abstractmethod
    def evaluate(self, type_id: TypeId, scope: Scope) -> Type: ...

    @abstractmethod
    def expand(self, node: Node, scope: Scope, into: list[Type]) -> None: ...

    @abstractmethod
    def scope_of(self, type: Type) -> Scope | None: ...

    @abstractmethod
    def expression(self, node: Node, scope: Scope) -> Type: ...

    @abstractmethod
    def returned_by(self, body: Node, scope: Scope) -> Type: ...

    @abstractmethod
    def constant(self, node: Node, scope: Scope) -> Type: ...

    @abstractmethod
    def value_of(self, binding: Binding, arguments: list[Type] | None) -> Type: ...

    @abstractmethod
    def statement(self, node: Node, scope: Scope) -> Type: ...

    @abstractmethod
    def local_declaration(self, node: Node, scope: Scope) -> None: ...

    def descend(self) -> bool:
        """False if the work is too deep or too much. Otherwise `ascend` must follow."""
        self.steps -= 1
        if self._depth >= _DEEPEST or self.steps < 0:
            return False
        self._depth += 1
        return True

    def ascend(self) -> None:
        self._depth -= 1

    def pause_recording(self) -> bool:
        """Gives the value to put back."""
        was_recording, self.is_recording = self.is_recording, False
        return was_recording

    def position_of(self, token: Token) -> int:
        serial: int = token.serial
        return self.files.numbered[-serial].rank if serial < 0 else MAIN + serial
