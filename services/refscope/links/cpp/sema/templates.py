"""Instances of templates: their arguments, the specialization that fits them, and deduction.

A pattern is a type in which the template's parameters are placeholders. Matching a type against it fills them in, and
scores how much of the pattern's own structure agreed, so that the most specialized pattern wins. Where an argument is
unknown and a specialization might fit, no definition is chosen.
"""

from typing import Final

from refscope.languages.cpp.syntax.nodes import Class, Declared, Enum, Name, Node, TemplateParameter
from refscope.links.cpp.sema import entities as e
from refscope.links.cpp.sema import types
from refscope.links.cpp.sema.entities import Entity
from refscope.links.cpp.sema.lookup import Lookup, targets_of
from refscope.links.cpp.sema.types import Binding, Scope, Type, compound
from refscope.links.cpp.sema.unit import TranslationUnit

NO_PARAMETERS: Final[list[TemplateParameter]] = []
_MOST_ARGUMENTS: Final = 200


class Deduction:
    """What each placeholder has been found to be."""

    def __init__(self, size: int, through_bases: bool) -> None:
        self.found: list[Type | None] = [None] * size
        # In a call an argument may be of a derived class, and need not agree where nothing is deduced.
        self.through_bases = through_bases
        self.score = 0
        self.is_doubtful = False


def parameters_of(entity: Entity | None) -> list[TemplateParameter]:
    node = None if entity is None else entity.node
    return node.templates[-1] if isinstance(node, Declared) and node.templates else NO_PARAMETERS


