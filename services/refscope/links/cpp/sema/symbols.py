"""Gives what a name was found to mean its stored form, a Symbol, and numbers those of one file."""

from refscope.index.symbols import Symbol
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.nodes import Enum, Function, Variable
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.entities import Entity
from refscope.links.cpp.sema.files import FileMacro, Files
from refscope.links.cpp.sema.types import Binding, Scope, namespace_around


class SymbolTable:
    def __init__(self) -> None:
        self.symbols: list[Symbol] = []
        self.is_local: list[bool] = []
        self._numbers: dict[Symbol, int] = {}
        self._locals: dict[str, int] = {}

    def number(self, symbol: Symbol) -> int:
        number = self._numbers.get(symbol)
        if number is None:
            number = self._numbers[symbol] = self._add(symbol, False)
        return number

    def _add(self, symbol: Symbol, is_local: bool) -> int:
        self.symbols.append(symbol)
        self.is_local.append(is_local)
        return len(self.symbols) - 1

    def local(self, name: str) -> int:
        number = self._locals.get(name)
        if number is None:
            number = self._locals[name] = self._add(Symbol(name, "", "local"), True)
        return number

    def macro(self, definition: FileMacro) -> int:
        name = definition.macro.name.text
        return self.number(Symbol(name, name, "macro", definition.file.stored_path))


def symbol_of(binding: Binding, files: Files) -> Symbol:
    """A header's entity nearly always has the same one, in every file that uses it."""
    entity, scope = binding.entity, binding.scope
    assert entity is not None
    if entity.key.startswith(e.FRIEND) or (entity.owner is not scope.table and entity.enum is None):
        return _symbol(entity, scope, files)
    if entity.symbol is None or entity.prefix != scope.prefix:
        entity.symbol, entity.prefix = _symbol(entity, scope, files), scope.prefix
    return entity.symbol


def _symbol(entity: Entity, scope: Scope, files: Files) -> Symbol:
    name = spelled = entity.token.text
    node, path = entity.node, files.numbered[entity.home].stored_path
    if entity.kind <= e.NAMESPACE_ALIAS:
        return Symbol(name, scope.prefix + name, "namespace")
    if entity.kind <= e.ALIAS:
        is_defined = entity.table is not None or entity.kind == e.ALIAS or isinstance(node, Enum)
        return Symbol(name, scope.prefix + name, "type", path if is_defined else "")
    if isinstance(node, Function) and node.name is not None:
        if node.name.is_destructor:
            spelled = "~" + name
        elif entity.token.kind != t.NAME:
            name, spelled = "operator", _operator_name(node)
        is_friend = entity.key.startswith(e.FRIEND)
        kind = "method" if scope.kind == types.CLASS_SCOPE and not is_friend else "function"
        prefix = namespace_around(scope).prefix if is_friend else scope.prefix
        return Symbol(name, prefix + spelled, kind, path, entity.overload)
    if isinstance(node, Variable):
        is_field = scope.kind == types.CLASS_SCOPE and not node.type.specifiers.is_static
        return Symbol(name, scope.prefix + name, "field" if is_field else "variable", path)
    return Symbol(name, scope.prefix + name, "enumerator", path)


def _operator_name(function: Function) -> str:
    name = function.name
    assert name is not None
    if name.conversion is None:
        return name.text
    specifiers = name.conversion.specifiers
    type = specifiers.builtin if specifiers.name is None else specifiers.name.text
    signs = "".join(["*&&"[min(layer.kind, 2)] for layer in name.conversion.layers])
    return f"operator {'const ' if specifiers.is_const else ''}{type}{' ' if signs else ''}{signs}"
