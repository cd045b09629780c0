"""Name lookup: in namespaces, through using-directives, in classes and their bases."""

from bisect import bisect_right
from operator import attrgetter
from typing import Final

from refscope.languages.cpp.syntax.nodes import Class, Function, Name, Namespace, TypeId, Using, Variable
from refscope.languages.cpp.syntax.tokens import Token
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.entities import Entity, Table
from refscope.links.cpp.sema.types import Binding, Nomination, Scope, Type
from refscope.links.cpp.sema.unit import MAIN, Sema, TranslationUnit

NOTHING: Final[list[Binding]] = []
NOTHING_NOMINATED: Final[list[Nomination]] = []
_MOST_ANCESTORS: Final = 200
_MOST_NOMINATIONS: Final = 200
_RANK: Final = attrgetter("file.rank")


class Lookup(Sema):
    def __init__(self, unit: TranslationUnit) -> None:
        super().__init__(unit)
        self._namespaces: dict[Table, Scope] = {self.declarations.table: self.global_scope}
        self.class_scopes: list[Scope] = []

    def close(self) -> None:
        """Breaks the cycles through scopes, which frees most of the unit far sooner than the collector would."""
        for scope in [*self._namespaces.values(), *self.class_scopes]:
            scope.own = scope.members = scope.directives = None
            if scope.type is not None:
                scope.type.scope = None

    def in_order(self, entities: list[Entity]) -> list[Entity]:
        """Those in sight, as a compiler would meet them. Each file's are in order already."""
        view = self.files.view
        seen = [entity for entity in entities if entity.file.view == view]
        for index in range(1, len(seen)):
            if seen[index - 1].file.rank > seen[index].file.rank:
                return sorted(seen, key=_RANK)
        return seen

    def _to_bind(self, entities: list[Entity]) -> list[Entity]:
        """Of a namespace's members of one name. Every header opens `std`, and the first to do so stands for all."""
        view = self.files.view
        first: Entity | None = None
        for entity in entities:
            if entity.kind != e.NAMESPACE:
                return self.in_order(entities)
            if entity.file.view == view and (first is None or entity.file.rank < first.file.rank):
                first = entity
        return [] if first is None else [first]

    def namespace(self, parent: Scope, name: str, table: Table) -> Scope:
        scope = self._namespaces.get(table)
        if scope is None:
            scope = self._namespaces[table] = Scope(types.NAMESPACE_SCOPE, parent)
            scope.table, scope.prefix, scope.depth = table, parent.prefix_of(name), parent.depth + 1
        return scope

    def namespace_at(self, names: list[str]) -> Scope:
        scope = self.global_scope
        for name in names:
            assert scope.table is not None
            scope = self.namespace(scope, name, scope.table.namespaces[name])
        return scope

    def namespace_of(self, binding: Binding) -> Scope | None:
        entity = binding.entity
        if entity is None:
            return None
        if binding.kind == e.NAMESPACE and entity.table is not None:
            return self.namespace(binding.scope, entity.key, entity.table)
        node = entity.node
        if not isinstance(node, Namespace) or node.target is None or not self.descend():
            return None
        found = self.find_quietly(node.target, binding.scope)
        scope = self.namespace_of(found[0]) if found and found[0] is not binding else None
        self.ascend()
        return scope

    def find_quietly(self, name: Name, scope: Scope) -> list[Binding]:
        was_recording = self.pause_recording()
        found = self.find(name, scope, False)
        self.is_recording = was_recording
        return found

    def own(self, scope: Scope, key: str) -> list[Binding]:
        """What a scope itself declares under this name, in order."""
        cache = scope.own
        if cache is not None:
            bindings = cache.get(key)
            if bindings is not None:
                return bindings
        entities = None if scope.table is None else scope.table.members.get(key)
        # A namespace's table is large, and the same names are missed in it again and again.
        if entities is None and scope.kind != types.NAMESPACE_SCOPE:
            return NOTHING
        if cache is None:
            cache = scope.own = {}
        # A using-declaration that leads back to itself then finds nothing.
        cache[key] = NOTHING
        if entities is None:
            return NOTHING
        bindings = self.bind(self._to_bind(entities) if scope.kind == types.NAMESPACE_SCOPE else entities, scope)
        cache[key] = bindings
        return bindings

    def bind(self, entities: list[Entity], scope: Scope) -> list[Binding]:
        """All declarations of one class, enum, namespace or variable share a binding, which is of its definition."""
        bindings: list[Binding] = []
        shared: Binding | None = None
        for entity in entities:
            if entity.kind == e.USING:
                bindings += self._bind_using(entity, scope)
            elif shared is None or shared.kind != entity.kind:
                bindings.append(Binding(entity.kind, entity, scope, self.position_of(entity.token)))
                if entity.kind != e.FUNCTION:
                    shared = bindings[-1]
                    shared.declarations = [entity]
            elif entity.kind > e.NAMESPACE_ALIAS:
                assert shared.entity is not None and shared.declarations is not None
                # The tree's own standard library takes the place of our description.
                if entity.table is not None and (shared.entity.table is None or shared.entity.file.rank == 0):
                    shared.entity = entity
                shared.declarations.append(entity)
        return bindings

    def _bind_using(self, entity: Entity, scope: Scope) -> list[Binding]:
        node = entity.node
        if not isinstance(node, Using) or not self.descend():
            return NOTHING
        if entity.key == e.CONSTRUCTORS:
            targets = [each for base in self.bases(scope) for each in self.own(base, e.CONSTRUCTORS)]
        else:
            targets = self.find_quietly(node.name, scope)
        self.ascend()
        position = self.position_of(entity.token)
        # One whose target is not known still hides what is further out.
        bindings = [Binding(e.USING, entity, scope, position) for _ in range(max(len(targets), 1))]
        for index in range(len(targets)):
            bindings[index].used = targets[index].target
        return bindings

    def bases(self, scope: Scope) -> list[Scope]:
        if scope.bases is not None:
            return scope.bases
        scope.bases = []
        node = None if scope.definition is None else scope.definition.node
        if not isinstance(node, Class) or not node.bases or scope.parent is None:
            return scope.bases
        if not self.descend():
            scope.has_unknown_base = scope.is_incomplete = True
            return scope.bases
        was_recording = self.pause_recording()
        named: list[Type] = []
        written: list[TypeId] = []
        for base in node.bases:
            self.expand(base, scope.parent, named)
            written += [base] * (len(named) - len(written))
        self.is_recording = was_recording
        found = [self.scope_of(each) if each.kind == types.CLASS else None for each in named]
        self.ascend()
        scope.bases = [each for each in found if each is not None and each is not scope]
        scope.has_unknown_base = len(scope.bases) < len(named)
        if scope.has_unknown_base:
            scope.open_bases = [(written[at], named[at]) for at in range(len(named)) if found[at] is None]
        # The language does not look into a base that depends on a template's parameter either.
        scope.is_incomplete = scope.has_unknown_base and not is_in_template(scope)
        # What was looked up meanwhile did not see the bases.
        scope.members = None
        return scope.bases

    def ancestors(self, scope: Scope) -> list[tuple[Scope, int]]:
        """Each with its distance, nearest first."""
        if self.steps < 0:
            return []
        found = [(base, 1) for base in self.bases(scope)]
        seen = {scope, *self.bases(scope)}
        index = 0
        while index < len(found) < _MOST_ANCESTORS:
            ancestor, depth = found[index]
            index += 1
            for base in self.bases(ancestor):
                if base not in seen:
                    seen.add(base)
                    found.append((base, depth + 1))
        self.steps -= len(found)
        return found

    def with_ancestors(self, scope: Scope | None) -> list[Scope]:
        return [] if scope is None else [scope, *[each for each, _ in self.ancestors(scope)]]

    def is_fully_known(self, scope: Scope) -> bool:
        ancestors = self.ancestors(scope)
        is_cut = self.steps < 0 or len(ancestors) >= _MOST_ANCESTORS
        return not (is_cut or scope.has_unknown_base or any(each.has_unknown_base for each, _ in ancestors))

    def member(self, scope: Scope, key: str) -> list[Binding]:
        """What `scope::key` finds."""
        if scope.kind == types.NAMESPACE_SCOPE:
            found = self.own(scope, key)
            for nomination in NOTHING_NOMINATED if found else self.nominations(scope):
                found = _merged(found, self.own(nomination.namespace, key))
            return found
        cached = None if scope.members is None else scope.members.get(key)
        if cached is not None:
            return cached
        found = self.own(scope, key)
        if not found and scope.kind == types.CLASS_SCOPE:
            found = self._injected_name(scope, key) or self._inherited(scope, key)
        if scope.members is None:
            scope.members = {}
        scope.members[key] = found
        return found

    def _injected_name(self, scope: Scope, key: str) -> list[Binding]:
        """Inside a class and those derived from it, its name means this very instance."""
        definition, type = scope.definition, scope.type
        if definition is None or definition.key != key or type is None or type.binding is None:
            return NOTHING
        injected = Binding(e.CLASS, definition, type.binding.scope, 0)
        injected.type = type
        return [injected]

    def _inherited(self, scope: Scope, key: str) -> list[Binding]:
        bases = self.bases(scope)
        if not bases:
            return NOTHING
        if not self.descend():
            scope.has_unknown_base = scope.is_incomplete = True
            return NOTHING
        self.steps -= len(bases)
        if scope.members is None:
            scope.members = {}
        scope.members[key] = found = NOTHING
        for base in bases:
            more = self.member(base, key)
            scope.is_incomplete = scope.is_incomplete or base.is_incomplete
            # With virtual bases, a member hides the one that it inherits along another path too.
            if more and (not found or self._derives(more[0].scope, found[0].scope)):
                found = more
        self.ascend()
        return found

    def _derives(self, derived: Scope, base: Scope) -> bool:
        return derived is not base and any(each is base for each, _ in self.ancestors(derived))

    def nominations(self, scope: Scope) -> list[Nomination]:
        if scope.directives is None:
            scope.directives = []
            entities = None if scope.table is None else scope.table.members.get(e.DIRECTIVES)
            for entity in self.in_order(entities or []):
                if isinstance(entity.node, Using):
                    self.nominate(entity.node.name, scope)
        return scope.directives

    def nominate(self, name: Name, scope: Scope) -> None:
        """Applies `using namespace name` or `using enum name`, and the directives of that namespace."""
        if scope.directives is None:
            scope.directives = []
        if len(scope.directives) > _MOST_NOMINATIONS or not self.descend():
            return
        found = self.find_quietly(name, scope)
        target = self.namespace_of(found[0]) if found else None
        if found and found[0].kind == e.ENUM and found[0].type is not None:
            target = self.scope_of(found[0].type)
        position = self.position_of(name.token)
        if target is not None:
            known = {nomination.namespace for nomination in scope.directives}
            for each in [Nomination(target, 0, 0), *self.nominations(target)]:
                self.steps -= 1
                if each.namespace not in known:
                    known.add(each.namespace)
                    depth = _common_depth(scope, each.namespace)
                    scope.directives.append(Nomination(each.namespace, depth, max(position, each.position)))
        self.ascend()

    def lookup(self, token: Token, key: str, scope: Scope, is_type: bool) -> list[Binding]:
        """What a name with no qualifier finds. With `is_type`, only types and namespaces count."""
        found = self._lookup(key, scope, is_type, self.position_of(token))
        if not found and token.serial < 0:
            # A header may rely on what its includer included before it.
            found = self._lookup(key, scope, is_type, MAIN)
        return found

    def _lookup(self, key: str, innermost: Scope, is_type: bool, position: int) -> list[Binding]:
        scope: Scope | None = innermost
        nominations = NOTHING_NOMINATED
        may_be_hidden = False
        while scope is not None:
            if scope.kind == types.BLOCK_SCOPE:
                found = NOTHING if scope.own is None else scope.own.get(key, NOTHING)
                if scope.directives is not None:
                    nominations = nominations + scope.directives
            elif scope.kind == types.NAMESPACE_SCOPE:
                found = _before(self.own(scope, key), position)
                directives = self.nominations(scope)
                if directives:
                    nominations = nominations + directives if nominations else directives
                for nomination in nominations:
                    if nomination.depth == scope.depth and nomination.position <= position:
                        found = _merged(found, _before(self.own(nomination.namespace, key), position))
            else:
                found = self.member(scope, key)
            if found:
                found = targets_of(found, is_type)
                if found:
                    # What cannot be seen is far likelier to hide a function or a variable than a type.
                    is_value = found[0].kind == e.FUNCTION or found[0].kind == e.VARIABLE
                    is_doubtful = may_be_hidden and is_value and not _is_file_s_own(found[0])
                    return [Binding(e.USING, None, scope, 0)] if is_doubtful else found
            may_be_hidden = may_be_hidden or scope.is_incomplete
            scope = scope.parent
        return NOTHING