class Templates(Lookup):
    def __init__(self, unit: TranslationUnit) -> None:
        super().__init__(unit)
        self._interned: dict[tuple[Type, ...], Type] = {}
        self._placeholders: dict[int, Type] = {}
        self._patterns: dict[tuple[Entity, Scope], list[Type]] = {}
        self._detached: dict[Binding, list[Entity]] = {}

    def pack(self, items: list[Type]) -> Type:
        return self._intern(types.PACK, self.unknown, items)

    def function_type(self, result: Type, parameters: list[Type]) -> Type:
        return self._intern(types.FUNCTION, result, parameters)

    def _intern(self, kind: int, inner: Type, arguments: list[Type]) -> Type:
        key = (self.invalid if kind == types.PACK else self.unknown, inner, *arguments)
        type = self._interned.get(key)
        if type is None:
            type = self._interned[key] = compound(kind, arguments)
            type.inner, type.has_placeholder = inner, type.has_placeholder or inner.has_placeholder
        return type

    def placeholders(self, parameters: list[TemplateParameter]) -> list[Type]:
        found: list[Type] = []
        for index in range(len(parameters)):
            key = 2 * index + (1 if parameters[index].is_pack else 0)
            if key not in self._placeholders:
                placeholder = self._placeholders[key] = Type(types.PARAMETER)
                placeholder.number, placeholder.is_pack, placeholder.has_placeholder = index, key % 2 == 1, True
            found.append(self._placeholders[key])
        return found

    def template_scope(self, parameters: list[TemplateParameter], arguments: list[Type], parent: Scope) -> Scope:
        """A pack is one argument. Parameters past the last argument are unknown."""
        scope = Scope(types.BLOCK_SCOPE, parent)
        for index in range(len(parameters)):
            self.bind_parameter(parameters[index], arguments[index] if index < len(arguments) else self.unknown, scope)
        return scope

    def bind_parameter(self, parameter: TemplateParameter, argument: Type, scope: Scope) -> Binding:
        binding = Binding(e.TEMPLATE_PARAMETER, None, self.no_scope, 0)
        binding.type, scope.binds_template = argument, True
        if parameter.name is not None:
            binding.offset = self.recorder.offset_of(parameter.name)
            scope.declare(parameter.name.text, [binding])
        return binding

    def completed(self, template: Binding, given: list[Type]) -> list[Type]:
        """One argument for each parameter. A default may stand on any declaration of the template."""
        parameters = parameters_of(template.entity)
        arguments: list[Type] = []
        for index in range(len(parameters)):
            if parameters[index].is_pack:
                rest = given[index:]
                is_placeholder = len(rest) == 1 and rest[0].bare.is_pack
                arguments.append(rest[0] if is_placeholder else self.pack(rest))
            elif index < len(given):
                arguments.append(given[index])
            else:
                arguments.append(self._default(template, arguments))
        return arguments

    def _default(self, template: Binding, earlier: list[Type]) -> Type:
        index = len(earlier)
        for declaration in template.declarations or []:
            parameters = parameters_of(declaration)
            default = parameters[index].default if index < len(parameters) else None
            if default is not None:
                return self.default_argument(default, self.template_scope(parameters[:index], earlier, template.scope))
        return self.unknown

    def default_argument(self, default: Node | None, scope: Scope) -> Type:
        if default is None or not self.descend():
            return self.unknown
        was_recording = self.pause_recording()
        found: list[Type] = []
        self.expand(default, scope, found)
        self.is_recording = was_recording
        self.ascend()
        return found[0] if found else self.unknown

    def instance(self, template: Binding, given: list[Type]) -> Type:
        """Of a class template. Its members are not looked at until they are needed."""
        if template.instances is None:
            template.instances = {}
        key = tuple(given)
        type = template.instances.get(key)
        if type is None:
            if len(given) > _MOST_ARGUMENTS or not self.descend():
                return self.unknown
            arguments = self.completed(template, given)
            self.ascend()
            whole = (self.invalid, *arguments)
            type = template.instances.get(whole)
            if type is None:
                type = template.instances[whole] = compound(types.CLASS, arguments)
                type.binding = template
            template.instances[key] = type
        return type

    def scope_of(self, type: Type) -> Scope | None:
        """The scope of the members of a class or an enum, if its definition is in sight."""
        type = type.bare
        if type.scope is not None:
            return type.scope
        binding = type.binding
        if binding is None or binding.entity is None or type.has_placeholder:
            return None
        if type.kind == types.TEMPLATE:
            # Its arguments are deduced from a constructor's.
            unknowns = [self.unknown for each in parameters_of(binding.entity) if each.default is None]
            return self.scope_of(self.instance(binding, unknowns)) if binding.kind == e.CLASS else None
        if not self.descend():
            return None
        definition, parent = self._definition(type, binding, binding.entity)
        self.ascend()
        if type.scope is None and definition is not None and definition.table is not None:
            type.scope = self.class_scope(type, definition, parent)
        return type.scope

    def class_scope(self, type: Type, definition: Entity, parent: Scope) -> Scope:
        node = definition.node
        scope = Scope(types.ENUM_SCOPE if isinstance(node, Enum) else types.CLASS_SCOPE, parent)
        scope.type, scope.definition, scope.table = type, definition, definition.table
        self.class_scopes.append(scope)
        if isinstance(node, Class):
            scope.this = type
        if isinstance(node, Declared) and node.name is not None and (not isinstance(node, Enum) or node.is_scoped):
            scope.prefix = parent.prefix_of(node.name.text)
        return scope

    def _definition(self, type: Type, binding: Binding, declared: Entity) -> tuple[Entity | None, Scope]:
        """The definition that fits, unless that cannot be told, and the scope around its members."""
        is_doubtful = False
        best, arguments, best_score = declared, type.arguments, -1
        for entity in self._detached_from(binding, declared) if declared.table is None or type.arguments else []:
            name = entity.node.name if isinstance(entity.node, Class) else None
            if name is None:
                continue
            if name.arguments is None:
                best = entity if best_score < 0 else best
                continue
            deduction = Deduction(len(parameters_of(entity)), False)
            pattern = self._pattern(entity, name, binding)
            fits = self.match_all(pattern, type.arguments, deduction)
            if fits and deduction.is_doubtful:
                # Code that compiles does not use a member of one that has none, as `enable_if<false>` has not.
                is_doubtful = is_doubtful or not _is_empty(entity)
            elif fits and deduction.score > best_score:
                best, best_score = entity, deduction.score
                arguments = [self.unknown if each is None else each for each in deduction.found]
        if is_doubtful and best_score < 0:
            return None, binding.scope
        parameters = parameters_of(best)
        return best, self.template_scope(parameters, arguments, binding.scope) if parameters else binding.scope

    def definitions(self, template: Binding) -> list[Entity]:
        """All that an instance of this class template may have: the primary one, and the specializations in sight."""
        declared = template.entity
        found = [] if declared is None else [declared, *self._detached_from(template, declared)]
        return [each for each in found if each.table is not None]

    def _detached_from(self, binding: Binding, declared: Entity) -> list[Entity]:
        """The specializations and the out-of-line definitions of this class that are in sight."""
        found = self._detached.get(binding)
        if found is not None:
            return found
        self._detached[binding] = found = list(declared.owner.members.get("::" + declared.key, []))
        was_recording = self.pause_recording()
        for entity in self.in_order(self.declarations.detached.get("::" + declared.key, [])):
            name = entity.node.name if isinstance(entity.node, Class) else None
            if name is not None and name.qualifier is None and entity.owner is declared.owner:
                found.append(entity)
            elif name is not None and name.qualifier is not None:
                scope = self.template_scope(parameters_of(entity), [], self.namespace_at(entity.around))
                named = targets_of(self.find(name, scope, True), True)
                if named and named[0].entity is binding.entity:
                    found.append(entity)
        self.is_recording = was_recording
        return found

    def _pattern(self, specialization: Entity, name: Name, template: Binding) -> list[Type]:
        key = (specialization, template.scope)
        pattern = self._patterns.get(key)
        if pattern is None:
            self._patterns[key] = [self.invalid]
            parameters = parameters_of(specialization)
            is_member = template.scope.kind != types.NAMESPACE_SCOPE
            around = template.scope if is_member else self.namespace_at(specialization.around)
            scope = self.template_scope(parameters, self.placeholders(parameters), around)
            was_recording = self.pause_recording()
            given: list[Type] = []
            for argument in name.arguments or []:
                self.expand(argument, scope, given)
            self.is_recording = was_recording
            pattern = self._patterns[key] = self.completed(template, given)
        return pattern

    def match_all(self, patterns: list[Type], arguments: list[Type], deduction: Deduction) -> bool:
        for index in range(len(patterns)):
            pattern = patterns[index]
            if pattern.bare.is_pack and not (index < len(arguments) and arguments[index].kind == types.PACK):
                return self.match(pattern.bare, self.pack(arguments[index:]), deduction)
            if index >= len(arguments) or not self.match(pattern, arguments[index], deduction):
                return False
        return len(patterns) == len(arguments)

    def match(self, pattern: Type, argument: Type, deduction: Deduction) -> bool:
        self.steps -= 1
        if pattern.kind <= types.INVALID or (argument.kind <= types.INVALID and pattern.kind != types.PARAMETER):
            deduction.is_doubtful = True
            return True
        if pattern.reference:
            if pattern.reference != argument.reference:
                return False
            deduction.score += 1
            pattern, argument = pattern.as_value(), argument.as_value()
        if pattern.is_const:
            if not (argument.is_const and not argument.reference) and not deduction.through_bases:
                deduction.is_doubtful = deduction.is_doubtful or not argument.is_known
                return not argument.is_known
            deduction.score += 1
            pattern, argument = pattern.bare, argument.bare
        if pattern.kind == types.PARAMETER:
            return _deduce(pattern.number, argument, deduction)
        deduction.score += 2
        if pattern is argument:
            deduction.score += 2
            return True
        if (argument is not argument.bare and not deduction.through_bases) or not self.descend():
            return False
        fits = self._match_structure(pattern, argument.bare, deduction)
        self.ascend()
        return fits

    def _match_structure(self, pattern: Type, argument: Type, deduction: Deduction) -> bool:
        if pattern.kind != argument.kind:
            return False
        if pattern.kind == types.VALUE and (pattern.name == "") != (argument.name == ""):
            # An enumerator's number is not known.
            deduction.is_doubtful = True
            return True
        if pattern.kind == types.POINTER or pattern.kind == types.ARRAY:
            return self.match(pattern.inner, argument.inner, deduction)
        if pattern.kind == types.FUNCTION or pattern.kind == types.PACK:
            is_same_result = pattern.kind == types.PACK or self.match(pattern.inner, argument.inner, deduction)
            return is_same_result and self.match_all(pattern.arguments, argument.arguments, deduction)
        if pattern.kind != types.CLASS:
            return False
        if pattern.binding is not argument.binding and deduction.through_bases:
            scope = self.scope_of(argument)
            for ancestor, _ in [] if scope is None else self.ancestors(scope):
                if ancestor.type is not None and ancestor.type.binding is pattern.binding:
                    argument = ancestor.type
                    break
        return pattern.binding is argument.binding and self.match_all(pattern.arguments, argument.arguments, deduction)


def _is_empty(definition: Entity) -> bool:
    return isinstance(definition.node, Class) and not definition.node.members and not definition.node.bases


def _deduce(index: int, argument: Type, deduction: Deduction) -> bool:
    if index >= len(deduction.found):
        return True
    known = deduction.found[index]
    if known is None or (not known.is_known and deduction.through_bases):
        deduction.found[index] = argument
        return True
    deduction.score += 1
    deduction.is_doubtful = deduction.is_doubtful or not (known.is_known and argument.is_known)
    return known is argument or deduction.through_bases or deduction.is_doubtful
