"""Records what a class derives from, what a method overrides, and what is another name for a class or a member.

Lookup stops at a base that has no scope, but an ancestry must not end there in silence. If the base is an instance of a
template whose specialization cannot be told, the template is an ancestor, and so is whatever all of its definitions
derive from. If it could not be resolved at all, it is recorded as it is written, with a mark that more may lie beyond.
"""

from typing import Final

from refscope.index.symbols import UNKNOWN_CLASS, Symbol
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.nodes import Name
from refscope.languages.cpp.syntax.tokens import Token
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.conversions import function_of
from refscope.links.cpp.sema.lookup import is_in_template, targets_of
from refscope.links.cpp.sema.statements import Statements
from refscope.links.cpp.sema.symbols import symbol_of
from refscope.links.cpp.sema.templates import parameters_of
from refscope.links.cpp.sema.types import Binding, Scope, Type
from refscope.links.cpp.sema.unit import TranslationUnit

_UNKNOWN: Final = Symbol(UNKNOWN_CLASS, UNKNOWN_CLASS, "type")


class Ancestry(Statements):
    def __init__(self, unit: TranslationUnit) -> None:
        super().__init__(unit)
        self._shared_ancestors: dict[Binding, dict[Symbol, int]] = {}

    def note_bases(self, token: Token, heir: Binding, inside: Scope) -> None:
        symbol = symbol_of(heir, self.files)
        for ancestor, depth in self._ancestry(inside).items():
            self.recorder.note_ancestor(token, symbol, ancestor, depth)

    def note_overridden(self, token: Token, method: Binding) -> None:
        symbol, overridden = symbol_of(method, self.files), self.overridden(method)
        for ancestor, depth in overridden:
            self.recorder.note_ancestor(token, symbol, symbol_of(ancestor, self.files), depth)
        for each, depth in [(method, 0), *overridden]:
            function = function_of(each)
            if function is not None and function.signature.is_override and not self.overridden(each):
                name = symbol.qualified_name.rpartition("::")[2]
                unknown = Symbol(symbol.name, f"{UNKNOWN_CLASS}::{name}", "method")
                self.recorder.note_ancestor(token, symbol, unknown, depth + 1)

    def note_alias(self, token: Token, alias: Binding, type: Type) -> None:
        named = self._class_of(type)
        if named is not None and not type.reference and alias.scope.kind != types.BLOCK_SCOPE:
            self.recorder.note_ancestor(token, symbol_of(alias, self.files), named, 0)

    def note_using(self, name: Name, inside: Scope) -> None:
        """With `using Base::f`, the class's own `f` does not hide the base's."""
        for target in targets_of(self.find_quietly(name, inside), False):
            if target.kind == e.FUNCTION:
                member = symbol_of(target, self.files)
                own = Symbol(member.name, inside.prefix + member.qualified_name.rpartition("::")[2], member.kind)
                self.recorder.note_ancestor(name.token, own, Symbol(member.name, member.qualified_name, member.kind), 0)

    def _ancestry(self, scope: Scope) -> dict[Symbol, int]:
        """Each ancestor with its least depth."""
        found: dict[Symbol, int] = {}
        for each, depth in [(scope, 0), *self.ancestors(scope)]:
            named = self._class_of(each.type) if depth and each.type is not None else None
            if named is not None:
                found[named] = min(depth, found.get(named, depth))
            self.bases(each)
            for written, type in each.open_bases or []:
                for ancestor, further in self._beyond(written.specifiers.name, type, each).items():
                    found[ancestor] = min(depth + further, found.get(ancestor, depth + further))
        return found

    def _class_of(self, type: Type) -> Symbol | None:
        bare = type.bare
        if bare.kind != types.CLASS or bare.binding is None or bare.binding.entity is None:
            return None
        definition = bare.binding.entity if bare.scope is None else bare.scope.definition
        return symbol_of(Binding(e.CLASS, definition, bare.binding.scope, 0), self.files)

    def _beyond(self, name: Name | None, type: Type, heir: Scope) -> dict[Symbol, int]:
        """A base that has no scope, and its ancestors."""
        named, template = self._class_of(type), type.bare.binding
        if named is not None and template is not None:
            further = self._shared_by_definitions(template)
            return {named: 1} | {each: depth + 1 for each, depth in further.items() if each != named}
        if name is None or self._is_dependent(name, heir):
            return {}
        written = Symbol(name.text, "::".join([part.text for part in name.parts()]), "type")
        # The standard library's classes derive from none of the tree's.
        return {written: 1} if written.qualified_name.startswith("std::") else {written: 1, _UNKNOWN: 2}

    def _shared_by_definitions(self, template: Binding) -> dict[Symbol, int]:
        shared = self._shared_ancestors.get(template)
        if shared is not None:
            return shared
        if not self.descend():
            return {_UNKNOWN: 1}
        # A template that derives from another instance of itself gains nothing by that.
        self._shared_ancestors[template] = {}
        ancestries: list[dict[Symbol, int]] = []
        for definition in self.definitions(template):
            around = self.template_scope(parameters_of(definition), [], template.scope)
            ancestries.append(self._ancestry(self.class_scope(Type(types.CLASS), definition, around)))
        self.ascend()
        first = ancestries[0] if ancestries else {_UNKNOWN: 1}
        shared = {each: depth for each, depth in first.items() if all(each in other for other in ancestries)}
        self._shared_ancestors[template] = shared
        return shared

    def _is_dependent(self, base: Name, heir: Scope) -> bool:
        """It is one class or another in each instance of the heir, so nothing is missing."""
        outermost = base.parts()[0]
        if outermost.token.kind == t.DECLTYPE or heir.parent is None:
            return True
        if not is_in_template(heir):
            return False
        found = self.find_quietly(outermost, heir.parent)
        return len(found) > 0 and (found[0].kind > e.NAMESPACE_ALIAS or len(self.find_quietly(base, heir.parent)) > 0)