def targets_of(bindings: list[Binding], is_type: bool) -> list[Binding]:
    """Sees through using-declarations. A function or a variable hides a class of its name, unless `is_type`."""
    if len(bindings) == 1:
        binding = bindings[0]
        if binding.target is binding and (not is_type or binding.kind <= e.TEMPLATE_PARAMETER):
            return bindings
    targets = [binding.target for binding in bindings]
    wanted = [
        target for target in targets if (target.kind <= e.TEMPLATE_PARAMETER) == is_type or target.kind == e.USING
    ]
    return wanted if is_type else wanted or targets


def _is_file_s_own(binding: Binding) -> bool:
    """The main file declares it `static`, so it is there for this file to use."""
    node = None if binding.entity is None or binding.position < MAIN else binding.entity.node
    if isinstance(node, Function):
        return node.returns.specifiers.is_static
    return isinstance(node, Variable) and node.type.specifiers.is_static


def is_in_template(scope: Scope) -> bool:
    around: Scope | None = scope
    while around is not None and around.kind != types.NAMESPACE_SCOPE:
        if around.binds_template:
            return True
        around = around.parent
    return False


def _before(bindings: list[Binding], position: int) -> list[Binding]:
    if not bindings or bindings[-1].position <= position:
        return bindings
    return bindings[: bisect_right(bindings, position, key=lambda binding: binding.position)]


def _merged(found: list[Binding], more: list[Binding]) -> list[Binding]:
    if not found or not more:
        return found or more
    known = {binding.target for binding in found}
    return found + [binding for binding in more if binding.target not in known]


def _common_depth(one: Scope, other: Scope) -> int:
    left: Scope | None = one
    right: Scope | None = other
    while left is not None and right is not None and left is not right:
        if left.kind != types.NAMESPACE_SCOPE or (right.kind == types.NAMESPACE_SCOPE and left.depth >= right.depth):
            left = left.parent
        else:
            right = right.parent
    return 0 if left is None else left.depth
