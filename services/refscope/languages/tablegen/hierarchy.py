"""Inheritance among classes: which fields a definition has, and which assignments decide each."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from refscope.languages.tablegen.outline import (
    Assignment,
    ClassRef,
    LexicalScope,
    RecordDefinition,
    SourceText,
    VariableDeclaration,
)

# The path from a definition up to one of its ancestors: each parent as it is written, with the class that it names.
Lineage = tuple[tuple[ClassRef, RecordDefinition], ...]
Setter = tuple[Lineage, Assignment]


class Ancestry(NamedTuple):
    """A class or def with its parents looked up. `ancestors` includes a class itself."""

    definition: RecordDefinition
    parents: "list[tuple[ClassRef, Ancestry]]"
    ancestors: frozenset[str]
    unknown_parent: str | None
    setters: dict[str, list[Setter]]
    declarations: dict[str, VariableDeclaration | None]


class ClassHierarchy:
    """Answers questions about inheritance once for each definition, however many records it makes."""

    def __init__(
        self,
        find_class: Callable[[str], RecordDefinition | None],
        spend: Callable[[int], None],
        lets_around: Mapping[SourceText, list[LexicalScope]],
    ) -> None:
        self.find_class, self._spend, self._lets_around = find_class, spend, lets_around
        self._inherited: dict[tuple[RecordDefinition, int], bool] = {}
        self._cache: dict[RecordDefinition, Ancestry] = {}

    def forget(self) -> None:
        self._inherited.clear()
        self._cache.clear()

    def of(self, definition: RecordDefinition) -> Ancestry:
        """For a defm, the plain classes at the end of its list count as its parents."""
        if ancestry := self._cache.get(definition):
            return ancestry
        self._spend(1 + len(definition.parents))
        found = [(call, self.find_class(call.name)) for call in definition.parents]
        if definition.keyword in ("defm", "multiclass"):
            found = [(call, parent) for call, parent in found[1:] if parent]
        parents = [(call, self.of(parent)) for call, parent in found if parent]
        own = [definition.name] if definition.keyword == "class" and definition.name else []
        if len(parents) == 1 and not own:
            ancestors = parents[0][1].ancestors
        else:
            ancestors = frozenset(own).union(*(parent.ancestors for _, parent in parents))
            self._spend(len(ancestors) // 8)
        unknown = [call.name for call, parent in found if not parent] + [each.unknown_parent for _, each in parents]
        ancestry = Ancestry(definition, parents, ancestors, next(filter(None, unknown), None), {}, {})
        self._cache[definition] = ancestry
        return ancestry

    def is_inherited(self, definition: RecordDefinition, name: str, offset: int) -> bool:
        """Whether the name at this offset is a field of a parent that is written before it."""
        if (known := self._inherited.get((definition, offset))) is None:
            earlier = (parent for call, parent in self.of(definition).parents if call.end <= offset)
            known = self._inherited[definition, offset] = any(self.declaration(parent, name) for parent in earlier)
        return known

    def declaration(self, ancestry: Ancestry, name: str) -> VariableDeclaration | None:
        """Where the field is first declared."""
        if name not in ancestry.declarations:
            self._spend(len(ancestry.parents))
            declared = (self.declaration(parent, name) for _, parent in ancestry.parents)
            ancestry.declarations[name] = next(filter(None, declared), None) or ancestry.definition.body.fields.get(
                name
            )
        return ancestry.declarations[name]

    def setters(self, ancestry: Ancestry, name: str) -> list[Setter]:
        """The assignments that decide a field, latest first, back to one that sets all of it."""
        if (setters := ancestry.setters.get(name)) is None:
            setters = []
            for setter in self._all_setters(ancestry, name):
                setters.append(setter)
                if not setter[1].is_partial:
                    break
            self._spend(len(setters) + len(ancestry.parents))
            ancestry.setters[name] = setters
        return setters

    def _all_setters(self, ancestry: Ancestry, name: str) -> Iterator[Setter]:
        definition = ancestry.definition
        if definition.keyword != "multiclass":
            scopes = [definition.outer, *self._lets_around.get(definition.outer.source, ())]
            for assignments in definition.body.assignments, *(scope.lets() for scope in scopes):
                for assignment in assignments.get(name, ()):
                    yield (), assignment
        for call, parent in reversed(ancestry.parents):
            for lineage, assignment in self.setters(parent, name):
                yield ((call, parent.definition), *lineage), assignment
