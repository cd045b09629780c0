"""Walks the declarations of the file that is being resolved, and records what each name in them means."""

from typing import Final

from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.nodes import (
    Alias,
    Class,
    Declared,
    Enum,
    Enumerator,
    Function,
    Name,
    Namespace,
    Node,
    Using,
    Variable,
)
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.ancestry import Ancestry
from refscope.links.cpp.sema.conversions import function_of
from refscope.links.cpp.sema.entities import Entity, Table
from refscope.links.cpp.sema.lookup import targets_of
from refscope.links.cpp.sema.templates import parameters_of
from refscope.links.cpp.sema.types import Binding, Scope, Type, namespace_around

# Once the file's steps are spent, each further declaration gets these, which is enough for a plain one.
_SPARE_STEPS: Final = 200
# Past this many declarations of one name in a scope, the later ones stay unresolved.
_MOST_NAMESAKES: Final = 1000


class Walker(Ancestry):
    def walk_file(self, members: list[Node]) -> None:
        self._walk_all(members, self.global_scope)

    def _walk_all(self, members: list[Node], scope: Scope) -> None:
        for member in members:
            if self.steps < 0:
                self.is_cut, self.steps = True, _SPARE_STEPS
            self._walk(member, scope)

    def _walk(self, node: Node, scope: Scope) -> None:
        if isinstance(node, Function):
            self._function(node, scope)
        elif isinstance(node, Variable):
            self._variable(node, scope)
        elif isinstance(node, Class):
            self._class(node, scope)
        elif isinstance(node, Enum):
            self._enum(node, scope)
        elif isinstance(node, Alias):
            self._alias_declaration(node, scope)
        elif isinstance(node, Namespace):
            self._namespace(node, scope)
        elif isinstance(node, Using):
            self.expression(node.name, scope)
            if scope.kind == types.CLASS_SCOPE and not node.is_directive:
                self.note_using(node.name, scope)
        else:
            self.expression(node, scope)

    def local_declaration(self, node: Node, scope: Scope) -> None:
        """Of anything but a variable, inside a function."""
        if isinstance(node, Using) and node.is_directive:
            self.nominate(node.name, scope)
        elif isinstance(node, (Declared, Using)):
            if isinstance(node, Namespace) and node.target is None:
                return
            table = Table()
            self.declarer.declare_all([node], table, None)
            # A function that a block declares belongs to the namespace.
            owner = namespace_around(scope) if isinstance(node, Function) else scope
            for key, entities in table.members.items():
                bindings = self.bind(entities, owner)
                scope.declare(key, bindings)
                for binding in bindings:
                    if binding.kind in (e.ALIAS, e.NAMESPACE_ALIAS) and binding.entity is not None:
                        # It is evaluated now, since the block goes on to declare names that it must not see.
                        self.type_of(binding)
                        binding.offset = self.recorder.offset_of(binding.entity.token)
        else:
            return
        if self.is_recording:
            self._walk(node, scope)

    def _with_templates(self, declared: Declared, scope: Scope) -> Scope:
        if declared.templates is None:
            return scope
        inside = Scope(types.BLOCK_SCOPE, scope)
        for parameters in declared.templates:
            self.template_parameters(parameters, inside)
        for constraint in declared.constraints or []:
            self.expression(constraint, inside)
        return inside

    def _binding(self, declared: Declared, scope: Scope) -> Binding | None:
        """Of a declaration that stands in its own scope."""
        entity = self.declarer.entities.get(declared)
        if entity is not None and not e.is_detached(declared.name):
            for binding in self.own(scope, entity.key)[:_MOST_NAMESAKES]:
                if binding.entity is entity or (binding.kind == entity.kind and entity.kind != e.FUNCTION):
                    return binding
        return None

    def _note_declared(self, declared: Declared, scope: Scope) -> Binding | None:
        binding = self._binding(declared, scope)
        if binding is not None and declared.name is not None:
            self.note(declared.name, binding, 0)
        return binding

    def _alias_declaration(self, alias: Alias, scope: Scope) -> None:
        type = self.evaluate(alias.type, self._with_templates(alias, scope))
        binding = self._note_declared(alias, scope)
        if binding is not None and alias.name is not None:
            self.note_alias(alias.name.token, binding, type)

    def _namespace(self, namespace: Namespace, scope: Scope) -> None:
        if namespace.target is not None:
            self._note_declared(namespace, scope)
            self.expression(namespace.target, scope)
            return
        for part in [] if namespace.name is None else namespace.name.parts():
            entity = self.declarer.entities.get(part)
            if entity is not None and entity.table is not None:
                self.note(part, Binding(e.NAMESPACE, entity, scope, 0), 0)
                scope = self.namespace(scope, part.text, entity.table)
        self._walk_all(namespace.members, scope)

    def _variable(self, variable: Variable, scope: Scope) -> None:
        name, inside = variable.name, self._with_templates(variable, scope)
        type = self.evaluate(variable.type, inside)
        if name is not None and e.is_detached(name):
            self.expression(name, inside)
            inside = self._inside_qualifier(name, inside, scope)
        self._note_declared(variable, scope)
        if variable.initializer is not None:
            self.constructed(type, variable.initializer, Scope(types.BLOCK_SCOPE, inside))

    def _inside_qualifier(self, name: Name, templates: Scope, around: Scope) -> Scope:
        """After a qualified name that is being defined, names are looked up in its scope."""
        owner = self.qualifier_scope(name, templates) if name.qualifier is not None or name.is_global else None
        if owner is None and name.qualifier is not None and templates is not around:
            owner = self._primary_scope(self.named_type(name.qualifier, templates))
        if owner is None:
            return templates
        inside = Scope(types.BLOCK_SCOPE, owner)
        if templates is not around:
            inside.own, inside.binds_template = templates.own, True
        return inside

    def _primary_scope(self, instance: Type) -> Scope | None:
        """In `A<T>::f() {}` no specialization fits for certain, and none is meant."""
        template = instance.bare.binding
        if template is None or template.entity is None or template.entity.table is None:
            return None
        around = self.template_scope(parameters_of(template.entity), [], template.scope)
        return self._own_scope(template.entity, template, around)

    def _enum(self, enum: Enum, scope: Scope) -> None:
        binding, entity = self._note_declared(enum, scope), self.declarer.entities.get(enum)
        if enum.base is not None:
            self.evaluate(enum.base, scope)
        if entity is None or enum.members is None:
            return
        inside = self.class_scope(self.unknown if binding is None else self.type_of(binding), entity, scope)
        for member in enum.members:
            if isinstance(member, Enumerator):
                if member.value is not None:
                    self.expression(member.value, inside)
                self._note_declared(member, inside)
            else:
                self.expression(member, inside)

    def _class(self, definition: Class, scope: Scope) -> None:
        name, entity = definition.name, self.declarer.entities.get(definition)
        if entity is None:
            self._walk_all(definition.members or [], scope)
            return
        around = self._with_templates(definition, scope)
        binding = self._binding(definition, scope)
        if name is not None and binding is None:
            binding = self.single(self.find(name, around, True))
            self.arguments_of(name, around)
            around = self._inside_qualifier(name, around, scope)
        is_found = binding is not None and binding.kind == e.CLASS
        if binding is None or (definition.members is not None and binding.entity is not entity):
            # A specialization, or one of several definitions in `#if` arms.
            own = Binding(e.CLASS, entity, scope if binding is None else binding.scope, 0)
        else:
            own = binding
        if name is not None and is_found:
            self.note(name, own, 0)
        if definition.members is None:
            return
        for base in definition.bases:
            self.evaluate(base, around)
        inside = self._own_scope(entity, binding or own, around)
        if name is not None and is_found:
            self.note_bases(name.token, own, inside)
        self._walk_all(definition.members, inside)

    def _own_scope(self, entity: Entity, binding: Binding, around: Scope) -> Scope:
        """The scope of this very definition's members, in which its template parameters stand for nothing known."""
        type = self.type_of(binding)
        scope = self.scope_of(type) if type.kind == types.CLASS else None
        if scope is None or scope.definition is not entity:
            type = Type(types.CLASS)
            type.binding = binding
            scope = type.scope = self.class_scope(type, entity, around)
        return scope

    def _function(self, function: Function, scope: Scope) -> None:
        name, signature = function.name, function.signature
        assert name is not None
        templates = self._with_templates(function, scope)
        result = self.evaluate(function.returns, templates)
        around = self._inside_qualifier(name, templates, scope)
        inside = Scope(types.BLOCK_SCOPE, around)
        if name.qualifier is not None and around is templates:
            inside.this, inside.is_incomplete = None, True
        elif inside.this is not None:
            inside.this = inside.this.qualified(signature.is_const, 0)
        inside.prefix = around.prefix_of(name.text)
        self.arguments_of(name, around)
        if name.conversion is not None:
            self.evaluate(name.conversion, around)
        self.parameters(signature, inside)
        if signature.returns is not None:
            result = self.evaluate(signature.returns, inside)
        if function.macro_arguments is None:
            self._note_function(function, name, scope, around.parent if around is not templates else None, around)
        for initializer in function.initializers:
            # Its name is looked up outside the constructor, where no parameter hides a member.
            self.expression(initializer.head, around)
            self.expression(initializer.suffixes[0], inside)
        if function.body is not None:
            outer, self.result_type = self.result_type, result
            self.returned_by(self.parser.read_body(function.body), inside)
            self.result_type = outer

    def _note_function(self, function: Function, name: Name, scope: Scope, owner: Scope | None, around: Scope) -> None:
        """The name in any declaration of a function means its first declaration."""
        own, key = self._binding(function, scope), e.key_of(function)
        if owner is not None:
            is_constructor = owner.definition is not None and key == owner.definition.key
            candidates = targets_of(self.own(owner, e.CONSTRUCTORS if is_constructor else key), False)
        elif name.qualifier is not None:
            return
        elif own is None:
            candidates = self.lookup(name.token, key, scope, False)
        elif scope.kind == types.CLASS_SCOPE and not function.returns.specifiers.is_friend:
            candidates = [own]
        else:
            candidates = [*self.own(namespace_around(scope), key)[:_MOST_NAMESAKES], own]
        functions = [each for each in candidates if each.kind == e.FUNCTION]
        written = Binding(
            e.FUNCTION, Entity(e.FUNCTION, key, function, name.token, self.declarer.file, Table()), around, 0
        )
        self.steps -= len(functions)
        if self.steps < 0:
            return
        same = [each for each in functions if each is own or self.has_same_signature(each, written)]
        if name.token.kind == t.OPERATOR:
            same = [each for each in same if _converts_alike(each, name)]
        if not same:
            same = [each for each in functions if _takes_as_many(each, function)] or functions
            if len(same) > 1:
                self.recorder.note_overloads(name.token, same, 0)
                return
        if same:
            self.note(name, same[0], 0)
            if same[0].scope.kind == types.CLASS_SCOPE:
                self.note_overridden(name.token, same[0])


def _takes_as_many(binding: Binding, function: Function) -> bool:
    other = function_of(binding)
    if other is None or other.signature.is_const != function.signature.is_const:
        return False
    return len(other.signature.parameters) == len(function.signature.parameters)


def _converts_alike(binding: Binding, name: Name) -> bool:
    function = function_of(binding)
    one = None if function is None or function.name is None else function.name.conversion
    if one is None or name.conversion is None:
        return False
    left, right = one.specifiers, name.conversion.specifiers
    return (left.builtin if left.name is None else left.name.text) == (
        right.builtin if right.name is None else right.name.text
    )
